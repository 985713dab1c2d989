"""The lit format: shell tests, and self-checking programs.

A file with RUN lines is a shell test. In PROGRAM_FOLDERS, a source file without them is a program
that is differentiated, built and run, and must exit 0. It runs at each level that -Dlevels names.
Without that, a short C program runs at all of LEVELS, and an application or a program in another
language, which takes far longer to compile, at the one that its name picks. Its comments may hold
directives, one a line:

    FLAGS: -fopenmp      more flags for the front end and the linker
    LINK: -lopenblas     more flags for the linker
    WITH: helper.c       a file beside this one, compiled apart and never shown to adcc
    REFUSE: mystery      adcc must refuse the input, in words that hold this text
    LEVELS: O0 O2        only these levels apply
"""

from __future__ import annotations

import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test

TESTS = Path(__file__).resolve().parent
PROGRAM_FOLDERS = ["apps", "corpus", "library"]
LEVELS = {"O0": ["-O0", "-g"], "O2": ["-O2"], "O3": ["-O3", "-march=native", "-ffast-math"]}
COMPILERS = {".c": "clang", ".cpp": "clang++", ".f90": "flang", ".ll": "clang", ".rs": "clang"}
INCLUDES = [f"-I{TESTS / 'corpus'}", f"-I{TESTS.parent / 'include'}"]
# Only a real link makes LTO bring Rust's standard library into the IR.
RUSTC = ["rustc", "--edition=2021", "--crate-type=staticlib", "--emit=llvm-ir=in.ll,link=unused.a",
         "-Cpanic=abort", "-Clto=fat", "-Ccodegen-units=1"]
HANG_SECONDS = 600


class Failure(Exception):
    """A step went wrong; the text says which and how."""


def directive(source: Path, name: str) -> list[str]:
    text = source.read_text(errors="replace")
    lines = re.findall(rf"^\s*(?://|;|!)\s*{name}:(.*)$", text, re.MULTILINE)
    return [word for line in lines for word in shlex.split(line)]


def is_program(source: Path) -> bool:
    if source.suffix not in COMPILERS or source.relative_to(TESTS).parts[0] not in PROGRAM_FOLDERS:
        return False
    neighbours = (other for other in source.parent.iterdir() if other.suffix in COMPILERS)
    return not any(source.name in directive(other, "WITH") for other in neighbours)


def levels_of(source: Path, wanted: list[str]) -> list[str]:
    levels = directive(source, "LEVELS") or list(LEVELS)
    if wanted:
        return [level for level in levels if level in wanted]
    if source.suffix in (".c", ".ll") and source.parent.name != "apps":
        return levels
    return [levels[zlib.crc32(source.name.encode()) % len(levels)]]


@dataclass
class Build:
    """One program at one level."""

    adcc: Path
    source: Path
    level: str
    folder: str
    environment: dict[str, str]

    def step(self, *command: str | Path, status: int = 0) -> str:
        words = [str(word) for word in command]
        done = subprocess.run(words, cwd=self.folder, env=self.environment, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=HANG_SECONDS)
        if done.returncode != status:
            raise Failure(f"{shlex.join(words)}\nexit status {done.returncode}\n{done.stdout}")
        return done.stdout

    def emit_ir(self) -> Path:
        flags = LEVELS[self.level]
        if self.source.suffix == ".ll":
            return self.source
        if self.source.suffix == ".rs":
            self.step(*RUSTC, f"-Copt-level={self.level[1]}", self.source)
        else:
            front = flags[:1] if self.source.suffix == ".f90" else [*flags, *INCLUDES]
            self.step(COMPILERS[self.source.suffix], *front, *directive(self.source, "FLAGS"),
                      "-S", "-emit-llvm", self.source, "-o", "in.ll")
        return Path("in.ll")

    def expect_refusal(self, culprit: str) -> None:
        message = self.step(self.adcc, self.emit_ir(), "-o", "grad.ll", status=1)
        own_words = [line for line in message.splitlines() if not line.startswith(" ")]
        if not any(culprit in line for line in own_words):
            raise Failure(f"the refusal does not name {culprit}:\n{message}")

    def run(self) -> None:
        self.step(self.adcc, self.emit_ir(), "-o", "grad.ll")
        self.step("clang", *LEVELS[self.level], "-w", "-c", "grad.ll", "-o", "grad.o")
        objects = ["grad.o"]
        for name in directive(self.source, "WITH"):
            objects.append(name + ".o")
            self.step(COMPILERS[Path(name).suffix], "-O2", *INCLUDES, "-c",
                      self.source.parent / name, "-o", objects[-1])
        self.step(COMPILERS[self.source.suffix], *directive(self.source, "FLAGS"), *objects,
                  "-o", "program", "-lm", *directive(self.source, "LINK"))
        self.step("./program")


class Format(lit.formats.ShTest):  # type: ignore[misc]
    """A program's tests are named as if its levels were files inside it."""

    def __init__(self, adcc: Path, levels: list[str]) -> None:
        super().__init__(execute_external=True)
        self.adcc = adcc
        self.levels = levels

    def getTestsForPath(self, suite: Any, path: tuple[str, ...], lit_config: Any,
                        config: Any) -> Iterator[Any]:
        source = Path(suite.getSourcePath(path))
        if source.suffix not in config.suffixes:
            return
        if "RUN:" in source.read_text(errors="replace"):
            yield lit.Test.Test(suite, path, config)
        elif is_program(source):
            for level in levels_of(source, self.levels):
                yield lit.Test.Test(suite, (*path, level), config)

    def execute(self, test: Any, lit_config: Any) -> Any:
        path = Path(test.getSourcePath())
        if not path.parent.is_file():
            return super().execute(test, lit_config)
        if path.parent.suffix == ".rs" and "rustc" not in test.config.available_features:
            return lit.Test.UNSUPPORTED, "needs rustc"
        culprit = " ".join(directive(path.parent, "REFUSE"))
        with tempfile.TemporaryDirectory() as folder:
            build = Build(self.adcc, path.parent, path.name, folder, test.config.environment)
            try:
                if culprit:
                    build.expect_refusal(culprit)
                else:
                    build.run()
            except (Failure, subprocess.TimeoutExpired) as failure:
                return lit.Test.FAIL, str(failure)
        return lit.Test.PASS, ""
