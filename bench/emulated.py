#!/usr/bin/env -S python3 -m bench.run
"""Races Pleat against `llc -O2` for a machine that qemu emulates, where instructions are counted in place of time.

The size is that of the module's own code in the linked program, after the linker's relaxation.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import report, toolchain, workloads
from bench.commands import BUILD, CommandFailed, run, run_main, writing
from bench.executed import count_executed
from bench.machines import RISCV, Machine, add_target_option
from bench.measure import measure
from bench.paired import in_turns, median_seconds, time_ratio
from bench.toolchain import Compiler
from bench.workloads import Workload

OUTPUT = BUILD / "race"
KEPT = workloads.MODULES / "llc"
PAIRS = 3


@dataclass
class Figures:
    seconds: float
    code_bytes: int
    executed: int
    output: str


def linked_code_bytes(link_map: Path, object_file: Path) -> int:
    """Adds up the object's sections of code in a map that lld has written."""
    pattern = rf"^ *\w+ +\w+ +(\w+) +\d+ +{re.escape(str(object_file))}:\(\.text"
    sizes = re.findall(pattern, link_map.read_text(), re.MULTILINE)
    if not sizes:
        raise CommandFailed(f"{link_map} shows no code of {object_file}")
    return sum(int(size, 16) for size in sizes)


def link_and_count(workload: Workload, object_file: Path, seconds: float, runs: bool) -> Figures:
    machine, program, link_map = workload.machine, object_file.with_suffix(""), object_file.with_suffix(".map")
    run(machine.link_command(object_file, program, *machine.linkers["lld"], f"-Wl,-Map={link_map}",
                             *workload.libraries))
    executed, output = count_executed([program, *workload.quick_arguments], machine) if runs else (0, "")
    return Figures(seconds, linked_code_bytes(link_map, object_file), executed, workload.stable_output(output))


def kept_figures(workload: Workload, llc: Compiler) -> Figures:
    """llc's figures from an earlier run on the same module, if there was one. Its object and program stay too."""
    module = workload.module()
    recipe = repr((llc.command, workload.quick_arguments[-1:])).encode()
    record = KEPT / f"{workload.name}-{hashlib.sha256(module.read_bytes() + recipe).hexdigest()[:16]}.json"
    if not record.exists():
        with writing(record) as partial:
            object_file = KEPT / f"{workload.name}.o"
            seconds = measure(llc.command_line(module, object_file)).cpu_seconds
            partial.write_text(json.dumps(asdict(link_and_count(workload, object_file, seconds, runs=True))))
    return Figures(**json.loads(record.read_text()))


def race_workload(workload: Workload, pleat: Compiler, llc: Compiler, options: argparse.Namespace) -> list[float]:
    module, runs = workload.module(), not options.no_run
    objects = [OUTPUT / f"{workload.name}-{side}.o" for side in ("ours", "theirs")]
    if options.reuse_llc:
        theirs = kept_figures(workload, llc)
        seconds = measure(pleat.command_line(module, objects[0])).cpu_seconds
        speedup = theirs.seconds / seconds
    else:
        our_times, their_times = in_turns([compiler.command_line(module, object_file)
                                           for compiler, object_file in zip((pleat, llc), objects)], options.runs)
        theirs = link_and_count(workload, objects[1], median_seconds(their_times), runs)
        seconds, speedup = median_seconds(our_times), time_ratio(their_times, our_times)
    ours = link_and_count(workload, objects[0], seconds, runs)
    if runs and ours.output != theirs.output:
        raise CommandFailed(f"{objects[0].with_suffix('')} and llc's build disagree, "
                            f"given: {' '.join(workload.quick_arguments)}")
    return [1000 * seconds, speedup, *([ours.executed / theirs.executed] if runs else []),
            ours.code_bytes / theirs.code_bytes]


def print_race(title: str, suite: list[Workload], pleat: Compiler, other: Compiler,
               options: argparse.Namespace) -> None:
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for workload in suite:
        workload.module()  # Its messages would break the table.

    def rows() -> Iterator[tuple[str, list[float]]]:
        for workload in suite:
            yield workload.name.removesuffix(f"-{workload.machine.name}"), race_workload(workload, pleat, other,
                                                                                         options)

    formats = {"Pleat, ms": ".0f", "Compiles faster by": ".1f", **({} if options.no_run else {"Executed": ".3f"}),
               "Code size": ".3f"}
    if suite:
        report.print_table(title, "Workload", formats, rows(), with_mean=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    add_target_option(parser, RISCV)
    parser.add_argument("--runs", type=toolchain.positive, default=PAIRS, metavar="N",
                        help=f"take N pairs of compilations for each time (default: {PAIRS})")
    parser.add_argument("--reuse-llc", action="store_true",
                        help="take llc's figures from an earlier run, and compile once; the times are then only rough")
    parser.add_argument("--no-run", action="store_true", help="compile and link only")
    options = parser.parse_args()

    machine: Machine = options.target
    suite = [workload.built_for(machine)
             for workload in workloads.select(options.only, machine, workloads.RACED_WORKLOADS)]
    pleat = toolchain.pleat(options.pleat, "-O2", *machine.back_end_flags)
    llc = toolchain.llc("-O2", *machine.back_end_flags)
    print_race(f"Against `llc -O2` for {machine.name}", suite, pleat, llc, options)


if __name__ == "__main__":
    run_main(main)
