#!/usr/bin/env python3
"""Feeds adcc's own parsers mutated and random input.

Every run must end with status 0, or with status 1, an error message and its output untouched.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

CUBE = (Path(__file__).resolve().parent / "Inputs" / "cube.ll").read_bytes()
PIECES = [b'"', b";", b"\n", b"\r", b"\\", b"(", b")", b"[", b"{", b"<", b":", b"::", b",", b"=",
          b" ", b"$", b"#", b"*/", b"%s%n", b"-", b"0", b"99999999999999999999", b"\xff\xfe",
          b"\xef\xbb\xbf", b"\x1b[2J", b"int", b"tape"]
OPTIONS = [b"-fcube", b"--function=cube:active", b"-fcube:const", b"--emit=gradient,tangent",
           b"--dump=lift,plan", b"--tape-budget=64M", b"--color=never", b"-O0", b"-S", b"-w",
           b"-MD", b"-MP", b"-MFrules", b"--markers-only", b"--derivatives-only", b"--"]
VALUES = [b"1.5", b"double:3", b"3", b"float=1,2,3", b"int:3", b"long=1", b"double=1e308,-0,2"]
MARKERS = ["const", "out", "dup", "dupnoneed", "not_overwritten", "byref", "width", "tape",
           "primal_return", "noret", "const_return", "active_return", "dup_return", "allocated",
           "nofree", "runtime_activity", "interleave", "adcc_add_into", "adcc_typed", "typo"]
TYPES = ["double", "float", "ptr", "i32", "i64", "<2 x float>", "{ double, double }"]
SCALED = b"""define double @scaled(double %s, ptr %x, i32 %i) {
  %element = load double, ptr %x
  %product = fmul double %s, %element
  ret double %product
}
"""

Case = tuple[bytes, list[bytes]]  # the input file, and the words after `adcc`
USUAL = [b"-o", b"out.ll", b"in.ll"]


def mutate(rng: random.Random, data: bytes) -> bytes:
    for _ in range(rng.choice([0, 1, 1, 2, 4])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 3, len(data)])
        data = data[:start] + rng.choice([b"", rng.randbytes(1), *PIECES]) + data[end:]
    return data


def word(rng: random.Random, choices: list[bytes]) -> bytes:
    """With no slash, so that any file it names is in the run's own folder."""
    return mutate(rng, rng.choice(choices)).replace(b"\0", b"").replace(b"/", b"")


def command_line(rng: random.Random) -> Case:
    return CUBE, USUAL + [word(rng, OPTIONS) for _ in range(rng.randint(1, 3))]


def text(rng: random.Random) -> Case:
    return mutate(rng, CUBE), USUAL


def bitcode(rng: random.Random) -> Case:
    data = bytearray(subprocess.check_output(["llvm-as-22", "-o", "-"], input=CUBE))
    for _ in range(rng.randint(1, 3)):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    return bytes(data), [*USUAL, b"--markers-only"]


def names(rng: random.Random) -> Case:
    def quoted(name: bytes) -> bytes:
        return b'"' + b"".join(b"\\%02x" % byte for byte in mutate(rng, name)) + b'"'

    symbol = quoted(rng.choice([b"cube", b"_ZN2ns4cubeIdEET_S1_", b"_QMmPcube", b"_RNvC1a4cube"]))
    source = CUBE.replace(b"@cube", b"@" + symbol).replace(b"%x", b"%" + quoted(b"x"))
    return source, [*USUAL, b"--header", b"out.h"]


def values(rng: random.Random) -> Case:
    words = [word(rng, [usual] if rng.random() < 0.8 else VALUES) for usual in VALUES[:3]]
    return SCALED, [b"--check", b"in.ll", b"-fscaled", b"--emit=gradient", b"--", *words]


def marker_call(rng: random.Random) -> Case:
    def operand(kind: str) -> str:
        if kind.startswith("i"):
            return f"{kind} {rng.choice([0, 1, 4, 8, -1])}"
        return "ptr %p" if kind == "ptr" else f"{kind} zeroinitializer"

    parameters = rng.choices(TYPES, k=rng.randint(0, 3))
    operands = [operand(kind) for kind in parameters for _ in range(1 + (kind == "ptr"))]
    for _ in range(rng.randint(0, 3)):
        extra = rng.choice([f"ptr @enzyme_{rng.choice(MARKERS)}", operand(rng.choice(TYPES))])
        operands.insert(rng.randint(0, len(operands)), extra)
    result, declared = rng.choice(TYPES), rng.choice(TYPES)
    entry = "__enzyme_" + rng.choice(["autodiff", "fwddiff", "augmentfwd", "reverse"])
    return "\n".join([
        *(f"@enzyme_{marker} = external global i32" for marker in MARKERS),
        f"declare {declared} @{entry}(...)",
        f"define {result} @f({', '.join(parameters)}) {{ ret {result} zeroinitializer }}",
        f"define {declared} @caller(ptr %p) {{",
        f"  %r = call {declared} (...) @{entry}({', '.join(['ptr @f', *operands])})",
        f"  ret {declared} %r }}"]).encode(), USUAL


KINDS: list[Callable[[random.Random], Case]] = [command_line, text, bitcode, names, values,
                                                marker_call]


def fault(adcc: Path, case: Case, folder: Path) -> str | None:
    (folder / "in.ll").write_bytes(case[0])
    (folder / "out.ll").write_text("old")
    # LLVM's reader leaks when it gives up on bitcode.
    leaks = {"ASAN_OPTIONS": "detect_leaks=0"} if case[0].startswith(b"BC") else {}
    done = subprocess.run([bytes(adcc), *case[1]], cwd=folder, stdin=subprocess.DEVNULL,
                          env=os.environ | leaks, capture_output=True, timeout=300)
    message = done.stderr.decode(errors="replace")
    if done.returncode not in (0, 1) or "Sanitizer" in message or "runtime error" in message:
        return f"status {done.returncode}\n{message}"
    if done.returncode and ("error: " not in message or (folder / "out.ll").read_text() != "old"):
        return f"failed without a message, or after writing\n{message}"
    if "\x1b" in message:
        return f"the message drives the terminal: {message!r}"
    for language in ["c", "c++"] if (folder / "out.h").exists() else []:
        compiled = subprocess.run(["clang-22", "-fsyntax-only", "-x", language, folder / "out.h"],
                                  capture_output=True, text=True, errors="replace")
        if compiled.returncode:
            return f"the header is not {language}\n{compiled.stderr}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adcc", type=Path, required=True)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    failures = 0
    for seed in range(options.first, options.first + options.count):
        case = KINDS[seed % len(KINDS)](random.Random(seed))
        with tempfile.TemporaryDirectory() as folder:
            found = fault(options.adcc.resolve(), case, Path(folder))
        if found:
            failures += 1
            command = shlex.join(part.decode(errors="backslashreplace") for part in case[1])
            print(f"seed {seed}: adcc {command}\n{case[0][:2000]!r}\n{found}")
    print(f"{failures} of {options.count} runs went wrong")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
