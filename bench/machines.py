"""The machines that programs are built for: how to translate, assemble, link and run for each."""

import argparse
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bench.commands import BUILD, Command, run, writing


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
    back_end_flags: tuple[str, ...] = ()  # For a module whose functions name no features.
    rust_target: str = ""  # Set if it has libraries for C++ and Rust, and so builds every workload.
    pointer_bits: int = 64
    # For bare metal: the libraries, which get a start-up file of ours. Its programs are always at a fixed address.
    bare_libraries: tuple[str, ...] = ()

    @property
    def relocation_model(self) -> str:
        return "static" if self.bare_libraries else "pic"

    def libraries(self) -> Command:
        if not self.bare_libraries:
            return ["-lm"]
        return [_start_up_file(self.name, self.clang_flags), *self.bare_libraries]

    def link_command(self, object_file: Path, output: Path, *flags: str | Path) -> Command:
        # Warnings are how a linker reports text relocations, an executable stack or bad unwind tables.
        return [*self.link_driver, "-Wl,--fatal-warnings", object_file, *flags, *self.libraries(), "-o", output]

    def run_command(self, program: Path, *arguments: str) -> Command:
        return [*self.emulator, program, *arguments]


@cache
def _start_up_file(name: str, clang_flags: tuple[str, ...]) -> Path:
    object_file = BUILD / f"bare-metal/{name}.o"
    with writing(object_file) as partial:
        run(["clang-22", *clang_flags, "-O2", "-c", Path(__file__).with_name("bare_metal.c"), "-o", partial])
    return object_file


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
    rust_target="x86_64-unknown-linux-gnu",
)

_AARCH64_TRIPLE = "aarch64-linux-gnu"
# Plain char and separately rounded products are x86-64's, so that programs print the same on every machine.
_AARCH64_FLAGS = (f"--target={_AARCH64_TRIPLE}", "-fsigned-char", "-ffp-contract=off")

AARCH64 = Machine(
    name="aarch64",
    triple=_AARCH64_TRIPLE,
    clang_flags=_AARCH64_FLAGS,
    assembler=("llvm-mc-22", f"-triple={_AARCH64_TRIPLE}", "-mattr=+all", "-filetype=obj"),
    link_driver=("clang-22", *_AARCH64_FLAGS, "-fuse-ld=lld"),
    linkers={"ld": ("-fuse-ld=bfd",), "lld": ()},
    # The static C library warns of any use of dlopen.
    fixed_address=("-static", "-Wl,--no-fatal-warnings"),
    emulator=("qemu-aarch64", "-L", f"/usr/{_AARCH64_TRIPLE}"),
    rust_target="aarch64-unknown-linux-gnu",
)

_MIPS_TRIPLE = "mipsisa64r6el-linux-gnuabi64"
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
    back_end_flags=("-mattr=+m,+a,+f,+d,+c,+relax",),
    rust_target="riscv64gc-unknown-linux-gnu",
)


def _bare_riscv(name: str, bits: int, abi: str) -> Machine:
    """IMAC with no operating system. Debian's picolibc and libgcc serve both widths."""
    triple, variant, picolibc = f"riscv{bits}-unknown-elf", f"rv{bits}imac/{abi}", "/usr/lib/picolibc/riscv64-unknown-elf"
    flags = (f"--target={triple}", f"-march=rv{bits}imac", f"-mabi={abi}", "-fsigned-char", "-ffp-contract=off",
             "-isystem", f"{picolibc}/include")
    return Machine(
        name=name,
        triple=triple,
        clang_flags=flags,
        assembler=("llvm-mc-22", f"-triple={triple}", "-mattr=+m,+a,+c", "-filetype=obj"),
        link_driver=("clang-22", *flags, "-Qunused-arguments", "-nostdlib", "-static", "-fuse-ld=lld"),
        linkers={"ld": ("--ld-path=/usr/bin/riscv64-unknown-elf-ld",), "lld": ()},
        fixed_address=(),
        emulator=(f"qemu-riscv{bits}",),
        back_end_flags=("-mattr=+m,+a,+c,+relax",),
        pointer_bits=bits,
        bare_libraries=(f"{picolibc}/lib/{variant}/libc.a", f"/usr/lib/gcc/riscv64-unknown-elf/12.2.0/{variant}/libgcc.a"),
    )


RISCV32 = _bare_riscv("riscv32", 32, "ilp32")
RISCV_LP64 = _bare_riscv("riscv-lp64", 64, "lp64")

MACHINES = {machine.name: machine for machine in (X86_64, AARCH64, MIPS64, RISCV, RISCV32, RISCV_LP64)}


def host_has(*features: str) -> bool:
    """The names are those of /proc/cpuinfo."""
    return set(features) <= set(Path("/proc/cpuinfo").read_text().split())


_LEVELS = {"v2": ("sse4_2", "popcnt"), "v3": ("avx2", "fma", "bmi2"), "v4": ("avx512vl", "avx512bw", "avx512dq", "avx512cd")}


def host_has_level(level: str) -> bool:
    """For a level of x86-64, such as v3."""
    return host_has(*_LEVELS[level])


def variants_of(machine: Machine) -> list[Machine]:
    """The machine itself and, for x86-64, each later level that this processor can run."""
    return [machine, *(replace(machine, name=f"x86-64-{level}", clang_flags=(f"-march=x86-64-{level}",))
                       for level in _LEVELS if machine is X86_64 and host_has_level(level))]


def add_target_option(parser: argparse.ArgumentParser, default: Machine = X86_64) -> None:
    def named(name: str) -> Machine:
        if name not in MACHINES:
            raise argparse.ArgumentTypeError(f"the targets are {', '.join(MACHINES)}")
        return MACHINES[name]

    parser.add_argument("--target", type=named, default=default, metavar="NAME",
                        help=f"the machine to build for: {', '.join(MACHINES)} (default: {default.name})")
