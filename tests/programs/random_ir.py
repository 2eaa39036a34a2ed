#!/usr/bin/env -S python3 -m bench.run
"""Checks random IR over odd widths, wide integers, floats and vectors against llc's builds of it.

Each seed gives one function. Seeds are compiled in batches, and a batch that fails is halved until the
seeds at fault are alone. A seed that llc cannot compile is skipped. On MIPS llc is often wrong itself, so
on emulated machines the outputs are compared with those of its build for x86-64. Where the two compilers disagree about a seed,
LLVM's constant folder has the last word.
"""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import CommandFailed, run, run_main
from bench.machines import X86_64, Machine, add_target_option, host_has
from tests.programs import harness
from tests.programs.harness import MODES, Outcome, Steps, Verdict
from tests.programs.random_ir_generator import Generator

OUTPUT = harness.OUTPUT / "random_ir"
BATCH = 32
PROCESSORS = ["x86-64", "x86-64-v2", "sandybridge", "x86-64-v3", *["x86-64-v4"] * host_has("avx512vl")]
EMULATED_PROCESSORS = {"aarch64": ["generic", "neoverse-n1"], "mips64": ["i6400", "mips64r6"],
                       "riscv": ["sifive-u74", "veyron-v1"],
                       "riscv32": ["sifive-e31", "rocket-rv32"], "riscv-lp64": ["sifive-s51", "rocket-rv64"]}
ONLY_ON_X86 = ("bfloat", "x86_fp80")  # The other machines' libraries have no functions for them.


def write_module(machine: Machine, seeds: range, own: str, other: str, folder: Path) -> Path:
    left_out = () if machine is X86_64 else ONLY_ON_X86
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


def digests(compiler: toolchain.Compiler, machine: Machine, tested: Machine, seeds: range, folder: Path, steps: Steps, folds: bool = False) -> str:
    """Of each function's outputs, where the one compiler has built both halves of a test of `tested` for the machine."""
    objects = [folder / f"{name}-{machine.name}.o" for name in ("actual", "expected")]
    for (own, other), object_file in zip([("actual", "expected"), ("expected", "actual")], objects):
        module = write_module(tested, seeds, own, other, folder)
        if folds and own == "actual":
            fold_constants(module, own, seeds.start, folder / "program", tested)
        steps.compile(compiler, module, object_file, f"-mtriple={machine.triple}", timeout=60)
    steps.run(machine.link_command(objects[0], folder / "program", objects[1], OUTPUT / f"{machine.name}.o", *machine.linkers["ld"]))
    return steps.run(machine.run_command(folder / "program", "digests"), timeout=60)


def compare_digests(pleat: toolchain.Compiler, machine: Machine, expected: str, seeds: range, folder: Path, steps: Steps) -> None:
    steps.expect(digests(pleat, machine, machine, seeds, folder, steps), expected)


def compare(pleat: toolchain.Compiler, seeds: range, folder: Path, steps: Steps) -> None:
    module, program = folder / "actual.bc", folder / "program"
    steps.run(["llvm-as-22", write_module(X86_64, seeds, "actual", "expected", folder), "-o", module])
    steps.compile(pleat, module, folder / "actual.o", timeout=60)
    steps.run(toolchain.link_command(folder / "actual.o", program, folder / "expected.o", OUTPUT / f"{X86_64.name}.o"))
    steps.expect(steps.run([program], timeout=60), "")


def reference_test(pleat: toolchain.Compiler, machine: Machine, seeds: range, processor: str, folder: Path,
                   folds: bool) -> Callable[[Steps], None]:
    """Builds the reference, and gives the test against it."""
    if machine is not X86_64:
        expected = digests(toolchain.llc("-O1"), X86_64, machine, seeds, folder, Steps(), folds)
        return partial(compare_digests, pleat, machine, expected, seeds, folder)
    reference = write_module(machine, seeds, "expected", "actual", folder)
    if folds:
        fold_constants(reference, "expected", seeds.start, folder / "program", machine)
    run(toolchain.llc("-O2", processor).command_line(reference, folder / "expected.o"), timeout=60)
    return partial(compare, pleat, seeds, folder)


def check(pleat: Path, machine: Machine, processors: list[str], seeds: range, folder: Path) -> Outcome:
    batch, name = seeds.start // BATCH, harness.name_of(seeds)
    processor = f"-mcpu={processors[batch % len(processors)]}"
    compiler = toolchain.pleat(pleat, *MODES[batch % len(MODES)], processor)
    reference = partial(reference_test, compiler, machine, seeds, processor, folder)
    try:
        test = reference(folds=False)
    except CommandFailed:
        return Verdict.SKIPPED
    failure = harness.attempt(name, test)
    if (failure and len(seeds) == 1 and (folder / "program").exists()
            and not harness.attempt(name, lambda steps: reference(folds=True)(steps))):
        print(f"seed {seeds.start}: llc is wrong, and Pleat agrees with the constant folder", flush=True)
        return Verdict.EXCUSED
    if failure and len(seeds) == 1 and machine.bare_libraries and not harness.attempt(name, lambda steps: compare_digests(
            compiler, machine, digests(toolchain.llc("-O1", processor), machine, machine, seeds, folder, steps), seeds, folder, steps)):
        print(f"seed {seeds.start}: the C libraries differ, and Pleat agrees with llc's build for this machine", flush=True)
        return Verdict.EXCUSED
    return failure


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 640, "functions")
    parser.add_argument("--cpus", nargs="+", metavar="CPU",
                        help=f"batches take turns to be compiled for these (default for x86-64: {PROCESSORS})")
    add_target_option(parser)
    options = parser.parse_args()
    machine = options.target
    processors = options.cpus or (PROCESSORS if machine is X86_64 else EMULATED_PROCESSORS[machine.name])

    OUTPUT.mkdir(parents=True, exist_ok=True)
    for each in [X86_64] if machine is X86_64 else [X86_64, machine]:
        run(["clang-22", *each.clang_flags, "-O1", "-fPIC", "-c", Path(__file__).with_name("random_ir_driver.c"),
             "-o", OUTPUT / f"{each.name}.o"])
    check_batch = partial(harness.halve_failures, partial(check, options.pleat, machine, processors), OUTPUT)
    return harness.Score().run(check_batch, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
