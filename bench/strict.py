#!/usr/bin/env -S python3 -m bench.run
"""Times scalar numeric kernels with strict floating point, against plain code and against llc.

Times are CPU times. The programs take turns and each figure is the least seen.
"""

import argparse

from bench import toolchain
from bench.commands import BUILD, ROOT, CommandFailed, run, run_main
from bench.measure import measure

OUTPUT = BUILD / "race"
ROUNDS = {"dot": 100_000, "n-body": 400_000, "polynomial": 30_000, "stencil": 50_000, "interval": 70_000}
SCALAR = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-math-errno", "-ffp-contract=off")
MODELS = {"plain": (), "strict": ("-frounding-math", "-ffp-exception-behavior=strict")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    parser.add_argument("--runs", type=toolchain.positive, default=9, metavar="N",
                        help="repeat each measurement N times (default: 9)")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    modules = {model: OUTPUT / f"numeric-{model}.bc" for model in MODELS}
    for model, flags in MODELS.items():
        run(["clang-22", *SCALAR, *flags, "-emit-llvm", "-c", ROOT / "bench/drivers/numeric.c", "-o", modules[model]])
    pleat = toolchain.pleat(options.pleat, "-O2")
    programs = [pleat.build(modules["strict"], OUTPUT / "numeric-strict"),
                pleat.build(modules["plain"], OUTPUT / "numeric-plain"),
                toolchain.llc("-O2").build(modules["strict"], OUTPUT / "numeric-llc")]

    print(f"{'strict floats':16}{'pleat s':>10}{'/ plain':>10}{'/ llc-22':>10}")
    for kernel, rounds in ROUNDS.items():
        runs = [[measure([program, kernel, str(rounds)]) for program in programs] for _ in range(options.runs)]
        if len({each.output for turn in runs for each in turn}) != 1:
            raise CommandFailed(f"the programs disagree on {kernel}")
        strict, plain, llc = (min(each.cpu_seconds for each in column) for column in zip(*runs))
        print(f"  {kernel:14}{strict:10.3f}{strict / plain:10.3f}{strict / llc:10.3f}", flush=True)


if __name__ == "__main__":
    run_main(main)
