#!/usr/bin/env python3
"""Times the gradients of the kernels in parallel/ on one core and on several."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from toolchain import FLAGS, HERE, Adcc, Enzyme, StepFailed, Tool, step

MPI_HEADERS = "-I/usr/lib/x86_64-linux-gnu/openmpi/include"
MPI_LIBRARY = ["-L/usr/lib/x86_64-linux-gnu/openmpi/lib", "-lmpi"]
# On a busy machine, all the cores are free together only for moments.
SINGLE_CALLS = "-DBATCH_SECONDS=5e-5"
LAUNCH = HERE.parent / "mpi" / "Inputs" / "launch"

# For each tool and number of cores, the seconds of the primal and the gradient in each run.
Runs = dict[tuple[str, int], list[list[float]]]


def uses_mpi(kernel: Path) -> bool:
    return "<mpi.h>" in kernel.read_text()


def build(tool: Tool, kernel: Path, folder: Path) -> bool:
    folder.mkdir()
    try:
        tool.compile(kernel, [*FLAGS, MPI_HEADERS if uses_mpi(kernel) else "-fopenmp"], folder)
        step(folder, "clang-22", "-O2", SINGLE_CALLS, HERE / "driver.c", "grad.o", "-lm",
             "-o", "program", *(MPI_LIBRARY if uses_mpi(kernel) else ["-fopenmp"]))
    except StepFailed as failure:
        print(f"{tool.name}, {kernel.name}: {str(failure).splitlines()[0]}", file=sys.stderr)
        return False
    return True


def measure(tools: list[Tool], kernel: Path, cores: int, rounds: int) -> Runs:
    with tempfile.TemporaryDirectory() as name:
        runs: Runs = {(tool.name, count): [] for tool in tools
                      if build(tool, kernel, Path(name) / tool.name) for count in (1, cores)}
        for _ in range(rounds):
            for tool, count in list(runs):
                start = ([str(LAUNCH), "openmpi", str(count)] if uses_mpi(kernel)
                         else ["env", f"OMP_NUM_THREADS={count}"])
                try:
                    printed = step(Path(name) / tool, *start, "./program")
                    runs[tool, count].append([float(word) for word in printed.split()[:2]])
                except StepFailed as failure:
                    print(f"{tool}, {kernel.name}: {failure}", file=sys.stderr)
                    del runs[tool, count]
    return runs


def describe(runs: Runs, cores: int) -> list[str]:
    best = {key: [min(column) for column in zip(*rows)] for key, rows in runs.items()}
    if ("adcc", 1) not in best or ("adcc", cores) not in best:
        return ["failed"]
    (primal_alone, alone), (primal, gradient) = best["adcc", 1], best["adcc", cores]
    theirs = best.get(("Enzyme", cores))
    typical = statistics.median(row[1] for row in runs["adcc", cores])
    return [f"{1e3 * primal:.2f}", f"{1e3 * gradient:.2f}", f"{primal_alone / primal:.2f}",
            f"{alone / gradient:.2f}", f"{alone / gradient / (primal_alone / primal):.0%}",
            f"{theirs[1] / gradient:.1f}" if theirs else "-", f"{typical / gradient - 1:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adcc", type=Path, required=True)
    parser.add_argument("--enzyme", type=Path, help="a ClangEnzyme-NN.so to compare with")
    parser.add_argument("--cores", type=int, default=2, help="threads or ranks")
    parser.add_argument("--rounds", type=int, default=5, help="runs that a figure is the best of")
    parser.add_argument("names", nargs="*", help="only these kernels")
    options = parser.parse_args()
    tools: list[Tool] = [Adcc(options.adcc.resolve(), plain_input=False)]
    if options.enzyme:
        tools.append(Enzyme(options.enzyme.resolve()))
    print("| Kernel | Primal ms | Gradient ms | Primal's speed-up | Gradient's | Ratio "
          "| Over Enzyme | Noise |\n" + "|---" * 8 + "|")
    for kernel in sorted((HERE / "parallel").glob("*.c")):
        if kernel.stem in (options.names or [kernel.stem]):
            runs = measure(tools, kernel, options.cores, options.rounds)
            print("|", " | ".join([kernel.stem, *describe(runs, options.cores)]), "|", flush=True)


if __name__ == "__main__":
    main()
