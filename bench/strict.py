#!/usr/bin/env -S python3 -m bench.run
"""Times scalar numeric kernels with strict floating point, against plain code, against llc, and vectorized against clang.

Times are CPU times. A ratio is the median over pairs of adjacent runs.
"""

import argparse
from pathlib import Path

from bench import report, toolchain
from bench.commands import BUILD, ROOT, CommandFailed, run, run_main
from bench.machines import host_has_level
from bench.measure import Measurement
from bench.paired import in_turns, time_ratio

OUTPUT = BUILD / "race"
SOURCE = ROOT / "bench/drivers/numeric.c"
ROUNDS = {"dot": 100_000, "n-body": 400_000, "polynomial": 30_000, "stencil": 50_000, "interval": 70_000}
SCALAR = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-math-errno", "-ffp-contract=off")
MODELS = {"plain": (), "strict": ("-frounding-math", "-ffp-exception-behavior=strict")}


def timed(programs: list[Path], kernel: str, rounds: int) -> list[list[Measurement]]:
    runs = in_turns([[program, kernel, str(ROUNDS[kernel])] for program in programs], rounds)
    if len({each.output for of_one in runs for each in of_one}) != 1:
        raise CommandFailed(f"the programs disagree on {kernel}")
    return runs


def race_vectors(options: argparse.Namespace) -> None:
    """Each program prints all the bits of its result, and the flags that it has raised."""
    module = OUTPUT / "numeric-raw.bc"
    run(["clang-22", "-O2", "-march=x86-64-v3", "-fno-math-errno", "-ffp-contract=off", *MODELS["strict"], "-Xclang",
         "-disable-llvm-passes", "-emit-llvm", "-c", SOURCE, "-o", module])
    programs = [toolchain.pleat(options.pleat, "--optimize").build(module, OUTPUT / "numeric-vectors"),
                toolchain.clang().build(module, OUTPUT / "numeric-clang")]

    def speedup(kernel: str) -> list[float]:
        ours, theirs = timed(programs, kernel, options.runs)
        return [time_ratio(theirs, ours)]

    report.print_table("Strict floating point from unoptimized IR, for `x86-64-v3`", "Kernel",
                       {"Runs faster than from `clang -O2` by": ".2f"}, ((kernel, speedup(kernel)) for kernel in ROUNDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    parser.add_argument("--runs", type=toolchain.positive, default=9, metavar="N",
                        help="repeat each measurement N times (default: 9)")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    modules = {model: OUTPUT / f"numeric-{model}.bc" for model in MODELS}
    for model, flags in MODELS.items():
        run(["clang-22", *SCALAR, *flags, "-emit-llvm", "-c", SOURCE, "-o", modules[model]])
    pleat = toolchain.pleat(options.pleat, "-O2")
    # The strict build is in the middle, so that it runs next to each of the others.
    programs = [pleat.build(modules["plain"], OUTPUT / "numeric-plain"),
                pleat.build(modules["strict"], OUTPUT / "numeric-strict"),
                toolchain.llc("-O2").build(modules["strict"], OUTPUT / "numeric-llc")]

    def ratios(kernel: str) -> list[float]:
        plain, strict, llc = timed(programs, kernel, options.runs)
        return [time_ratio(strict, plain), time_ratio(strict, llc)]

    report.print_table("Run time with strict floating point", "Kernel",
                       {"Against Pleat's plain code": ".2f", "Against `llc` on the same strict IR": ".2f"},
                       ((kernel, ratios(kernel)) for kernel in ROUNDS))
    if host_has_level("v3"):
        race_vectors(options)


if __name__ == "__main__":
    run_main(main)
