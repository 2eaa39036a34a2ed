#!/usr/bin/env python3
"""Runs random masked loads, stores, gathers and scatters against guard pages, at each level of features."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bench_path  # noqa: F401
import harness
import masked_cases
import toolchain
from commands import BUILD, run_main
from harness import MODES, Steps
from levels import LEVELS, Level

DRIVER = Path(__file__).with_name("masked_driver.c")


def check(pleat: Path, level: Level, seeds: range, folder: Path, steps: Steps) -> None:
    machine, flag = level.machine, level.flag
    folder.mkdir(parents=True, exist_ok=True)
    module, object_file, driver, program = (folder / name for name in ("cases.ll", "cases.o", "driver.o", "program"))
    module.write_text(masked_cases.module(machine.triple, level.attributes, seeds))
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
        return harness.attempt(level, partial(check, options.pleat, LEVELS[level], seeds, BUILD / "tests/masked" / level))

    wanted = options.level or list(LEVELS)
    levels = [level for level in wanted if LEVELS[level].runs_here()]
    score = harness.Score(skipped=len(wanted) - len(levels))
    with ThreadPoolExecutor(options.jobs) as pool:
        for failure in pool.map(attempt, levels):
            score.record(failure)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
