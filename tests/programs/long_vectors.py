#!/usr/bin/env -S python3 -m bench.run
"""Runs the random programs of vector_programs.py on an ordinary machine, against llc's build of them for x86-64."""

from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import CommandFailed, run_main
from bench.machines import AARCH64, Machine, add_target_option
from tests.programs import connex, connex_oracle, harness, vector_programs
from tests.programs.harness import MODES, Steps

BATCH = 10
LANES = (4, 8, 16)


def compare(pleat: Path, machine: Machine, seeds: range, folder: Path, steps: Steps) -> None:
    turn = seeds.start // BATCH
    text = connex_oracle.module(vector_programs.module(seeds, LANES[turn % len(LANES)]))
    oracle, module, program = folder / "oracle.ll", folder / "programs.ll", folder / "program"
    oracle.write_text(text)
    expected = connex.outputs([toolchain.llc("-O1").build(oracle, folder / "oracle")])
    module.write_text(f'target triple = "{machine.triple}"\n{text}')
    mode = MODES[turn // len(LANES) % len(MODES)]
    steps.compile(toolchain.pleat(pleat, *mode, *machine.back_end_flags), module, folder / "programs.o")
    steps.run(machine.link_command(folder / "programs.o", program))
    if expected[1] or connex.outputs(machine.run_command(program)) != expected:
        raise CommandFailed(f"{program} does not print what {folder / 'oracle'} prints {expected[1]}")


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 90, "programs")
    add_target_option(parser, AARCH64)
    options = parser.parse_args()

    def check(seeds: range, folder: Path) -> str | None:
        return harness.attempt(harness.name_of(seeds), partial(compare, options.pleat, options.target, seeds, folder))

    outcomes = partial(harness.halve_failures, check, harness.OUTPUT / "long_vectors")
    return harness.Score().run(outcomes, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
