#!/usr/bin/env -S python3 -m bench.run
"""Checks that an input ten times as large takes at most 13 times the CPU time and memory, shape by shape."""

import argparse
import hashlib
import math
import sys
from pathlib import Path
from statistics import fmean

from bench import call_shapes, debug_shapes, report, shapes, toolchain
from bench.commands import BUILD, CommandFailed, run, writing
from bench.measure import measure

SHAPES = shapes.SHAPES | call_shapes.SHAPES
GROWTH = 10
ALLOWED = 13
# A small stack shows up any recursion on the depth of the input.
LIMITS = ("prlimit", f"--stack={1 << 20}", f"--as={8 << 30}", "--cpu=20")


def module_of(name: str, size: int) -> Path:
    text = "\n".join((SHAPES | debug_shapes.SHAPES)[name](size)) + "\n"
    path = BUILD / "cliffs" / f"{name}-{size}-{hashlib.sha1(text.encode()).hexdigest()[:8]}.bc"
    if not path.exists():
        with writing(path) as partial:
            source = partial.with_suffix(".ll")
            source.write_text(text)
            run(["llvm-as-22", "--disable-verify", source, "-o", partial])
    return path


def costs_of(small: list[str | Path], large: list[str | Path], runs: int) -> list[tuple[float, int]]:
    """The least CPU time and peak memory of each command.

    They take turns. The small one counts by its mean over GROWTH runs, so that both meet as much of the machine's noise.
    """
    rounds = [([measure([*LIMITS, *small]) for _ in range(GROWTH)], [measure([*LIMITS, *large])]) for _ in range(runs)]
    return [(min(fmean(each.cpu_seconds for each in turn) for turn in turns), min(turn[0].peak_bytes for turn in turns))
            for turns in zip(*rounds)]


def without_debug_info(module: Path) -> Path:
    path = module.with_suffix(".stripped.bc")
    if not path.exists():
        with writing(path) as partial:
            run(["opt-22", "--strip-debug", module, "-o", partial])
    return path


def show_debug_growth(command: list[str | Path], names: list[str], size: int, runs: int) -> int:
    """A table for `make bench`, which judges nothing. The same code without -g shows what the records are to blame for."""
    failures = []

    def figures(name: str) -> list[float]:
        modules = module_of(name, size // GROWTH), module_of(name, size)
        try:
            (small_time, small_memory), (time, memory) = costs_of(*([*command, each] for each in modules), runs)
            (small_plain, _), (plain, _) = costs_of(*([*command, without_debug_info(each)] for each in modules), runs)
        except CommandFailed as failure:
            failures.append(f"error: {failure}")
            return [math.nan] * 6
        return [time, time / plain, time / small_time, plain / small_plain, memory >> 20, memory / small_memory]

    report.print_table(f"With debug information, from {size // GROWTH:,} to {size:,} instructions", "Shape",
                       {"Seconds": ".2f", "Over no `-g`": ".2f", "Time grows by": ".1f", "Without `-g`": ".1f",
                        "MiB": ".0f", "Memory grows by": ".1f"}, ((name, figures(name)) for name in names))
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    parser.add_argument("names", nargs="*", metavar="SHAPE", help=f"of: {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--size", type=toolchain.positive, default=500_000, metavar="N",
                        help="instructions in the larger input (default: 500000)")
    parser.add_argument("--runs", type=toolchain.positive, default=3, metavar="N", help="take the best of N (default: 3)")
    parser.add_argument("--flags", default="-O2", help="for Pleat (default: -O2)")
    parser.add_argument("--debug", action="store_true",
                        help=f"show the growth of the shapes with debug records: {', '.join(debug_shapes.SHAPES)}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(debug_shapes.SHAPES if options.debug else SHAPES):
        parser.error(f"unknown shape: {', '.join(unknown)}")

    command = [*toolchain.pleat_or_llc(options.pleat, *options.flags.split()).command, "-filetype=obj", "-o", "/dev/null"]
    if options.debug:
        return show_debug_growth(command, options.names or list(debug_shapes.SHAPES), options.size, options.runs)

    failed = 0
    print(f"{'shape':22}{'seconds':>9}{'growth':>8}{'MiB':>7}{'growth':>8}")
    for name in options.names or SHAPES:
        try:
            (small_time, small_memory), (time, memory) = costs_of(
                [*command, module_of(name, options.size // GROWTH)], [*command, module_of(name, options.size)], options.runs)
        except CommandFailed as failure:
            print(f"{name:22}FAILED: {str(failure).splitlines()[-2:]}", flush=True)
            failed += 1
            continue
        is_cliff = max(time / small_time, memory / small_memory) > ALLOWED
        failed += is_cliff
        print(f"{name:22}{time:9.2f}{time / small_time:8.1f}{memory >> 20:7}{memory / small_memory:8.1f}"
              f"{'  too steep' if is_cliff else ''}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
