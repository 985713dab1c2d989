#!/usr/bin/env python3
"""Times vector mode against one lane, and Hessian-vector products and Jacobians against Enzyme."""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean

from timing import Row, measure
from toolchain import COMPILERS, HERE, Adcc, Enzyme, Tool

FIGURES = ["forward", "reverse", "hvp", "jacobian"]
SIZES = ["small", "large"]


class EnzymeWithConstantGlobals(Enzyme):
    """The kernels keep their data in globals. Without this option, about half of Enzyme's second
    derivatives crash or hang."""

    def compile(self, kernel: Path, flags: list[str], folder: Path) -> None:
        super().compile(kernel, [*flags, "-mllvm", "-enzyme-globals-default-inactive=1"], folder)


def measure_as(header: str, tools: list[Tool], kernel: Path, mode: str,
               options: argparse.Namespace) -> list[Row]:
    """Times the kernel as one of the headers in modes/ presents it to the driver."""
    flags = re.findall(r"^// FLAGS:.*\n", kernel.read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / kernel.name
        source.write_text(f'{"".join(flags)}#define KERNEL "{kernel}"\n#include "modes/{header}"\n')
        return list(measure(tools, source, mode, options.sizes, options.rounds))


def seconds(row: Row, tool: str) -> float | None:
    return row.figures[tool].derivative_seconds if tool in row.figures else None


def compare(figure: str, kernel: Path,
            options: argparse.Namespace) -> list[tuple[str, float | None, float | None]]:
    """For each size, the time that is the base of the ratio and the time that is held to it."""
    adcc = Adcc(options.adcc.resolve(), False)
    if figure in ("forward", "reverse"):
        one = measure([adcc], kernel, figure, options.sizes, options.rounds)
        eight = measure_as("lanes.h", [adcc], kernel, figure, options)
        return [(a.size, seconds(a, "adcc"), seconds(b, "adcc")) for a, b in zip(one, eight)]
    tools: list[Tool] = [adcc]
    tools += [EnzymeWithConstantGlobals(options.enzyme.resolve())] if options.enzyme else []
    return [(row.size, seconds(row, "adcc"), seconds(row, "Enzyme"))
            for row in measure_as(f"{figure}.h", tools, kernel, "reverse", options)]


def report(figure: str, options: argparse.Namespace) -> None:
    lanes = figure in ("forward", "reverse")
    columns = "1 lane ms | 8 lanes ms" if lanes else "adcc ms | Enzyme ms"
    print(f"\n| {figure} | Size | {columns} | Ratio |\n|---|---|---|---|---|")
    ratios = []
    suite = HERE / ("jacobians" if figure == "jacobian" else options.suite)
    for kernel in sorted(suite.iterdir()):
        if kernel.suffix not in COMPILERS or (options.names and kernel.stem not in options.names):
            continue
        for size, base, other in compare(figure, kernel, options):
            ratio = other / base if base and other else None
            ratios += [ratio] if ratio else []
            cells = [f"{1e3 * time:.3g}" if time else "-" for time in (base, other)]
            print(f"| {kernel.stem} | {size} | {' | '.join(cells)} | "
                  f"{f'{ratio:.2f}' if ratio else '-'} |", flush=True)
    if ratios:
        print(f"| geometric mean of {len(ratios)} | | | | {geometric_mean(ratios):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adcc", type=Path, required=True)
    parser.add_argument("--enzyme", type=Path, help="a ClangEnzyme-NN.so")
    parser.add_argument("--figures", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--suite", choices=["kernels", "tuned", "fresh"], default="tuned")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--names", nargs="+", help="only these kernels")
    options = parser.parse_args()
    for figure in options.figures:
        report(figure, options)


if __name__ == "__main__":
    main()
