#!/usr/bin/env python3
"""Checks random IR over odd widths, wide integers, floats and vectors against llc's builds of it.

Each seed gives one function. Seeds are compiled in batches, and a batch that fails is halved until the
seeds at fault are alone. A seed that llc cannot compile is skipped.
"""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bench_path  # noqa: F401
import harness
import toolchain
from commands import BUILD, CommandFailed, run
from harness import MODES, Steps
from random_ir_generator import Generator

FOLDER = BUILD / "tests/random_ir"
DRIVER = FOLDER / "driver.o"
BATCH = 32
PROCESSORS = ["x86-64", "x86-64-v2", "sandybridge", "x86-64-v3"]


def write_module(seeds: range, own: str, other: str, folder: Path) -> Path:
    functions = [Generator(f"seed{seed}", random.Random(seed)).function() for seed in seeds]
    table = "".join(f"ptr @$self_seed{seed}, " for seed in seeds)
    text = "\n".join(['target triple = "x86_64-pc-linux-gnu"', *functions,
                      f"@$self_functions = constant [{len(seeds) + 1} x ptr] [{table}ptr null]\n"])
    module = folder / f"{own}.ll"
    module.write_text(text.replace("$self", own).replace("$other", other))
    return module


def compare(pleat: Path, seeds: range, mode: tuple[str, ...], folder: Path, steps: Steps) -> None:
    module, program = write_module(seeds, "actual", "expected", folder), folder / "program"
    steps.run(toolchain.pleat(pleat, *mode, "--verify-each").command_line(module, folder / "actual.o"), timeout=60)
    steps.run(toolchain.link_command(folder / "actual.o", program, folder / "expected.o", DRIVER))
    steps.expect(steps.run([program], timeout=60), "")


def check(pleat: Path, processors: list[str], seeds: range) -> tuple[list[str | None], int]:
    """The outcome of each seed that ran, and how many did not. A failure leaves its files behind."""
    folder = FOLDER / f"{seeds.start}+{len(seeds)}"
    folder.mkdir(exist_ok=True)
    outcome: tuple[list[str | None], int]
    batch = seeds.start // BATCH
    processor = f"-mcpu={processors[batch % len(processors)]}"
    try:
        reference = write_module(seeds, "expected", "actual", folder)
        run(toolchain.llc("-O2", processor).command_line(reference, folder / "expected.o"), timeout=60)
    except CommandFailed:
        outcome = [], len(seeds)
    else:
        mode = (*MODES[batch % len(MODES)], processor)
        name = f"seed {seeds.start} (alone: --first-seed {seeds.start} --count 1)"
        failure = harness.attempt(name, partial(compare, pleat, seeds, mode, folder))
        if failure and len(seeds) == 1:
            return [failure], 0
        outcome = [failure] * len(seeds), 0
    passed = bool(outcome[0]) and outcome[0][0] is None
    if not passed and len(seeds) > 1:
        first, second = (check(pleat, processors, half)
                         for half in (seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]))
        if outcome[0] and not any(first[0] + second[0]):
            return outcome
        outcome = first[0] + second[0], first[1] + second[1]
    for file in folder.iterdir():
        file.unlink()
    folder.rmdir()
    return outcome


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--count", type=toolchain.positive, default=640, metavar="N",
                        help="how many functions to try (default: 640)")
    parser.add_argument("--first-seed", type=int, default=0, metavar="S", help="where the seeds start (default: 0)")
    parser.add_argument("--cpus", nargs="+", default=PROCESSORS, metavar="CPU",
                        help="batches take turns to be compiled for these (default: %(default)s)")
    options = parser.parse_args()

    FOLDER.mkdir(parents=True, exist_ok=True)
    run(["gcc", "-O1", "-c", Path(__file__).with_name("random_ir_driver.c"), "-o", DRIVER])
    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [seeds[start:start + BATCH] for start in range(0, len(seeds), BATCH)]
    score = harness.Score()
    with ThreadPoolExecutor(options.jobs) as pool:
        for failures, skipped in pool.map(partial(check, options.pleat, options.cpus), batches):
            score.skipped += skipped
            for failure in failures:
                score.record(failure)
    return score.finish()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandFailed as error:
        sys.exit(f"error: {error}")
