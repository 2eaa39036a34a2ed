#!/usr/bin/env -S python3 -m bench.run
"""Checks that llvm-stress's random modules compile, with every pass and allocation verified."""

from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import CommandFailed, run_main
from bench.machines import Machine, add_target_option
from tests.programs import harness
from tests.programs.harness import MODES, Steps
from tests.programs.reduce import reduce

OUTPUT = harness.OUTPUT / "stress"
PROCESSORS = {"x86-64": ("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"), "mips64": ("mips64r6", "i6400"),
              "aarch64": ("generic", "neoverse-n1"),
              "riscv": ("sifive-u74", "veyron-v1", "rocket-rv64"), "riscv32": ("sifive-e31", "rp2350-hazard3", "rocket-rv32")}


def check(pleat: Path, machine: Machine, seed: int, steps: Steps) -> None:
    module = OUTPUT / f"{machine.name}-{seed}.ll"
    steps.run(["llvm-stress-22", f"-seed={seed}", f"-size={100 + seed % 4 * 100}", "-o", module])
    processors = PROCESSORS[machine.name]
    flags = (*MODES[seed % len(MODES)], f"-mtriple={machine.triple}",
             f"-mcpu={processors[seed // 12 % len(processors)]}")
    compiler = toolchain.pleat(pleat, *flags)
    try:
        steps.compile(compiler, module, module.with_suffix(".o"), timeout=60)
    except CommandFailed as failure:
        raise CommandFailed(f"{failure}\nreduced to {reduce(pleat, (*flags, '--verify-each'), module, machine)}") from None
    for suffix in (".ll", ".ll.bc", ".o"):
        module.with_suffix(suffix).unlink()


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    harness.add_seed_options(parser, 100, "modules", first=1)
    options = parser.parse_args()

    def attempt(seed: int) -> str | None:
        return harness.attempt(f"seed {seed}", partial(check, options.pleat, options.target, seed))

    OUTPUT.mkdir(parents=True, exist_ok=True)
    return harness.Score().run(attempt, harness.seeds_of(options), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
