#!/usr/bin/env -S python3 -m bench.run
"""Runs the CTest entries in parallel, and sums up the cases that passed, failed and were skipped in each.

Other options go to ctest, such as `-L LABEL`, `-R PATTERN` and `--rerun-failed`.
"""

import argparse
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from bench.commands import BUILD, run_main

# How the scripts, GoogleTest, lit and `pleat-target test` print their totals. Each group is named for a count.
TOTALS = [
    r"^(?P<passed>\d+) passed, (?P<failed>\d+) failed, (?P<skipped>\d+) skipped$",
    r"^\[  PASSED  \] (?P<passed>\d+) test",
    r"^\[  SKIPPED \] (?P<skipped>\d+) test",
    r"^  (?:Passed|Expectedly Failed) *: *(?P<passed>\d+)",
    r"^  (?:Failed|Unresolved|Timed Out|Unexpectedly Passed) *: *(?P<failed>\d+)",
    r"^  (?:Unsupported|Skipped) *: *(?P<skipped>\d+)",
    r": (?P<passed>\d+) ran [^,]+, \d+ ran simulated, (?P<skipped>\d+) skipped; (?P<failed>\d+) failed$",
    r", (?P<passed>\d+) ran simulated, ",
]
COUNTS = ("passed", "failed", "skipped")


@dataclass(frozen=True)
class Entry:
    name: str
    seconds: float
    counts: dict[str, int]
    fault: str  # Empty if the entry passed.


def read_entry(element: ElementTree.Element) -> Entry:
    """An entry that prints no totals counts as one case, and so does a failure that its totals leave out."""
    succeeded = element.get("status") == "run"
    counts = dict.fromkeys(COUNTS, 0)
    totals = [match for pattern in TOTALS for match in re.finditer(pattern, element.findtext("system-out", ""), re.M)]
    for match in totals:
        for name, count in match.groupdict().items():
            counts[name] += int(count)
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    elif not totals:
        counts["passed"] = 1
    fault = "FAILED" if not succeeded else "" if counts["passed"] else "FAILED: nothing was checked"
    return Entry(element.attrib["name"], float(element.attrib["time"]), counts, fault)


def run_ctest(build: Path, options: list[str]) -> tuple[int, list[Entry]]:
    """Shows ctest's progress and the output of each failure, but not its summary, which knows nothing of cases."""
    results = build.absolute() / "test-results.xml"
    results.unlink(missing_ok=True)
    command = ["ctest", "--test-dir", build, "--parallel", str(len(os.sched_getaffinity(0))), "--output-on-failure",
               "--no-tests=error", "--output-junit", results, "--test-output-truncation", "head",
               "--test-output-size-passed", "100000", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="backslashreplace") as ctest:
        in_summary = False
        for line in ctest.stdout:
            in_summary |= bool(re.match(r"\d+% tests passed, ", line))
            if not in_summary and not re.match(r" +Start +\d+: ", line):
                print(line, end="", flush=True)
    elements = ElementTree.parse(results).iter("testcase") if results.exists() else []
    return ctest.returncode, [read_entry(element) for element in elements]


def print_summary(entries: list[Entry], seconds: float) -> None:
    total = Entry("all", seconds, {name: sum(entry.counts[name] for entry in entries) for name in COUNTS}, "")
    print(f"{'cases':26}" + "".join(f"{name:>9}" for name in (*COUNTS, "seconds")))
    for entry in [*sorted(entries, key=lambda entry: entry.name), total]:
        counts = "".join(f"{entry.counts[name]:9}" for name in COUNTS)
        print(f"  {entry.name:24}{counts}{entry.seconds:9.0f}  {entry.fault}".rstrip())
    failed = [entry.name for entry in entries if entry.fault]
    print(f"\n{len(entries) - len(failed)} of {len(entries)} tests passed.")
    if failed:
        print(f"To repeat those that failed: make test TEST='{'|'.join(failed)}'")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--build", type=Path, default=BUILD, metavar="FOLDER", help="CMake's folder (default: build)")
    options, for_ctest = parser.parse_known_args()
    start = time.monotonic()
    status, entries = run_ctest(options.build, for_ctest)
    if entries:
        print_summary(entries, time.monotonic() - start)
    return 1 if status or any(entry.fault for entry in entries) else 0


if __name__ == "__main__":
    run_main(main)
