#!/usr/bin/env -S python3 -m bench.run
"""Runs random vector idioms against the same IR written for one lane at a time, which llc compiles.

The idioms are those that optimizers look for: widen, operate, shift, clamp and narrow; averages; high products;
distances; and interleaved fields. Their lanes have odd widths too, up to 128 bits, and their constants lie on edges.
A level of features that this processor lacks is compiled and verified, but not run.
"""

import random
import re
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run, run_main
from bench.machines import X86_64
from tests.programs import harness
from tests.programs.harness import MODES, OPTIMIZED, Verdict
from tests.programs.levels import LEVELS, Level

OUTPUT = harness.OUTPUT / "vector_idioms"
BATCH = 100
SLOT_BYTES = 256  # As in random_ir_driver.c.
TURNS = [*LEVELS.values(), LEVELS["sse2"], LEVELS["avx2"], Level(X86_64, "-mcpu=x86-64-v2", "sse4_2")]


class Idiom:
    """Builds one function twice. In `lines`, {N} stands for the type with lanes of N bits, or for a single lane."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stored = self.random.choice([8, 8, 16, 16, 32, 32, 64, 64, 128])
        self.narrow = self.stored if self.chance(0.85) else self.random.randint(max(2, self.stored // 2), self.stored)
        self.stride = self.random.choice([2, 3, 4]) if self.chance(0.2) else 1
        most = SLOT_BYTES * 8 // self.stored // self.stride
        self.lanes = min(most, self.random.choice([2, 2, 4, 4, 8, 8, 16, 16, 32, 64, 3, 5, 6, 7, 12]))
        wider = [2 * self.narrow] * 6 + [4 * self.narrow, self.narrow + 1, self.narrow + 7, 32, 64, 128]
        self.wide = self.random.choice([bits for bits in wider if self.narrow < bits <= 128] or [self.narrow])
        self.extension = self.random.choice(["zext", "sext"])
        self.lines, self.loads = [], []
        shapes = [self.chain, self.chain, self.average, self.high_product, self.distance, self.saturation]
        self.results = [self.narrowed(self.random.choice(shapes)()) for _ in range(self.stride)]
        # The results are woven together, or only the first is kept.
        self.weaves = self.stride > 1 and self.chance(0.5)

    def chance(self, probability):
        return self.random.random() < probability

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def type(self, bits=None):
        return f"{{{bits or self.wide}}}"

    def convert(self, value, source, to, extension="zext"):
        operation = "trunc" if to < source else extension
        return value if source == to else self.add(f"{operation} {self.type(source)} {value} to {self.type(to)}")

    def constant(self, number):
        return f"[{self.wide}:{(number + (1 << self.wide - 1)) % (1 << self.wide) - (1 << self.wide - 1)}]"

    def edge(self):
        power = 1 << self.random.choice([0, 1, 2, self.narrow - 1, self.narrow, self.wide - 1, self.narrow // 2,
                                         self.random.randrange(self.wide)])
        number = power + self.random.randint(-1, 1) if self.chance(0.8) else self.random.getrandbits(self.narrow)
        return self.constant(-number if self.chance(0.3) else number)

    def input(self):
        self.loads.append((self.random.randrange(3), self.random.randrange(self.stride)))
        value = self.convert(f"%in{len(self.loads) - 1}", self.stored, self.narrow)
        extension = self.extension if self.chance(0.9) else self.random.choice(["zext", "sext"])
        return self.convert(value, self.narrow, self.wide, extension)

    def operand(self):
        return self.edge() if self.chance(0.35) else self.input()

    def binary(self, operation, left, right):
        if operation in ("smin", "smax", "umin", "umax") or "." in operation:
            return self.add(f"call {self.type()} @llvm.{operation}({self.type()} {left}, {self.type()} {right})")
        return self.add(f"{operation} {self.type()} {left}, {right}")

    def shifted(self, value, usual):
        count = usual
        if not self.chance(0.75):
            count = self.random.choice([usual - 1, usual + 1, self.random.randrange(self.wide)])
        count = min(max(count, 0), self.wide - 1)
        return self.binary(self.random.choice(["lshr", "ashr"]), value, self.constant(count))

    def clamped(self, value):
        signed = self.chance(0.5)
        low, high = (-1 << self.narrow - 1, (1 << self.narrow - 1) - 1) if signed else (0, (1 << self.narrow) - 1)
        steps = [("smax", low), (self.random.choice(["smin", "smin", "umin"]), high)]
        for operation, limit in self.random.sample(steps, self.random.choice([1, 2, 2, 2])):
            value = self.binary(operation, value, self.constant(limit) if self.chance(0.85) else self.edge())
        return value

    def step(self, value):
        kind = self.random.randrange(8)
        if kind == 0:
            return self.shifted(value, self.random.choice([1, self.narrow, self.narrow - 1, self.narrow // 2]))
        if kind == 1:
            return self.binary("shl", value, self.constant(self.random.randrange(self.wide)))
        if kind == 2:
            return self.clamped(value)
        if kind == 3:
            predicate = self.random.choice(["eq", "ne", "slt", "sgt", "sle", "ult", "ugt", "uge"])
            test = self.add(f"icmp {predicate} {self.type()} {value}, {self.operand()}")
            return self.add(f"select {self.type(1)} {test}, {self.type()} {self.operand()}, {self.type()} {value}")
        if kind == 4 and self.chance(0.3):
            divisor = self.random.choice([3, 7, 10, 255, 1 << self.narrow // 2])
            operation = self.random.choice(["udiv", "urem", "sdiv", "srem"])
            return self.binary(operation, value, self.constant(divisor)) if self.wide > 8 else value
        operations = ["add", "add", "sub", "mul", "mul", "and", "or", "xor", "smin", "umax", "usub.sat", "sadd.sat"]
        return self.binary(self.random.choice(operations), value, self.operand())

    def chain(self):
        value = self.input()
        for _ in range(self.random.randint(1, 4)):
            value = self.step(value)
        return value

    def average(self):
        terms = [self.operand(), self.constant(1) if self.chance(0.8) else self.edge()]
        value = self.input()
        for term in self.random.sample(terms, self.random.choice([1, 2, 2, 2])):
            value = self.binary("add", value, term)
        return self.shifted(value, 1)

    def high_product(self):
        product = self.binary("mul", self.input(), self.operand())
        if self.chance(0.25):
            product = self.binary("add", product, self.constant(1 << self.narrow - 1))
        return self.shifted(product, self.narrow)

    def distance(self):
        difference = self.binary("sub", self.input(), self.operand())
        return self.add(f"call {self.type()} @llvm.abs({self.type()} {difference}, i1 false)")

    def saturation(self):
        operation = self.random.choice(["add", "sub", "mul", "usub.sat"])
        return self.clamped(self.binary(operation, self.input(), self.operand()))

    def narrowed(self, value):
        if self.chance(0.15):
            value = self.step(value)
        return self.convert(self.convert(value, self.wide, self.narrow), self.narrow, self.stored, self.extension)

    def body(self, type_of, constant_of):
        text = re.sub(r"\{(\d+)\}", lambda match: type_of(match[1]), "\n".join(self.lines))
        return re.sub(r"\[(\d+):(-?\d+)\]", lambda match: constant_of(match[1], match[2]), text)

    def as_vectors(self, name, attributes):
        def vector(count, bits=self.stored):
            return f"<{count} x i{bits}>"

        def mask(lanes):
            return f"{vector(len(lanes), 32)} <{', '.join(f'i32 {lane}' for lane in lanes)}>"

        count, whole = self.lanes, vector(self.lanes * self.stride)
        lines = [f"define void @{name}(ptr %in, ptr %out) {attributes} {{"]
        for slot in sorted({slot for slot, _ in self.loads}):
            lines += [f"%at{slot} = getelementptr i8, ptr %in, i64 {slot * SLOT_BYTES}",
                      f"%all{slot} = load {whole}, ptr %at{slot}, align 1"]
        for number, (slot, field) in enumerate(self.loads):
            lanes = range(field, count * self.stride, self.stride)
            lines.append(f"%in{number} = " + (f"shufflevector {whole} %all{slot}, {whole} poison, {mask(lanes)}"
                                              if self.stride > 1 else f"bitcast {whole} %all{slot} to {whole}"))
        lines.append(self.body(partial(vector, count), lambda bits, number: f"splat (i{bits} {number})"))
        if not self.weaves:
            return "\n".join([*lines, f"store {vector(count)} {self.results[0]}, ptr %out, align 1", "ret void\n}"])
        a, b, c, d = (self.results + ["poison"] * 2)[:4]
        woven = [field * count + lane for lane in range(count) for field in range(self.stride)]
        return "\n".join([
            *lines, f"%ab = shufflevector {vector(count)} {a}, {vector(count)} {b}, {mask(range(2 * count))}",
            f"%cd = shufflevector {vector(count)} {c}, {vector(count)} {d}, {mask(range(2 * count))}",
            f"%woven = shufflevector {vector(2 * count)} %ab, {vector(2 * count)} %cd, {mask(woven)}",
            f"store {whole} %woven, ptr %out, align 1", "ret void\n}"])

    def as_scalars(self, name):
        lane = f"i{self.stored}"
        lines = [f"define void @{name}(ptr %in, ptr %out) {{", "entry:", "br label %loop", "loop:",
                 "%lane = phi i64 [0, %entry], [%next, %loop]", f"%record = mul i64 %lane, {self.stride}",
                 f"%from = getelementptr {lane}, ptr %in, i64 %record",
                 f"%to = getelementptr {lane}, ptr %out, i64 {'%record' if self.weaves else '%lane'}"]
        for number, (slot, field) in enumerate(self.loads):
            lines += [f"%at{number} = getelementptr i8, ptr %from, i64 {slot * SLOT_BYTES + field * self.stored // 8}",
                      f"%in{number} = load {lane}, ptr %at{number}, align 1"]
        lines.append(self.body(lambda bits: f"i{bits}", lambda bits, number: number))
        for field, result in enumerate(self.results if self.weaves else self.results[:1]):
            lines += [f"%to{field} = getelementptr {lane}, ptr %to, i64 {field}",
                      f"store {lane} {result}, ptr %to{field}, align 1"]
        return "\n".join([*lines, "%next = add i64 %lane, 1", f"%more = icmp ult i64 %next, {self.lanes}",
                          "br i1 %more, label %loop, label %done", "done:", "ret void\n}"])


def write_module(path, triple, seeds, function):
    names = [f"{path.stem}_seed{seed}" for seed in seeds]
    table = "".join(f"ptr @{name}, " for name in names)
    path.write_text("\n".join([f'target triple = "{triple}"', *map(function, seeds, names),
                               f"@{path.stem}_functions = constant [{len(names) + 1} x ptr] [{table}ptr null]\n"]))
    return path


def compare(compiler, level, seeds, folder, steps):
    machine = level.machine
    actual = write_module(folder / "actual.ll", machine.triple, seeds,
                          lambda seed, name: Idiom(seed).as_vectors(name, level.attributes))
    steps.compile(compiler, actual, folder / "actual.o")
    if not level.runs_here():
        return
    expected = write_module(folder / "expected.ll", machine.triple, seeds,
                            lambda seed, name: Idiom(seed).as_scalars(name))
    steps.compile(toolchain.llc("-O0", "-fast-isel=false", *machine.back_end_flags), expected, folder / "expected.o")
    program = folder / "program"
    steps.run(machine.link_command(folder / "actual.o", program, folder / "expected.o", OUTPUT / f"{machine.name}.o",
                                   *machine.linkers["ld"]))
    steps.expect(steps.run(machine.run_command(program)), "")


def check(pleat, levels, seeds, folder):
    batch = seeds.start // BATCH
    level = levels[batch % len(levels)]
    mode = MODES[batch // len(levels) % len(MODES)] if batch % 5 == 4 else OPTIMIZED
    compiler = toolchain.pleat(pleat, *mode, level.flag)
    return harness.attempt(harness.name_of(seeds), partial(compare, compiler, level, seeds, folder))


def main():
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 2400, "idioms")
    parser.add_argument("--runnable", action="store_true", help="take only the levels that this processor can run")
    parser.add_argument("--level", choices=LEVELS, action="append", help="try only this level")
    options = parser.parse_args()
    turns = [LEVELS[name] for name in options.level] if options.level else TURNS
    levels = [level for level in turns if level.runs_here() or not options.runnable]

    OUTPUT.mkdir(parents=True, exist_ok=True)
    for machine in {level.machine.name: level.machine for level in levels}.values():
        run(["clang-22", *machine.clang_flags, "-O2", "-fPIC", "-c", Path(__file__).with_name("random_ir_driver.c"),
             "-o", OUTPUT / f"{machine.name}.o"])

    def outcomes(seeds):
        ran = levels[seeds.start // BATCH % len(levels)].runs_here()
        found = harness.halve_failures(partial(check, options.pleat, levels), OUTPUT, seeds)
        return [outcome or (None if ran else Verdict.SKIPPED) for outcome in found]

    return harness.Score().run(outcomes, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
