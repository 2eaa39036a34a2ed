#!/usr/bin/env -S python3 -m bench.run
"""Compiles the Lua interpreter with Pleat, runs it, and shows the compile time beside llc's."""

import argparse

from bench import toolchain
from bench.commands import BUILD, Command, run, run_main
from bench.measure import measure
from bench.workloads import LUA

OUTPUT = BUILD / "demo"
RUNS = 3

SCRIPT = """
local a, b, numbers = 0, 1, {}
for i = 1, 12 do a, b, numbers[i] = b, a + b, b end
print(("  Hello from %s, compiled by Pleat."):format(_VERSION))
print(("  Fibonacci: %s; ratio %.5f"):format(table.concat(numbers, " "), b / a))
"""


def least_seconds(command: Command) -> float:
    """The first run also pays for loading the compiler from disk."""
    return min(measure(command).cpu_seconds for _ in range(RUNS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    pleat = toolchain.pleat(parser.parse_args().pleat, "-O2")
    llc = toolchain.llc("-O2")
    module = LUA.module()
    OUTPUT.mkdir(parents=True, exist_ok=True)

    print(f"Compiling the Lua interpreter on one thread, least of {RUNS} runs:", flush=True)
    ours = least_seconds(pleat.command_line(module, OUTPUT / "lua.o"))
    print(f"  {pleat.name:11}{ours:7.3f} s", flush=True)
    theirs = least_seconds(llc.command_line(module, OUTPUT / "lua-llc.o"))
    print(f"  {llc.name:11}{theirs:7.3f} s, {theirs / ours:.1f} times as long")

    run(toolchain.link_command(OUTPUT / "lua.o", OUTPUT / "lua"))
    print("Running build/demo/lua:", flush=True)
    print(run([OUTPUT / "lua", "-e", SCRIPT], timeout=60), end="")


if __name__ == "__main__":
    run_main(main)
