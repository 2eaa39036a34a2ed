#!/usr/bin/env -S python3 -m bench.run
"""Runs random vector programs on Connex in the simulator, and as llc builds them for x86-64."""

import re
import subprocess
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import Command, CommandFailed, quote, run, run_main
from tests.programs import connex_oracle, harness, vector_programs

BATCH = 10
# The batches take turns at these.
MODES = [*harness.MODES, harness.OPTIMIZED]
LAYOUTS = ["", "e-p1:16:16", "e-p:32:32-p1:32:32"]


def outputs(command: Command) -> tuple[dict[int, bytes], str]:
    """What each program prints, by its seed; and what the command said if it failed."""
    result = subprocess.run(command, capture_output=True, timeout=1200)
    parts = re.split(rb"\nprogram (\d+)\n", result.stdout)
    errors = [line for line in result.stderr.decode(errors="replace").splitlines() if "remark:" not in line]
    ending = "\n    ".join([*errors[:6], f"status {result.returncode}"]) if result.returncode else ""
    return dict(zip(map(int, parts[1::2]), parts[2::2])), ending


def check(simulator: Path, lanes: int, seeds: range) -> list[harness.Outcome]:
    folder = harness.OUTPUT / f"connex/{lanes}-{seeds[0]}"
    folder.mkdir(parents=True, exist_ok=True)
    text = vector_programs.module(seeds, lanes)
    turn = seeds[0] // BATCH
    module, description, program = folder / "programs.ll", folder / "connex.td", folder / "oracle"

    # The oracle is slow, so what it built is kept for as long as the programs stay the same.
    oracle_module = folder / "oracle.ll"
    oracle_text = connex_oracle.module(text)
    if not (program.exists() and oracle_module.read_text() == oracle_text):
        program.unlink(missing_ok=True)
        oracle_module.write_text(oracle_text)
        toolchain.llc("-O1").build(oracle_module, program)
    expected, ending = outputs([program])
    if ending:
        raise CommandFailed(f"{program}: {ending}")

    module.write_text(f'target datalayout = "{LAYOUTS[turn % len(LAYOUTS)]}"\n{text}')
    description.write_text(f'defvar lanes = {lanes};\ninclude "connex/machine.td"\n')
    target = ["-mtriple=connex"] if lanes == 128 else ["--target-file", description]
    bitcode = module.with_suffix(".bc")
    run(["llvm-as-22", module, "-o", bitcode])
    for path in (["--verify-each", module], [bitcode]):
        command = [simulator, *target, *MODES[turn % len(MODES)], *path]
        actual, ending = outputs(command)
        if actual != expected:
            break

    def report(seed: int) -> str | None:
        if actual.get(seed) == expected[seed]:
            return None
        if ending:
            return f"FAIL {seed}" if seed - 1 in seeds and actual.get(seed - 1) != expected[seed - 1] else \
                f"FAIL {seed}: {quote(command)}\n    {ending}"
        offset = next(index for index, (a, b) in enumerate(zip(actual[seed], expected[seed])) if a != b)
        for _, size, name in vector_programs.Program(seed, lanes).shown:
            if offset < size:
                return f"FAIL {seed}: {quote(command)}\n    byte {offset} of {name} differs"
            offset -= size
        return f"FAIL {seed}: {quote(command)}\n    byte {offset} of the memories differs"
    return [report(seed) for seed in seeds]


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 60, "programs")
    parser.add_argument("--lanes", type=toolchain.positive, default=128, metavar="N", help="of the machine (default: 128)")
    options = parser.parse_args()
    check_batch = partial(check, options.pleat.with_name("pleat-sim"), options.lanes)
    return harness.Score().run(check_batch, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
