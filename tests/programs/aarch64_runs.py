#!/usr/bin/env -S python3 -m bench.run
"""Random functions full of structure accesses, table lookups and integers in SIMD registers, against llc's build.

Each is a loop with many live values, so runs of registers compete with each other, and with calls.
"""

import random
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import AARCH64
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "aarch64_runs"
BYTES = 8192
SHAPES = {64: [(8, "i8"), (4, "i16"), (2, "i32"), (2, "float"), (1, "i64")],
          128: [(16, "i8"), (8, "i16"), (4, "i32"), (4, "float"), (2, "i64"), (2, "double")]}
MANGLED = {"float": "f32", "double": "f64"}
KINDS = ["<16 x i8>", "<8 x i8>", "i64", "i32"]
REPORT = f"""
@output = global [{BYTES} x i8] zeroinitializer
@format = constant [9 x i8] c"%d %llx\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @getpid()
define void @report(i32 %seed) noinline {{
entry:
  br label %loop
loop:
  %at = phi i64 [0, %entry], [%next, %loop]
  %hash = phi i64 [0, %entry], [%mixed, %loop]
  %place = getelementptr i64, ptr @output, i64 %at
  %word = load i64, ptr %place, align 1
  store i64 0, ptr %place, align 1
  %sum = add i64 %hash, %word
  %turned = call i64 @llvm.fshl(i64 %sum, i64 %sum, i64 23)
  %mixed = mul i64 %turned, 1099511628211
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, {BYTES // 8}
  br i1 %more, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %seed, i64 %mixed)
  ret void
}}
"""


class FunctionWriter:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.values: dict[str, list[str]] = {kind: [] for kind in KINDS}
        self.written = 0

    def add(self, text: str) -> str:
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def source(self) -> str:
        return self.add(f"getelementptr i8, ptr %in, i64 {self.random.randrange(512)}")

    def destination(self, size: int) -> str:
        self.written += size
        return self.add(f"getelementptr i8, ptr %out, i64 {(self.written - size) % (BYTES - 512)}")

    def pick(self, kind: str) -> str:
        return self.random.choice(self.values[kind][-self.random.choice([2, 4, 8, 40]):])

    def vector(self, bits: int, shape: str) -> str:
        kind = f"<{bits // 8} x i8>"
        return f"{shape} " + self.add(f"bitcast {kind} {self.pick(kind)} to {shape}")

    def keep(self, bits: int, shape: str, value: str) -> None:
        kind = f"<{bits // 8} x i8>"
        self.values[kind].append(self.add(f"bitcast {shape} {value} to {kind}"))

    def structure(self) -> None:
        bits, count = self.random.choice([64, 128, 128]), self.random.randint(2, 4)
        lanes, element = self.random.choice(SHAPES[bits])
        shape = f"<{lanes} x {element}>"
        stem = self.random.choice(["ld#", "ld#", "ld1x#", "ld#r", "ld#lane", "st#", "st#", "st1x#", "st#lane"])
        name = f"@llvm.aarch64.neon.{stem.replace('#', str(count))}.v{lanes}{MANGLED.get(element, element)}.p0"
        arguments = [self.vector(bits, shape) for _ in range(count if "lane" in stem or "st" in stem else 0)]
        arguments += [f"i64 {self.random.randrange(lanes)}"] * ("lane" in stem)
        if "st" in stem:
            arguments.append(f"ptr {self.destination(count * bits // 8)}")
            self.lines.append(f"  call void {name}({', '.join(arguments)})")
            return
        result = "{" + ", ".join([shape] * count) + "}"
        loaded = self.add(f"call {result} {name}({', '.join([*arguments, f'ptr {self.source()}'])})")
        for member in range(count):
            self.keep(bits, shape, self.add(f"extractvalue {result} {loaded}, {member}"))

    def lookup(self) -> None:
        kind, count = self.random.choice(KINDS[:2]), self.random.randint(2, 4)
        stem = self.random.choice(["tbl", "tbx"])
        indices = self.add(f"and {kind} {self.pick(kind)}, splat (i8 {self.random.choice([63, -1])})")
        arguments = [f"{kind} {self.pick(kind)}"] * (stem == "tbx")
        arguments += [f"<16 x i8> {self.pick(KINDS[0])}" for _ in range(count)]
        name = f"@llvm.aarch64.neon.{stem}{count}.v{kind[1:].split()[0]}i8"
        self.values[kind].append(self.add(f"call {kind} {name}({', '.join(arguments)}, {kind} {indices})"))

    def shuffle(self, shape: str, left: str, right: str, mask: list[int]) -> str:
        lanes = ", ".join(f"i32 {lane}" for lane in mask)
        return self.add(f"shufflevector {shape} {left}, {shape} {right}, <{len(mask)} x i32> <{lanes}>")

    def records(self) -> None:
        """What the vectorizer writes for a loop over an array of records."""
        bits, count = self.random.choice([64, 128]), self.random.randint(2, 4)
        short, element = self.random.choice([shape for shape in SHAPES[bits] if shape[0] > 1])
        lanes = short * self.random.choice([1, 1, 2, 3])
        field, whole = f"<{lanes} x {element}>", f"<{lanes * count} x {element}>"
        loaded = self.add(f"load {whole}, ptr {self.source()}, align 1")
        # llc crashes on the intrinsics for some other sizes.
        uses_shuffles = lanes != short or count == 3 or self.random.randrange(2)
        if uses_shuffles:
            fields = [self.shuffle(whole, loaded, "poison", list(range(first, lanes * count, count)))
                      for first in range(count)]
        else:
            result = "{" + ", ".join([field] * count) + "}"
            apart = self.add(f"call {result} @llvm.vector.deinterleave{count}({whole} {loaded})")
            fields = [self.add(f"extractvalue {result} {apart}, {member}") for member in range(count)]
        if lanes == short:
            self.keep(bits, field, self.random.choice(fields))
            fields.append(self.vector(bits, field).split()[-1])
        fields = self.random.choices([*fields, *fields, "zeroinitializer"], k=count)
        if uses_shuffles:
            halves = [self.shuffle(field, *pair, list(range(2 * lanes))) for pair in (fields[:2], (fields * 2)[2:4])]
            mask = [member * lanes + lane for lane in range(lanes) for member in range(count)]
            woven = self.shuffle(f"<{2 * lanes} x {element}>", halves[0], halves[1], mask)
        else:
            arguments = ", ".join(f"{field} {each}" for each in fields)
            woven = self.add(f"call {whole} @llvm.vector.interleave{count}({arguments})")
        place = self.destination(lanes // short * count * bits // 8)
        self.lines.append(f"  store {whole} {woven}, ptr {place}, align 1")

    def any_shuffle(self) -> None:
        kind = KINDS[0]
        mask = self.random.choices(range(32), k=16)
        self.values[kind].append(self.shuffle(kind, self.pick(kind), self.pick(kind), mask))

    def arithmetic(self) -> None:
        kind = self.random.choice(KINDS)
        operation = self.random.choice(["add", "sub", "xor", "or"])
        self.values[kind].append(self.add(f"{operation} {kind} {self.pick(kind)}, {self.pick(kind)}"))

    def crossing(self) -> None:
        kind, real = self.random.choice([("i64", "double"), ("i32", "float")])
        way = self.random.randrange(4)
        if way == 0:
            negated = self.add(f"fneg {real} " + self.add(f"bitcast {kind} {self.pick(kind)} to {real}"))
            self.values[kind].append(self.add(f"bitcast {real} {negated} to {kind}"))
        elif way == 1:
            halved = self.add(f"fmul {real} 0.25, " + self.add(f"sitofp {kind} {self.pick(kind)} to {real}"))
            self.values[kind].append(self.add(f"fptosi {real} {halved} to {kind}"))
        elif way == 2:
            self.keep(64, "i64", self.pick("i64") if kind == "i64" else self.add(f"zext i32 {self.pick(kind)} to i64"))
        else:
            word = self.vector(64, "i64")
            self.values[kind].append(word.split()[-1] if kind == "i64" else self.add(f"trunc {word} to i32"))

    def load(self, kind: str = "") -> None:
        kind = kind or self.random.choice(KINDS)
        self.values[kind].append(self.add(f"load {kind}, ptr {self.source()}, align 1"))

    def store(self) -> None:
        kind = self.random.choice(KINDS)
        self.lines.append(f"  store {kind} {self.pick(kind)}, ptr {self.destination(16)}, align 1")

    def call(self) -> None:
        self.add("call i32 @getpid()")

    def statements(self, count: int) -> None:
        for _ in range(count):
            self.random.choices(self.makers, self.weights)[0]()

    def write(self) -> str:
        self.makers = [self.structure, self.lookup, self.records, self.any_shuffle, self.arithmetic, self.crossing,
                       self.load, self.store, self.call]
        self.weights = [weight * self.random.choice([0.1, 1, 3]) for weight in (8, 3, 2, 1, 5, 5, 3, 4, 0.3)]
        size = self.random.choice([3, 8, 25])
        for kind in KINDS:
            self.load(kind)
        self.statements(size)
        self.lines += ["  br label %loop", "loop:", "  %turn = phi i32 [0, %entry], [%next, %loop]"]
        carried = [(kind, self.pick(kind)) for kind in self.random.choices(KINDS, k=self.random.randrange(8))]
        first_phi = len(self.lines)
        for kind, _ in carried:
            self.values[kind].append(self.add("phi"))
        self.statements(size)
        for place, (kind, start) in enumerate(carried, first_phi):
            start = start if self.random.randrange(4) else "zeroinitializer"
            self.lines[place] += f" {kind} [{start}, %entry], [{self.pick(kind)}, %loop]"
        self.lines += ["  %next = add i32 %turn, 1", "  %more = icmp ult i32 %next, %turns",
                       "  br i1 %more, label %loop, label %done", "done:"]
        self.statements(size)
        for _ in range(size):
            self.store()
        return "\n".join([f"define void @f{self.seed}(ptr %in, ptr %out, i32 %turns) noinline {{", "entry:",
                          *self.lines, "  ret void", "}"])


def module_for(seeds: range) -> str:
    data = "".join(f"\\{byte:02x}" for byte in random.Random(0).randbytes(1024))
    calls = [f"  call void @f{seed}(ptr @input, ptr @output, i32 3)\n  call void @report(i32 {seed})"
             for seed in seeds]
    return "\n".join([f'target triple = "{AARCH64.triple}"', f'@input = global [1024 x i8] c"{data}"', REPORT,
                      *(FunctionWriter(seed).write() for seed in seeds),
                      "define i32 @main() {", *calls, "  ret i32 0", "}\n"])


def check(pleat: Path, seeds: range, folder: Path) -> harness.Outcome:
    module, code, program = folder / "module.ll", folder / "module.o", folder / "program"
    module.write_text(module_for(seeds))

    def output_of(compiler: toolchain.Compiler, steps: Steps) -> str:
        steps.compile(compiler, module, code)
        steps.run(AARCH64.link_command(code, program))
        return steps.run(AARCH64.run_command(program))

    def compare(steps: Steps) -> None:
        expected = output_of(toolchain.llc("-O1"), steps)
        for mode in harness.MODES:
            steps.expect(output_of(toolchain.pleat(pleat, *mode), steps), expected)

    return harness.attempt(harness.name_of(seeds), compare)


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 200, "functions")
    options = parser.parse_args()
    attempt = partial(harness.halve_failures, partial(check, options.pleat), OUTPUT)
    return harness.Score().run(attempt, harness.batches(harness.seeds_of(options), 50), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
