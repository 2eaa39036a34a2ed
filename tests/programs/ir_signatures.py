#!/usr/bin/env -S python3 -m bench.run
"""Calls functions whose signatures no C compiler makes from Pleat's code into llc's, and the other way.

They have vectors of odd lengths and lanes, masks, unusual floats and several results. The callee checks each argument,
and the caller each result. For a level that this processor cannot run, the two compilers must instead agree on
where the arguments after one of each type are.
"""

import random
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import CommandFailed, run_main
from bench.machines import AARCH64, MIPS64, RISCV, RISCV32, RISCV_LP64, X86_64
from tests.programs import harness
from tests.programs.harness import MODES, Verdict
from tests.programs.levels import LEVELS, Level

OUTPUT = harness.OUTPUT / "ir-signatures"
DRIVER = Path(__file__).with_name("signatures_driver.c")
BATCH = 20
TURNS = [*(level for level in LEVELS.values() if level.machine in (X86_64, MIPS64)),
         Level(X86_64, "-mattr=-sse2"), Level(X86_64, "-mattr=-sse"),
         Level(X86_64, "-mattr=+soft-float,-sse,-x87")]
RISCV_TURNS = [Level(RISCV, "-mattr=+m,+d,+c"), Level(RISCV32, "-mattr=+m,+c"), Level(RISCV_LP64, "-mattr=+m"),
               Level(RISCV_LP64, "-target-abi=lp64", attributes='"target-features"="+m,+d"')]
AARCH64_TURNS = [Level(AARCH64, "-mcpu=generic"), Level(AARCH64, "-mattr=+fullfp16")]
TURNS_BY_TARGET = {"x86-64": TURNS, "aarch64": AARCH64_TURNS, "riscv": RISCV_TURNS}
# Beside C's, the conventions that differ from it.
CONVENTIONS = {"aarch64": ["preserve_mostcc", "preserve_allcc", "aarch64_vector_pcs"], "riscv": ["fastcc"]}

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
INTEGERS = ["i1", "i1", "i4", "i8", "i16", "i24", "i32", "i48", "i64", "i96", "i128"]
LANES = [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64]


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 0  # Of a scalar.
    length: int = 0  # Of an array of such scalars or vectors.

    @property
    def member(self):
        return replace(self, length=0)

    @property
    def bits(self):
        return FLOAT_BITS.get(self.element) or int(self.element[1:])

    def __str__(self):
        if self.length:
            return f"[{self.length} x {self.member}]"
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element


def types_of(level):
    """Without those that the convention leaves undefined, and Pleat refuses."""
    if level in RISCV_TURNS + AARCH64_TURNS:
        lacking = ["x86_fp80"]
    elif level.machine is MIPS64:
        lacking = ["x86_fp80", "bfloat", *["half"] * ("+msa" in level.flag)]  # llc cannot pass the last.
    else:
        lacking = ["half", "bfloat"] * ("-sse" in level.flag) + ["x86_fp80"] * ("-x87" in level.flag)
    types = (Type(name, lanes) for name in [*INTEGERS, *FLOAT_BITS] if name not in lacking for lanes in [0, *LANES])
    # On RISC-V llc converts the value of a <1 x bfloat>, as it does for no other vector.
    left_out = [Type("i4", 64), *[Type("bfloat", 1)] * (level in RISCV_TURNS)]
    return [each for each in types if each.bits * each.lanes <= 1024 and each not in left_out]


def random_value(chance, kind):
    """A constant, and the bits of its lanes. Floats are normal numbers, which x87 copies exactly."""
    if kind.length:
        texts, members = zip(*(random_value(chance, kind.member) for _ in range(kind.length)))
        return f"{kind} [{', '.join(texts)}]", members
    lanes = [chance.getrandbits(kind.bits) for _ in range(kind.lanes or 1)]
    if kind.element in FLOAT_BITS:
        lanes = [bits & ~(7 << kind.bits - 4) | 4 << kind.bits - 4 | (kind.bits == 80) << 63 for bits in lanes]
    texts = [f"{kind.element} bitcast (i{kind.bits} {bits} to {kind.element})" for bits in lanes]
    return (f"{kind} <{', '.join(texts)}>" if kind.lanes else texts[0]), lanes


def checks(name, kind, lanes):
    for lane, bits in enumerate(lanes):
        part = f"{name}.{lane}"
        if kind.length:
            yield f"{part} = extractvalue {kind} {name}, {lane}"
            yield from checks(part, kind.member, bits)
            continue
        if kind.lanes:
            yield f"{part} = extractelement {kind} {name}, i32 {lane}"
        yield f"{part}.bits = bitcast {kind.element} {part if kind.lanes else name} to i{kind.bits}"
        yield f"{part}.wrong = icmp ne i{kind.bits} {part}.bits, {bits}"
        yield f"call void @note(i1 {part}.wrong)"


def function_pair(seed, level):
    """The text of a callee, and of its caller."""
    chance = random.Random(seed)
    types = types_of(level)
    scalars = [each for each in types if not each.lanes]
    # A few types each, so that their registers run out.
    pool = [*chance.sample(types, 2), *chance.sample(scalars, 2)]
    if level in AARCH64_TURNS:  # Its convention keeps the elements of an array together.
        members = [each for each in types if each.lanes <= 4]
        pool[1:1] = [replace(chance.choice(among), length=chance.randint(1, 4)) for among in (members, scalars)]
    parameters = chance.choices(pool, k=chance.choice([1, 3, 10, 16]))
    results = chance.choices(pool[chance.randrange(4):], k=chance.choice([1, 1, 2, 3, 4, 5]))
    arguments, returned = ([random_value(chance, each) for each in kinds] for kinds in (parameters, results))
    result = f"{{{', '.join(map(str, results))}}}"
    others = CONVENTIONS["riscv"] if level in RISCV_TURNS else CONVENTIONS.get(level.machine.name)
    convention = chance.choice(["ccc", "ccc"] * len(others) + others) if others else "ccc"
    # For these machines clang makes no byval arguments, so signatures.py does not try them.
    in_memory = [n for n, kind in enumerate(parameters)
                 if others and kind.bits % 8 == 0 and chance.random() < 0.1]
    formals = [f"ptr byval({kind}) %p{n}" if n in in_memory else f"{kind} %a{n}" for n, kind in enumerate(parameters)]
    actuals = [formals[n] if n in in_memory else text for n, (text, _) in enumerate(arguments)]
    for n, kind in enumerate(parameters):
        if kind.length and n not in in_memory and (alignment := chance.choice([None, 8, 16, 32])):
            formals[n], actuals[n] = (text.replace("]", f"] alignstack({alignment})", 1)
                                      for text in (formals[n], actuals[n]))
    listed = ", ".join(formals)
    callee = [f"define {convention} {result} @f{seed}({listed}) #0 {{"]
    for n in in_memory:
        callee += [f"%a{n} = load {parameters[n]}, ptr %p{n}", f"store {parameters[n]} zeroinitializer, ptr %p{n}"]
    for n, (kind, (_, lanes)) in enumerate(zip(parameters, arguments)):
        callee += checks(f"%a{n}", kind, lanes)
    callee += [f"ret {result} {{{', '.join(text for text, _ in returned)}}}", "}"]
    caller = [f"declare {convention} {result} @f{seed}({listed})", f"define internal void @call{seed}() #0 {{",
              *(f"%p{n} = alloca {parameters[n]}\nstore {arguments[n][0]}, ptr %p{n}" for n in in_memory),
              f"%r = call {convention} {result} @f{seed}({', '.join(actuals)})"]
    for n in in_memory:  # The callee has changed only its copy.
        caller += [f"%a{n} = load {parameters[n]}, ptr %p{n}", *checks(f"%a{n}", parameters[n], arguments[n][1])]
    for n, (kind, (_, lanes)) in enumerate(zip(results, returned)):
        caller += [f"%r{n} = extractvalue {result} %r, {n}", *checks(f"%r{n}", kind, lanes)]
    return "\n".join(callee), "\n".join([*caller, "ret void", "}"])


def module_text(level, functions):
    return "\n".join([f'target triple = "{level.machine.triple}"', f"attributes #0 = {{ nounwind {level.attributes} }}",
                      "@wrong = external global i32", "define internal void @note(i1 %differs) #0 {",
                      "%old = load i32, ptr @wrong\n%new = select i1 %differs, i32 1, i32 %old",
                      "store i32 %new, ptr @wrong\nret void\n}", *functions])


def check_calls(pleat, turns, seeds, folder):
    batch = seeds.start // BATCH
    level = turns[batch % len(turns)]
    machine = level.machine
    callees, callers = zip(*(function_pair(seed, level) for seed in seeds))
    table = f"@calls = constant [{len(seeds) + 1} x ptr] [{''.join(f'ptr @call{seed}, ' for seed in seeds)}ptr null]"
    (folder / "callee.ll").write_text(module_text(level, callees))
    (folder / "caller.ll").write_text(module_text(level, [*callers, table]))

    def build(steps, compiler, name):
        for side in ("caller", "callee"):
            steps.compile(compiler, folder / f"{side}.ll", folder / f"{side}-{name}.o")

    def call(steps, caller, callee):
        program = folder / f"{caller}-calls-{callee}"
        steps.run(machine.link_command(folder / f"caller-{caller}.o", program, folder / f"callee-{callee}.o",
                                       OUTPUT / f"{machine.name}.o", *machine.linkers["ld"]))
        steps.expect(steps.run(["prlimit", "--core=0", *machine.run_command(program)]), "")

    def test(steps):
        build(steps, toolchain.pleat(pleat, *MODES[batch // len(turns) % len(MODES)], level.flag), "pleat")
        if level.runs_here():
            call(steps, "pleat", "llc")
            call(steps, "llc", "pleat")

    try:
        build(harness.Steps(), toolchain.llc("-O1", level.flag), "llc")
        if level.runs_here():
            call(harness.Steps(), "llc", "llc")
    except CommandFailed:
        return Verdict.SKIPPED
    failure = harness.attempt(harness.name_of(seeds), test)
    # Without SSE2, Pleat refuses some of what llc takes.
    if failure and machine is X86_64 and level not in LEVELS.values() and \
            re.search("unsupported: an? (argument|result) of type f", failure):
        return Verdict.SKIPPED
    return failure or (None if level.runs_here() else Verdict.SKIPPED)


def probes_of(level):
    """Functions that return a later argument, whose place shows how many registers and bytes the first one took."""
    fillers = ", ".join(["i64"] * 6 + ["double"] * 8)
    for kind in dict.fromkeys(types_of(level)):
        name = f"{kind.element}_{kind.lanes}"
        yield f"define i64 @integer_{name}({kind}, i64 %x) #0 {{ ret i64 %x }}"
        yield f"define double @float_{name}({kind}, double, double %x) #0 {{ ret double %x }}"
        yield f"define i64 @stack_{name}({fillers}, i64, {kind}, i64 %x) #0 {{ ret i64 %x }}"


def check_places(pleat, name):
    level = LEVELS[name]
    source = OUTPUT / f"{name}.ll"
    source.write_text(module_text(level, probes_of(level)))

    def places(steps, compiler):
        text = steps.run(compiler.command_line(source, Path("-"), "-frame-pointer=all", filetype="asm"))
        found = re.findall(r"^((?:integer|float|stack)_\w+):.*?mov\w+\s+([^,\n]+), %(?:rax|xmm0)", text, re.M | re.S)
        assert len(found) == len(list(probes_of(level))), "each probe is one move"
        return "\n".join(map(" ".join, found))

    def test(steps):
        steps.expect(places(steps, toolchain.pleat(pleat, level.flag)), places(steps, toolchain.llc("-O1", level.flag)))

    return harness.attempt(f"places at {name}", test)


def main():
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, BATCH * len(TURNS), "signatures")
    parser.add_argument("--target", choices=TURNS_BY_TARGET, default="x86-64",
                        help="whose ABIs to take; x86-64, the default, brings MIPS's too")
    options = parser.parse_args()
    turns = TURNS_BY_TARGET[options.target]
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for machine in {level.machine.name: level.machine for level in turns}.values():
        harness.Steps().run(["clang-22", *machine.clang_flags, "-c", DRIVER, "-o", OUTPUT / f"{machine.name}.o"])
    score = harness.Score().run(partial(check_places, options.pleat),
                                [name for name, level in LEVELS.items() if level in turns and not level.runs_here()],
                                options.jobs)
    return score.run(partial(harness.halve_failures, partial(check_calls, options.pleat, turns),
                             OUTPUT / options.target),
                     harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
