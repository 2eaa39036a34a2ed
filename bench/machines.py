"""The machines that programs are built for: how to translate, assemble, link and run for each."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from bench.commands import Command, run


@dataclass(frozen=True)
class Machine:
    name: str
    triple: str
    clang_flags: tuple[str, ...]
    assembler: tuple[str, ...]
    link_driver: tuple[str, ...]
    linkers: dict[str, tuple[str, ...]]  # The driver's flags that choose each linker.
    fixed_address: tuple[str, ...]  # The driver's flags for a program that is not position-independent.
    emulator: tuple[str, ...] = ()

    def link_command(self, object_file: Path, output: Path, *flags: str | Path) -> Command:
        # Warnings are how a linker reports text relocations, an executable stack or bad unwind tables.
        return [*self.link_driver, "-Wl,--fatal-warnings", object_file, *flags, "-lm", "-o", output]

    def run_command(self, program: Path, *arguments: str) -> Command:
        return [*self.emulator, program, *arguments]


X86_64 = Machine(
    name="x86-64",
    triple="x86_64-pc-linux-gnu",
    clang_flags=(),
    assembler=("as",),
    link_driver=("gcc",),
    # gcc finds lld under its unversioned name in LLVM's own folder.
    linkers={"ld": ("-fuse-ld=bfd",),
             "lld": ("-fuse-ld=lld", f"-B{run(['llvm-config-22', '--bindir']).strip()}")},
    fixed_address=("-no-pie",),
)

_MIPS_TRIPLE = "mipsisa64r6el-linux-gnuabi64"
# Plain char and separately rounded products are x86-64's, so that programs print the same on both.
_MIPS_FLAGS = (f"--target={_MIPS_TRIPLE}", "-march=mips64r6", "-mmsa", "-fsigned-char", "-ffp-contract=off")

MIPS64 = Machine(
    name="mips64",
    triple=_MIPS_TRIPLE,
    clang_flags=_MIPS_FLAGS,
    assembler=(f"{_MIPS_TRIPLE}-as",),
    # Debian's C library for this machine asks for an executable stack.
    link_driver=("clang-22", *_MIPS_FLAGS, "-fuse-ld=lld", "-Wl,-z,execstack"),
    # lld warns about a relocation in the static C library.
    linkers={"ld": ("-fuse-ld=bfd",), "lld": ("-Wl,--no-fatal-warnings",)},
    # The static C library warns of any use of dlopen.
    fixed_address=("-static", "-Wl,--no-fatal-warnings"),
    # The default processor is Release 2, and computes garbage without a word.
    emulator=("qemu-mips64el", "-cpu", "I6400", "-L", f"/usr/{_MIPS_TRIPLE}"),
)

_RISCV_TRIPLE = "riscv64-linux-gnu"
_RISCV_FLAGS = (f"--target={_RISCV_TRIPLE}", "-fsigned-char", "-ffp-contract=off")

RISCV = Machine(
    name="riscv",
    triple=_RISCV_TRIPLE,
    clang_flags=_RISCV_FLAGS,
    assembler=("llvm-mc-22", f"-triple={_RISCV_TRIPLE}", "-mattr=+m,+a,+f,+d,+c", "-target-abi=lp64d", "-filetype=obj"),
    link_driver=("clang-22", *_RISCV_FLAGS, "-fuse-ld=lld"),
    linkers={"ld": ("-fuse-ld=bfd",), "lld": ()},
    # The static C library warns of any use of dlopen.
    fixed_address=("-static", "-Wl,--no-fatal-warnings"),
    emulator=("qemu-riscv64", "-L", f"/usr/{_RISCV_TRIPLE}"),
)

MACHINES = {machine.name: machine for machine in (X86_64, MIPS64, RISCV)}


def host_has(*features: str) -> bool:
    """The names are those of /proc/cpuinfo."""
    return set(features) <= set(Path("/proc/cpuinfo").read_text().split())


def add_target_option(parser: argparse.ArgumentParser) -> None:
    def named(name: str) -> Machine:
        if name not in MACHINES:
            raise argparse.ArgumentTypeError(f"the targets are {', '.join(MACHINES)}")
        return MACHINES[name]

    parser.add_argument("--target", type=named, default=X86_64, metavar="NAME",
                        help=f"the machine to build for: {' or '.join(MACHINES)} (default: x86-64)")
