#!/usr/bin/env -S python3 -m bench.run
"""Holds the code for each atomic operation, width and ordering against Arm's "C/C++ Atomics ABI for AArch64".

No emulator shows a missing barrier, so this reads the disassembled objects. Of each function it compares the accesses,
barriers, calls and the branches of exclusive loops. The document has no helpers; theirs are libgcc's names.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import AARCH64
from tests.programs import harness
from tests.programs.harness import MODES, Steps
from tests.programs.threads import FLOAT_KINDS, FLOATS, INTEGER_KINDS, INTEGERS

OUTPUT = harness.OUTPUT / "aarch64-atomics"
FEATURES = ("-lse", "+lse,+rcpc", "+outline-atomics", "+outline-atomics,+lse")
# The letters that an update's load and store get, and the ending of its helper's name.
ORDERINGS = {"monotonic": ("", "", "relax"), "acquire": ("a", "", "acq"), "release": ("", "l", "rel"),
             "acq_rel": ("a", "l", "acq_rel"), "seq_cst": ("a", "l", "acq_rel")}
FENCES = {"acquire": "dmb ishld", "release": "dmb ish", "acq_rel": "dmb ish", "seq_cst": "dmb ish"}
HELPED = {"cmpxchg": "cas", "xchg": "swp", "add": "ldadd", "sub": "ldadd", "and": "ldclr", "or": "ldset",
          "xor": "ldeor"}
SINGLE = HELPED | {"max": "ldsmax", "min": "ldsmin", "umax": "ldumax", "umin": "ldumin"}
LETTERS = {1: "b", 2: "h"}
# A reload into lanes has no offset, so its base is some other register.
_FRAME_ACCESS = re.compile(r"\[(sp|x29)|^ld1")


@dataclass(frozen=True)
class Case:
    parameters: str
    code: str
    expected: str  # A pattern for the mnemonics.


def update(kind: str, size: int, ordering: str, features: str) -> str:
    acquire, release, ending = ORDERINGS[ordering]
    letter = LETTERS.get(size, "")
    has_lse, has_helpers = "+lse" in features, features == "+outline-atomics"
    if kind not in SINGLE or (size == 16 and kind not in ("cmpxchg", "xchg")):
        # A loop around a compare-and-swap, whose first guess is read plainly.
        return f"(ldu?r{letter} |ldp ){{1,2}}" + update("cmpxchg", size, ordering, features)
    if has_lse and (size < 16 or kind == "cmpxchg"):  # A swap of a pair keeps the mapping of the base architecture.
        return f"{SINGLE[kind]}{'p' * (size == 16)}{acquire}{release}{letter}"
    if has_helpers and kind in HELPED and (size < 16 or kind == "cmpxchg"):
        return f"__aarch64_{HELPED[kind]}{size}_{ending}"
    width = "p" if size == 16 else "r" + letter
    return f"ld{acquire}x{width} {'b.ne ' * (kind == 'cmpxchg' and size < 16)}st{release}x{width} cbnz"


def load(size: int, ordering: str, features: str) -> str:
    if size == 16:  # For seq_cst, this also releases, which the mapping does not need.
        return update("cmpxchg", size, ordering, features)
    is_weak = ordering == "acquire" and "+rcpc" in features
    return ("ldr" if ordering == "monotonic" else "ldapr" if is_weak else "ldar") + LETTERS.get(size, "")


def store(size: int, ordering: str, features: str) -> str:
    if size == 16:
        return update("xchg", size, ordering, features)
    return ("str" if ordering == "monotonic" else "stlr") + LETTERS.get(size, "")


def converting_cases(of: str, size: int, ordering: str, features: str) -> Iterator[Case]:
    for extension in ("zext", "sext") if ordering != "release" else ():
        yield Case("ptr %p", f"%x = load atomic {of}, ptr %p {ordering}, align {size}\n"
                   f"%y = {extension} {of} %x to i64\nstore i64 %y, ptr %p",
                   load(size, ordering, features).replace("ldr", "ldrs?w?") + " str")
    for value in ("%x", "0") if ordering != "acquire" else ():
        yield Case("ptr %p, i64 %a", f"%x = trunc i64 %a to {of}\n%q = getelementptr i64, ptr %p, i64 1\n"
                   f"store atomic {of} {value}, ptr %q {ordering}, align {size}", store(size, ordering, features))


def cases(features: str) -> Iterator[Case]:
    for ordering, barrier in FENCES.items():
        yield Case("", f"fence {ordering}", barrier)
    for (of, size), ordering in product((INTEGERS | FLOATS).items(), ORDERINGS):
        case = partial(Case, f"ptr %p, {of} %a, {of} %b")
        if ordering not in ("release", "acq_rel"):
            yield case(f"load atomic {of}, ptr %p {ordering}, align {size}", load(size, ordering, features))
        if ordering not in ("acquire", "acq_rel"):
            yield case(f"store atomic {of} %a, ptr %p {ordering}, align {size}", store(size, ordering, features))
        if of in INTEGERS and size < 8 and ordering != "acq_rel":  # A plain access could do the conversion too.
            yield from converting_cases(of, size, ordering, features)
        for kind in INTEGER_KINDS if of in INTEGERS else FLOAT_KINDS:
            yield case(f"atomicrmw {kind} ptr %p, {of} %a {ordering}", update(kind, size, ordering, features))
        for failure in ("monotonic", "acquire", "seq_cst") if of in INTEGERS else ():
            # One sequence serves both outcomes, so it has what either asks for.
            both = "seq_cst" if failure == "seq_cst" else ordering if failure == "monotonic" else \
                {"monotonic": "acquire", "release": "acq_rel"}.get(ordering, ordering)
            yield case(f"cmpxchg ptr %p, {of} %a, {of} %b {ordering} {failure}",
                       update("cmpxchg", size, both, features))


def mnemonics(body: str) -> str:
    """Accesses to the frame count only inside an exclusive loop, where none may be."""
    found: list[str] = []
    is_in_loop = False
    for name, operands in re.findall(r"^\s+\w+:\s+(\S+)[ \t]*(.*)", body, re.MULTILINE):
        is_access = "[" in operands and not re.search(r"\[\d", operands)
        if name == "R_AARCH64_CALL26":
            found.append(operands)
        elif name == "dmb":
            found.append(f"dmb {operands}")
        elif is_in_loop and name in ("b.ne", "cbnz"):
            found.append(name)
            is_in_loop = name != "cbnz"
        elif is_access and (is_in_loop or not _FRAME_ACCESS.search(f"{name} {operands}")):
            is_in_loop |= bool(re.match("lda?x", name))
            registers = operands.split(", ")
            result = registers[0 if name.startswith("cas") else 1] if name.startswith((*SINGLE.values(),)) else ""
            found.append(name + " to the zero register" * result.endswith("zr"))
    return " ".join(found)


def check(pleat: Path, job: tuple[str, int]) -> list[str | None]:
    features, mode = job
    all_cases = list(cases(features))
    module = OUTPUT / f"atomics{features}-{mode}.ll"
    module.write_text("".join(f"define void @f{number}({case.parameters}) nounwind {{\n{case.code}\nret void\n}}\n"
                              for number, case in enumerate(all_cases)))
    bodies: list[str] = []

    def build(steps: Steps) -> None:
        compiler = toolchain.pleat(pleat, *MODES[mode], f"-mtriple={AARCH64.triple}", f"-mattr={features}",
                                   "-frame-pointer=all")
        steps.compile(compiler, module, module.with_suffix(".o"))
        listing = steps.run(["llvm-objdump-22", "-dr", "--no-show-raw-insn", module.with_suffix(".o")])
        bodies.extend(re.split(r"<f\d+>:", listing)[1:])

    if failure := harness.attempt(module.name, build):
        return [failure]
    return [None if re.fullmatch(case.expected, mnemonics(body)) else
            f"FAIL {module.name}: {case.code}\n    is {mnemonics(body)}\n    not {case.expected}"
            for case, body in zip(all_cases, bodies, strict=True)]


def main() -> int:
    options = harness.option_parser(__doc__).parse_args()
    OUTPUT.mkdir(parents=True, exist_ok=True)
    jobs = product(FEATURES, range(len(MODES)))
    return harness.Score().run(partial(check, options.pleat), jobs, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
