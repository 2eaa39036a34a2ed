#!/usr/bin/env -S python3 -m bench.run
"""The real programs that Pleat is raced and tested on, each built into one LLVM module.

To add one, add an entry to WORKLOADS. Run this file to build the modules and print their paths.
"""

import argparse
import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import debian_sources, rust
from bench.commands import BUILD, ROOT, locked, run, run_main, writing
from bench.machines import AARCH64, X86_64, Machine, add_target_option

BENCH = ROOT / "bench"
DRIVERS = BENCH / "drivers"
MODULES = BUILD / "workloads"


@dataclass(frozen=True)
class Workload:
    name: str
    package: str  # The Debian source package, unless the drivers are all that there is.
    sources: str  # C files in the package, or patterns for them, separated by spaces.
    arguments: tuple[str, ...]  # A run of a second or so, for timing.
    quick_arguments: tuple[str, ...]  # A short run over the same ground, for tests.
    drivers: tuple[Path, ...] = ()  # C or C++ files of ours with their headers, or one Rust file.
    flags: tuple[str, ...] = ()  # For clang, which runs in the package's tree.
    prepare: Callable[[Path], None] | None = None  # Generates sources in the package's tree.
    unstable: str | None = None  # Matches the parts of the output that vary from run to run.
    libraries: tuple[str, ...] = ()  # For the linker.
    is_portable: bool = True  # It builds for every machine with Linux, even one with no libraries for C++ and Rust.
    machine: Machine = X86_64
    generic_flags: tuple[str, ...] = ()  # They keep it from using x86-64's own vectors, which round differently.

    @property
    def is_rust(self) -> bool:
        return bool(self.drivers) and self.drivers[0].suffix == ".rs"

    def built_for(self, machine: Machine) -> "Workload":
        if machine is X86_64:
            return self
        flags = self.flags if self.is_rust else (*machine.clang_flags, *self.flags)
        return replace(self, name=f"{self.name}-{machine.name}", flags=flags, machine=machine)

    def reference_for(self, machine: Machine) -> "Workload":
        """The workload, for x86-64 if possible, that prints what this one does on the machine."""
        if machine is X86_64 or not self.generic_flags:
            return self
        if machine is AARCH64:  # It uses this machine's own vectors too, with fused products.
            return self.built_for(machine)
        return replace(self, name=f"{self.name}-generic", flags=(*self.flags, *self.generic_flags))

    def at_level(self, level: str) -> "Workload":
        """The same program, vectorized for a level of x86-64 such as v3."""
        return replace(self, name=f"{self.name}-{level}", flags=(*self.flags, "-O3", f"-march=x86-64-{level}"),
                       is_portable=False)

    def with_debug_info(self) -> "Workload":
        return replace(self, name=f"{self.name}-g", flags=(*self.flags, "-g"))

    def unoptimized(self, level: str | None = None) -> "Workload":
        """The same program as its front end emits it for -O2, before any of LLVM's passes, perhaps for a level."""
        flags = ("-Cno-prepopulate-passes",) if self.is_rust else ("-Xclang", "-disable-llvm-passes")
        raw = replace(self, name=f"{self.name}-raw", flags=(*self.flags, *flags))
        return replace(raw, name=f"{raw.name}-{level}", flags=(*raw.flags, f"-march=x86-64-{level}")) if level else raw

    def stable_output(self, output: str) -> str:
        """The part of a run's output on which any two correct compilers agree."""
        return re.sub(self.unstable, "", output) if self.unstable else output

    def module(self) -> Path:
        """Returns the workload's bitcode, rebuilding it only if its recipe or a driver changed."""
        module = MODULES / f"{self.name}.bc"
        stamp = module.with_suffix(".recipe")
        recipe = self._recipe_digest()
        with locked(MODULES / f"{self.package or self.name}.lock"):
            if not (module.exists() and stamp.exists() and stamp.read_text() == recipe):
                print(f"building {module.relative_to(ROOT)}", file=sys.stderr)
                self._build(module)
                stamp.write_text(recipe)
        return module

    def source_files(self) -> tuple[Path, list[Path]]:
        """The folder in which a C or C++ workload is compiled, and its files."""
        tree = debian_sources.fetch(self.package) if self.package else BENCH
        if self.prepare:
            self.prepare(tree)
        sources = [path.relative_to(tree) for pattern in self.sources.split() for path in sorted(tree.glob(pattern))]
        return tree, [*sources, *(driver for driver in self.drivers if driver.suffix != ".h")]

    def _recipe_digest(self) -> str:
        recipe = (self.package, self.sources, self.flags, [d.read_bytes() for d in self.drivers])
        return hashlib.sha256(repr(recipe).encode()).hexdigest()

    def _build(self, module: Path) -> None:
        if self.is_rust:
            return rust.build(self.drivers[0], module, self.flags, self.machine)
        tree, sources = self.source_files()
        with TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:

            def translate(source: Path) -> Path:
                part = Path(scratch, f"{source.stem}.bc")
                run(["clang-22", "-O2", "-emit-llvm", "-I.", *self.flags, "-c", source, "-o", part],
                    cwd=tree)
                return part

            parts = list(pool.map(translate, sources))
            with writing(module) as partial:
                run(["llvm-link-22", *parts, "-o", partial])


def _configure_lua(tree: Path) -> None:
    """Debian's luaconf.h wants a header that its packaging generates, to find C modules."""
    (tree / "src/lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "none"\n')


def _amalgamate_sqlite(tree: Path) -> None:
    if not (tree / "Makefile").exists():
        run(["sh", "configure", "--disable-tcl", "--disable-readline"], cwd=tree)
    run(["make", "sqlite3.c"], cwd=tree)


LUA = Workload(
    name="lua",
    package="lua5.4",
    sources=" ".join(f"src/{stem}.c" for stem in """
        lapi lauxlib lbaselib lcode lcorolib lctype ldblib ldebug ldo ldump lfunc lgc linit liolib
        llex lmathlib lmem loadlib lobject lopcodes loslib lparser lstate lstring lstrlib ltable
        ltablib ltm lua lundump lutf8lib lvm lzio""".split()),
    prepare=_configure_lua,
    # Lua seeds its string hash and its sort pivots from the clock; every run must do the same work.
    flags=("-DLUA_USE_POSIX", "-Dluai_makeseed(L)=0", "-Dl_randomizePivot()=0"),
    arguments=(str(BENCH / "lua/main.lua"), "50"),
    quick_arguments=(str(BENCH / "lua/main.lua"), "1"),
)

ZLIB = Workload(
    name="zlib",
    package="zlib",
    sources="""adler32.c compress.c crc32.c deflate.c gzclose.c gzlib.c gzread.c gzwrite.c
        infback.c inffast.c inflate.c inftrees.c trees.c uncompr.c zutil.c""",
    drivers=(DRIVERS / "zlib.c",),
    flags=("-DHAVE_UNISTD_H", "-DHAVE_HIDDEN"),
    arguments=("3584",),
    quick_arguments=("128",),
)

SQLITE = Workload(
    name="sqlite",
    package="sqlite3",
    sources="sqlite3.c test/speedtest1.c",
    prepare=_amalgamate_sqlite,
    arguments=("--verify", "--memdb", "--size", "80"),
    quick_arguments=("--verify", "--memdb", "--size", "2"),
    unstable=r" +\d+\.\d{3}s",
)

ZSTD = Workload(
    name="zstd",
    package="libzstd",
    sources="lib/common/*.c lib/compress/*.c lib/decompress/*.c",
    drivers=(DRIVERS / "zstd.c", DRIVERS / "text.h"),
    # Its assembly file would be the same code whatever the compiler.
    flags=("-Ilib", "-DZSTD_DISABLE_ASM"),
    arguments=("8192",),
    quick_arguments=("256",),
    is_portable=False,
)


def _stand_alone(name: str, driver: str, rounds: int, *flags: str) -> Workload:
    """A driver for a library that is all headers, or that comes with its compiler."""
    return Workload(name, "", "", (str(rounds),), ("1",), (DRIVERS / driver, DRIVERS / "text.h"), flags,
                    libraries=() if driver.endswith(".c") else ("-lstdc++",), is_portable=False)


STB = _stand_alone("stb", "stb.c", 40)
JSON = _stand_alone("json", "json.cpp", 50)
EIGEN = replace(_stand_alone("eigen", "eigen.cpp", 150, "-I/usr/include/eigen3", "-DNDEBUG"),
                generic_flags=("-DEIGEN_DONT_VECTORIZE",))
RUST = _stand_alone("rust", "collections.rs", 100)

WORKLOADS = (LUA, ZLIB, SQLITE, ZSTD, STB, JSON, EIGEN, RUST)

# Pleat was not tuned on these three. The tests leave them out.
MUJS = Workload(name="mujs", package="mujs", sources="one.c main.c",
                arguments=(str(DRIVERS / "mix.js"), "60"), quick_arguments=(str(DRIVERS / "mix.js"), "1"))
BZIP2 = Workload(name="bzip2", package="bzip2",
                 sources="blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c",
                 drivers=(DRIVERS / "bzip2.c", DRIVERS / "text.h"), arguments=("4096",), quick_arguments=("64",))
CONTAINERS = _stand_alone("containers", "containers.cpp", 60)
RACED_WORKLOADS = (*WORKLOADS, MUJS, BZIP2, CONTAINERS)

KERNELS = _stand_alone("kernels", "kernels.c", 6000, "-fno-math-errno")
V3_WORKLOADS = tuple(workload.at_level("v3") for workload in (KERNELS, STB, EIGEN, ZSTD))
MASKS = _stand_alone("masks", "masks.c", 25000)
V4_WORKLOADS = tuple(workload.at_level("v4") for workload in (MASKS, KERNELS, STB, EIGEN))
DEBUG_WORKLOADS = tuple(workload.with_debug_info() for workload in RACED_WORKLOADS)
UNOPTIMIZED_WORKLOADS = tuple(workload.unoptimized() for workload in RACED_WORKLOADS)
ALL_WORKLOADS = (*RACED_WORKLOADS, *DEBUG_WORKLOADS, *UNOPTIMIZED_WORKLOADS, *V3_WORKLOADS, *V4_WORKLOADS,
                 KERNELS.unoptimized(), *(workload.unoptimized(level) for workload in (KERNELS, STB, EIGEN)
                                          for level in ("v3", "v4")))


def add_only_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=[w.name for w in ALL_WORKLOADS],
                        help="take this workload alone (may be repeated)")


def select(names: list[str] | None, machine: Machine = X86_64,
           suite: Sequence[Workload] = WORKLOADS) -> list[Workload]:
    """The workloads that --only names, or all of the suite that the machine has."""
    if names:
        return [w for w in ALL_WORKLOADS if w.name in names]
    return [w for w in suite if w.is_portable or machine.rust_target]


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds the workloads' modules.")
    add_only_option(parser)
    add_target_option(parser)
    options = parser.parse_args()
    for workload in select(options.only, options.target):
        print(workload.built_for(options.target).module())


if __name__ == "__main__":
    run_main(main)
