#!/usr/bin/env -S python3 -m bench.run
"""Runs every atomic operation alone and under contention, and every model of thread-local storage."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, permutations, product
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import AARCH64, RISCV, X86_64, Machine, add_target_option
from tests.programs import harness
from tests.programs.harness import MODES, OPTIMIZED, Steps

SOURCES = Path(__file__).with_name("threads")
INTEGER_KINDS = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat".split()
FLOAT_KINDS = "xchg fadd fsub fmax fmin fmaximum fminimum".split()
INTEGERS = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "i128": 16}
FLOATS = {"float": 4, "double": 8}
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst", 'syncscope("singlethread") seq_cst']
# Without A, RISC-V calls the library for everything. With only Zalrsc, every update is a loop.
OPERATION_FEATURES = {"x86-64": ["", "+cx16"], "aarch64": ["", "+lse,+rcpc", "+outline-atomics"],
                      "mips64": [""], "riscv": ["+d,+a", "+d", "+d,+zalrsc"]}
MODELS = ["global-dynamic", "local-dynamic", "initial-exec", "local-exec"]


def operations() -> Iterator[tuple[str, int, str]]:
    """For each: the type, its size, and code that works on %p with %a and %b and may define %result."""
    orderings = cycle(ORDERINGS)
    for of, size in (INTEGERS | FLOATS).items():
        for kind, result in product(INTEGER_KINDS if of in INTEGERS else FLOAT_KINDS, ["%result", "%unused"]):
            yield of, size, f"{result} = atomicrmw {kind} ptr %p, {of} %a {next(orderings)}"
        for ordering in ("unordered", "monotonic", "acquire", "seq_cst"):
            yield of, size, f"%result = load atomic {of}, ptr %p {ordering}, align {size}"
        for ordering in ("unordered", "monotonic", "release", "seq_cst"):
            yield of, size, f"store atomic {of} %a, ptr %p {ordering}, align {size}"
    for of, size in INTEGERS.items():
        for kind, number in product(["add", "sub", "and", "or", "xor"], [1, -3, 100]):
            yield of, size, f"%unused = atomicrmw {kind} ptr %p, {of} {number} {next(orderings)}"
        for alignment in (size, 1):
            swap = f"%pair = cmpxchg ptr %p, {of} %a, {of} %b {next(orderings)} monotonic, align {alignment}\n"
            yield of, size, swap + f"%result = extractvalue {{{of}, i1}} %pair, 0"
            yield of, size, swap + f"%done = extractvalue {{{of}, i1}} %pair, 1\n%result = zext i1 %done to {of}"
        yield of, size, f"%result = atomicrmw sub ptr %p, {of} %a seq_cst, align 1"
        yield of, size, f"%result = load atomic {of}, ptr %p seq_cst, align 1"
    for ordering in ORDERINGS[1:]:
        yield "i32", 4, f"store i32 %a, ptr %p\nfence {ordering}\n%result = load i32, ptr %p"


def operations_module(machine: Machine, features: str) -> str:
    lines, entries = [f'target triple = "{machine.triple}"'], []
    for index, (of, size, code) in enumerate(operations()):
        lines += [f'define void @f{index}(ptr %p, ptr %first, ptr %second, ptr %out) "target-features"="{features}" {{',
                  f"%a = load {of}, ptr %first", f"%b = load {of}, ptr %second", code,
                  f"store {of} %result, ptr %out" if "%result" in code else "", "ret void", "}"]
        entries.append(f"{{ptr, i32, i32}} {{ptr @f{index}, i32 {size}, i32 {int(of in FLOATS)}}}")
    entries.append("{ptr, i32, i32} zeroinitializer")
    return "\n".join([*lines, f"@cases = constant [{len(entries)} x {{ptr, i32, i32}}] [{', '.join(entries)}]"])


def check_operations(pleat: Path, machine: Machine, features: str, folder: Path, steps: Steps) -> None:
    def output(compiler: toolchain.Compiler, on: Machine) -> str:
        module, object_file, program = folder / "operations.ll", folder / "operations.o", folder / "operations"
        module.write_text(operations_module(on, features if on is machine else ""))
        steps.compile(compiler, module, object_file)
        steps.run(on.link_command(object_file, program, "-O1", SOURCES / "operations.c", "-latomic"))
        return steps.run(on.run_command(program))

    expected = output(toolchain.llc("-O1"), X86_64)
    for mode in MODES:
        steps.expect(output(toolchain.pleat(pleat, *mode), machine), expected)


def check_orderings(pleat: Path, features: str, folder: Path, steps: Steps) -> None:
    """No emulator shows a missing fence. So each operation must have the fences, ordered instructions and calls of llc's."""
    module = folder / "operations.ll"
    module.write_text(operations_module(RISCV, features))

    def ordered_parts(compiler: toolchain.Compiler) -> str:
        bodies = re.split(r"^f\d+:", steps.run(compiler.command_line(module, Path("-"), filetype="asm")), flags=re.M)[1:]
        lines = []
        for (_, size, code), body in zip(operations(), bodies, strict=True):
            parts = re.findall(r"fence.*|\bamo\S+|\b(?:lr|sc)\.\S+|__atomic\w+", body)
            # llc orders even what is only for signal handlers, and has one more function for misaligned memory.
            if "singlethread" not in code and not (size > 1 and code.endswith("align 1")):
                lines.append(" ".join([*code.split(), "=>", *" ".join(dict.fromkeys(parts)).split()]))
        return "\n".join(lines)

    expected = ordered_parts(toolchain.llc("-O1"))
    assert "fence.tso" in expected
    for mode in MODES:
        steps.expect(ordered_parts(toolchain.pleat(pleat, *mode)), expected)


def compile_c(pleat: Path, machine: Machine, name: str, flags: list[str], folder: Path, steps: Steps,
              mode: tuple[str, ...] = OPTIMIZED, filetype: str = "obj") -> Path:
    module, object_file = folder / f"{name}.bc", folder / f"{name}.o"
    steps.run(["clang-22", *machine.clang_flags, "-O2", *flags, "-c", "-emit-llvm", SOURCES / f"{name}.c", "-o", module])
    made = object_file if filetype == "obj" else folder / f"{name}.s"
    steps.compile(toolchain.pleat(pleat, *mode),
        module, made, filetype=filetype, relocation_model="static" if "-fno-pic" in flags else "pic")
    if filetype != "obj":
        steps.run([*machine.assembler, made, "-o", object_file])
    return object_file


def check_contention(pleat: Path, machine: Machine, folder: Path, steps: Steps) -> None:
    for mode in MODES:
        flags = ["-fPIC", *["-mcx16"] * (machine is X86_64)]
        object_file, program = compile_c(pleat, machine, "contention", flags, folder, steps, mode), folder / "program"
        steps.run(machine.link_command(object_file, program, "-pthread", "-latomic"))
        steps.expect(steps.run(machine.run_command(program)), "done\n")


def check_mixed_contention(pleat: Path, machine: Machine, ours: str, theirs: str, folder: Path, steps: Steps) -> None:
    """Half of the threads run clang's code, which uses other instructions for the same counters."""
    other, program = folder / "other.o", folder / "program"
    steps.run(["clang-22", *machine.clang_flags, "-O2", theirs, "-DONLY_WORK", "-Dwork=other_work", "-c",
               SOURCES / "contention.c", "-o", other])
    object_file = compile_c(pleat, machine, "contention", [ours, "-DOTHER_WORK=other_work"], folder, steps)
    steps.run(machine.link_command(object_file, program, other, "-pthread", "-latomic"))
    steps.expect(steps.run(machine.run_command(program)), "done\n")


def check_storage(pleat: Path, machine: Machine, model: str, filetype: str, folder: Path, steps: Steps) -> None:
    """The library goes into a shared object, and into the program, where the linker rewrites its accesses."""
    def build(name: str, *flags: str) -> Path:
        return compile_c(pleat, machine, name, [f"-ftls-model={model}", *flags], folder, steps, filetype=filetype)

    program, shared = folder / "program", folder / "libstorage.so"
    library = build("storage_library", "-fPIC")
    for flag, linker in zip(["-fPIC", "-fPIE", "-fno-pic"], cycle(machine.linkers.values())):
        main = build("storage_main", flag)
        address = machine.fixed_address if flag == "-fno-pic" else ("-pie",)
        inputs = [library]
        if model != "local-exec" and "-static" not in address:
            steps.run(machine.link_command(library, shared, "-shared", *linker))
            # The local models say that a variable is in the same module as its user.
            inputs += [shared] * (model != "local-dynamic")
            steps.run(machine.link_command(SOURCES / "storage_loader.c", program, "-pthread", *linker))
            steps.expect(steps.run(machine.run_command(program, str(shared))), "done\n")
        for each in inputs:
            steps.run(machine.link_command(main, program, each, *address, "-pthread", *linker))
            steps.expect(steps.run(machine.run_command(program)), "done\n")


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    options = parser.parse_args()
    pleat, machine = options.pleat, options.target

    tests: dict[str, Callable[[Path, Steps], None]] = {"contention": partial(check_contention, pleat, machine)}
    for features in OPERATION_FEATURES[machine.name]:
        tests[f"operations{features}"] = partial(check_operations, pleat, machine, features)
        if machine is RISCV:
            tests[f"orderings{features}"] = partial(check_orderings, pleat, features)
    if machine is AARCH64:
        for ours, theirs in permutations(["-moutline-atomics", "-mno-outline-atomics", "-march=armv8.3-a"], 2):
            tests[f"beside-clang{ours}{theirs}"] = partial(check_mixed_contention, pleat, machine, ours, theirs)
    for model, filetype in product(MODELS, ["obj", "asm"]):
        tests[f"{model}-{filetype}"] = partial(check_storage, pleat, machine, model, filetype)

    def attempt(name: str) -> str | None:
        folder = harness.OUTPUT / "threads" / machine.name / name
        folder.mkdir(parents=True, exist_ok=True)
        return harness.attempt(name, partial(tests[name], folder))

    return harness.Score().run(attempt, tests, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
