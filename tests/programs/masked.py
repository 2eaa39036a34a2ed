#!/usr/bin/env python3
"""Runs random masked loads, stores, gathers and scatters against guard pages, at each level of features."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bench_path  # noqa: F401
import harness
import masked_cases
import toolchain
from commands import BUILD
from harness import MODES, Steps
from machines import MIPS64, X86_64, Machine

DRIVER = Path(__file__).with_name("masked_driver.c")
# The machine, the flag that chooses the level, and what the processor needs to run it.
LEVELS = {"sse2": (X86_64, "-mcpu=x86-64", ""), "mips64": (MIPS64, "-mattr=-msa", ""),
          "msa": (MIPS64, "-mattr=+msa", "")}


def check(pleat: Path, machine: Machine, flag: str, seeds: range, folder: Path, steps: Steps) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    module, object_file, driver, program = (folder / name for name in ("cases.ll", "cases.o", "driver.o", "program"))
    module.write_text(masked_cases.module(machine.triple, seeds))
    steps.run([machine.link_driver[0], *machine.clang_flags, "-O1", "-fPIC", "-c", DRIVER, "-o", driver])
    for mode in MODES:
        steps.run(toolchain.pleat(pleat, *mode, flag, "--verify-each").command_line(module, object_file))
        steps.run(machine.link_command(object_file, program, driver))
        steps.expect(steps.run(machine.run_command(program)), "")


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--count", type=toolchain.positive, default=300, metavar="N",
                        help="how many accesses to try (default: 300)")
    parser.add_argument("--first-seed", type=int, default=0, metavar="S", help="where the seeds start (default: 0)")
    parser.add_argument("--level", choices=LEVELS, action="append", help="try only this level")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)

    def attempt(level: str) -> str | None:
        machine, flag, _ = LEVELS[level]
        return harness.attempt(level, partial(check, options.pleat, machine, flag, seeds, BUILD / "tests/masked" / level))

    wanted = options.level or list(LEVELS)
    processor = ["", *Path("/proc/cpuinfo").read_text().split()]
    levels = [level for level in wanted if LEVELS[level][2] in processor]
    score = harness.Score(skipped=len(wanted) - len(levels))
    with ThreadPoolExecutor(options.jobs) as pool:
        for failure in pool.map(attempt, levels):
            score.record(failure)
    return score.finish()


if __name__ == "__main__":
    sys.exit(main())
