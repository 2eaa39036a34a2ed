"""Random functions over masks and the vectors that they govern. Each value is computed here as its code is made.

A function is `void f(ptr in, ptr out)`. The module's `main` prints the name of each that stores the wrong bytes.
"""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

LANES = [2, 4, 8, 16] * 3 + [32, 32, 64, 64, 3, 5, 12, 24, 128]
TESTS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
ARITHMETIC = LOGIC | {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
ALIGNMENT = 64


@dataclass(frozen=True)
class Value:
    name: str
    width: int
    lanes: tuple[int, ...]  # One lane makes a scalar.

    @property
    def type(self) -> str:
        return f"<{len(self.lanes)} x i{self.width}>" if len(self.lanes) > 1 else f"i{self.width}"

    @property
    def signed(self) -> list[int]:
        return [lane - (lane >> self.width - 1 << self.width) for lane in self.lanes]

    @property
    def bits(self) -> int:
        return sum(lane << index * self.width for index, lane in enumerate(self.lanes))

    @property
    def memory(self) -> bytes:
        return self.bits.to_bytes(-(-len(self.lanes) * self.width // 8), "little")

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def constant(width: int, lanes: list[int]) -> Value:
    lanes = [lane % (1 << width) for lane in lanes]
    return Value(f"<{', '.join(f'i{width} {lane}' for lane in lanes)}>" if len(lanes) > 1 else str(lanes[0]),
                 width, tuple(lanes))


class Generator:
    def __init__(self, name: str, chance: Random) -> None:
        self.name, self.chance = name, chance
        self.count = chance.choice(LANES)
        self.width = chance.choice([w for w in (8, 16, 32, 32, 64) if w * self.count <= 2048])
        self.lines: list[str] = []
        self.helpers: list[str] = []
        self.values: list[Value] = []
        self.block = "entry"
        self.inputs, self.outputs = b"", b""

    def function(self) -> str:
        steps = [self.compare, self.logic, self.masked_work] * 3 + [
            self.extend, self.truncate, self.through_integer, self.insert, self.extract, self.shuffle, self.reduce,
            self.branch, self.loop, self.call, self.choose, self.build, self.pack, self.three_inputs]
        for _ in range(self.chance.randint(2, 7)):
            self.values.append(self.chance.choice(steps)())
        for value in self.values:
            if value is self.values[-1] or self.chance.random() < 0.6:
                self.output(value)
        return "\n".join([f"define void @{self.name}(ptr %in, ptr %out) #0 {{", "entry:", *self.lines, "ret void", "}",
                          *self.helpers])

    # Operands.

    def emit(self, text: str, width: int, lanes: Iterable[int]) -> Value:
        value = Value(f"%v{len(self.lines)}", width, tuple(int(lane) % (1 << width) for lane in lanes))
        self.lines.append(f"{value.name} = {text.replace('$type', value.type)}")
        return value

    def numbers(self, width: int, count: int) -> list[int]:
        if width == 1:
            return [int(self.chance.random() < odds) for odds in [self.chance.choice([0, 1, 0.5, 0.5, 0.5, 0.9])] * count]
        return [self.chance.choice([0, 1, 2, -1, 1 << width - 1, self.chance.getrandbits(width)]) for _ in range(count)]

    def place(self, value: Value) -> str:
        """The address of an input with this value."""
        address = self.emit(f"getelementptr i8, ptr %in, i64 {len(self.inputs)}", 64, [0]).name
        self.inputs += value.memory.ljust(-(-len(value.memory) // ALIGNMENT) * ALIGNMENT, b"\xa5")
        return address

    def input(self, width: int, count: int, lanes: list[int] | None = None) -> Value:
        value = constant(width, lanes or self.numbers(width, count))
        return self.emit(f"load $type, ptr {self.place(value)}, align {self.chance.choice([1, ALIGNMENT])}", width, value.lanes)

    def operand(self, width: int, count: int = 0) -> Value:
        count = count or self.count
        known = [value for value in self.values if (value.width, len(value.lanes)) == (width, count)]
        style = self.chance.random()
        if known and style < 0.6:
            return self.chance.choice(known)
        if style > 0.92:
            return constant(width, self.numbers(width, count) if style > 0.96 else self.numbers(width, 1) * count)
        if style > 0.85 and count > 1:
            return self.splat(self.input(width, 1), count)
        return self.compare() if width == 1 and count == self.count and style < 0.75 else self.input(width, count)

    def splat(self, scalar: Value, count: int) -> Value:
        first = self.emit(f"insertelement $type poison, {scalar}, i32 0", scalar.width, scalar.lanes * count)
        return self.emit(f"shufflevector {first}, $type poison, <{count} x i32> zeroinitializer", first.width, first.lanes)

    def index(self) -> Value:
        lane = [self.chance.randrange(self.count)]
        return self.input(self.chance.choice([8, 32, 64]), 1, lane) if self.chance.random() < 0.5 else constant(32, lane)

    def output(self, value: Value) -> None:
        if len(value.lanes) * value.width % 8 != 0 and self.chance.random() < 0.5:
            value = self.emit(f"zext {value} to $type", -(-value.width // 8) * 8, value.lanes)
        address = self.emit(f"getelementptr i8, ptr %out, i64 {len(self.outputs)}", 64, [0])
        self.lines.append(f"store {value}, ptr {address.name}, align 1")
        self.outputs += value.memory

    def binary(self, operations: dict[str, Callable[[int, int], int]], left: Value, right: Value) -> Value:
        name = self.chance.choice(list(operations))
        return self.emit(f"{name} {left}, {right.name}", left.width, map(operations[name], left.lanes, right.lanes))

    def select(self, mask: Value, taken: Value, other: Value) -> Value:
        enabled = mask.lanes * (len(taken.lanes) // len(mask.lanes))
        return self.emit(f"select {mask}, {taken}, {other}", taken.width,
                         (a if on else b for on, a, b in zip(enabled, taken.lanes, other.lanes)))

    def as_integer(self, mask: Value) -> Value:
        return self.emit(f"bitcast {mask} to $type", len(mask.lanes), [mask.bits])

    def as_mask(self, integer: Value) -> Value:
        return self.emit(f"bitcast {integer} to $type", 1, (integer.bits >> lane for lane in range(integer.width)))

    # Steps.

    def compare(self) -> Value:
        width, test = self.chance.choice([self.width, self.width, 8]), self.chance.choice(list(TESTS))
        if self.chance.random() < 0.25:
            bytes_ = [self.input(8, self.count) for _ in range(2)]
            kind = f"<{self.count} x {self.chance.choice(['float', 'double'])}>"
            left, right = (self.emit(f"sitofp {each} to {kind}", 8, each.lanes) for each in bytes_)
            return self.emit(f"fcmp {self.chance.choice('ou')}{test} {kind} {left.name}, {right.name}", 1,
                             map(TESTS[test], left.signed, right.signed))
        left = self.operand(width)
        right = self.operand(width) if self.chance.random() < 0.7 else constant(width, [0] * self.count)
        sign = "" if test in ("eq", "ne") else self.chance.choice("su")
        lanes = map(TESTS[test], *(each.signed if sign == "s" else each.lanes for each in (left, right)))
        return self.emit(f"icmp {sign}{test} {left}, {right.name}", 1, lanes)

    def logic(self) -> Value:
        right = self.chance.choice([self.compare, lambda: self.operand(1), lambda: constant(1, [1] * self.count)])()
        if self.chance.random() < 0.15:
            return self.select(self.operand(1), self.operand(1), right)
        return self.binary(self.chance.choice([LOGIC, ARITHMETIC]), self.operand(1), right)

    def masked_work(self) -> Value:
        mask, left, zero = self.operand(1), self.operand(self.width), constant(self.width, [0] * self.count)
        right = self.operand(self.width)
        if self.chance.random() < 0.4:
            loaded, enabled = constant(self.width, self.numbers(self.width, self.count)), self.chance.choice([mask, self.operand(1)])
            other = self.chance.choice([zero, right])
            right = self.emit(f"call $type @llvm.masked.load(ptr align 1 {self.place(loaded)}, {enabled}, {other})", self.width,
                              (a if on else b for on, a, b in zip(enabled.lanes, loaded.lanes, other.lanes)))
        work = self.binary(ARITHMETIC, *self.chance.sample([left, right], 2))
        if self.chance.random() < 0.2:
            work = self.shuffled(work, left)
        arms = [work, self.chance.choice([zero, left, self.operand(self.width)])]
        return self.select(mask, *(arms if self.chance.random() < 0.7 else arms[::-1]))

    def three_inputs(self) -> Value:
        inner = self.binary(LOGIC, self.operand(self.width), self.operand(self.width))
        return self.binary(LOGIC, *self.chance.sample([inner, self.operand(self.width)], 2))

    def extend(self) -> Value:
        mask, is_signed = self.operand(1), self.chance.random() < 0.5
        return self.emit(f"{'sext' if is_signed else 'zext'} {mask} to $type", self.width, mask.signed if is_signed else mask.lanes)

    def truncate(self) -> Value:
        wide = self.operand(self.width)
        return self.emit(f"trunc {wide} to $type", 1, wide.lanes)

    def through_integer(self) -> Value:
        bits = self.as_integer(self.operand(1))
        if self.chance.random() < 0.3:
            bits = self.binary({"shl": operator.lshift, "lshr": operator.rshift}, bits,
                               constant(self.count, [self.chance.randrange(self.count)]))
        else:
            other = self.as_integer(self.operand(1)) if self.chance.random() < 0.6 else self.operand(self.count, 1)
            bits = self.binary(self.chance.choice([LOGIC, ARITHMETIC]), bits, other)
        self.values.append(self.emit(f"zext {bits} to $type", 136, bits.lanes) if self.chance.random() < 0.5 else bits)
        return self.as_mask(bits)

    def insert(self) -> Value:
        mask, bit, index = self.operand(1), self.operand(1, 1), self.index()
        return self.emit(f"insertelement {mask}, {bit}, {index}", 1,
                         (bit.bits if lane == index.bits else old for lane, old in enumerate(mask.lanes)))

    def extract(self) -> Value:
        mask, index = self.operand(1), self.index()
        return self.emit(f"extractelement {mask}, {index}", 1, [mask.lanes[index.bits]])

    def build(self) -> Value:
        mask = Value("poison", 1, (0,) * self.count)
        for lane in range(self.count):
            bit = self.operand(1, 1)
            mask = self.emit(f"insertelement {mask}, {bit}, i32 {lane}", 1, (*mask.lanes[:lane], bit.bits, *mask.lanes[lane + 1:]))
        return mask

    def shuffled(self, left: Value, right: Value) -> Value:
        count, start = len(left.lanes), self.chance.randrange(len(left.lanes))
        picks = [n % (2 * count) for n in self.chance.choice([
            range(self.count), range(start, start + self.count), [n ^ 1 for n in range(self.count)],
            [self.chance.randrange(2 * count) for _ in range(self.count)]])]
        return self.emit(f"shufflevector {left}, {right}, {constant(32, picks)}", left.width,
                         ((left.lanes + right.lanes)[n] for n in picks))

    def shuffle(self) -> Value:
        count = self.chance.choice([self.count, 2 * self.count, max(self.count // 2, 2)])
        return self.shuffled(self.operand(1, count), self.operand(1, count))

    def reduce(self) -> Value:
        mask = self.logic() if self.chance.random() < 0.5 else self.operand(1)
        if self.chance.random() < 0.5:
            bits, test = self.as_integer(mask), self.chance.choice(["eq", "ne"])
            other = constant(self.count, [self.chance.choice([0, -1])])
            return self.emit(f"icmp {test} {bits}, {other.name}", 1, [TESTS[test](bits.bits, other.bits)])
        name, result = self.chance.choice([("or", any), ("and", all), ("xor", sum), ("umax", any), ("smax", all)])
        return self.emit(f"call i1 @llvm.vector.reduce.{name}({mask})", 1, [result(mask.lanes)])

    def choose(self) -> Value:
        return self.select(self.operand(1, 1), self.operand(1), self.operand(1))

    def pack(self) -> Value:
        mask, source, other = self.operand(1), constant(self.width, self.numbers(self.width, self.count)), self.operand(self.width)
        lanes = iter(source.lanes)
        return self.emit(f"call $type @llvm.masked.expandload(ptr {self.place(source)}, {mask}, {other})", self.width,
                         [next(lanes) if on else old for on, old in zip(mask.lanes, other.lanes)])

    def open(self, block: str) -> str:
        """Starts a block, and gives the one before."""
        self.lines.append(f"{block}:")
        before, self.block = self.block, block
        return before

    def branch(self) -> Value:
        condition, skipped, label = self.reduce(), self.operand(1), f"b{len(self.lines)}"
        self.lines.append(f"br {condition}, label %{label}, label %{label}.end")
        first = self.open(label)
        taken = self.logic()
        self.lines.append(f"br label %{label}.end")
        return self.emit(f"phi $type [{skipped.name}, %{first}], [{taken.name}, %{self.open(label + '.end')}]", 1,
                         (taken if condition.bits else skipped).lanes)

    def loop(self) -> Value:
        """Carries a mask as an integer."""
        start = self.as_integer(self.operand(1)) if self.chance.random() < 0.5 else self.operand(self.count, 1)
        sums, step, flips, rounds = self.operand(self.width), self.operand(self.width), self.operand(1), self.input(32, 1, [3])
        label, masks = f"b{len(self.lines)}", f"<{self.count} x i1>"
        self.lines.append(f"br label %{label}")
        before = self.open(label)
        self.lines += [line.replace("%.", f"%{label}.") for line in [
            f"%.bits = phi {start.type} [{start.name}, %{before}], [%.next, %{label}]",
            f"%.sums = phi {sums.type} [{sums.name}, %{before}], [%.kept, %{label}]",
            f"%.left = phi i32 [{rounds.name}, %{before}], [%.fewer, %{label}]",
            f"%.mask = bitcast {start.type} %.bits to {masks}", f"%.added = add {sums.type} %.sums, {step.name}",
            f"%.kept = select {masks} %.mask, {sums.type} %.added, {sums.type} %.sums",
            f"%.flips = bitcast {flips} to {start.type}", f"%.next = xor {start.type} %.bits, %.flips",
            "%.fewer = sub i32 %.left, 1", "%.more = icmp ne i32 %.fewer, 0", f"br i1 %.more, label %{label}, label %.end"]]
        self.open(label + ".end")
        added = (2 * (start.bits >> lane & 1) + ((start.bits >> lane & 1) ^ flip) for lane, flip in enumerate(flips.lanes))
        totals = constant(self.width, [old + times * each for old, times, each in zip(sums.lanes, added, step.lanes)])
        self.values.append(Value(f"%{label}.kept", self.width, totals.lanes))
        last = Value(f"%{label}.next", self.count, (start.bits ^ flips.bits,))
        return last if self.chance.random() < 0.5 else self.as_mask(last)

    def call(self) -> Value:
        left, right, helper = self.operand(1), self.operand(1), f"{self.name}.{len(self.helpers)}"
        self.helpers.append(f"define {left.type} @{helper}({left.type} %a, {left.type} %b) #0 {{\n"
                            f"%c = xor {left.type} %a, %b\nret {left.type} %c\n}}")
        return self.emit(f"call $type @{helper}({left}, {right})", 1, map(operator.xor, left.lanes, right.lanes))


def data(name: str, contents: bytes) -> str:
    text = "".join(f"\\{byte:02x}" for byte in contents)
    return f'@{name} = internal constant [{len(contents)} x i8] c"{text}", align {ALIGNMENT}'


def module(triple: str, attributes: str, seeds: range) -> str:
    parts, calls, room = [], [], 0
    for seed in seeds:
        generator = Generator(f"seed{seed}", Random(seed))
        name = generator.name
        parts += [generator.function(), data(f"{name}.in", generator.inputs), data(f"{name}.out", generator.outputs + b"\x5a"),
                  data(f"{name}.name", name.encode() + b"\0")]
        calls.append(f"call void @check(ptr @{name}, ptr @{name}.in, ptr @{name}.out, i64 {len(generator.outputs) + 1}, ptr @{name}.name)")
        room = max(room, len(generator.outputs) + 1)
    return "\n".join([f'target triple = "{triple}"', *parts, f"attributes #0 = {{ nounwind {attributes} }}", f"""
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @puts(ptr)
define internal void @check(ptr %function, ptr %in, ptr %expected, i64 %size, ptr %name) {{
  %out = alloca [{room} x i8]
  call void @llvm.memset.p0.i64(ptr %out, i8 90, i64 %size, i1 false)
  call void %function(ptr %in, ptr %out)
  %order = call i32 @memcmp(ptr %out, ptr %expected, i64 %size)
  %differs = icmp ne i32 %order, 0
  br i1 %differs, label %report, label %done
report:
  call i32 @puts(ptr %name)
  br label %done
done:
  ret void
}}
define i32 @main() {{""", *calls, "ret i32 0", "}\n"])
