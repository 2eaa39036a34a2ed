"""What the whole-program tests share: Pleat's modes, repeatable steps, and the score."""

import argparse
import difflib
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import bench_path  # noqa: F401
import toolchain
from commands import Command, CommandFailed, quote, run

OPTIMIZED = ("-O2",)
UNOPTIMIZED = ("-O0",)
STRESSED = ("-O2", "--stress-allocator")
MODES = (OPTIMIZED, UNOPTIMIZED, STRESSED)

_DIFFERENCE_LINES_SHOWN = 12


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    toolchain.add_pleat_option(parser)
    parser.add_argument("--jobs", type=toolchain.positive, default=len(os.sched_getaffinity(0)),
                        metavar="N", help="run N tests at once (default: one a core)")
    return parser


@dataclass
class Steps:
    """Runs a test's commands and remembers them, so that a failure shows how to repeat it."""

    history: list[Command] = field(default_factory=list)

    def run(self, command: Command, timeout: float = 300) -> str:
        output = run(command, timeout=timeout)
        self.history.append(command)
        return output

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


@dataclass
class Score:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def record(self, failure: str | None) -> None:
        if failure:
            print(failure, flush=True)
            self.failed += 1
        else:
            self.passed += 1

    def finish(self) -> int:
        """Prints the totals and returns the exit status."""
        print(f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped")
        return 1 if self.failed else 0
