#!/usr/bin/env -S python3 -m bench.run
"""Checks shuffles and conversions of vectors on x86-64 or AArch64: their results, and their length against llc's."""

import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

from bench.commands import CommandFailed, run, run_main
from bench.machines import AARCH64, X86_64, Machine, add_target_option, host_has
from tests.programs import against_llc, harness
from tests.programs.harness import Steps

LEVELS = {"x86-64": (), "x86-64-v2": ("sse4_2",), "sandybridge": ("avx",), "x86-64-v3": ("avx2", "bmi2")}
PROCESSORS = {X86_64.name: list(LEVELS), AARCH64.name: ["generic"]}
BITS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "float": 32, "double": 64}
MOST_INSTRUCTIONS = 1.25  # Times llc's, over all the functions of one level.


def masks(lanes: int, chance: random.Random) -> Iterator[tuple[str, list[int]]]:
    """Lanes of two vectors, laid end to end."""
    every, half = range(lanes), lanes // 2
    yield "reverse", [lanes - 1 - n for n in every]
    yield "broadcast", [0] * lanes
    yield "broadcast_last", [lanes - 1] * lanes
    yield "swap_pairs", [n ^ 1 for n in every]
    yield "swap_halves", [n ^ half for n in every]
    yield "double_evens", [n & ~1 for n in every]
    yield "rotate", [(n + 1) % lanes for n in every]
    yield "slide", [n + 1 for n in every]
    yield "blend", [n + n % 2 * lanes for n in every]
    yield "interleave", [n // 2 + n % 2 * lanes for n in range(2 * lanes)]
    yield "evens", [2 * n for n in every]
    yield "odds", [2 * n + 1 for n in every]
    yield "transpose", [(n & ~1) + n % 2 * lanes for n in every]
    yield "low_halves", [n % half + n // half * lanes for n in every]
    yield "thirds", [3 * n for n in range(max(half, 2))]
    yield "random_one", [chance.randrange(lanes) for _ in every]
    yield "random_two", [chance.randrange(2 * lanes) for _ in every]


def loads(kind: str) -> list[str]:
    """They are volatile so that neither compiler picks lanes straight from memory."""
    return [f"%a = load volatile {kind}, ptr %in",
            f"%p = getelementptr i8, ptr %in, i64 {against_llc.SLOT_BYTES}", f"%b = load volatile {kind}, ptr %p"]


def shuffles(chance: random.Random, sizes: tuple[int, ...]) -> Iterator[tuple[str, list[str]]]:
    for element, bits in BITS.items():
        for lanes in (size // bits for size in sizes if size > bits):
            kind = f"<{lanes} x {element}>"
            for name, mask in masks(lanes, chance):
                for second in ("%b", "zeroinitializer") if name in ("slide", "blend", "random_two") else ("%b",):
                    listed = ", ".join(f"i32 {lane}" for lane in mask)
                    yield f"{name}_{second[:4].strip('%')}_v{lanes}{element}", [
                        *loads(kind), f"%r = shufflevector {kind} %a, {kind} {second}, <{len(mask)} x i32> <{listed}>",
                        f"store <{len(mask)} x {element}> %r, ptr %out"]
        for stride in 3, 4:
            lanes = 256 // bits
            kind, listed = f"<{stride * lanes} x {element}>", ", ".join(f"i32 {stride * n + 1}" for n in range(lanes))
            yield f"stride{stride}_{element}", [
                f"%a = load {kind}, ptr %in, align 1", f"%r = shufflevector {kind} %a, {kind} poison, <{lanes} x i32> <{listed}>",
                f"store <{lanes} x {element}> %r, ptr %out"]


def conversions() -> Iterator[tuple[str, list[str]]]:
    """Floats are converted to integers only from values that fit."""
    for source, result in permutations(BITS, 2):
        lanes = 256 // max(BITS[source], BITS[result])
        before, after = f"<{lanes} x {source}>", f"<{lanes} x {result}>"
        grows, start = BITS[source] < BITS[result], f"%a = load {before}, ptr %in"
        if source[0] == "i":
            operations = ["sitofp", "uitofp"] if result[0] != "i" else ["sext", "zext"] if grows else ["trunc"]
        else:
            operations = ["fptosi", "fptoui"] if result[0] == "i" else ["fpext" if grows else "fptrunc"]
            start = (f"%n = load <{lanes} x i32>, ptr %in\n  %m = lshr <{lanes} x i32> %n, splat (i32 25)\n"
                     f"  %f = sitofp <{lanes} x i32> %m to {before}\n  %a = fmul {before} %f, splat ({source} 0.75)")
        for operation in operations:
            yield f"{operation}_{source}_{result}", [start, f"%r = {operation} {before} %a to {after}", f"store {after} %r, ptr %out"]


def lengths(object_file: Path) -> dict[str, int]:
    """Without padding, and without what every function has."""
    listing = run(["llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-leading-addr", object_file])
    functions = re.findall(r"^<[a-z]+_(\w+)>:\n((?:.+\n)*)", listing, flags=re.M)
    return {name: len(re.findall(r"^\s+(?!nop|ret|vzeroupper|int3)[a-z]", code, flags=re.M)) for name, code in functions}


def check(pleat: Path, machine: Machine, processor: str, bodies: dict[str, list[str]], lists: bool, steps: Steps) -> None:
    # With AVX but not AVX2, llc-22 never finishes.
    reference = "x86-64-v2" if processor == "sandybridge" else processor
    runs = host_has(*LEVELS.get(processor, ()))
    theirs, ours = map(lengths, against_llc.compare(pleat, bodies, [f"-mcpu={processor}"], [f"-mcpu={reference}"],
                                                    harness.OUTPUT / "shuffles" / processor, runs, steps, machine))
    ratio = sum(ours.values()) / sum(theirs.values())
    print(f"{processor}: {len(ours)} functions, {ratio:.2f} times llc's instructions"
          + ("" if runs else " (not run)"))
    for name in sorted(ours, key=lambda name: theirs[name] - ours[name])[:30 if lists else 0]:
        print(f"  {name}: {ours[name]} against {theirs[name]}")
    if ratio > MOST_INSTRUCTIONS:
        raise CommandFailed(f"that is more than {MOST_INSTRUCTIONS}")


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for the random shuffles (default: 0)")
    parser.add_argument("--list", action="store_true", help="name the functions that lose most to llc")
    add_target_option(parser)
    options = parser.parse_args()
    if options.target.name not in PROCESSORS:
        parser.error(f"the targets are {', '.join(PROCESSORS)}")
    sizes = (64, 128, 256) if options.target is AARCH64 else (128, 256)
    bodies, score = dict([*shuffles(random.Random(options.seed), sizes), *conversions()]), harness.Score()
    for processor in PROCESSORS[options.target.name]:
        score.record(harness.attempt(processor, partial(check, options.pleat, options.target, processor, bodies, options.list)))
    return score.finish()


if __name__ == "__main__":
    run_main(main)
