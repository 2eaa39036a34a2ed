#!/usr/bin/env -S python3 -m bench.run
"""Races Pleat against llc on the workloads: compile time, peak memory, run time and code size.

Times are CPU times. The compilers take turns and each figure is the least seen, since noise only
ever adds.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

from bench import chart, toolchain, workloads
from bench.commands import BUILD, CommandFailed, run, run_main
from bench.machines import host_has
from bench.measure import Measurement, code_bytes, instruction_count, measure
from bench.toolchain import Compiler
from bench.workloads import Workload

OUTPUT = BUILD / "race"


@dataclass
class Entry:
    """One compiler on one workload."""

    compiler: Compiler
    program: Path
    compiles: list[Measurement] = field(default_factory=list)
    runs: list[Measurement] = field(default_factory=list)

    @property
    def object_file(self) -> Path:
        return self.program.with_suffix(".o")


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int
    figure: Callable[[Entry], float]


COMPILE_TIME = Column("compile s", 3, lambda e: min(m.cpu_seconds for m in e.compiles))
PEAK_MEMORY = Column("memory MiB", 1, lambda e: min(m.peak_bytes for m in e.compiles) / 2**20)
RUN_TIME = Column("run s", 3, lambda e: min(m.cpu_seconds for m in e.runs))
CODE_SIZE = Column("code KiB", 1, lambda e: code_bytes(e.object_file) / 2**10)
INSTRUCTIONS = Column("instructions", 0, lambda e: instruction_count(e.object_file))

# For each compiler's name, a figure a column. The first row is the baseline of the ratios.
Table = dict[str, list[float]]


def race_compilers(workload: Workload, compilers: list[Compiler], rounds: int) -> list[Entry]:
    module = workload.module()
    entries = [Entry(c, OUTPUT / f"{workload.name}-{c.name.replace(' ', '')}") for c in compilers]
    for _ in range(rounds):
        for entry in entries:
            entry.compiles.append(measure(entry.compiler.command_line(module, entry.object_file)))
    return entries


def race_programs(workload: Workload, entries: list[Entry], rounds: int) -> None:
    baseline = entries[0]
    for entry in entries:
        run(toolchain.link_command(entry.object_file, entry.program, *workload.libraries))
    for _ in range(rounds):
        for entry in entries:
            entry.runs.append(measure([entry.program, *workload.arguments]))
            output = workload.stable_output(entry.runs[-1].output)
            if output != workload.stable_output(baseline.runs[0].output):
                raise CommandFailed(f"{entry.program} and {baseline.program} disagree, given: "
                                    + " ".join(workload.arguments))


def geometric_means(tables: list[Table]) -> Table:
    return {name: [geometric_mean(figures) for figures in zip(*(table[name] for table in tables))]
            for name in tables[0]}


def print_table(title: str, columns: list[Column], table: Table) -> None:
    print(f"{title:16}" + "".join(f"{column.title:>12}{'ratio':>8}" for column in columns))
    baseline = next(iter(table.values()))
    for name, figures in table.items():
        cells = (f"{figure:12.{column.decimals}f}{figure / base:8.3f}"
                 for column, figure, base in zip(columns, figures, baseline))
        print(f"  {name:14}" + "".join(cells))
    print(flush=True)


def print_verdict(columns: list[Column], means: Table, ours: Compiler, theirs: Compiler) -> None:
    ratios = (f"{column.title.split()[0]} {mine / other:.3f}"
              + (f" ({other / mine:.1f} times as fast)" if column is COMPILE_TIME else "")
              for column, mine, other in zip(columns, means[ours.name], means[theirs.name]))
    print(f"{ours.name} / {theirs.name}: " + ", ".join(ratios))


def print_worst(columns: list[Column], tables: dict[str, Table], ours: Compiler, theirs: Compiler) -> None:
    worst = (max((table[ours.name][index] / table[theirs.name][index], name) for name, table in tables.items())
             for index in range(len(columns)))
    print("  at worst: " + ", ".join(f"{column.title.split()[0]} {ratio:.3f} ({name})"
                                     for column, (ratio, name) in zip(columns, worst)))


def race(suite: list[Workload], pairs: list[tuple[Compiler, Compiler]], rounds: int,
         runs_programs: bool) -> list[Table]:
    """Prints a table for each workload, and then how the second of each pair compares with the first."""
    if not suite:
        return []
    compilers = list({compiler.name: compiler for pair in pairs for compiler in pair}.values())
    columns = [c for c in (COMPILE_TIME, PEAK_MEMORY, RUN_TIME, CODE_SIZE) if runs_programs or c is not RUN_TIME]
    tables: list[Table] = []
    for workload in suite:
        entries = race_compilers(workload, compilers, rounds)
        if runs_programs:
            race_programs(workload, entries, rounds)
        tables.append({e.compiler.name: [column.figure(e) for column in columns] for e in entries})
        print_table(workload.name, columns, tables[-1])

    means = geometric_means(tables)
    if len(tables) > 1:
        print_table("geometric mean", columns, means)
    for theirs, ours in pairs:
        print_verdict(columns, means, ours, theirs)
        print_worst(columns, dict(zip((w.name for w in suite), tables)), ours, theirs)
    print("All outputs agree." if runs_programs else "No program was run.", end="\n\n", flush=True)
    return [*tables, means]


def draw_chart(tables: list[Table]) -> None:
    baseline = next(iter(tables[0]))
    chart.draw({name: [(table[name][0] / table[baseline][0], table[name][2] / table[baseline][2])
                       for table in tables] for name in tables[0]}, OUTPUT / "race.svg")
    print(f"The chart is {OUTPUT / 'race.svg'}.\n")


def race_threads(pleat: Path, workload: Workload, rounds: int) -> None:
    def seconds(threads: int) -> float:
        command = toolchain.pleat(pleat, "-O2", threads=threads).command_line(workload.module(), OUTPUT / "threads.o")
        start = time.perf_counter()
        run(command)
        return time.perf_counter() - start

    one, two = (min(times) for times in zip(*((seconds(1), seconds(2)) for _ in range(rounds))))
    print(f"{workload.name} by the clock: {one:.3f} s on one thread, {two:.3f} s on two "
          f"({one / two:.2f} times as fast).\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    parser.add_argument("--runs", type=toolchain.positive, default=5, metavar="N",
                        help="repeat each measurement N times (default: 5)")
    parser.add_argument("--no-run", action="store_true", help="compile only")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    llc, pleat = toolchain.llc("-O2"), toolchain.pleat(options.pleat, "-O2")
    print(f"Least of {options.runs}; ratios are to {llc.name}.\n", flush=True)
    plain, vectorized, masked = (
        [w for w in suite if not options.only or w.name in options.only]
        for suite in (workloads.RACED_WORKLOADS, workloads.V3_WORKLOADS, workloads.V4_WORKLOADS))
    tables = race(plain, [(llc, pleat), (toolchain.llc("-O0"), toolchain.pleat(options.pleat, "-O0"))],
                  options.runs, not options.no_run)
    if tables and not options.no_run:
        draw_chart(tables)
    if workloads.SQLITE in plain:
        race_threads(options.pleat, workloads.SQLITE, options.runs)
    unfolded = Compiler("pleat no folds", [*pleat.command, "--no-folds"])
    race(vectorized, [(llc, pleat), (unfolded, pleat)], options.runs,
         not options.no_run and host_has("avx2", "fma", "bmi2"))
    has_avx512 = host_has("avx512vl", "avx512bw", "avx512dq", "avx512cd")
    race(masked, [(llc, pleat)], options.runs, not options.no_run and has_avx512)
    if masked and not has_avx512:
        print("This processor lacks AVX-512, so these are counts of the instructions in each object.")
        for workload in masked:
            print_table(workload.name, [INSTRUCTIONS], {
                entry.compiler.name: [INSTRUCTIONS.figure(entry)] for entry in race_compilers(workload, [llc, pleat], 1)})


if __name__ == "__main__":
    run_main(main)
