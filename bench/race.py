#!/usr/bin/env -S python3 -m bench.run
"""Races Pleat against llc on the workloads, and prints the tables of docs/performance.md.

A ratio of times is the median over pairs of adjacent runs.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from bench import chart, debug_info, report, toolchain, workloads
from bench.commands import BUILD, CommandFailed, run, run_main
from bench.executed import count_executed
from bench.machines import host_has_level
from bench.measure import Measurement, code_bytes, instruction_count
from bench.paired import in_turns, median_seconds, time_ratio, time_ratios
from bench.toolchain import Compiler
from bench.workloads import Workload

OUTPUT = BUILD / "race"

# How many pairs of runs a table takes. Those of two Pleats are short, so there is time for more.
PAIRS, FEWER_PAIRS, THREAD_PAIRS, AGAINST_PAIRS = 5, 3, 11, 21

# Against another Pleat there are many pairs, so only these are raced with debug information.
WITH_DEBUG_INFO = [w.with_debug_info() for w in (workloads.LUA, workloads.ZLIB, workloads.SQLITE, workloads.JSON)]
# The largest modules. In a small one, starting and ending the process hide what a second thread gains.
THREADED = [workloads.SQLITE, workloads.ZSTD, workloads.RUST, workloads.SQLITE.with_debug_info()]


@dataclass
class Entry:
    """One compiler on one workload."""

    program: Path
    compiles: list[Measurement] = field(default_factory=list)
    runs: list[Measurement] = field(default_factory=list)
    executed: int = 0

    @property
    def object_file(self) -> Path:
        return self.program.with_suffix(".o")


@dataclass(frozen=True)
class Column:
    title: str
    format: str
    figure: Callable[[Entry, Entry], float]  # Takes our entry, and then the one that it is compared with.


def ratio_of(title: str, amount: Callable[[Entry], float]) -> Column:
    return Column(title, ".3f", lambda ours, theirs: amount(ours) / amount(theirs))


def quartile(title: str, quarters: int) -> Column:
    def figure(ours: Entry, theirs: Entry) -> float:
        ratios = time_ratios(ours.compiles, theirs.compiles)
        return ratios[round((len(ratios) - 1) * quarters / 4)]

    return Column(title, ".3f", figure)


def clock_speedup(ours: Entry, theirs: Entry) -> float:
    return median(other.clock_seconds / each.clock_seconds for each, other in zip(ours.compiles, theirs.compiles))


MILLISECONDS = Column("Pleat, ms", ".0f", lambda ours, _: 1000 * median_seconds(ours.compiles))
SPEEDUP = Column("Compiles faster by", ".1f", lambda ours, theirs: time_ratio(theirs.compiles, ours.compiles))
CLOCK_SPEEDUP = Column("Faster by, on the clock", ".2f", clock_speedup)
COMPILE_TIME = Column("CPU time", ".3f", lambda ours, theirs: time_ratio(ours.compiles, theirs.compiles))
RUN_TIME = Column("Run time", ".2f", lambda ours, theirs: time_ratio(ours.runs, theirs.runs))
EXECUTED = ratio_of("Executed", lambda entry: entry.executed)
CODE_SIZE = ratio_of("Code size", lambda entry: code_bytes(entry.object_file))
INSTRUCTIONS = ratio_of("Instructions in the object", lambda entry: instruction_count(entry.object_file))
PEAK_MEMORY = ratio_of("Peak memory", lambda entry: median(each.peak_bytes for each in entry.compiles))
DEBUG_COLUMNS = [
    ratio_of("Debug size", lambda entry: debug_info.section_bytes(entry.object_file)),
    ratio_of("With relocations", lambda entry: debug_info.section_bytes(entry.object_file, with_relocations=True)),
    Column("Located by Pleat", ".1%", lambda ours, _: debug_info.coverage(ours.object_file)),
    Column("Located by llc", ".1%", lambda _, theirs: debug_info.coverage(theirs.object_file)),
    Column("Verifier's errors", ".0f", lambda ours, _: debug_info.verifier_errors(ours.object_file)),
]

Pair = tuple[Entry, Entry]


def require_agreement(workload: Workload, pair: Pair, arguments: Sequence[str], outputs: Sequence[str]) -> None:
    if len(set(map(workload.stable_output, outputs))) > 1:
        raise CommandFailed(f"{pair[0].program} and {pair[1].program} disagree, given: {' '.join(arguments)}")


def race_workload(workload: Workload, compilers: tuple[Compiler, Compiler], columns: Sequence[Column],
                  rounds: int) -> Pair:
    """Measures only what the columns show."""
    pair = Entry(OUTPUT / f"{workload.name}-ours"), Entry(OUTPUT / f"{workload.name}-theirs")
    ours, theirs = pair
    ours.compiles, theirs.compiles = in_turns(
        [compiler.command_line(workload.module(), each.object_file) for compiler, each in zip(compilers, pair)], rounds)
    if RUN_TIME in columns or EXECUTED in columns:
        for each in pair:
            run(toolchain.link_command(each.object_file, each.program, *workload.libraries))
    if RUN_TIME in columns:
        ours.runs, theirs.runs = in_turns([[each.program, *workload.arguments] for each in pair], rounds)
        require_agreement(workload, pair, workload.arguments, [each.output for each in ours.runs + theirs.runs])
    if EXECUTED in columns:
        counts, outputs = zip(*(count_executed([each.program, *workload.quick_arguments]) for each in pair))
        ours.executed, theirs.executed = counts
        require_agreement(workload, pair, workload.quick_arguments, outputs)
    return pair


def race(options: argparse.Namespace, title: str, suite: Sequence[Workload], ours: Compiler, theirs: Compiler,
         columns: Sequence[Column], rounds: int) -> list[Pair]:
    """Prints one table, for those of the workloads that the options choose."""
    suite = [workload for workload in suite if not options.only or workload.name in options.only]
    columns = [column for column in columns if not (options.no_run and column in (RUN_TIME, EXECUTED))]
    pairs: list[Pair] = []

    def rows() -> Iterator[tuple[str, list[float]]]:
        for workload in suite:
            pairs.append(race_workload(workload, (ours, theirs), columns, options.runs or rounds))
            yield workload.name, [column.figure(*pairs[-1]) for column in columns]

    for workload in suite:
        workload.module()  # Its messages would break the table.
    if suite:
        report.print_table(title, "Workload", {column.title: column.format for column in columns}, rows(), True)
    return pairs


def draw_chart(optimized: list[Pair], unoptimized: list[Pair]) -> None:
    """The runs at -O0 were not adjacent to llc's at -O2, so their points are ratios of medians."""
    def against_llc(side: int) -> list[tuple[float, float]]:
        return [(median_seconds(pair[side].compiles) / median_seconds(llc.compiles),
                 median_seconds(pair[side].runs) / median_seconds(llc.runs))
                for pair, (_, llc) in zip(unoptimized, optimized)]

    points = {"llc-22 -O2": [(1.0, 1.0)],
              "pleat -O2": [(COMPILE_TIME.figure(*pair), RUN_TIME.figure(*pair)) for pair in optimized],
              "llc-22 -O0": against_llc(1), "pleat -O0": against_llc(0)}
    for each in points.values():
        each.append((geometric_mean(x for x, _ in each), geometric_mean(y for _, y in each)))
    chart.draw(points, OUTPUT / "race.svg")


def race_debug_info(options: argparse.Namespace) -> None:
    race(options, "With debug information", workloads.DEBUG_WORKLOADS, toolchain.pleat_or_llc(options.pleat, "-O2"),
         toolchain.llc("-O2"), [MILLISECONDS, SPEEDUP, PEAK_MEMORY, *DEBUG_COLUMNS], FEWER_PAIRS)


def race_llc(options: argparse.Namespace) -> None:
    pleat, llc = toolchain.pleat(options.pleat, "-O2"), toolchain.llc("-O2")
    optimized = race(options, "Against `llc -O2`", workloads.RACED_WORKLOADS, pleat, llc,
                     [MILLISECONDS, SPEEDUP, RUN_TIME, EXECUTED, CODE_SIZE, PEAK_MEMORY], PAIRS)
    race_debug_info(options)
    race(options, "Two threads against one", workloads.ALL_WORKLOADS if options.only else THREADED,
         toolchain.pleat(options.pleat, "-O2", threads=2), pleat, [CLOCK_SPEEDUP, COMPILE_TIME], THREAD_PAIRS)
    unoptimized = race(options, "`-O0` against `llc -O0`", workloads.RACED_WORKLOADS,
                       toolchain.pleat(options.pleat, "-O0"), toolchain.llc("-O0"),
                       [MILLISECONDS, SPEEDUP, RUN_TIME, CODE_SIZE, PEAK_MEMORY], FEWER_PAIRS)
    if optimized and not options.no_run:
        draw_chart(optimized, unoptimized)

    timed = [RUN_TIME] if host_has_level("v3") else []
    race(options, "Vector code for `x86-64-v3`", workloads.V3_WORKLOADS, pleat, llc,
         [SPEEDUP, *timed, EXECUTED, CODE_SIZE], PAIRS)
    race(options, "With memory folds against `--no-folds`", workloads.V3_WORKLOADS, pleat,
         toolchain.pleat(options.pleat, "-O2", "--no-folds"), [EXECUTED, CODE_SIZE], 1)
    # qemu cannot run AVX-512.
    timed = [RUN_TIME] if host_has_level("v4") else []
    race(options, "Vector code for `x86-64-v4`", workloads.V4_WORKLOADS, pleat, llc,
         [SPEEDUP, *timed, INSTRUCTIONS, CODE_SIZE], PAIRS)


def race_other_pleat(options: argparse.Namespace) -> None:
    columns = [MILLISECONDS, COMPILE_TIME, quartile("Lower quartile", 1), quartile("Upper quartile", 3),
               CODE_SIZE, PEAK_MEMORY]
    for title, level, suite in (
            ("-O2", "-O2", workloads.RACED_WORKLOADS),
            ("-O2 -g", "-O2", workloads.DEBUG_WORKLOADS if options.only else WITH_DEBUG_INFO),
            ("-O2, vector code", "-O2", (*workloads.V3_WORKLOADS, *workloads.V4_WORKLOADS)),
            ("-O0", "-O0", workloads.RACED_WORKLOADS)):
        race(options, f"{title}, against {options.against}", suite, toolchain.pleat(options.pleat, level),
             toolchain.pleat(options.against, level), columns, AGAINST_PAIRS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    tables = parser.add_mutually_exclusive_group()
    tables.add_argument("--against", type=toolchain.executable, metavar="PATH",
                        help="race this other pleat in place of llc, and only compile")
    tables.add_argument("--debug", action="store_true",
                        help="print only the table for -g, in which --only lua stands for lua-g")
    parser.add_argument("--runs", type=toolchain.positive, metavar="N",
                        help=f"take N pairs of runs for each figure (default: {FEWER_PAIRS} to {AGAINST_PAIRS})")
    parser.add_argument("--no-run", action="store_true", help="compile only")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    print(f"Measured on {report.describe_machine()}. Pleat is {report.describe_build(options.pleat)}.\n", flush=True)
    if options.against:
        race_other_pleat(options)
    elif options.debug:
        options.only = [f"{name.removesuffix('-g')}-g" for name in options.only or ()]
        if unknown := set(options.only) - {workload.name for workload in workloads.DEBUG_WORKLOADS}:
            parser.error(f"there is no workload {', '.join(sorted(unknown))}")
        race_debug_info(options)
    else:
        race_llc(options)


if __name__ == "__main__":
    run_main(main)
