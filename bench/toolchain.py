"""Turns a module into a running program, the same way for Pleat and for llc."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

from bench.commands import BUILD, Command, run
from bench.machines import X86_64, Machine


@dataclass(frozen=True)
class Compiler:
    """A back end with its flags."""

    name: str
    command: Command
    is_pleat: bool = False

    def command_line(self, module: Path, output: Path, *flags: str,
                     relocation_model: str = "pic", filetype: str = "obj") -> Command:
        return [*self.command, f"-relocation-model={relocation_model}", f"-filetype={filetype}",
                *flags, module, "-o", output]

    def build(self, module: Path, program: Path, *libraries: str, machine: Machine = X86_64) -> Path:
        """Compiles and links an executable, which is position-independent if the machine has such."""
        object_file = program.with_suffix(".o")
        run(self.command_line(module, object_file, relocation_model=machine.relocation_model))
        run(machine.link_command(object_file, program, *libraries))
        return program


class _Clang(Compiler):
    def command_line(self, module: Path, output: Path, *flags: str,
                     relocation_model: str = "pic", filetype: str = "obj") -> Command:
        return [*self.command, *flags, "-c", "-x", "ir", module, "-o", output]


def clang(machine: Machine = X86_64) -> Compiler:
    """With its optimizer."""
    return _Clang("clang-22 -O2", ["clang-22", "-O2", "-w", *machine.clang_flags])


def llc(level: str, *options: str) -> Compiler:
    return Compiler(f"llc-22 {level}", ["llc-22", level, *options])


def pleat(path: Path, *flags: str, threads: int = 1) -> Compiler:
    return Compiler(" ".join(["pleat", *flags]), [path, *flags, f"-j{threads}"], is_pleat=True)


def pleat_or_llc(path: Path, *flags: str) -> Compiler:
    """The compiler of --pleat, for which llc may stand in. Unlike clang, llc must be asked to describe calls."""
    if not path.name.startswith("llc"):
        return pleat(path, *flags)
    flags = tuple(flag for flag in flags if flag != "--stress-allocator")
    return Compiler(" ".join([path.name, *flags]), [path, *flags, "-emit-call-site-info"])


def link_command(object_file: Path, output: Path, *flags: str | Path) -> Command:
    return X86_64.link_command(object_file, output, *flags)


def add_pleat_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pleat", type=executable, default=str(BUILD / "bin/pleat"),
                        metavar="PATH", help="the compiler to try (default: build/bin/pleat)")


def positive(text: str) -> int:
    """An argparse type for counts."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def executable(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not an executable; `make` builds Pleat")
    return Path(text).absolute()
