#!/usr/bin/env python3
"""Times adcc's derivatives, beside Enzyme's if its plugin is given, and adcc itself.

Exits 1 if the first tool fails to build a kernel or gets a derivative wrong.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

import report
import scaling
import timing
from shapes import SHAPES
from toolchain import COMPILERS, HERE, MODES, Adcc, Enzyme, Tool

KERNEL_SUITES = {"kernels": "Standard kernels", "tuned": "Tuned kernels",
                 "varied": "Varied kernels", "fresh": "Fresh kernels"}


class Page:
    """Prints the report as it grows, and keeps it and its charts in `folder` if there is one."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.lines: list[str] = []

    def add(self, text: str) -> None:
        print(text, flush=True)
        self.lines.append(text)
        self.save("figures.md", "\n".join(self.lines))

    def save(self, name: str, text: str) -> None:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)


def time_kernels(options: argparse.Namespace, suite: str, mode: str, page: Page) -> list[bool]:
    """Whether the first tool got each row right."""
    kernels = [path for path in sorted((HERE / suite).iterdir())
               if path.suffix in COMPILERS and (not options.names or path.stem in options.names)]
    if not kernels:
        return []
    tools: list[Tool] = [Adcc(options.adcc.resolve(), options.plain)] if options.adcc else []
    tools += [Enzyme(options.enzyme.resolve())] if options.enzyme else []
    names = [tool.name for tool in tools]
    title = f"{KERNEL_SUITES[suite]}, {mode} mode" + ", from plain -O3" * options.plain
    page.add(f"## {title}\n\n{report.kernel_head(names)}")
    rows = []
    for kernel in kernels:
        for row in timing.measure(tools, kernel, mode, options.sizes, options.rounds):
            page.add(report.kernel_row(row, names))
            rows.append(row)
    page.add(f"\n{report.summary(rows, names)}\n")
    if options.write:
        chart = f"{suite}-{mode}{'-plain' * options.plain}.svg"
        page.save(chart, report.chart(title, rows, names))
        page.add(f"![{title}]({chart})\n")
    return [names[0] in row.figures for row in rows]


def time_compiler(options: argparse.Namespace, page: Page) -> list[bool]:
    """Whether adcc handled each shape."""
    chosen = [shape for shape in SHAPES if not options.names or shape in options.names]
    if not chosen or not options.adcc:
        return []
    page.add(f"## adcc's own time and memory, by instructions in the input\n\n{scaling.HEAD}")
    outcomes = []
    for shape in chosen:
        row, succeeded = scaling.measure(options.adcc.resolve(), shape, options.rounds)
        page.add(row)
        outcomes.append(succeeded)
    page.add("")
    return outcomes


def add_list_option(parser: argparse.ArgumentParser, flag: str, choices: Iterable[str],
                    default: str) -> None:
    allowed = list(choices)

    def parse(text: str) -> list[str]:
        if not set(text.split(",")) <= set(allowed):
            raise argparse.ArgumentTypeError(f"choose among {', '.join(allowed)}")
        return text.split(",")

    parser.add_argument(flag, type=parse, default=default,
                        help=f"some of {','.join(allowed)} (default: {default})")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these kernels or shapes")
    parser.add_argument("--adcc", type=Path)
    parser.add_argument("--enzyme", type=Path, metavar="PLUGIN", help="a ClangEnzyme-NN.so")
    suites = [*KERNEL_SUITES, "compiler"]
    add_list_option(parser, "--suites", suites, ",".join(suites))
    add_list_option(parser, "--modes", MODES, "reverse")
    add_list_option(parser, "--sizes", ["small", "large"], "small,large")
    parser.add_argument("--plain", action="store_true",
                        help="give adcc the IR of a plain -O3, vectorised and unrolled")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the best of these")
    parser.add_argument("--write", type=Path, metavar="FOLDER",
                        help="write figures.md and its SVG charts there")
    options = parser.parse_args()
    if not options.adcc and not options.enzyme:
        parser.error("give --adcc, --enzyme or both")
    for path in (options.adcc, options.enzyme):
        if path and not path.is_file():
            parser.error(f"{path}: no such file")
    return options


def main() -> int:
    options = parse_options()
    page = Page(options.write)
    outcomes = []
    for suite in options.suites:
        if suite == "compiler":
            outcomes += time_compiler(options, page)
            continue
        for mode in options.modes:
            outcomes += time_kernels(options, suite, mode, page)
    if not outcomes:
        print("nothing matches the names and suites given", file=sys.stderr)
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
