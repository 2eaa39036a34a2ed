#!/usr/bin/env python3
"""Races Pleat against llc on the workloads: compile time, peak memory, run time and code size.

Times are CPU times. The compilers take turns and each figure is the least seen, since noise only
ever adds.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import toolchain
import workloads
from commands import BUILD, CommandFailed, run
from measure import Measurement, code_bytes, measure
from toolchain import Compiler
from workloads import Workload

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    parser.add_argument("--runs", type=toolchain.positive, default=3, metavar="N",
                        help="repeat each measurement N times (default: 3)")
    parser.add_argument("--no-run", action="store_true", help="compile only")
    options = parser.parse_args()

    pairs = [(toolchain.llc(level), toolchain.pleat(options.pleat, level))
             for level in ("-O2", "-O0")]
    compilers = [compiler for pair in pairs for compiler in pair]
    columns = [COMPILE_TIME, PEAK_MEMORY, RUN_TIME, CODE_SIZE]
    if options.no_run:
        columns.remove(RUN_TIME)

    OUTPUT.mkdir(parents=True, exist_ok=True)
    print(f"Least of {options.runs}; ratios are to {compilers[0].name}.\n", flush=True)
    tables: list[Table] = []
    for workload in workloads.select(options.only):
        entries = race_compilers(workload, compilers, options.runs)
        if not options.no_run:
            race_programs(workload, entries, options.runs)
        tables.append({e.compiler.name: [column.figure(e) for column in columns] for e in entries})
        print_table(workload.name, columns, tables[-1])

    means = geometric_means(tables)
    if len(tables) > 1:
        print_table("geometric mean", columns, means)
    for theirs, ours in pairs:
        print_verdict(columns, means, ours, theirs)
    print("No program was run." if options.no_run else "All outputs agree.")


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as failure:
        sys.exit(f"error: {failure}")
