#!/usr/bin/env -S python3 -m bench.run
"""Races Pleat's optimizer against clang's: in whole builds from source, and from unoptimized IR."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench import race, report, toolchain, workloads
from bench.commands import Command, quote, run, run_main
from bench.executed import count_executed
from bench.measure import code_bytes
from bench.paired import in_turns, median_seconds, time_ratio
from bench.toolchain import Compiler
from bench.workloads import Workload

# Pleat has no vectorizer, so these have a table of their own.
VECTORIZED = ("stb-raw", "eigen-raw")
SCALAR = [workload for workload in workloads.UNOPTIMIZED_WORKLOADS if workload.name not in VECTORIZED]
FROM_SOURCE = ("lua", "sqlite", "zstd", "json", "containers")


class Clang(Compiler):
    def command_line(self, module: Path, output: Path, *flags: str,
                     relocation_model: str = "pic", filetype: str = "obj") -> Command:
        return [*self.command, *flags, "-c", "-x", "ir", module, "-o", output]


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
    options = parser.parse_args()

    race.OUTPUT.mkdir(parents=True, exist_ok=True)
    if options.parts:
        return show_parts(options.pleat)
    race_builds(options)
    for title, suite in (("From unoptimized IR, against `clang -O2`", SCALAR),
                         ("The same, where clang vectorizes",
                          [workload for workload in workloads.UNOPTIMIZED_WORKLOADS if workload.name in VECTORIZED])):
        race.race(options, title, suite, toolchain.pleat(options.pleat, "--optimize"),
                  Clang("clang-22 -O2", ["clang-22", "-O2", "-w"]),
                  [race.MILLISECONDS, race.SPEEDUP, race.RUN_TIME, race.EXECUTED, race.CODE_SIZE, race.PEAK_MEMORY],
                  options.runs)


if __name__ == "__main__":
    run_main(main)
