#!/usr/bin/env -S python3 -m bench.run
"""Compiles the Lua interpreter with Pleat, runs it, and shows the compile time beside llc's."""

import argparse

from bench import report, toolchain
from bench.commands import BUILD, run, run_main
from bench.paired import in_turns, median_seconds, time_ratio
from bench.workloads import LUA

OUTPUT = BUILD / "demo"
RUNS = 3

SCRIPT = """
local a, b, numbers = 0, 1, {}
for i = 1, 12 do a, b, numbers[i] = b, a + b, b end
print(("  Hello from %s, compiled by Pleat."):format(_VERSION))
print(("  Fibonacci: %s; ratio %.5f"):format(table.concat(numbers, " "), b / a))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    path = parser.parse_args().pleat
    pleat = toolchain.pleat(path, "-O2")
    llc = toolchain.llc("-O2")
    module = LUA.module()
    OUTPUT.mkdir(parents=True, exist_ok=True)

    print(f"Compiling the Lua interpreter on one thread, median of {RUNS} pairs of runs:", flush=True)
    ours, theirs = in_turns([pleat.command_line(module, OUTPUT / "lua.o"),
                             llc.command_line(module, OUTPUT / "lua-llc.o")], RUNS)
    print(f"  {pleat.name:11}{median_seconds(ours):7.3f} s")
    print(f"  {llc.name:11}{median_seconds(theirs):7.3f} s, {time_ratio(theirs, ours):.1f} times as long")
    print(f"This Pleat is {report.describe_build(path)}.")

    run(toolchain.link_command(OUTPUT / "lua.o", OUTPUT / "lua"))
    print("Running build/demo/lua:", flush=True)
    print(run([OUTPUT / "lua", "-e", SCRIPT], timeout=60), end="")


if __name__ == "__main__":
    run_main(main)
