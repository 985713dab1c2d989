"""Measures adcc's own time and memory on inputs of growing size."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shapes
from report import table_head, table_row
from toolchain import StepFailed, step

SIZES = (5_000, 50_000)
SAMPLE_UNITS = 96
LIMIT_SECONDS = 120
HEAD = table_head(["Shape", *(title for size in SIZES for title in (f"{size:,}: s", "MiB")),
                   "Growth"])


def write_ir(shape: str, units: int, folder: Path) -> int:
    """Leaves `folder`/in.ll, in SSA form but not optimised, and returns its instruction count."""
    (folder / "in.c").write_text(shapes.source(shape, units))
    step(folder, "clang-22", "-O1", "-fno-math-errno", "-Xclang", "-disable-llvm-passes", "-c",
         "-emit-llvm", "in.c")
    step(folder, "opt-22", "-passes=mem2reg", "-S", "in.bc", "-o", "in.ll")
    return len(re.findall(r"^  \S", (folder / "in.ll").read_text(), re.MULTILINE))


def write_sized_ir(shape: str, size: int, folder: Path) -> None:
    """A shape that adds data and no code is sized by its units."""
    one, two = (write_ir(shape, k * SAMPLE_UNITS, folder) for k in (1, 2))
    write_ir(shape, size * SAMPLE_UNITS // (two - one) if two > one else size, folder)


def run_once(adcc: Path, folder: Path) -> tuple[float, float]:
    """Seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([adcc, "in.ll", "-o", "grad.ll"], cwd=folder,
                               preexec_fn=lambda: signal.alarm(LIMIT_SECONDS))
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode == -signal.SIGALRM:
        raise StepFailed(f"adcc ran past {LIMIT_SECONDS} s")
    if process.returncode != 0:
        raise StepFailed(f"adcc: exit {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(adcc: Path, shape: str, rounds: int) -> tuple[str, bool]:
    """The shape's row of the table, and whether adcc succeeded at every size."""
    cells, times = [shape], []
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            try:
                write_sized_ir(shape, size, Path(name))
                seconds, mib = min(run_once(adcc, Path(name)) for _ in range(rounds))
                cells += [f"{seconds:.2f}", f"{mib:.0f}"]
                times.append(seconds)
            except StepFailed as failure:
                print(f"{shape}, {size}: {failure}", file=sys.stderr)
                cells += ["failed", ""]
    succeeded = len(times) == len(SIZES)
    return table_row([*cells, f"{times[-1] / times[0]:.1f}x" if succeeded else ""]), succeeded
