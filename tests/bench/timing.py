"""Times the derivatives that each tool makes of a kernel, in turn."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toolchain import StepFailed, Tool, build, step


@dataclass
class Figures:
    primal_seconds: float
    derivative_seconds: float
    peak_kib: float
    build_seconds: float


@dataclass
class Row:
    """One kernel at one size. A tool that failed to build it, or got it wrong, has no figures."""

    kernel: str
    size: str
    figures: dict[str, Figures]

    def primal_seconds(self) -> float:
        return min(figures.primal_seconds for figures in self.figures.values())

    def cost(self, tool: str) -> float:
        return self.figures[tool].derivative_seconds / self.primal_seconds()

    def speedup(self) -> float | None:
        """How many times faster the first of two tools is."""
        if len(self.figures) != 2:
            return None
        ours, theirs = self.figures.values()
        return theirs.derivative_seconds / ours.derivative_seconds


def best_runs(folder: Path, built: dict[str, float], size: str, rounds: int) -> dict[str, Figures]:
    runs: dict[str, list[list[float]]] = {name: [] for name in built}
    for _ in range(rounds):
        for name in list(runs):
            try:
                runs[name].append(list(map(float, step(folder / name, "./program", size).split())))
            except StepFailed as failure:
                print(f"{name}, {size}: {failure}", file=sys.stderr)
                del runs[name]
    best = {}
    for name, rows in runs.items():
        primal, derivative, kib = (min(column) for column in zip(*rows))
        best[name] = Figures(primal, derivative, kib, built[name])
    return best


def measure(tools: list[Tool], kernel: Path, mode: str, sizes: list[str],
            rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        built = {}
        for tool in tools:
            (folder / tool.name).mkdir()
            try:
                built[tool.name] = build(tool, kernel, mode, folder / tool.name)
            except StepFailed as failure:
                print(f"{tool.name}, {kernel.name}: {failure}", file=sys.stderr)
        for size in sizes:
            yield Row(kernel.stem, size, best_runs(folder, built, size, rounds))
