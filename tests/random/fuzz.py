#!/usr/bin/env python3
"""Holds adcc's derivatives of random C programs against the same programs over dual numbers.

Each seed is checked in reverse, split and forward mode, or as --requests says, in the one
configuration that its number selects, unless --configs names others. A failing seed's source is
kept, with the command that reproduces it.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import irregular
import regular

HERE = Path(__file__).resolve().parent
SCALAR = "-O3 -march=native -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops"
FRONT_ENDS = {"O0": "-O0 -g", "O2": "-O2", "fast": "-O3 -march=native -ffast-math",
              "scalar": SCALAR}
# A configuration is a front end and, after a plus, one of these sets of adcc's options.
ADCC_OPTIONS: dict[str, list[str]] = {"": [], "tape": ["-O0"], "budget": ["--tape-budget=1"]}
CONFIGS = [f"{name}+{plus}".rstrip("+") for plus in ADCC_OPTIONS for name in FRONT_ENDS]
ROTATION = [*FRONT_ENDS, *CONFIGS, "scalar"]
# What --explain says of each loop transformation.
TRANSFORMATIONS = {"fusion": "    fused with", "outer lanes": "    vectorised in",
                   "reverse lanes": "reverse is vectorised", "overlap tests": "arrays are apart",
                   "gathers": "is gathered", "jams": "unrolled and jammed",
                   "undo logs": "logged and undone", "ranges": "copied to the tape once",
                   "skims": "as it is are skipped", "tables": "kept in a table",
                   "reruns": "run again in",
                   "extremes": "place of its extreme", "checkpoints": "    checkpointed"}
STEP_SECONDS = 300
MAX_DISCARDED = 0.1


class StepFailed(Exception):
    pass


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    checked_runs: int = 0
    discarded_runs: int = 0

    def add(self, checked: int, discarded: int) -> None:
        self.passed += checked > 0
        self.checked_runs += checked
        self.discarded_runs += discarded


def source(seeds: list[int]) -> str:
    lines = ['#include "prelude.h"', ""]
    table = []
    for seed in seeds:
        rng, name = Random(seed), f"program{seed}"
        is_regular = rng.random() < 0.5
        modes = f"{seed % 2}, {seed // 2 % 2}"  # of a second derivative
        lines += [f"static real {name}_global[SCRATCH];", "",
                  *(regular.program if is_regular else irregular.program)(rng, name), "",
                  f"REQUESTS({name}, {modes})", ""]
        table.append(f"    SUBJECT({name}, {seed}, {int(is_regular)}, {modes}),")
    return "\n".join([*lines, "SUBJECTS = {", *table, "    {0},", "};", ""])


def step(folder: Path, *command: str | Path) -> str:
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True,
                              errors="replace", timeout=STEP_SECONDS)
    except subprocess.TimeoutExpired:
        raise StepFailed(f"{shown}: ran past {STEP_SECONDS} s") from None
    if done.returncode != 0:
        raise StepFailed(f"{shown}: exit {done.returncode}\n{done.stderr[:1500].rstrip()}")
    return done.stdout


class Campaign:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.explanations: list[str] = []
        self.sanitize = ["-fsanitize=address"] if options.asan else []
        step(folder, "clang++-22", "-O1", "-c", HERE / "harness.cpp", HERE / "dual.cpp")

    def build(self, seeds: list[int], config: str, folder: Path) -> None:
        front_end, _, plus = config.partition("+")
        front = [*FRONT_ENDS[front_end].split(), *self.sanitize * (not self.options.adcc)]
        clang = ["clang-22", "-w", f"-I{HERE}"]
        (folder / "in.c").write_text(source(seeds))
        if self.options.adcc:
            requests = f"-D{self.options.requests.upper()}_REQUESTS"
            step(folder, *clang, *front, requests, "-S", "-emit-llvm", "in.c")
            explanation = step(folder, self.options.adcc.resolve(), *ADCC_OPTIONS[plus],
                               "--explain", "in.ll", "-o", "grad.ll")
            self.explanations.append(explanation)
            if self.options.asan:
                step(folder, "opt-22", "-passes=forceattrs", "-force-attribute=sanitize_address",
                     "-S", "grad.ll", "-o", "grad.ll")
            step(folder, *clang, *self.options.back.split(), *self.sanitize,
                 "-fverify-intermediate-code", "-c", "grad.ll")
        else:
            step(folder, *clang, *front, "-DNO_REQUESTS", "-c", "in.c", "-o", "grad.o")
        step(folder, *clang, "-x", "c++", "-fno-exceptions", "-c", "in.c", "-o", "oracle.o")
        step(folder, *clang, *self.sanitize, "grad.o", "oracle.o", self.folder / "harness.o",
             self.folder / "dual.o", "-lm", "-o", "program")

    def verdicts(self, seeds: list[int], config: str) -> list[tuple[list[int], str]]:
        """What the harness says of each seed. A batch that does not build is bisected."""
        try:
            with tempfile.TemporaryDirectory(dir=self.folder) as name:
                self.build(seeds, config, Path(name))
                report = step(Path(name), "./program")
        except StepFailed as failure:
            middle = len(seeds) // 2
            if middle:
                found = self.verdicts(seeds[:middle], config)
                found += self.verdicts(seeds[middle:], config)
                if not all(verdict.startswith("ok") for _, verdict in found):
                    return found
            return [(seeds, f"failed in {failure}")]
        said = dict(line.split(" ", 1) for line in report.splitlines())
        return [([seed], said.get(str(seed), "failed to report")) for seed in seeds]

    def keep(self, seeds: list[int], config: str, verdict: str) -> None:
        """Reports a failure, and leaves its source and every file built from it."""
        options = self.options
        names = ",".join(map(str, seeds))
        kept = options.keep / f"seed{seeds[0]}-{config}"
        kept.mkdir(parents=True, exist_ok=True)
        try:
            self.build(seeds, config, kept)
        except StepFailed as failure:
            (kept / "error.txt").write_text(f"{failure}\n")
        tool = ["--adcc", str(options.adcc)] if options.adcc else ["--self-check"]
        again = [sys.argv[0], *tool, "--seeds", names, "--configs", config,
                 f"--back={options.back}", f"--requests={options.requests}",
                 *["--asan"] * options.asan]
        print(f"seed {names} ({config}) {verdict}\n    source: {kept / 'in.c'}\n"
              f"    again: {shlex.join(again)}", flush=True)


def batches(options: argparse.Namespace) -> list[tuple[list[int], str]]:
    by_config: dict[str, list[int]] = {}
    for seed in options.seeds:
        for config in options.configs or [ROTATION[seed % len(ROTATION)]]:
            by_config.setdefault(config, []).append(seed)
    return sorted((seeds[start:start + options.batch], config)
                  for config, seeds in by_config.items()
                  for start in range(0, len(seeds), options.batch))


def run(campaign: Campaign, options: argparse.Namespace) -> Tally:
    tally = Tally()
    work = batches(options)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda batch: campaign.verdicts(*batch), work)
        for (_, config), verdicts in zip(work, results):
            for seeds, verdict in verdicts:
                if verdict.startswith("ok"):
                    tally.add(*map(int, verdict.split()[1:]))
                    continue
                tally.failed += 1
                campaign.keep(seeds, config, verdict)
                if tally.failed == options.max_failures:
                    pool.shutdown(cancel_futures=True)
                    return tally
    return tally


def seed_list(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        seeds += range(int(first), int(last or first) + 1)
    return sorted(set(seeds))


def config_list(text: str) -> list[str]:
    names = CONFIGS if text == "all" else text.split(",")
    if not set(names) <= set(CONFIGS):
        raise argparse.ArgumentTypeError(f"choose all, or among {', '.join(CONFIGS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--adcc", type=Path, help="the compiler to test")
    action.add_argument("--self-check", action="store_true",
                        help="hold the oracle against finite differences instead")
    action.add_argument("--print", action="store_true", help="only print the seeds' source")
    parser.add_argument("--seeds", type=seed_list, default="1-300", help="such as 7,100-200")
    parser.add_argument("--configs", type=config_list, help=f"all, or among {', '.join(CONFIGS)}")
    parser.add_argument("--requests", choices=["first", "vector", "second"], default="first",
                        help="first derivatives, those in three lanes, or second derivatives")
    parser.add_argument("--back", default="-O0", help="clang's flags for adcc's output")
    parser.add_argument("--asan", action="store_true", help="run under AddressSanitizer")
    parser.add_argument("--every-transformation", action="store_true",
                        help="fail unless each loop transformation was applied")
    parser.add_argument("--batch", type=int, default=50, help="seeds in a translation unit")
    parser.add_argument("--max-failures", type=int, default=10, help="stop after this many")
    parser.add_argument("--keep", type=Path, default=Path("build/random"),
                        help="where failing seeds are left")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.print:
        print(source(options.seeds), end="")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(options, Path(folder))
        tally = run(campaign, options)
    applied = {name: sum(text.count(words) for text in campaign.explanations)
               for name, words in TRANSFORMATIONS.items()}
    print("applied:", ", ".join(f"{name} {count}" for name, count in applied.items()))
    unchecked = sum(len(seeds) for seeds, _ in batches(options)) - tally.passed - tally.failed
    print(f"{tally.passed} programs passed, {tally.failed} failed, {unchecked} unchecked; "
          f"{tally.checked_runs} runs checked, {tally.discarded_runs} discarded as ill-conditioned")
    if options.every_transformation and not all(applied.values()):
        print("a transformation was never applied")
        return 1
    if tally.discarded_runs > MAX_DISCARDED * tally.checked_runs and len(options.seeds) >= 100:
        print("too many runs were discarded for the result to count")
        return 1
    return 0 if tally.passed and not tally.failed else 1


if __name__ == "__main__":
    sys.exit(main())
