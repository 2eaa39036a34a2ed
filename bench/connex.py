#!/usr/bin/env -S python3 -m bench.run
"""Runs the Connex kernels in the simulator, with vector types and as plain loops, and on BPF alone.

Each must print what it prints on x86-64. Its inner loop is compared with the one written by hand.
"""

import argparse
import re
import subprocess
from pathlib import Path

from bench import report, toolchain
from bench.commands import BUILD, ROOT, Command, CommandFailed, quote, run, run_main

EXAMPLES = ROOT / "examples/connex"
OUTPUT = BUILD / "connex"
KERNELS = ("lookup", "histogram", "matrix", "differences", "filter")
MOST_FROM_LOOPS = 1.5  # The simulator's cycles do not depend on the machine, so this is a test too.


def first_loop(assembly: str, function: str) -> int:
    """The number of instructions in the loop that ends first."""
    labels: dict[str, int] = {}
    count = 0
    for line in assembly.split(f"\n{function}:", 1)[1].splitlines():
        text = line.split("#")[0].strip()
        if text.endswith(":"):
            labels[text[:-1]] = count
        elif text and not text.startswith("."):
            count += 1
            if (target := text.rpartition("goto ")[2]) in labels:
                return count - labels[target]
    raise CommandFailed(f"{function} has no loop")


def kernel_cycles(command: Command, expected: str) -> int:
    result = subprocess.run([*command, "--stats"], capture_output=True, text=True, timeout=600)
    cycles = re.search(r"(\d+) cycles in kernel\n", result.stderr)
    if result.returncode != 0 or result.stdout != expected or not cycles:
        raise CommandFailed(f"{quote(command)}\ndoes not print what x86-64 does\n{result.stderr}")
    return int(cycles[1])


def front_end(kernel: str, module: Path, *flags: str) -> Path:
    run(["clang-22", "-O2", *flags, "-emit-llvm", "-c", EXAMPLES / f"{kernel}.c", "-o", module])
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    pleat = parser.parse_args().pleat
    simulator = pleat.with_name("pleat-sim")
    by_hand = (EXAMPLES / "by-hand.s").read_text()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    rows = []
    for kernel in KERNELS:
        vector = front_end(kernel, OUTPUT / f"{kernel}.bc", "-fno-unroll-loops")
        scalar = front_end(kernel, OUTPUT / f"{kernel}-scalar.bc", "-fno-unroll-loops", "-DSCALAR", "--target=bpfel",
                           "-mcpu=v4")
        loops = front_end(kernel, OUTPUT / f"{kernel}-loops.bc", "-DLOOPS", "-Xclang", "-disable-llvm-passes")
        expected = run([toolchain.llc("-O1").build(vector, OUTPUT / kernel)])
        cycles = kernel_cycles([simulator, "-mtriple=connex", vector], expected)
        loop_cycles = kernel_cycles([simulator, "-mtriple=connex", "--optimize", loops], expected)
        if loop_cycles > MOST_FROM_LOOPS * cycles:
            raise CommandFailed(f"{kernel} takes {loop_cycles} cycles from plain loops, and {cycles} with vector types")
        scalar_cycles = kernel_cycles([simulator, "-mcpu=v4", scalar], expected)
        compiled = first_loop(run([pleat, "-mtriple=connex", vector, "-o", "-"]), "kernel")
        written = first_loop(by_hand, kernel)
        rows.append((kernel, [compiled, written, cycles, loop_cycles, scalar_cycles]))
    report.print_table("Connex", "Kernel", dict.fromkeys(
        ("Instructions in the inner loop", "In `by-hand.s`", "Cycles", "From plain loops",
         "On BPF alone"), ","), rows)


if __name__ == "__main__":
    run_main(main)
