#!/usr/bin/env -S python3 -m bench.run
"""Checks the vectorizer on random nests of loops in C, against clang's builds of them at -O0.

The loops mix widths and signs, and have conditions, reductions, strides, records and indexed accesses. vector_loops.c
runs each for every short trip count, on arrays that may overlap and that end at guard pages. On x86-64 the batches take
turns with the levels that the processor has. The test fails too if few of the loops become vectors.
"""

import random
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run, run_main
from bench.machines import AARCH64, X86_64, Machine, add_target_option, variants_of
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "vector-loops"
BATCH = 50
LEAST_VECTORIZED = 0.4
INTEGERS = {"signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32, "unsigned": 32,
            "long long": 64, "Word": 64}
PRELUDE = """
typedef unsigned long long Word;
void *touch(void *, int);
#ifdef SCALAR
#define AT(array, index) (*(__typeof__(&*array))touch(&array[index], sizeof *array))
#define NAME(seed) scalar##seed
#else
#define AT(array, index) array[index]
#define NAME(seed) tested##seed
#endif
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)
static inline Word bitsOf(double x) { union { double x; Word bits; } u = {x}; return __builtin_isnan(x) ? 1 : u.bits; }
"""


@dataclass(frozen=True)
class Number:
    """An integer. If it is an int, its magnitude has at most `bits` bits, so that overflow can be avoided."""

    text: str
    kind: str = "int"
    bits: int = 32


class Generator:
    def __init__(self, seed, has_strict):
        self.seed, self.chance = seed, random.Random(seed)
        self.real = self.pick(None, None, "float", "double")
        few = self.chance.sample(sorted(INTEGERS), self.pick(1, 2, 3)) + [self.real] * 2 * bool(self.real)
        self.types = {name: self.pick(*few) for name in "abcd"}
        self.is_restricted = self.chance.random() < 0.4
        self.is_strict = has_strict and self.real is not None and self.chance.random() < 0.4
        self.count = self.pick(0, 0, 0, 0, self.pick(2, 4, 7, 8, 16, 19, 32, 67, 96, 128, 200))
        self.fields = self.pick(1, 1, 1, 1, 2, 3, 4, 8)
        self.forms = {name: self.pick("same", "same", "same", "same", "back", "any") for name in "abcd"}
        self.variables, self.has_order, self.row = [], False, "0"

    def pick(self, *choices):
        return self.chance.choice(choices)

    def index(self, array, depth):
        field = "@" if self.chance.random() < 0.7 else self.chance.randrange(self.fields)
        usual = f"{self.fields} * (long)i + {field}" if self.fields > 1 else self.pick(*["i"] * 6, "(long)i + 1",
                                                                                       "(int)i - 2")
        if self.forms[array] == "back":
            return f"300 - ({usual})"
        if self.forms[array] == "same" or depth == 0:
            return self.pick(usual, usual, usual, f"{usual} + {self.row}")
        return self.pick(usual, "2 * (long)i", "5 * (int)i + 1", "-3 * (long)i", "11 * (long)i", "k", "(int)i + k",
                         "(int)i * k",
                         "(unsigned)i + (unsigned)k + 2", "(unsigned char)(i + 200)", "(i + 1) & 15", "(long)i + 8",
                         "(long)i - 4",
                         f"{self.integer(depth - 1).text} & 255", f"(signed char){self.integer(depth - 1).text}",
                         f"({self.integer(depth - 1).text} & 7) * 32 + (int)i")

    def load(self, wants_real, depth):
        names = [name for name, kind in self.types.items() if (kind == self.real) == wants_real]
        name = self.pick(*names) if names else None
        return name and (f"AT({name}, {self.index(name, depth)})", self.types[name])

    @staticmethod
    def number(text, kind):
        bits = INTEGERS[kind]
        return Number(text, "int", bits) if bits < 32 else Number(text, kind, bits)

    def leaf(self, depth):
        loaded = self.chance.random() < 0.75 and self.load(False, depth)
        constant = self.pick(0, 1, 2, 3, 7, 77, 128, 255, 256, 32767, -1, -100)
        return self.number(*loaded) if loaded else self.pick(Number("(int)i", bits=10), Number("k", bits=4),
                                                             Number("last"),
                                                             *[Number(f"({constant})", bits=constant.bit_length())] * 3)

    def arithmetic(self, operator, a, b):
        bits = a.bits + b.bits if operator == "*" else max(a.bits, b.bits) + 1
        if a.kind == b.kind == "int" and bits < 31:
            return Number(f"({a.text} {operator} {b.text})", "int", bits)
        kind = "Word" if 64 in (a.bits, b.bits) or self.chance.random() < 0.1 else "unsigned"
        return self.number(f"(({kind}){a.text} {operator} ({kind}){b.text})", kind)

    def integer(self, depth=3):
        if depth == 0 or self.chance.random() < 0.25:
            return self.leaf(depth)
        a, b, kind = self.integer(depth - 1), self.integer(depth - 1), self.pick(*INTEGERS)
        common = "int" if a.kind == b.kind == "int" else self.pick(a.kind, b.kind)
        bits = max(a.bits, b.bits) if a.kind == b.kind == "int" else INTEGERS[common]
        match self.chance.randrange(14):
            case 0:
                return self.number(f"(({kind}){a.text})", kind)
            case 1 | 2:
                return Number(f"({a.text} >> {self.pick(1, 2, 7, 8, 9, 15, 16, 24, f'({b.text} & 7)')})", a.kind,
                              a.bits)
            case 3:
                return Number(f"({a.text} {self.pick(*'/%')} {self.pick(2, 3, 8, 10, 255, 1000)})", a.kind, a.bits)
            case 4:
                return Number(f"{self.pick('MIN', 'MAX')}(({common}){a.text}, ({common}){b.text})", common, bits)
            case 5:
                return Number(f"({self.test(depth - 1)} ? ({common}){a.text} : ({common}){b.text})", common, bits)
            case 6 if a.bits < 31:
                return self.pick(Number(f"__builtin_abs({a.text})", "int", a.bits),
                                 Number(self.test(depth - 1), bits=1))
            case 7:
                return self.number(self.pick(f"((unsigned){a.text} << {self.pick(1, 4, 8, 13, f'({b.text} & 15)')})",
                                             f"(unsigned)__builtin_popcount({a.text})", f"(~(unsigned){a.text})",
                                             f"__builtin_rotateleft32({a.text}, 5)",
                                             f"((unsigned){b.text} ? (unsigned){a.text} / (unsigned){b.text} : 9U)"),
                                   "unsigned")
            case 8 if self.real:
                x = self.floating(depth - 1)
                return Number(f"({x} > -1e4f && {x} < 1e4f ? (int){x} : 0)", bits=14)
        return self.arithmetic(self.pick(*"+++--**&|^"), a, b)

    def floating(self, depth=3):
        if depth == 0 or self.chance.random() < 0.3:
            loaded = self.chance.random() < 0.8 and self.load(True, depth)
            if loaded:
                return loaded[0]
            return self.pick("0.5f", "3.0f", f"({self.real}){self.integer(min(depth, 1)).text}")
        a, b, suffix = self.floating(depth - 1), self.floating(depth - 1), "f" * (self.real == "float")
        return self.pick(*[f"({a} {operator} {b})" for operator in "++-**"], f"({b} != 0 ? {a} / {b} : 1)", f"(-{a})",
                         f"({a} >= 0 ? __builtin_sqrt{suffix}({a}) : {b})", f"__builtin_fabs{suffix}({a})",
                         f"({self.test(depth - 1)} ? {a} : {b})", f"({self.real})(float)({a} * 0.1)")

    def test(self, depth):
        order = self.pick("<", "<=", ">", ">=", "==", "!=")
        if self.real and self.chance.random() < 0.4:
            return f"({self.floating(min(depth, 1))} {order} {self.floating(0)})"
        a = self.integer(min(depth, 1)).text
        plain = self.pick(f"({a} {order} {self.integer(0).text})", f"({a} {order} {self.pick(0, 100)})",
                          f"(({a} & 2) != 0)",
                          f"((int)i {order} {self.pick(0, 3, 'k', 'n - 2')})")
        if depth and self.chance.random() < 0.2:
            return f"({plain} {self.pick('&&', '||')} {self.test(depth - 1)})"
        return plain

    def variable(self, kind, start):
        self.variables.append((kind, f"v{len(self.variables)}", start))
        return self.variables[-1][1]

    def reduction(self):
        if self.real and self.chance.random() < 0.5:
            total = self.variable(self.real, 1)
            if self.is_strict or self.chance.random() < 0.5:
                self.has_order = True
                return f"{total} {self.pick('+', '-')}= {self.floating()};"
            # Such a sum is exact in any order.
            return f'{{ _Pragma("clang fp reassociate(on)") {total} += (int)({self.integer(2).text} & 63); }}'
        kind = self.pick(*INTEGERS)
        name, value = self.variable(kind, self.pick(0, 1, 5, "k")), self.integer(2).text
        wide = "Word" if INTEGERS[kind] == 64 else "unsigned"
        return self.pick(*[f"{name} = ({wide}){name} {operator} ({wide}){value};" for operator in "+++-*&|^"],
                         f"{name} = {self.pick('MIN', 'MAX')}({name}, ({kind}){value});",
                         f"if ({self.test(1)}) {name} = 7;",
                         f"if (({kind}){value} > {name}) {name} = {value};", f"{name} = {value};",
                         f"{name} = ({wide}){name} + k;")

    def store(self, array):
        value = self.floating() if self.types[array] == self.real else self.integer().text
        return f"AT({array}, {self.index(array, 2)}) = {value};"

    def statement(self, depth):
        array = self.pick("a", "a", "a", "b", "b", "c")
        match self.chance.randrange(9):
            case 0 | 1 if depth:
                return f"if ({self.test(1)}) {{ {self.statement(depth - 1)} }}"
            case 2 if depth:
                return (f"if ({self.test(1)}) {{ {self.store(array)} }} "
                        f"else {{ {self.pick(self.store(array), self.statement(depth - 1))} }}")
            case 3 | 4:
                return self.reduction().replace("@", "0")
        return self.store(array)

    def head(self):
        kind = self.pick("int", "int", "long", "unsigned", "unsigned long", "short", "unsigned short")
        n, step = self.count or "n", self.pick(1, 1, 1, 1, 1, 2, 3)
        return self.pick(*[f"for ({kind} i = {self.pick(0, 0, 0, 1)}; i < {n}; i += {step})"] * 4,
                         f"for ({kind} i = 0; i != ({kind}){n}; ++i)",
                         f"for ({kind} i = 1; i <= ({kind}){n}; i += {step})",
                         f"for ({kind} i = {n}; i > 0; --i)", f"for (int i = {n} - 1; i >= 0; i -= {step})",
                         f"for ({kind} i = {n}; i--;)", f"for (int i = 0; i + 3 < {n}; i += {step})",
                         f"for (unsigned char i = 240, end = 240 + {n}; i != end; ++i)")

    def body(self):
        is_nested = self.chance.random() < 0.3
        self.row = "16 * j" if is_nested else "0"
        statements = [self.statement(2) for _ in range(self.pick(1, 1, 2, 2, 3))]
        statements = [each.replace("@", str(field)) for each in statements
                      for field in range(self.fields if "@" in each and not each.startswith("if") else 1)]
        carried = f"last = {self.integer(1).text.replace('@', '0').replace('last', 'k')};"
        carried *= self.chance.random() < 0.1
        demands = [f"vectorize_width({self.pick(2, 4, 8, 16, 32)}) interleave_count({self.pick(1, 1, 2)})",
                   "vectorize(enable)", "vectorize(enable) vectorize_predicate(enable)"]
        # A pragma that demands vectors lets floating-point sums be reordered.
        pragma = self.pick("", "", *["vectorize(disable)"] * (self.fields > 1),
                           *demands * (not self.has_order or self.is_strict))
        pragma = f'_Pragma("clang loop {pragma}")' if pragma else ""
        loop = f"{pragma} {self.head()} {{ {' '.join(statements)} {carried} }}"
        declarations = "".join(f"{kind} {name} = {start}; " for kind, name, start in self.variables)
        result = "".join(f" * 31 + {f'bitsOf({name})' if kind == self.real else name})" for kind, name,
                         _ in self.variables)
        return (f"int last = 3; {declarations}{'for (int j = 0; j < (k & 3); ++j) ' * is_nested}{{ {loop} }} "
                f"return {'(' * len(self.variables)}(Word)last{result};")

    def function(self):
        parameters = "".join(f"{kind} *{'restrict ' * self.is_restricted}{name}, " for name, kind in self.types.items())
        strictness = '_Pragma("STDC FENV_ACCESS ON") ' * self.is_strict
        return f"Word NAME({self.seed})({parameters}long n, int k) {{ {strictness}{self.body()} }}"

    def case(self):
        kinds = "".join(str(INTEGERS[kind] // 8) if kind in INTEGERS else kind[0] for kind in self.types.values())
        return (f'{{{self.seed}, scalar{self.seed}, tested{self.seed}, "{kinds}", {int(not self.is_restricted)}, '
                f"{int(self.is_strict)}, {self.count}}}")


def source_for(machine: Machine, seeds: range) -> str:
    loops = [Generator(seed, machine in (X86_64, AARCH64)) for seed in seeds]
    return "\n".join([
        PRELUDE, *(loop.function() for loop in loops), "#ifdef SCALAR",
        *(f"void tested{seed}(void);" for seed in seeds),
        "const struct { int seed; void *scalar, *tested; const char *kinds; int mayOverlap, isStrict, count; }",
        "cases[] = {",
        *(f"{loop.case()}," for loop in loops), "{0}};", "#endif\n"])


def compare(pleat, machine, driver, vectorized, seeds, folder, steps: Steps):
    source, module = folder / "loops.c", folder / "loops.bc"
    source.write_text(source_for(machine, seeds))
    variants = variants_of(machine)
    clang = ["clang-22", *machine.clang_flags, "-ffp-contract=off", "-fno-math-errno", "-w", "-c", source]
    steps.run([*clang, "-O0", "-DSCALAR", "-o", folder / "scalar.o"])
    steps.run([*clang, *variants[seeds.start // BATCH % len(variants)].clang_flags, *harness.UNOPTIMIZED_IR, "-o",
               module])
    compiler = toolchain.pleat(pleat, *harness.OWN_OPTIMIZER)
    steps.compile(compiler, module, folder / "tested.o")
    steps.run(machine.link_command(folder / "tested.o", folder / "program", folder / "scalar.o", driver))
    steps.run(machine.run_command(folder / "program"))
    remarks = subprocess.run(compiler.command_line(module, folder / "tested.o", "-pass-remarks=."), capture_output=True,
                             text=True).stderr
    vectorized.update(seed for seed in seeds if f"remark: in function 'tested{seed}'" in remarks)


def main():
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 500, "functions")
    add_target_option(parser)
    parser.add_argument("--print", action="store_true", help="only print the functions")
    options = parser.parse_args()
    if options.print:
        return print(source_for(options.target, harness.seeds_of(options)))
    machine, vectorized = options.target, set()
    driver = OUTPUT / machine.name / f"driver-{options.first_seed}.o"
    driver.parent.mkdir(parents=True, exist_ok=True)
    run(["clang-22", *machine.clang_flags, "-O1", "-c", Path(__file__).with_suffix(".c"), "-o", driver])

    def check(seeds, folder):
        return harness.attempt(harness.name_of(seeds), partial(compare, options.pleat, machine, driver, vectorized,
                                                               seeds, folder))

    score = harness.Score().run(partial(harness.halve_failures, check, driver.parent),
                                harness.batches(harness.seeds_of(options), BATCH), options.jobs)
    print(f"{len(vectorized)} of the functions have vectors")
    if options.count >= BATCH and len(vectorized) < LEAST_VECTORIZED * score.passed:
        score.record("FAIL: too few of the functions have vectors")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
