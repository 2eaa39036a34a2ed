"""Measures what a command costs, and how much code an object holds."""

import resource
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from bench.commands import Command, run


@dataclass(frozen=True)
class Measurement:
    cpu_seconds: float  # User and system time of the whole process.
    clock_seconds: float
    peak_bytes: int
    output: str


def measure(command: Command) -> Measurement:
    """Runs the command once. No other child of this process may end meanwhile.

    A child's peak memory starts at its parent's size, so the command's parent is GNU time, which
    is about 1 MiB, and not Python. GNU time rounds CPU time to 10 ms, so that figure comes from
    the kernel's account of our children; it includes the millisecond or less of GNU time itself.
    """
    with NamedTemporaryFile("r") as report:
        before, start = children_cpu_seconds(), time.perf_counter()
        output = run(["time", "--format=%M", f"--output={report.name}", *command])
        return Measurement(children_cpu_seconds() - before, time.perf_counter() - start,
                           int(report.read()) * 1024, output)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def code_bytes(object_file: Path) -> int:
    """The total size of the executable sections."""
    # The GNU format, unlike the default one, keeps read-only data out of its "text" column.
    _header, figures = run(["size", "--format=gnu", object_file]).splitlines()
    return int(figures.split()[0])


def instruction_count(object_file: Path) -> int:
    """How many instructions the object holds, apart from padding."""
    listing = run(["llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-leading-addr", object_file])
    return sum(line.startswith((" ", "\t")) and "nop" not in line for line in listing.splitlines())
