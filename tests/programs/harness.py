"""What the whole-program tests share: Pleat's modes, options, repeatable steps, batches of seeds, and the score."""

import argparse
import difflib
import os
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from bench import toolchain
from bench.commands import BUILD, Command, CommandFailed, quote, run

OUTPUT = BUILD / "test-programs"

OPTIMIZED = ("-O2",)
UNOPTIMIZED = ("-O0",)
STRESSED = ("-O2", "--stress-allocator")
OWN_OPTIMIZER = ("-O2", "--optimize")
MODES = (OPTIMIZED, UNOPTIMIZED, STRESSED)
# With these clang emits what it would give to its optimizer.
UNOPTIMIZED_IR = ("-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm")

_DIFFERENCE_LINES_SHOWN = 12


class Verdict(Enum):
    SKIPPED = auto()
    EXCUSED = auto()  # It passes, because the reference has been shown to be wrong.


Outcome = str | Verdict | None  # The report of a failure, or None for a pass.
Test = TypeVar("Test")


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    toolchain.add_pleat_option(parser)
    parser.add_argument("--jobs", type=toolchain.positive, default=len(os.sched_getaffinity(0)),
                        metavar="N", help="run N tests at once (default: one a core)")
    return parser


def add_optimize_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--optimize", action="store_true", help="test Pleat's optimizer, on unoptimized input")


def add_seed_options(parser: argparse.ArgumentParser, count: int, what: str, first: int = 0) -> None:
    parser.add_argument("--count", type=toolchain.positive, default=count, metavar="N",
                        help=f"how many {what} to try (default: {count})")
    parser.add_argument("--first-seed", type=int, default=first, metavar="S",
                        help=f"where the seeds start (default: {first})")


def seeds_of(options: argparse.Namespace) -> range:
    return range(options.first_seed, options.first_seed + options.count)


def batches(seeds: range, size: int) -> list[range]:
    """They are cut at multiples of the size, so `seed // size` may choose flags that hold for a seed alone too."""
    return [range(max(start, seeds.start), min(start + size, seeds.stop))
            for start in range(seeds.start // size * size, seeds.stop, size)]


@dataclass
class Steps:
    """Runs a test's commands and remembers them, so that a failure shows how to repeat it."""

    history: list[Command] = field(default_factory=list)

    def run(self, command: Command, timeout: float = 300) -> str:
        output = run(command, timeout=timeout)
        self.history.append(command)
        return output

    def compile(self, compiler: toolchain.Compiler, module: Path, output: Path, *flags: str,
                timeout: float = 300, **choices: str) -> None:
        """Pleat's verifiers keep bitcode from its decoder, so they get a run apart, which must give the same bytes."""
        if compiler.is_pleat and module.suffix == ".ll":
            text, module = module, module.with_suffix(".ll.bc")
            self.run(["llvm-as-22", text, "-o", module])
        self.run(compiler.command_line(module, output, *flags, **choices), timeout=timeout)
        if compiler.is_pleat:
            verified = output.with_suffix(".verified")
            self.run(compiler.command_line(module, verified, *flags, "--verify-each", **choices), timeout=timeout)
            self.run(["cmp", verified, output])
            verified.unlink()

    def expect(self, actual: str, expected: str) -> None:
        if actual != expected:
            difference = difflib.unified_diff(expected.splitlines(), actual.splitlines(),
                                              "expected", "actual", n=0, lineterm="")
            raise CommandFailed("\n".join(list(difference)[:_DIFFERENCE_LINES_SHOWN]))


def attempt(name: str, test: Callable[[Steps], None]) -> str | None:
    """Runs a test; returns the report of its failure, or None if it passed."""
    steps = Steps()
    try:
        test(steps)
    except CommandFailed as failure:
        lines = [*map(quote, steps.history), *str(failure).splitlines()]
        return "\n    ".join([f"FAIL {name}", *lines])
    return None


def halve_failures(test: Callable[[range, Path], Outcome], parent: Path, seeds: range) -> list[Outcome]:
    """The outcome of each seed. A batch that does not pass is halved, and only what is at fault keeps its folder."""
    folder = parent / f"{seeds.start}+{len(seeds)}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    outcome = test(seeds, folder)
    if outcome and len(seeds) > 1:
        middle = len(seeds) // 2
        parts = halve_failures(test, parent, seeds[:middle]) + halve_failures(test, parent, seeds[middle:])
        # What fails only as a batch counts too.
        if any(parts) or outcome is Verdict.SKIPPED:
            shutil.rmtree(folder)
            return parts
    if not isinstance(outcome, str):
        shutil.rmtree(folder)
    return [outcome] * len(seeds)


def name_of(seeds: range) -> str:
    label = f"seed {seeds.start}" if len(seeds) == 1 else f"seeds {seeds.start} to {seeds[-1]}"
    return f"{label} (alone: --first-seed {seeds.start} --count {len(seeds)})"


@dataclass
class Score:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def record(self, outcome: Outcome) -> None:
        if isinstance(outcome, str):
            print(outcome, flush=True)
            self.failed += 1
        elif outcome is Verdict.SKIPPED:
            self.skipped += 1
        else:
            self.passed += 1

    def run(self, check: Callable[[Test], Outcome | list[Outcome]], tests: Iterable[Test], jobs: int) -> "Score":
        """Checks so many tests at once, and records them in order."""
        with ThreadPoolExecutor(jobs) as pool:
            for outcomes in pool.map(check, tests):
                for outcome in outcomes if isinstance(outcomes, list) else [outcomes]:
                    self.record(outcome)
        return self

    def finish(self) -> int:
        """Prints the totals and returns the exit status. A run in which no case was checked fails."""
        print(f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped")
        if not self.passed and not self.failed:
            print("FAIL: nothing was checked")
        return 1 if self.failed or not self.passed else 0
