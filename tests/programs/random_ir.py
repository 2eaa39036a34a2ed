#!/usr/bin/env python3
"""Checks random IR over odd widths, wide integers, floats and vectors against llc's builds of it.

Each seed gives one function. Seeds are compiled in batches, and a batch that fails is halved until the
seeds at fault are alone. A seed that llc cannot compile is skipped. On MIPS llc is often wrong itself, so
there the outputs are compared with those of its build for x86-64. Where the two compilers disagree about a seed,
LLVM's constant folder has the last word.
"""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bench_path  # noqa: F401
import harness
import toolchain
from commands import BUILD, CommandFailed, run, run_main
from harness import MODES, Steps
from machines import MIPS64, X86_64, Machine, add_target_option
from random_ir_generator import Generator
from workloads import host_has

FOLDER = BUILD / "tests/random_ir"
BATCH = 32
PROCESSORS = ["x86-64", "x86-64-v2", "sandybridge", "x86-64-v3", *["x86-64-v4"] * host_has("avx512vl")]
MIPS_PROCESSORS = ["i6400", "mips64r6"]
NOT_ON_MIPS = ("bfloat", "x86_fp80")  # Its libraries have no functions for them.
OVERRULED: set[int] = set()


def write_module(machine: Machine, seeds: range, own: str, other: str, folder: Path) -> Path:
    left_out = NOT_ON_MIPS if machine is MIPS64 else ()
    functions = [Generator(f"seed{seed}", random.Random(seed), left_out).function() for seed in seeds]
    table = "".join(f"ptr @$self_seed{seed}, " for seed in seeds)
    text = "\n".join([f'target triple = "{machine.triple}"', *functions,
                      f"@$self_functions = constant [{len(seeds) + 1} x ptr] [{table}ptr null]\n"])
    module = folder / f"{own}.ll"
    module.write_text(text.replace("$self", own).replace("$other", other))
    return module


def fold_constants(module: Path, own: str, seed: int, program: Path, machine: Machine) -> None:
    """Gives the seed's function a copy for each input, which the optimizer turns into stores of constants."""
    inputs, name = run(machine.run_command(program, "inputs")).split(), f"@{own}_seed{seed}"
    lines = [module.read_text().replace(f"define void {name}(ptr %in, ptr %out)", "define internal void @body(ptr %in, ptr %out) alwaysinline"),
             "@turn = internal global i32 0", f"define void {name}(ptr %in, ptr %out) {{",
             "%turn = load i32, ptr @turn", "%next = add i32 %turn, 1", "store i32 %next, ptr @turn",
             "switch i32 %turn, label %case0 [", *(f"i32 {turn}, label %case{turn}" for turn in range(len(inputs))), "]",
             *(f"case{turn}:\ncall void @body(ptr @input{turn}, ptr %out)\nret void" for turn in range(len(inputs))), "}",
             *(f'@input{turn} = private constant [{len(text) // 3} x i8] c"{text}", align 64' for turn, text in enumerate(inputs))]
    module.write_text("\n".join(lines))
    run(["opt-22", "-S", "-passes=always-inline,function(scalarizer,instcombine<no-verify-fixpoint>,simplifycfg,instsimplify)", module, "-o", module])


def digests(compiler: toolchain.Compiler, machine: Machine, seeds: range, folder: Path, steps: Steps, folds: bool = False) -> str:
    """Of each function's outputs, where the one compiler has built both halves for the machine."""
    objects = [folder / f"{name}-{machine.name}.o" for name in ("actual", "expected")]
    for (own, other), object_file in zip([("actual", "expected"), ("expected", "actual")], objects):
        module = write_module(MIPS64, seeds, own, other, folder)
        if folds and own == "actual":
            fold_constants(module, own, seeds.start, folder / "program", MIPS64)
        steps.run(compiler.command_line(module, object_file, f"-mtriple={machine.triple}"), timeout=60)
    steps.run(machine.link_command(objects[0], folder / "program", objects[1], FOLDER / f"{machine.name}.o", *machine.linkers["ld"]))
    return steps.run(machine.run_command(folder / "program", "digests"), timeout=60)


def compare_digests(pleat: Path, expected: str, seeds: range, mode: tuple[str, ...], folder: Path, steps: Steps) -> None:
    steps.expect(digests(toolchain.pleat(pleat, *mode, "--verify-each"), MIPS64, seeds, folder, steps), expected)


def compare(pleat: Path, seeds: range, mode: tuple[str, ...], folder: Path, steps: Steps) -> None:
    module, program = write_module(X86_64, seeds, "actual", "expected", folder), folder / "program"
    steps.run(toolchain.pleat(pleat, *mode, "--verify-each").command_line(module, folder / "actual.o"), timeout=60)
    steps.run(toolchain.link_command(folder / "actual.o", program, folder / "expected.o", FOLDER / f"{X86_64.name}.o"))
    steps.expect(steps.run([program], timeout=60), "")


def reference_test(pleat: Path, machine: Machine, seeds: range, processor: str, folder: Path,
                   folds: bool) -> Callable[[range, tuple[str, ...], Path, Steps], None]:
    """Builds the reference, and gives the test against it."""
    if machine is MIPS64:
        return partial(compare_digests, pleat, digests(toolchain.llc("-O1"), X86_64, seeds, folder, Steps(), folds))
    reference = write_module(machine, seeds, "expected", "actual", folder)
    if folds:
        fold_constants(reference, "expected", seeds.start, folder / "program", machine)
    run(toolchain.llc("-O2", processor).command_line(reference, folder / "expected.o"), timeout=60)
    return partial(compare, pleat)


def check(pleat: Path, machine: Machine, processors: list[str], seeds: range) -> tuple[list[str | None], int]:
    """The outcome of each seed that ran, and how many did not. A failure leaves its files behind."""
    folder = FOLDER / f"{seeds.start}+{len(seeds)}"
    folder.mkdir(exist_ok=True)
    outcome: tuple[list[str | None], int]
    batch = seeds.start // BATCH
    processor = f"-mcpu={processors[batch % len(processors)]}"
    try:
        test = reference_test(pleat, machine, seeds, processor, folder, folds=False)
    except CommandFailed:
        outcome = [], len(seeds)
    else:
        mode = (*MODES[batch % len(MODES)], processor)
        name = f"seed {seeds.start} (alone: --first-seed {seeds.start} --count 1)"
        failure = harness.attempt(name, partial(test, seeds, mode, folder))
        if failure and len(seeds) == 1:
            if (folder / "program").exists() and not harness.attempt(
                    name, lambda steps: reference_test(pleat, machine, seeds, processor, folder, folds=True)(seeds, mode, folder, steps)):
                print(f"seed {seeds.start}: llc is wrong, and Pleat agrees with the constant folder", flush=True)
                OVERRULED.add(seeds.start)
                return [None], 0
            return [failure], 0
        outcome = [failure] * len(seeds), 0
    passed = bool(outcome[0]) and outcome[0][0] is None
    if not passed and len(seeds) > 1:
        first, second = (check(pleat, machine, processors, half)
                         for half in (seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]))
        # What fails only as a batch counts, unless llc has been shown wrong about one of its seeds.
        if outcome[0] and not any(first[0] + second[0]) and not OVERRULED.intersection(seeds):
            return outcome
        outcome = first[0] + second[0], first[1] + second[1]
    for file in folder.iterdir():
        file.unlink()
    folder.rmdir()
    return outcome


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--count", type=toolchain.positive, default=640, metavar="N",
                        help="how many functions to try (default: 640)")
    parser.add_argument("--first-seed", type=int, default=0, metavar="S", help="where the seeds start (default: 0)")
    parser.add_argument("--cpus", nargs="+", metavar="CPU",
                        help=f"batches take turns to be compiled for these (default: {PROCESSORS} or {MIPS_PROCESSORS})")
    add_target_option(parser)
    options = parser.parse_args()
    machine = options.target
    processors = options.cpus or (PROCESSORS if machine is X86_64 else MIPS_PROCESSORS)

    FOLDER.mkdir(parents=True, exist_ok=True)
    for each in (X86_64, MIPS64)[:1 + (machine is MIPS64)]:
        run(["clang-22", *each.clang_flags, "-O1", "-fPIC", "-c", Path(__file__).with_name("random_ir_driver.c"),
             "-o", FOLDER / f"{each.name}.o"])
    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [range(max(start, seeds.start), min(start + BATCH, seeds.stop))
               for start in range(seeds.start // BATCH * BATCH, seeds.stop, BATCH)]
    score = harness.Score()
    with ThreadPoolExecutor(options.jobs) as pool:
        for failures, skipped in pool.map(partial(check, options.pleat, machine, processors), batches):
            score.skipped += skipped
            for failure in failures:
                score.record(failure)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
