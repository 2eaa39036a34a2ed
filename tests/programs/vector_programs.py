"""Writes random programs on long vectors, which use address space 1 too, and print every value as bytes."""

import random
from collections.abc import Iterable

ROWS = 20
LOCAL = "ptr addrspace(1)"
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()


def vector(lanes: int, width: int) -> str:
    return f"<{lanes} x i{width}>"


def literal(numbers: Iterable[int], width: int) -> str:
    return "<" + ", ".join(f"i{width} {number % (1 << width)}" for number in numbers) + ">"


class Program:
    """One function. Its vectors all have the same number of lanes, which need not be the machine's."""

    def __init__(self, seed: int, machine_lanes: int) -> None:
        self.random = random.Random(seed)
        self.name = f"program{seed}"
        self.machine = machine_lanes
        self.lanes = self.random.choice([machine_lanes] * 6 + [machine_lanes * 25 // 32, 2 * machine_lanes,
                                                             machine_lanes // 2, machine_lanes + 1, 5])
        self.widths = self.random.choice([[16]] * 4 + [[8, 16], [16, 32], [8], [32], [8, 16, 32, 64]])
        self.lines, self.values, self.shown, self.helpers = [], [], [], []
        self.block = "entry"
        steps = [self.arithmetic] * 4 + [self.choose, self.intrinsic] * 2 + [
            self.shift, self.divide, self.convert, self.shuffle, self.lane, self.reduce, self.reinterpret, self.loop,
            self.call, self.crowd, self.load, self.store, self.scalar, self.columns, self.columns, self.scattered,
            self.masked, self.transfer]
        self.emit(f"call void @llvm.memcpy({LOCAL} align {2 * machine_lanes} @local, ptr align 16 @noise, "
                  f"i64 {ROWS * 2 * machine_lanes}, i1 false)")
        for _ in range(8):
            self.random.choice(steps)(self.random.choice(self.widths))

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def define(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.emit(f"{name} = {text}")
        return name

    def type(self, width: int) -> str:
        return vector(self.lanes, width)

    def keep(self, width: int, text: str) -> str:
        name = self.define(text)
        self.values.append((width, name))
        self.shown.append((self.type(width), self.lanes * width // 8, name))
        return name

    def show_scalar(self, width: int, text: str) -> str:
        name = self.define(text)
        self.shown.append((f"i{width}", width // 8, name))
        return name

    def hidden(self, number: int) -> str:
        """A number that the compiler does not know."""
        return self.define(f"add i64 %zero, {number}")

    def splat(self, width: int, scalar: str) -> str:
        first = self.define(f"insertelement {self.type(width)} poison, i{width} {scalar}, i32 0")
        return self.define(f"shufflevector {self.type(width)} {first}, {self.type(width)} poison, "
                           f"{self.type(32)} zeroinitializer")

    def constant(self, width: int) -> str:
        a, b = (self.random.choice([0, 1, -1, 7, self.random.getrandbits(width)]) for _ in range(2))
        start, end = sorted(self.random.randrange(self.lanes + 1) for _ in range(2))
        return literal(map(self.random.choice([
            lambda lane: a, lambda lane: a, lambda lane: a + b * lane, lambda lane: a if start <= lane < end else b,
            lambda lane: self.random.getrandbits(width)]), range(self.lanes)), width)

    def value(self, width: int, may_be_constant: bool = False) -> str:
        if may_be_constant and self.random.random() < 0.3:
            return self.constant(width)
        known = [name for its_width, name in self.values if its_width == width]
        return self.random.choice(known) if known and self.random.random() < 0.75 else self.load(width)

    def place(self, size: int) -> tuple[str, str, int]:
        """A pointer to so many bytes, in either memory, with its alignment."""
        row = 2 * self.machine
        alignment = self.random.choice([row, row, row, 2, 2, 1])
        offset = self.random.randrange((ROWS * row - size) // alignment + 1) * alignment
        kind, base = self.random.choice([(LOCAL, "@local")] * 3 + [("ptr", "@ordinary")])
        index = self.hidden(offset) if self.random.random() < 0.5 else offset
        return kind, self.define(f"getelementptr i8, {kind} {base}, i64 {index}"), alignment

    def mask(self, width: int) -> str:
        def compare() -> str:
            left, right = self.value(width), self.value(width, True)
            if self.random.random() < 0.3:  # Random lanes are hardly ever equal.
                left, right = (self.define(f"and {self.type(width)} {each}, splat (i{width} -127)") for each in (left, right))
            return self.define(f"icmp {self.random.choice(PREDICATES)} {self.type(width)} {left}, {right}")
        if self.random.random() < 0.25:
            return self.define(f"{self.random.choice(['and', 'or', 'xor'])} {self.type(1)} {compare()}, {compare()}")
        return compare()

    def arithmetic(self, width: int) -> None:
        operation = self.random.choice(["add", "sub", "mul", "and", "or", "xor"])
        self.keep(width, f"{operation} {self.type(width)} {self.value(width)}, {self.value(width, True)}")

    def shift(self, width: int) -> None:
        count = self.random.choice([
            lambda: f"splat (i{width} {self.random.randrange(width)})",
            lambda: literal((self.random.randrange(width) for _ in range(self.lanes)), width),
            lambda: self.define(f"and {self.type(width)} {self.value(width)}, splat (i{width} {width - 1})")])()
        self.keep(width, f"{self.random.choice(['shl', 'lshr', 'ashr'])} {self.type(width)} {self.value(width)}, {count}")

    def divide(self, width: int) -> None:
        kind = self.type(width)
        if self.random.random() < 0.4:
            divisor = f"splat (i{width} {self.random.choice([3, 7, 8, 10, -5, 100, -128])})"
        else:  # Neither 0 nor -1.
            shifted = self.define(f"ashr {kind} {self.value(width)}, splat (i{width} {self.random.randrange(width - 2)})")
            cleared = self.define(f"and {kind} {shifted}, splat (i{width} -3)")
            divisor = self.define(f"or {kind} {cleared}, splat (i{width} 1)")
        self.keep(width, f"{self.random.choice(['sdiv', 'udiv', 'srem', 'urem'])} {kind} {self.value(width)}, {divisor}")

    def intrinsic(self, width: int) -> None:
        kind = self.type(width)
        name, count, flag = self.random.choice(
            [(name, 2, "") for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split()]
            + [(name, 1, ", i1 false") for name in ("abs", "abs", "ctlz", "cttz")]
            + [("ctpop", 1, ""), ("bitreverse", 1, ""), ("bswap" if width > 8 else "ctpop", 1, ""), ("fshl", 3, "")])
        operands = ", ".join(f"{kind} {self.value(width, position > 0)}" for position in range(count))
        self.keep(width, f"call {kind} @llvm.{name}({operands}{flag})")

    def choose(self, width: int) -> None:
        kind, mask = self.type(width), self.mask(self.random.choice(self.widths))
        if self.random.random() < 0.25:
            self.keep(width, f"{self.random.choice(['zext', 'sext'])} {self.type(1)} {mask} to {kind}")
        else:
            self.keep(width, f"select {self.type(1)} {mask}, {kind} {self.value(width, True)}, {kind} {self.value(width, True)}")

    def convert(self, width: int) -> None:
        other = self.random.choice([each for each in (8, 16, 32, 64) if each != width])
        operation = "trunc" if other < width else self.random.choice(["zext", "sext"])
        self.keep(other, f"{operation} {self.type(width)} {self.value(width)} to {self.type(other)}")

    def shuffle(self, width: int) -> None:
        count, distance = self.lanes, self.random.randrange(self.lanes)
        sources = map(self.random.choice([
            lambda lane: (lane + distance) % count, lambda lane: lane + distance, lambda lane: distance,
            lambda lane: lane + count * self.random.randrange(2), lambda lane: count - 1 - lane,
            lambda lane: self.random.randrange(2 * count)]), range(count))
        kind = self.type(width)
        self.keep(width, f"shufflevector {kind} {self.value(width)}, {kind} {self.value(width, True)}, "
                         f"{self.type(32)} {literal(sources, 32)}")

    def lane(self, width: int) -> None:
        def number() -> str | int:
            lane = self.random.randrange(self.lanes)
            return self.hidden(lane) if self.random.random() < 0.5 else lane
        kind = self.type(width)
        element = self.show_scalar(width, f"extractelement {kind} {self.value(width)}, i64 {number()}")
        if self.random.random() < 0.5:
            self.keep(width, f"insertelement {kind} {self.value(width, True)}, i{width} {element}, i64 {number()}")
        else:
            self.keep(width, f"xor {kind} {self.splat(width, element)}, {self.value(width)}")

    def reduce(self, width: int) -> None:
        if self.random.random() < 0.2:
            holds = self.define(f"call i1 @llvm.vector.reduce.{self.random.choice(['and', 'or', 'xor'])}"
                                f"({self.type(1)} {self.mask(width)})")
            self.show_scalar(8, f"zext i1 {holds} to i8")
            return
        operation = self.random.choice(["add"] * 5 + "mul and or xor smin smax umin umax".split())
        value = self.value(width)
        if width < 64 and self.random.random() < 0.4:
            value = self.define(f"{self.random.choice(['zext', 'sext'])} {self.type(width)} {value} to {self.type(2 * width)}")
            width *= 2
        self.show_scalar(width, f"call i{width} @llvm.vector.reduce.{operation}({self.type(width)} {value})")

    def reinterpret(self, width: int) -> None:
        halves = vector(self.lanes * width // 8, 8)
        bits = self.define(f"bitcast {self.type(width)} {self.value(width)} to {halves}")
        changed = self.define(f"add {halves} {bits}, splat (i8 77)")
        self.keep(width, f"bitcast {halves} {changed} to {self.type(width)}")

    def loop(self, width: int) -> None:
        kind, start, step, rounds = self.type(width), self.value(width, True), self.value(width, True), self.hidden(3)
        mask = self.mask(width)
        name = f"loop{len(self.lines)}"
        self.emit(f"""br label %{name}
{name}:
  %{name}.count = phi i64 [ {rounds}, %{self.block} ], [ %{name}.left, %{name} ]
  %{name}.a = phi {kind} [ {start}, %{self.block} ], [ %{name}.sum, %{name} ]
  %{name}.b = phi {kind} [ {step}, %{self.block} ], [ %{name}.a, %{name} ]
  %{name}.mask = phi {self.type(1)} [ {mask}, %{self.block} ], [ %{name}.less, %{name} ]
  %{name}.both = add {kind} %{name}.a, %{name}.b
  %{name}.sum = select {self.type(1)} %{name}.mask, {kind} %{name}.both, {kind} %{name}.b
  %{name}.less = icmp slt {kind} %{name}.both, %{name}.a
  %{name}.left = add i64 %{name}.count, -1
  %{name}.again = icmp ne i64 %{name}.left, 0
  br i1 %{name}.again, label %{name}, label %{name}.done
{name}.done:""")
        self.block = f"{name}.done"
        self.keep(width, f"xor {kind} %{name}.sum, %{name}.a")

    def call(self, width: int) -> None:
        kind, name = self.type(width), f"@{self.name}.helper{len(self.lines)}"
        count = self.random.choice([2, 2, 10])
        parameters = ", ".join(f"{kind} %p{index}" for index in range(count))
        self.helpers.append(f"define internal {kind} {name}({parameters}) {{\n"
                            f"  %r = sub {kind} %p0, %p{count - 1}\n  ret {kind} %r\n}}")
        self.keep(width, f"call {kind} {name}({', '.join(f'{kind} {self.value(width, True)}' for _ in range(count))})")

    def crowd(self, width: int) -> None:
        """More values at once than there are registers."""
        kind, total = self.type(width), self.value(width)
        terms = [total]
        for step in range(40 * 16 * self.machine // (max(width, 16) * max(self.lanes, self.machine))):
            terms.append(self.define(f"add {kind} {terms[-1]}, {terms[step // 2]}"))
        for term in reversed(terms):
            total = self.define(f"{self.random.choice(['xor', 'sub'])} {kind} {term}, {total}")
        self.keep(width, f"or {kind} {total}, zeroinitializer")

    def load(self, width: int) -> str:
        kind, pointer, alignment = self.place(self.lanes * width // 8)
        return self.keep(width, f"load {self.type(width)}, {kind} {pointer}, align {alignment}")

    def store(self, width: int) -> None:
        kind, pointer, alignment = self.place(self.lanes * width // 8)
        self.emit(f"store {self.type(width)} {self.value(width, True)}, {kind} {pointer}, align {alignment}")

    def scalar(self, _: int) -> None:
        width = self.random.choice([8, 16, 16, 32, 64])
        kind, pointer, alignment = self.place(8)
        value = self.show_scalar(width, f"load i{width}, {kind} {pointer}, align {alignment}")
        kind, pointer, alignment = self.place(8)
        self.emit(f"store i{width} {value}, {kind} {pointer}, align {alignment}")

    def access_lanes(self, width: int, names: tuple[str, str], pointers: str) -> None:
        kind = self.type(width)
        mask = self.random.choice([lambda: "splat (i1 true)", lambda: self.mask(self.random.choice(self.widths))])()
        if self.random.random() < 0.5:
            self.keep(width, f"call {kind} @llvm.masked.{names[0]}({pointers}, {self.type(1)} {mask}, "
                             f"{kind} {self.value(width, True)})")
        else:
            self.emit(f"call void @llvm.masked.{names[1]}({kind} {self.value(width)}, {pointers}, {self.type(1)} {mask})")

    def columns(self, _: int) -> None:
        """Each lane stays in its own column, unless the base turns out not to start a row."""
        width = self.random.choice([16, 16, 32])
        rows = self.define(f"and {self.type(width)} {self.value(width)}, splat (i{width} 7)")
        offset = self.random.choice([0, 2 * self.machine, 2 * self.machine, 6])
        base = self.define(f"getelementptr i8, {LOCAL} @local, i64 {self.random.choice([offset, self.hidden(offset)])}")
        pointers = self.define(f"getelementptr [{self.machine} x i16], {LOCAL} {base}, {self.type(width)} {rows}, "
                               f"{self.type(16)} {literal(range(self.lanes), 16)}")
        self.access_lanes(16, ("gather", "scatter"), f"<{self.lanes} x {LOCAL}> align 2 {pointers}")

    def scattered(self, width: int) -> None:
        kind, base = self.random.choice([(LOCAL, "@local"), ("ptr", "@ordinary")])
        indices = self.define(f"and {self.type(16)} {self.value(16)}, splat (i16 {4 * self.machine - 1})")
        pointers = self.define(f"getelementptr i{width}, {kind} {base}, {self.type(16)} {indices}")
        self.access_lanes(width, ("gather", "scatter"), f"<{self.lanes} x {kind}> align {width // 8} {pointers}")

    def masked(self, width: int) -> None:
        kind, pointer, alignment = self.place(self.lanes * width // 8)
        self.access_lanes(width, ("load", "store"), f"{kind} align {alignment} {pointer}")

    def transfer(self, _: int) -> None:
        size = self.random.choice([4 * self.machine, 30, 7])
        to, source = self.pointer(size), self.pointer(size)
        size = self.random.choice([size, self.hidden(size)]) if size < 32 else size
        if self.random.random() < 0.4:
            self.emit(f"call void @llvm.memset({to}, i8 {self.random.randrange(128)}, i64 {size}, i1 false)")
        else:
            self.emit(f"call void @llvm.memmove({to}, {source}, i64 {size}, i1 false)")

    def pointer(self, size: int) -> str:
        kind, pointer, alignment = self.place(size)
        return f"{kind} align {alignment} {pointer}"

    def text(self) -> str:
        memory = ROWS * 2 * self.machine
        for kind, size, name in self.shown:
            self.emit(f"store {kind} {name}, ptr @shown, align 16")
            self.emit(f"call void @show(ptr @shown, i64 {size})")
        self.emit(f"call void @llvm.memcpy(ptr align 16 @shown, {LOCAL} align {2 * self.machine} @local, i64 {memory}, i1 false)")
        self.emit(f"call void @show(ptr @shown, i64 {memory})")
        self.emit(f"call void @show(ptr @ordinary, i64 {memory})")
        body = "\n  ".join(self.lines)
        return "\n".join([*self.helpers, f"""define void @{self.name}() {{
entry:
  %zero = load volatile i64, ptr @zero
  call void @llvm.memcpy(ptr @ordinary, ptr @noise, i64 {memory}, i1 false)
  {body}
  ret void
}}"""])


def module(seeds: range, lanes: int) -> str:
    """It has no triple or data layout. A line with its seed comes before each program's bytes."""
    size = ROWS * 2 * lanes
    edges = random.Random(0)
    noise = "".join(f"\\{edges.choice([0, 255, 128, *edges.randbytes(6)]):02X}" for _ in range(size))
    calls = "".join(f"  call i32 (ptr, ...) @printf(ptr @heading, i32 {seed})\n  call void @program{seed}()\n" for seed in seeds)
    return "\n".join([f"""@noise = constant [{size} x i8] c"{noise}", align 16
@local = addrspace(1) global [{size} x i8] zeroinitializer, align {2 * lanes}
@ordinary = global [{size} x i8] zeroinitializer, align {2 * lanes}
@shown = global [{size} x i8] zeroinitializer, align 16
@zero = global i64 0
@heading = constant [13 x i8] c"\\0Aprogram %d\\0A\\00"
@stdout = external global ptr
declare i32 @printf(ptr, ...)
declare i64 @fwrite(ptr, i64, i64, ptr)
define void @show(ptr %bytes, i64 %size) {{
  %stream = load ptr, ptr @stdout
  call i64 @fwrite(ptr %bytes, i64 1, i64 %size, ptr %stream)
  ret void
}}
define i32 @main() {{
{calls}  ret i32 0
}}""", *(Program(seed, lanes).text() for seed in seeds)]) + "\n"
