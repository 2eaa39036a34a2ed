#!/usr/bin/env -S python3 -m bench.run
"""Compares the size of Pleat's code with llc's, for a machine whose programs cannot be timed here."""

import argparse

from bench import report, toolchain, workloads
from bench.commands import BUILD, run, run_main
from bench.machines import add_target_option
from bench.measure import code_bytes

OUTPUT = BUILD / "race"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    workloads.add_only_option(parser)
    add_target_option(parser)
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    rows = []
    for workload in workloads.select(options.only, options.target):
        module, sizes = workload.built_for(options.target).module(), []
        for compiler in (toolchain.llc("-O2"), toolchain.pleat(options.pleat, "-O2")):
            object_file = OUTPUT / f"{module.stem}-{compiler.name.replace(' ', '')}.o"
            run(compiler.command_line(module, object_file))
            sizes.append(code_bytes(object_file) / 2**10)
        rows.append((workload.name, [sizes[1], sizes[1] / sizes[0]]))
    report.print_table(f"Code size for {options.target.name}", "Workload",
                       {"Pleat, KiB": ".0f", "Against `llc -O2`": ".3f"}, rows, with_mean=True)


if __name__ == "__main__":
    run_main(main)
