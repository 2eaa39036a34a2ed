"""Counts the instructions that a program executes, under qemu. Unlike a time, the count does not depend on the load."""

from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from bench.commands import BUILD, Command, run, writing
from bench.machines import X86_64, Machine


@cache
def _plugin() -> Path:
    plugin = BUILD / "race/count_instructions.so"
    with writing(plugin) as partial:
        run(["clang-22", "-O2", "-shared", "-fPIC", Path(__file__).with_name("count_instructions.c"), "-o", partial])
    return plugin


def count_executed(command: Command, machine: Machine = X86_64) -> tuple[int, str]:
    """Returns the count for the program's own code, without its shared libraries, and the program's output.

    The program has one thread, and uses no extension of x86-64 after AVX2.
    """
    emulator = machine.emulator or ("qemu-x86_64", "-cpu", "max")
    with NamedTemporaryFile("r") as report:
        output = run([*emulator, "-plugin", f"{_plugin()},report={report.name}", *command])
        return int(report.read()), output
