#!/usr/bin/env -S python3 -m bench.run
"""Takes programs through every pass in a process of its own, with IR text in between.

The object at the end must be the one that a single run writes, byte for byte. So the text holds all that any
pass or the emitter reads, and no pass keeps anything for another outside the function.
"""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from bench.commands import ROOT, run, run_main
from bench.machines import AARCH64, MIPS64, RISCV
from tests.programs import harness

PIC = "-relocation-model=pic"
CONNEX = ("-mtriple=connex", "-filetype=asm")  # It has no object files.
FREESTANDING = "tests/programs/chained_passes_program.cpp"
STRICT = ("-ffp-model=strict", "-fno-math-errno")


@dataclass(frozen=True)
class Case:
    name: str
    source: Path  # C, C++ or an LLVM module.
    clang_flags: tuple[str, ...] = ()
    pleat_flags: tuple[str, ...] = ()


def case(name: str, source: str, *clang_flags: str, flags: tuple[str, ...] = ()) -> Case:
    return Case(name, ROOT / source, clang_flags, flags)


CASES = (
    case("x86-64", "tests/lit/simulate/program.c", "-fcf-protection", "-fstack-protector-strong", flags=(PIC,)),
    case("x86-64-O0", "tests/lit/simulate/program.c", "-O0", "-fno-pic", flags=("-O0",)),
    case("x86-64-exceptions", "tests/lit/languages/exceptions.cpp", "-std=c++14", flags=(PIC,)),
    case("x86-64-assembly", "tests/lit/assembly/statements.c", flags=(PIC,)),
    case("x86-64-strict", "tests/lit/simulate/float-environment.c", *STRICT, flags=(PIC,)),
    case("x86-64-threads", "tests/lit/simulate/thread-local.ll", flags=(PIC,)),
    case("x86-64-vectors", "bench/drivers/masks.c", "-march=x86-64-v4", flags=(PIC,)),
    case("aarch64", "tests/lit/simulate/program.c", *AARCH64.clang_flags, flags=(PIC,)),
    case("aarch64-c++", FREESTANDING, *AARCH64.clang_flags, flags=(PIC,)),
    case("aarch64-calls", "tests/lit/aarch64/calls.c", *AARCH64.clang_flags, "-std=c23", "-fno-pic"),
    case("aarch64-vectors", "bench/drivers/kernels.c", *AARCH64.clang_flags, "-mcpu=neoverse-n1", flags=(PIC,)),
    case("mips64", "tests/lit/simulate/program.c", *MIPS64.clang_flags, flags=(PIC,)),
    case("mips64-c++", FREESTANDING, *MIPS64.clang_flags, flags=(PIC,)),
    case("riscv", "tests/lit/simulate/program.c", *RISCV.clang_flags, "-march=rv64gc_zba_zbb_zbs_zicond", flags=(PIC,)),
    case("riscv-floats", "tests/lit/riscv/floats.c", *RISCV.clang_flags, "-fno-math-errno", "-fno-pic"),
    case("riscv-c++", FREESTANDING, *RISCV.clang_flags, flags=(PIC,)),
    case("riscv32", "tests/lit/simulate/program.c", "--target=riscv32", "-march=rv32imac"),
    case("bpf", "tests/lit/bpf/program.c", "--target=bpfel", "-mcpu=v3"),
    case("bpf-c++", FREESTANDING, "--target=bpfel", "-mcpu=v3", "-fno-exceptions"),
    case("connex", "examples/connex/histogram.c", flags=CONNEX),
    case("connex-spills", "examples/connex/matrix.c", flags=(*CONNEX, "--stress-allocator")),
    case("connex-c++", FREESTANDING, "-fno-exceptions", flags=CONNEX),
)


def passes_of(pleat: Path, optimizes: bool) -> list[str]:
    rows = re.findall(r"^(\S+): (.*)$", run([pleat, "--run-pass=help"]), re.MULTILINE)
    return [name for name, notes in rows if optimizes or "-O0" not in notes]


def check(steps: harness.Steps, pleat: Path, program: Case, resumes: bool) -> None:
    folder = harness.OUTPUT / "chained" / program.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    code = program.source
    if code.suffix not in (".ll", ".bc"):
        code = folder / "module.bc"
        steps.run(["clang-22", "-O2", "-w", *program.clang_flags, "-emit-llvm", "-c", program.source, "-o", code])
    command = [str(pleat), "-filetype=obj", *program.pleat_flags]
    expected, actual = folder / "expected", folder / "actual"
    steps.run([*command, code, "-o", expected])

    names = ["import", *passes_of(pleat, "-O0" not in program.pleat_flags)]
    for number, name in enumerate(names):
        text = folder / f"{number:02}-{name}.pir"
        steps.run([*command, f"--run-pass={name}", code, "-o", text])
        code = text
        if resumes or name == names[-1]:
            steps.run([*command, text, "-o", actual])
            steps.run(["cmp", expected, actual])
    shutil.rmtree(folder)


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM",
                        help="one of " + ", ".join(each.name for each in CASES) + "; or an LLVM module (default: all)")
    parser.add_argument("--resume", action="store_true",
                        help="also compile each text the rest of the way, which shows the first pass that differs")
    options = parser.parse_args()
    known = {each.name: each for each in CASES}
    programs = [known.get(name) or Case(Path(name).stem, Path(name), (), (PIC,)) for name in options.names] or CASES
    return harness.Score().run(
        lambda program: harness.attempt(program.name,
                                        lambda steps: check(steps, options.pleat, program, options.resume)),
        programs, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
