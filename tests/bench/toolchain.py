"""Builds a kernel into a program whose derivative comes from adcc or from Enzyme's plugin."""

import re
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-fno-math-errno", f"-I{HERE}", "-w"]
SCALAR = ["-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
MODES: dict[str, list[str]] = {"reverse": [], "forward": ["-DBENCH_FORWARD"],
                               "split": ["-DBENCH_SPLIT"]}
COMPILERS = {".c": "clang", ".cpp": "clang++"}
STEP_SECONDS = 300


class StepFailed(Exception):
    pass


def step(folder: Path, *command: str | Path) -> str:
    """Runs a command in `folder` and returns what it printed."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True,
                              errors="replace", timeout=STEP_SECONDS)
    except subprocess.TimeoutExpired:
        raise StepFailed(f"{name} ran past {STEP_SECONDS} s") from None
    if done.returncode != 0:
        raise StepFailed(f"{name}: exit {done.returncode}: {done.stderr.strip()[:300]}")
    return done.stdout


@dataclass
class Adcc:
    path: Path
    plain_input: bool
    name = "adcc"

    def compile(self, kernel: Path, flags: list[str], folder: Path) -> None:
        front = flags if self.plain_input else flags + SCALAR
        step(folder, f"{COMPILERS[kernel.suffix]}-22", *front, "-S", "-emit-llvm", kernel,
             "-o", "in.ll")
        step(folder, self.path, "in.ll", "-o", "grad.ll")
        step(folder, "clang-22", *FLAGS, "-c", "grad.ll", "-o", "grad.o")


@dataclass
class Enzyme:
    """The plugin's name, as in ClangEnzyme-19.so, tells which clang loads it."""

    plugin: Path
    name = "Enzyme"

    def compile(self, kernel: Path, flags: list[str], folder: Path) -> None:
        version = self.plugin.stem.rpartition("-")[2]
        step(folder, f"{COMPILERS[kernel.suffix]}-{version}", *flags, f"-fplugin={self.plugin}",
             "-fno-crash-diagnostics", "-c", kernel, "-o", "grad.o")


Tool = Adcc | Enzyme


def build(tool: Tool, kernel: Path, mode: str, folder: Path) -> float:
    """Leaves `folder`/program, and returns the seconds from the source to the object file."""
    own = re.findall(r"^// FLAGS:(.*)$", kernel.read_text(), re.MULTILINE)
    start = time.perf_counter()
    tool.compile(kernel, FLAGS + MODES[mode] + shlex.split(" ".join(own)), folder)
    seconds = time.perf_counter() - start
    step(folder, "clang-22", "-O2", *MODES[mode], "-c", HERE / "driver.c")
    step(folder, f"{COMPILERS[kernel.suffix]}-22", "grad.o", "driver.o", "-lm", "-o", "program")
    return seconds
