#!/usr/bin/env -S python3 -m bench.run
"""Cuts down a module that Pleat fails to compile, or whose program then prints something else than llc's.

llvm-reduce proposes the cuts. One that brings in undefined behaviour would keep the outputs apart for no fault of
Pleat's, so llc's builds with and without optimization must still agree.
"""

import argparse
import re
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import toolchain
from bench.commands import CommandFailed, run, run_main
from bench.machines import X86_64, Machine, add_target_option

WRONG_OUTPUT = "the program prints something else"
# The other kinds of cut mostly leave values undefined.
SAFE_CUTS = "simplify-conditionals-true,simplify-conditionals-false,simplify-cfg,instructions,operands-zero,global-variables"


def output_of(compiler: toolchain.Compiler, module: Path, machine: Machine, program: Path) -> str:
    run(compiler.command_line(module, program.with_suffix(".o")), timeout=60)
    run(machine.link_command(program.with_suffix(".o"), program, "-lstdc++" if machine is X86_64 else "-lc"))
    return run(machine.run_command(program), timeout=2)


def fault_of(pleat: toolchain.Compiler, module: Path, machine: Machine) -> str | None:
    """What goes wrong, without the names and numbers that a cut changes."""
    with TemporaryDirectory() as scratch:
        program, optimized = Path(scratch, "program"), Path(scratch, "optimized.bc")
        try:
            run(pleat.command_line(module, program.with_suffix(".o")), timeout=60)
        except CommandFailed as failure:
            return re.sub(r"'[^']*'|\d+", "", str(failure).splitlines()[1])
        try:
            actual = output_of(pleat, module, machine, program)
        except CommandFailed:
            actual = None
        try:
            expected = output_of(toolchain.llc("-O0"), module, machine, program)
            if actual == expected:
                return None
            run(["opt-22", "-O1", module, "-o", optimized])
            return WRONG_OUTPUT if output_of(toolchain.llc("-O1"), optimized, machine, program) == expected else None
        except CommandFailed:
            return None


def reduce(pleat: Path, flags: tuple[str, ...], module: Path, machine: Machine) -> Path | None:
    """The reduced module, beside the first. None if nothing goes wrong with that."""
    if not (fault := fault_of(toolchain.pleat(pleat, *flags), module, machine)):
        return None
    reduced = module.with_suffix(".reduced.ll")
    arguments = [f"--pleat={pleat}", f"--flags={shlex.join(flags)}", f"--target={machine.name}", f"--has-fault={fault}"]
    run(["llvm-reduce-22", f"--test={Path(__file__).absolute()}", *(f"--test-arg={each}" for each in arguments),
         *([f"--delta-passes={SAFE_CUTS}"] if fault == WRONG_OUTPUT else []), "-j=2", "--max-pass-iterations=2",
         module, "-o", reduced])
    return reduced


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    add_target_option(parser)
    parser.add_argument("--flags", default="-O2 --verify-each", help="for Pleat (default: %(default)s)")
    parser.add_argument("--has-fault", metavar="TEXT", help="only say, by the exit status, whether the module has it")
    parser.add_argument("module", type=Path)
    options = parser.parse_args()
    flags = tuple(shlex.split(options.flags))
    if options.has_fault:
        return fault_of(toolchain.pleat(options.pleat, *flags), options.module, options.target) != options.has_fault
    reduced = reduce(options.pleat, flags, options.module, options.target)
    print(reduced or "nothing goes wrong with it")
    return 0 if reduced else 1


if __name__ == "__main__":
    run_main(main)
