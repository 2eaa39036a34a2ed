#!/usr/bin/env -S python3 -m bench.run
"""Runs every seeded campaign, on every target. Each cuts what it finds down to a small case, and says where that is."""

import re
import subprocess
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from tests.programs import harness

# A script with its arguments, and how many programs it tries.
CAMPAIGNS = (
    ("csmith.py --reduce", 1000),
    ("csmith.py --reduce --target aarch64", 500),
    ("csmith.py --reduce --target mips64", 200),
    ("csmith.py --reduce --target riscv", 200),
    ("csmith.py --reduce --target riscv32", 200),
    ("random_ir.py", 12000),
    ("random_ir.py --target aarch64", 3000),
    ("random_ir.py --target riscv", 1500),
    ("random_ir.py --target riscv32", 1500),
    ("random_ir.py --target mips64", 3000),
    ("vector_idioms.py --runnable", 50000),
    ("ir_signatures.py", 4000),
    ("ir_signatures.py --target aarch64", 2000),
    ("ir_signatures.py --target riscv", 2000),
    ("exceptions.py", 2000),
    ("exceptions.py --target aarch64", 500),
    ("masks.py", 1000),
    ("masked.py", 1500),
    ("strict_floats.py --only ^program", 600),
    ("strict_floats.py --only ^program --target mips64", 300),
    ("connex.py", 1000),
    ("stress.py", 1000),
    ("stress.py --target aarch64", 500),
    ("stress.py --target mips64", 500),
    ("stress.py --target riscv", 300),
    ("stress.py --target riscv32", 300),
    ("mutations.py", 500),
    ("bitcode.py --only random --only mutants", 5000),
)


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--round", type=int, default=0, metavar="N", help="each round has other seeds (default: 0)")
    parser.add_argument("--percent", type=toolchain.positive, default=100, help="of each campaign (default: 100)")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the campaigns whose commands match")
    options = parser.parse_args()
    failed = programs = 0
    for command, size in CAMPAIGNS:
        if not re.search(options.only, command):
            continue
        script, *arguments = command.split()
        count = max(size * options.percent // 100, 1)
        print(f"{command}: {count} programs", flush=True)
        status = subprocess.run([Path(__file__).with_name(script), *arguments, f"--count={count}",
                                 f"--first-seed={1 + options.round * 100_000}", f"--pleat={options.pleat}",
                                 f"--jobs={options.jobs}"], check=False).returncode
        failed += status != 0
        programs += count
    print(f"{programs} programs; {failed} campaigns failed")
    return 1 if failed else 0


if __name__ == "__main__":
    run_main(main)
