"""Random functions that mix arithmetic with branches, loops, changes of mode and tests of the flags.

Each statement is both written as IR and run, in order, with the oracle. Few variables and fewer inputs make
for many equal and many invariant operations, which tempt the compiler to merge and to hoist.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from tests.programs import float_oracle as oracle
from tests.programs.float_oracle import Format
from tests.programs.strict_cases import Case, Expected, constrained, edges

VARIABLES, INPUTS, SLOT_BYTES = 4, 3, 16


@dataclass
class State:
    values: list[int]  # The inputs, and then the variables.
    trips: int
    rounding: int
    underflows_early: bool
    flags: int = 0
    digest: int = 0  # Of the flags and modes that it has seen.
    condition: bool = False

    def take(self, outcome: tuple[int, int]) -> int:
        self.flags |= oracle.as_raised(outcome[1], self.underflows_early)
        return outcome[0]

    def note(self, number: int) -> None:
        self.digest = (self.digest * 33 + number) % (1 << 64)


Action = Callable[[State], object]


class Generator:
    def __init__(self, seed: int, of: Format) -> None:
        self.random, self.of, self.lines, self.names = random.Random(seed), of, [], count()

    def emit(self, code: str) -> str:
        name = f"%t{next(self.names)}"
        self.lines.append(f"{name} = {code}")
        return name

    def operand(self) -> tuple[str, Callable[[State], int]]:
        if self.random.random() < 0.15:
            bits = self.random.choice(edges(self.of))
            return f"{self.of.name} " + self.emit(f"bitcast i{self.of.width} {bits} to {self.of.name}"), lambda _: bits
        index = self.random.randrange(INPUTS if self.random.random() < 0.6 else INPUTS + VARIABLES)
        return f"{self.of.name} " + self.emit(f"load {self.of.name}, ptr %v{index}"), lambda s: s.values[index]

    def assign(self, value: str, compute: Callable[[State], int]) -> Action:
        index = INPUTS + self.random.randrange(VARIABLES)
        self.lines.append(f"store {self.of.name} {value}, ptr %v{index}")
        return lambda s: s.values.__setitem__(index, compute(s))

    def arithmetic(self) -> Action:
        name = self.random.choice(["fadd", "fmul", "fdiv", "fdiv", "sqrt"])
        texts, operands = zip(*(self.operand() for _ in range(1 if name == "sqrt" else 2)))
        return self.assign(self.emit(constrained(name, self.of.name, *texts)), lambda s: s.take(
            oracle.arithmetic(name, self.of, self.of, tuple(each(s) for each in operands), s.rounding)))

    def condition(self) -> tuple[str, Callable[[State], bool]]:
        choice = self.random.random()
        if choice < 0.25:
            return self.emit("load i1, ptr %condition"), lambda s: s.condition
        if choice < 0.35:
            (left, first), (right, second) = self.condition(), self.condition()
            return self.emit(f"and i1 {left}, {right}"), lambda s: first(s) & second(s)
        if choice < 0.45:
            text, test = self.condition()
            return self.emit(f"xor i1 {text}, true"), lambda s: not test(s)
        predicate, signals = self.random.choice([*oracle.PREDICATES]), self.random.random() < 0.5
        (left, a), (right, b) = self.operand(), self.operand()
        return (self.emit(constrained("fcmps" if signals else "fcmp", "i1", left, right, f'metadata !"{predicate}"')),
                lambda s: s.take(oracle.compare(predicate, signals, self.of, a(s), b(s))))

    def remember(self) -> Action:
        text, test = self.condition()
        self.lines.append(f"store i1 {text}, ptr %condition")
        return lambda s: setattr(s, "condition", test(s))

    def select(self) -> Action:
        (text, test), (left, a), (right, b) = self.condition(), self.operand(), self.operand()
        return self.assign(self.emit(f"select i1 {text}, {left}, {right}"), lambda s: a(s) if test(s) else b(s))

    def note(self, number: str) -> None:
        product = self.emit(f"mul i64 {self.emit('load i64, ptr %digest')}, 33")
        total = self.emit(f"add i64 {product}, {self.emit(f'zext i32 {number} to i64')}")
        self.lines.append(f"store i64 {total}, ptr %digest")

    def take_flags(self) -> Action:
        self.note(self.emit("call i32 @take_flags() strictfp"))
        return lambda s: (s.note(s.flags), setattr(s, "flags", 0))

    def get_rounding(self) -> Action:
        self.note(self.emit("call i32 @llvm.get.rounding() strictfp"))
        return lambda s: s.note(s.rounding)

    def set_rounding(self) -> Action:
        mode = self.random.choice([*oracle.ROUNDINGS, None])
        self.lines.append(f"call void @llvm.set.rounding(i32 {'%trips' if mode is None else mode}) strictfp")
        return lambda s: setattr(s, "rounding", s.trips if mode is None else mode)

    def aside(self, depth: int) -> Action:
        """Saves the environment or the modes, resets them, runs a block, and puts them back."""
        kind, of = self.random.choice([("fpenv", "i256"), ("fpmode", "i64")])
        saved = self.emit(f"call {of} @llvm.get.{kind}() strictfp")
        self.lines.append(f"call void @llvm.reset.{kind}() strictfp")
        body = self.block(depth)
        self.lines.append(f"call void @llvm.set.{kind}({of} {saved}) strictfp")

        def run(s: State) -> None:
            rounding, flags = s.rounding, s.flags
            s.rounding, s.flags = oracle.NEAREST, 0 if kind == "fpenv" else flags
            body(s)
            s.rounding, s.flags = rounding, flags if kind == "fpenv" else s.flags
        return run

    def branch(self, depth: int) -> Action:
        (text, test), label = self.condition(), next(self.names)
        self.lines.append(f"br i1 {text}, label %then{label}, label %else{label}\nthen{label}:")
        taken = self.block(depth)
        self.lines.append(f"br label %join{label}\nelse{label}:")
        other = self.block(depth)
        self.lines.append(f"br label %join{label}\njoin{label}:")
        return lambda s: taken(s) if test(s) else other(s)

    def loop(self, depth: int) -> Action:
        label, counter = next(self.names), f"ptr %counter{depth}"
        self.lines += [f"store i32 %trips, {counter}", f"br i1 %runs, label %loop{label}, label %exit{label}\nloop{label}:"]
        parts = [self.block(depth)]
        text, leaves = self.condition() if self.random.random() < 0.3 else ("false", lambda _: False)
        if text != "false":
            self.lines.append(f"br i1 {text}, label %exit{label}, label %rest{label}\nrest{label}:")
        parts.append(self.block(depth))
        left = self.emit(f"sub i32 {self.emit(f'load i32, {counter}')}, 1")
        again = self.emit(f"icmp ne i32 {left}, 0")
        self.lines += [f"store i32 {left}, {counter}", f"br i1 {again}, label %loop{label}, label %exit{label}\nexit{label}:"]

        def run(s: State) -> None:
            for _ in range(s.trips):
                parts[0](s)
                if leaves(s):
                    break
                parts[1](s)
        return run

    def block(self, depth: int, size: int = 3) -> Action:
        simple = [self.arithmetic] * 7 + [self.select, self.remember] * 2 + [self.take_flags] * (3 - depth)
        simple += [self.set_rounding, self.get_rounding]
        nested = [lambda each=each: each(depth + 1) for each in (self.branch, self.branch, self.loop, self.loop, self.aside)]
        actions = [self.random.choice(simple + nested * (depth < 2))() for _ in range(self.random.randint(size // 2, size))]
        return lambda s: [action(s) for action in actions]


def program(seed: int, of: Format, underflows_early: bool) -> Case:
    """Its variables are on the stack, for mem2reg to lift."""
    generator, total = Generator(seed, of), INPUTS + VARIABLES
    lines = generator.lines
    lines += [f"%{name} = alloca {kind}" for name, kind in [("digest", "i64"), ("condition", "i1"), ("counter1", "i32"),
                                                            ("counter2", "i32"), *((f"v{n}", of.name) for n in range(total))]]

    def slot(base: str, index: int) -> str:
        return generator.emit(f"getelementptr i8, ptr {base}, i64 {index * SLOT_BYTES}")

    for index in range(total):
        value = generator.emit(f"load {of.name}, ptr {slot('%in', index % INPUTS)}")
        lines.append(f"store {of.name} {value}, ptr %v{index}")
    lines += [f"%trips = load i32, ptr {slot('%in', INPUTS)}", "%runs = icmp ne i32 %trips, 0", "store i64 0, ptr %digest",
              "store i1 %runs, ptr %condition"]
    run = generator.block(0, size=16)
    for index, (kind, source) in enumerate([*((of.name, f"%v{INPUTS + n}") for n in range(VARIABLES)), ("i64", "%digest")]):
        lines.append(f"store {kind} {generator.emit(f'load {kind}, ptr {source}')}, ptr {slot('%out', index)}")

    rows = [[*generator.random.choices(edges(of), k=INPUTS), trips] for trips in (0, 1, 2, 3, 1, 2)]

    def expect(position: int, rounding: int) -> Expected:
        *inputs, trips = rows[position]
        state = State([inputs[index % INPUTS] for index in range(total)], trips, rounding, underflows_early,
                      condition=trips != 0)
        run(state)
        return Expected((*state.values[INPUTS:], state.digest), state.flags, state.rounding)

    inputs = [b"".join(value.to_bytes(SLOT_BYTES, "little") for value in row) for row in rows]
    results = tuple((kind, 8 * SLOT_BYTES * index) for index, kind in enumerate([*[of] * VARIABLES, 64]))
    return Case(f"program {seed} {of.name}", "\n".join(lines), inputs, results, expect)
