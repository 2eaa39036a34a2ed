#!/usr/bin/env -S python3 -m bench.run
"""Runs every intrinsic of msa.h under qemu on edge and random values, and compares with llc's build."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from bench import toolchain
from bench.commands import run, run_main
from bench.machines import MIPS64
from tests.programs import harness
from tests.programs.harness import MODES, Steps

OUTPUT = harness.OUTPUT / "msa"
DRIVER = Path(__file__).with_name("msa_driver.c")
WIDTHS = {"b": 8, "h": 16, "w": 32, "d": 64}
ELEMENTS = {"f16": "half", "f32": "float", "f64": "double"}


def ir_type(name: str) -> str:
    name = name.strip().removeprefix("llvm_").removesuffix("_ty")
    vector = re.fullmatch(r"v(\d+)(\w+)", name)
    return f"<{vector[1]} x {ELEMENTS.get(vector[2], vector[2])}>" if vector else name or "void"


def intrinsics() -> Iterator[tuple[str, str, list[str]]]:
    """The name, result and parameters of each, from LLVM's declarations."""
    header = Path(run(["clang-22", "-print-resource-dir"]).strip(), "include/msa.h").read_text()
    text = Path(run(["llvm-config-22", "--includedir"]).strip(), "llvm/IR/IntrinsicsMips.td").read_text()
    declared = {name: (ir_type(result), [*map(ir_type, parameters.split(","))]) for name, result, parameters in
                re.findall(r"def int_mips_(\w+)\s*:[^;]*?Intrinsic<\s*\[(.*?)\],\s*\[(.*?)\]", text, re.S)}
    # clang has no builtin behind the header's casts.
    names = re.findall(r"#define __msa_(?:test_)?(?!cast_)(\w+) __builtin_msa_", header)
    for name in dict.fromkeys([*names, "lsa", "dlsa", *(n for n in declared if re.match("(ld|st)r?_[bhwd]$", n))]):
        yield name, *declared[name]


def immediates(name: str, position: int) -> list[int] | None:
    """Values for an integer parameter that must be a constant."""
    family, _, letter = name.rpartition("_")
    width = WIDTHS.get(letter, 8)
    if name.endswith("lsa"):
        return [1, 4] if position == 2 else None
    if name == "cfcmsa":
        return [1]
    if family in ("fill", "sld", "splat") or (family == "insert" and position == 2):
        return None
    choices = {
        "ld st ldr str": [-16, 0, 16],
        "ldi": [-128, 127] if width == 8 else [-512, 511],
        "copy_s copy_u insert insve sldi splati": [0, 1, 128 // width - 1],
        "andi ori nori xori bmnzi bmzi bseli shf": [0x1b, 0xe4],
        "ceqi clei_s clti_s maxi_s mini_s": [-16, -1, 15],
        "addvi subvi clei_u clti_u maxi_u mini_u": [1, 31],
    }
    return next((values for names, values in choices.items() if family in names.split()), [0, 1, width - 1])


def module() -> str:
    lines, entries = [f'target triple = "{MIPS64.triple}"'], []
    for name, result, parameters in intrinsics():
        choices = [(of in ("i32", "i64") and immediates(name, position)) or [f"%a{position}"]
                   for position, of in enumerate(parameters)]
        for arguments in product(*choices):
            lines.append(f'define void @f{len(entries)}(ptr %in, ptr %out) "target-features"="+msa,+fp64" {{')
            for position, of in enumerate(parameters):
                lines += [f"%a{position} = getelementptr i8, ptr {'%out' if result == 'void' else '%in'}, i64 16"
                          ] if of == "ptr" else [f"%p{position} = getelementptr i128, ptr %in, i64 {position}",
                                                 f"%a{position} = load {of}, ptr %p{position}"]
            passed = ", ".join(f"{of} {argument}" for of, argument in zip(parameters, arguments))
            call = f"call {result} @llvm.mips.{name.replace('_', '.')}({passed})"
            lines += [call] if result == "void" else [f"%result = {call}", f"store {result} %result, ptr %out"]
            label = " ".join([name, *(str(a) for a in arguments if isinstance(a, int))])
            lines += ["ret void", "}", f'@n{len(entries)} = constant [{len(label) + 1} x i8] c"{label}\\00"']
            entries.append(f"{{ptr, ptr}} {{ptr @f{len(entries)}, ptr @n{len(entries)}}}")
    table = ", ".join([*entries, "{ptr, ptr} zeroinitializer"])
    return "\n".join([*lines, f"@cases = constant [{len(entries) + 1} x {{ptr, ptr}}] [{table}]"])


def output(compiler: toolchain.Compiler, steps: Steps) -> str:
    source, program = OUTPUT / "module.ll", OUTPUT / "program"
    steps.compile(compiler, source, source.with_suffix(".o"))
    steps.run(MIPS64.link_command(source.with_suffix(".o"), program, "-O1", DRIVER))
    return steps.run(MIPS64.run_command(program))


def main() -> int:
    pleat = harness.option_parser(__doc__).parse_args().pleat
    OUTPUT.mkdir(parents=True, exist_ok=True)
    (OUTPUT / "module.ll").write_text(module())
    expected = output(toolchain.llc("-O1"), Steps())

    def check(mode: tuple[str, ...], steps: Steps) -> None:
        steps.expect(output(toolchain.pleat(pleat, *mode), steps), expected)

    score = harness.Score()
    for mode in MODES:
        score.record(harness.attempt(" ".join(mode), partial(check, mode)))
    print(f"{len(list(intrinsics()))} intrinsics in {len(expected.splitlines())} calls")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
