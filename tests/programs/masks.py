#!/usr/bin/env -S python3 -m bench.run
"""Runs random programs of mask and vector operations at each level of features, against their known results.

Code that this processor cannot run goes to the simulator.
"""

from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from tests.programs import harness, masks_generator
from tests.programs.harness import MODES, Steps
from tests.programs.levels import LEVELS, Level

OUTPUT = harness.OUTPUT / "masks"


def check(pleat: Path, level: Level, seeds: range, simulates: bool, folder: Path, steps: Steps) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    module, object_file, program = (folder / name for name in ("cases.ll", "cases.o", "program"))
    module.write_text(masks_generator.module(level.machine.triple, level.attributes, seeds))
    if simulates:
        steps.run(["llvm-as-22", module, "-o", module.with_suffix(".bc")])
        return steps.expect(steps.run([pleat.with_name("pleat-sim"), "-O2", level.flag, module.with_suffix(".bc")]), "")
    for mode in MODES:
        steps.compile(toolchain.pleat(pleat, *mode, level.flag), module, object_file)
        steps.run(level.machine.link_command(object_file, program))
        steps.expect(steps.run(level.machine.run_command(program)), "")


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 200, "functions")
    parser.add_argument("--level", choices=LEVELS, action="append", help="try only this level")
    parser.add_argument("--simulate", action="store_true", help="use the simulator for every level")
    options = parser.parse_args()
    seeds = harness.seeds_of(options)
    names = options.level or list(LEVELS)
    simulated = [name for name in names if options.simulate or not LEVELS[name].runs_here()]

    def attempt(name: str) -> str | None:
        return harness.attempt(name, partial(check, options.pleat, LEVELS[name], seeds, name in simulated, OUTPUT / name))

    score = harness.Score().run(attempt, names, options.jobs)
    print(f"{len(names) - len(simulated)} levels ran natively or under qemu, {len(simulated)} simulated")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
