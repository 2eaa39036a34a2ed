"""Prints figures as Markdown, which reads well in a terminal and goes into docs/performance.md unchanged."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from bench.commands import run

_NAME_WIDTH = 14
_LEAST_WIDTH = 7


def print_table(title: str, subject: str, formats: Mapping[str, str], rows: Iterable[tuple[str, Sequence[float]]],
                with_mean: bool = False) -> None:
    """`formats` maps the title of each column of figures to their format. A row is shown as soon as it is measured."""
    widths = [max(len(column), _LEAST_WIDTH) for column in formats]

    def print_line(name: str, cells: Iterable[str]) -> None:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        print(f"| {name:{_NAME_WIDTH}} | {' | '.join(padded)} |", flush=True)

    print(f"### {title}\n")
    print_line(subject, formats)
    print_line("-" * _NAME_WIDTH, ("-" * (width - 1) + ":" for width in widths))
    seen = []
    for name, figures in rows:
        print_line(name, map(format, figures, formats.values()))
        seen.append(figures)
    if with_mean and len(seen) > 1:
        # A column with a zero has no geometric mean.
        print_line("**Mean**", (format(geometric_mean(column), style) if all(column) else ""
                                for column, style in zip(zip(*seen), formats.values())))
    print(flush=True)


def describe_machine() -> str:
    processor = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[0]
    llvm = run(["llvm-config-22", "--version"]).strip()
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, with LLVM {llvm}"


def describe_build(pleat: Path) -> str:
    """How the command was built, as far as the CMake folder around it says."""
    cache = pleat.resolve().parent.parent / "CMakeCache.txt"
    if not cache.exists():
        return "a build of unknown kind"
    settings = dict(re.findall(r"^(\w+):\w+=(.*)", cache.read_text(), re.MULTILINE))
    profile = settings.get("PLEAT_PROFILE")
    if settings.get("CMAKE_BUILD_TYPE") == "Quick":
        return "the demo's quick build, at -O1 and without a profile; `make` gives a faster one"
    if profile == "take" or settings.get("PLEAT_SANITIZERS") or settings.get("CMAKE_BUILD_TYPE") != "Release":
        return "a build for development, which is not meant for timing"
    if profile:
        return "the profile-guided build"
    return "a build without a profile; `make` gives a faster one"
