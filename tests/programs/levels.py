"""The levels of features at which vector code is tested."""

from dataclasses import dataclass

from bench.machines import AARCH64, MIPS64, RISCV, RISCV32, X86_64, Machine, host_has


@dataclass(frozen=True)
class Level:
    machine: Machine
    flag: str
    needs: str = ""  # What the processor must have to run it, as /proc/cpuinfo names it.
    attributes: str = ""  # Of each function.

    def runs_here(self) -> bool:
        return not self.needs or host_has(self.needs)


NARROW = '"min-legal-vector-width"="0"'
LEVELS = {
    "sse2": Level(X86_64, "-mcpu=x86-64"),
    "avx": Level(X86_64, "-mcpu=sandybridge", "avx"),
    "avx2": Level(X86_64, "-mcpu=x86-64-v3", "avx2"),
    "avx512f": Level(X86_64, "-mattr=+avx512f", "avx512f"),
    "avx512vl": Level(X86_64, "-mattr=+avx512vl", "avx512vl", NARROW + ' "prefer-vector-width"="256"'),
    "v4-256": Level(X86_64, "-mcpu=x86-64-v4", "avx512vl", NARROW),
    "v4-512": Level(X86_64, "-mcpu=x86-64-v4", "avx512vl"),
    "neon": Level(AARCH64, "-mattr=+neon"),
    "dotprod": Level(AARCH64, "-mattr=+dotprod,+fullfp16"),
    "mips64": Level(MIPS64, "-mattr=-msa"),
    "msa": Level(MIPS64, "-mattr=+msa"),
    "riscv": Level(RISCV, "-mattr=+m,+d,+c"),
    "riscv32": Level(RISCV32, "-mattr=+m,+c"),
}
