#!/usr/bin/env -S python3 -m bench.run
"""Races Pleat's optimizer against clang's: in whole builds from source, and from unoptimized IR."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench import emulated, race, report, toolchain, workloads
from bench.commands import Command, quote, run, run_main
from bench.executed import count_executed
from bench.machines import AARCH64, host_has_level
from bench.measure import code_bytes
from bench.paired import in_turns, median_seconds, time_ratio
from bench.workloads import Workload

# These live on their vector loops, and have tables of their own.
NUMERIC = (workloads.KERNELS, workloads.STB, workloads.EIGEN)
SCALAR = [workload.unoptimized() for workload in workloads.RACED_WORKLOADS if workload not in NUMERIC]
FROM_SOURCE = ("lua", "sqlite", "zstd", "json", "containers")


def build_command(workload: Workload, compiler: Command) -> Command:
    """It compiles each file in a process of its own, as a build system does."""
    tree, sources = workload.source_files()
    steps = (quote([*compiler, "-w", "-I.", *workload.flags, "-c", source, "-o", race.OUTPUT / "part.o"])
             for source in sources)
    return ["env", "--chdir", tree, "sh", "-ec", "\n".join(steps)]


def race_builds(options: argparse.Namespace) -> None:
    compilers: list[Command] = [[options.pleat.with_name("pleat-cc"), "-O2", "--pleat-optimize"],
                                ["clang-22", "-O2"], ["clang-22", "-O0"]]

    def figures(workload: Workload) -> list[float]:
        ours, optimized, unoptimized = in_turns([build_command(workload, each) for each in compilers], options.runs)
        return [median_seconds(ours), time_ratio(optimized, ours), time_ratio(ours, unoptimized)]

    report.print_table("Whole builds, with `pleat-cc -O2 --pleat-optimize`", "Workload",
                       {"Seconds": ".2f", "Faster than `clang -O2` by": ".1f", "Time over `clang -O0`": ".2f"},
                       ((workload.name, figures(workload)) for workload in workloads.RACED_WORKLOADS
                        if workload.name in FROM_SOURCE and (not options.only or workload.name in options.only)), True)


def race_vectors(options: argparse.Namespace, pleat: toolchain.Compiler) -> None:
    for level in (None, "v3", "v4"):
        suite = [workload.unoptimized(level) for workload in NUMERIC]
        timed = [race.RUN_TIME] if not level or host_has_level(level) else []
        race.race(options, f"Numeric code from unoptimized IR, for `x86-64{f'-{level}' if level else ''}`", suite,
                  pleat, toolchain.clang(), [race.MILLISECONDS, race.SPEEDUP, *timed, race.CODE_SIZE], race.PAIRS)
    emulated.print_race("Numeric code from unoptimized IR, for aarch64",
                        [workload.unoptimized().built_for(AARCH64) for workload in NUMERIC
                         if not options.only or workload.unoptimized().name in options.only],
                        pleat, toolchain.clang(AARCH64), options)


def show_parts(pleat: Path) -> None:
    """Nothing here is timed, so the figures do not depend on the machine's load."""
    def costs(workload: Workload, flag: str) -> tuple[int, int]:
        program = toolchain.pleat(pleat, flag).build(workload.module(), race.OUTPUT / "part", *workload.libraries)
        return count_executed([program, *workload.quick_arguments])[0], code_bytes(program.with_suffix(".o"))

    def rows() -> Iterator[tuple[str, list[float]]]:
        whole = [costs(workload, "--optimize") for workload in SCALAR]
        for part in run([pleat, "--optimize-without=help"]).split():
            without = [costs(workload, f"--optimize-without={part}") for workload in SCALAR]
            executed, size = ([ours[index] / base[index] for ours, base in zip(without, whole)] for index in (0, 1))
            yield part, [geometric_mean(executed), max(executed), geometric_mean(size)]

    report.print_table("Without each part", "Part", {"Executed": ".3f", "At worst": ".3f", "Code size": ".3f"}, rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    parser.add_argument("--runs", type=toolchain.positive, default=race.FEWER_PAIRS, metavar="N",
                        help=f"take N rounds of runs for each figure (default: {race.FEWER_PAIRS})")
    parser.add_argument("--no-run", action="store_true", help="compile only")
    parser.add_argument("--parts", action="store_true", help="show only what each part of the optimizer gains")
    parser.set_defaults(reuse_llc=False)
    options = parser.parse_args()

    race.OUTPUT.mkdir(parents=True, exist_ok=True)
    if options.parts:
        return show_parts(options.pleat)
    race_builds(options)
    pleat = toolchain.pleat(options.pleat, "--optimize")
    race.race(options, "From unoptimized IR, against `clang -O2`", SCALAR, pleat, toolchain.clang(),
              [race.MILLISECONDS, race.SPEEDUP, race.RUN_TIME, race.EXECUTED, race.CODE_SIZE, race.PEAK_MEMORY],
              options.runs)
    race_vectors(options, pleat)


if __name__ == "__main__":
    run_main(main)
