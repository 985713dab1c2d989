#!/usr/bin/env python3
"""Times vector mode against one lane, and Hessian-vector products and Jacobians against Enzyme."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from timing import Row, measure
from toolchain import COMPILERS, HERE, Adcc, Enzyme, Tool

TITLES = {"forward": "Lanes, forward", "reverse": "Lanes, reverse",
          "hvp": "Hessian-vector product", "jacobian": "Jacobian"}
FIGURES = list(TITLES)
SUITES = [("Inputs that adcc was not tuned to", "modes/functions", "modes/maps"),
          ("Inputs that it was tuned to", "tuned", "jacobians")]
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
            options: argparse.Namespace) -> list[tuple[float | None, float | None]]:
    """For each size, the time that is the base of the ratio and the time that is held to it."""
    adcc = Adcc(options.adcc.resolve(), False)
    if figure in ("forward", "reverse"):
        one = measure([adcc], kernel, figure, options.sizes, options.rounds)
        eight = measure_as("lanes.h", [adcc], kernel, figure, options)
        return [(seconds(a, "adcc"), seconds(b, "adcc")) for a, b in zip(one, eight)]
    tools: list[Tool] = [adcc]
    tools += [EnzymeWithConstantGlobals(options.enzyme.resolve())] if options.enzyme else []
    return [(seconds(row, "adcc"), seconds(row, "Enzyme"))
            for row in measure_as(f"{figure}.h", tools, kernel, "reverse", options)]


def table(options: argparse.Namespace, suite: Path, figures: list[str]) -> Iterator[str]:
    """A row for each kernel, with the ratio at each size, and then their means."""
    yield f"| `{suite.relative_to(HERE)}` | {' | '.join(TITLES[each] for each in figures)} |"
    yield "|---" * (1 + len(figures)) + "|"
    ratios: dict[str, list[float]] = {figure: [] for figure in figures}
    for kernel in sorted(suite.iterdir()):
        if kernel.suffix not in COMPILERS or (options.names and kernel.stem not in options.names):
            continue
        cells = []
        for figure in figures:
            found = [other / base if base and other else None
                     for base, other in compare(figure, kernel, options)]
            ratios[figure] += filter(None, found)
            cells.append(" / ".join(f"{ratio:.2f}" if ratio else "-" for ratio in found))
        yield f"| {kernel.stem} | {' | '.join(cells)} |"
    means = [f"{geometric_mean(found):.2f}" if found else "-" for found in ratios.values()]
    yield f"| Geometric mean | {' | '.join(means)} |"


def report(options: argparse.Namespace) -> Iterator[str]:
    for heading, functions, maps in SUITES:
        yield from (f"## {heading}", "")
        for suite, known in (functions, FIGURES[:-1]), (maps, FIGURES[-1:]):
            figures = [figure for figure in known if figure in options.figures]
            if figures:
                yield from table(options, HERE / suite, figures)
                yield ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adcc", type=Path, required=True)
    parser.add_argument("--enzyme", type=Path, help="a ClangEnzyme-NN.so")
    parser.add_argument("--figures", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--names", nargs="+", help="only these kernels")
    parser.add_argument("--write", action="store_true", help="put the tables in modes/README.md")
    options = parser.parse_args()
    lines = []
    for line in report(options):
        print(line, flush=True)
        lines.append(line)
    if options.write:
        page = HERE / "modes" / "README.md"
        page.write_text(page.read_text().partition(lines[0])[0] + "\n".join(lines))


if __name__ == "__main__":
    main()
