"""Makes random IR functions whose results are fully defined for every input.

Each is `void f(ptr in, ptr out)`. It reads values from the slots of `in`, and stores what it computes
in those of `out`. `$self` stands for the prefix of the module's own symbols.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

SLOT_BYTES = 256
INPUT_SLOTS = 8
OUTPUT_SLOTS = 24

_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
_FLOATS = ["float", "double"] * 4 + ["half", "bfloat", "x86_fp80", "fp128"]
_SCALAR_WIDTHS = [1, 1, 2, 5, 8, 8, 13, 16, 16, 24, 32, 32, 33, 48, 63, 64, 64, 65, 96, 128, 128, 128,
                  130, 192, 256]
_LANE_WIDTHS = [8, 16, 32, 64] * 4 + [1, 1, 1, 7, 24, 128]
_LANES = [2, 4, 8, 16] * 4 + [3, 5, 6, 12, 32]
_INTEGER_TESTS = "eq ne slt sle sgt sge ult ule ugt uge".split()
_FLOAT_TESTS = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 1

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.element}>" if self.lanes > 1 else self.element

    @property
    def is_float(self) -> bool:
        return self.element in _FLOAT_BITS

    @property
    def width(self) -> int:
        return _FLOAT_BITS.get(self.element) or int(self.element[1:])

    @property
    def bits(self) -> int:
        return self.width * self.lanes

    def of_width(self, width: int) -> "Type":
        return Type(f"i{width}", self.lanes)


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def splat(of: Type, element: int | str) -> Value:
    if isinstance(element, int):
        element %= 1 << of.width
    return Value(of, f"splat ({of.element} {element})" if of.lanes > 1 else str(element))


class Generator:
    def __init__(self, name: str, chance: random.Random, left_out: tuple[str, ...] = ()) -> None:
        self.name = name
        self.left_out = left_out  # Types of floats.
        self.chance = chance
        self.lines: list[str] = []
        self.helpers: list[str] = []
        self.values: list[Value] = []
        self.block = "entry"
        self.outputs = 0

    def function(self) -> str:
        start = self.any_type()
        for _ in range(self.chance.randint(1, 4)):
            source = self.chance.choice(self.values).type if self.values else start
            result = self.chance.choice(self.steps_for(source))(source)
            self.values += [result] * 3
            self.output(result)
        return "\n".join([f"define void @$self_{self.name}(ptr %in, ptr %out) {{", "entry:", *self.lines,
                          "  ret void", "}", *self.helpers])

    def steps_for(self, source: Type) -> list[Callable[[Type], Value]]:
        steps = [self.compare, self.select, self.merge, self.call, self.bitcast, self.build]
        if source.is_float:
            steps += [self.float_arithmetic] * 4 + [self.to_integer, self.to_float] * 2
        else:
            steps += [self.arithmetic, self.intrinsic] * 4 + [self.resize] * 3 + [self.to_float, self.overflow]
        if source.lanes > 1:
            steps += [self.shuffle] * 4 + [self.extract, self.insert, self.reduce]
        return steps

    # Types and operands.

    def any_type(self) -> Type:
        lanes = self.chance.choice([1, self.chance.choice(_LANES)])
        return self.float_type(lanes) if self.chance.random() < 0.25 else self.integer_type(lanes)

    def integer_type(self, lanes: int) -> Type:
        widths = _LANE_WIDTHS if lanes > 1 else _SCALAR_WIDTHS
        return Type(f"i{self.chance.choice([w for w in widths if w * lanes <= 8 * SLOT_BYTES])}", lanes)

    def float_type(self, lanes: int) -> Type:
        choices = _FLOATS if lanes == 1 else ["float", "double"] * 4 + ["half"]
        return Type(self.chance.choice([each for each in choices if each not in self.left_out]), lanes)

    def emit(self, result: Type, text: str) -> Value:
        value = Value(result, f"%v{len(self.lines)}")
        self.lines.append(f"  {value.name} = {text}")
        return value

    def binary(self, operation: str, left: Value, right: Value | int) -> Value:
        right = splat(left.type, right) if isinstance(right, int) else right
        result = left.type.of_width(1) if "cmp" in operation else left.type
        return self.emit(result, f"{operation} {left}, {right.name}")

    def choose(self, condition: Value, first: Value, second: Value) -> Value:
        return self.emit(first.type, f"select {condition}, {first}, {second}")

    def convert(self, operation: str, value: Value, to: Type) -> Value:
        return value if value.type == to else self.emit(to, f"{operation} {value} to {to}")

    def apply(self, intrinsic: str, result: Type, *arguments: Value | str) -> Value:
        return self.emit(result, f"call {result} @llvm.{intrinsic}({', '.join(map(str, arguments))})")

    def number(self, width: int) -> int:
        bit = 1 << self.chance.randrange(width)
        choices = [0, 1, -1, bit, bit - 1, -bit, self.chance.randrange(20), self.chance.getrandbits(width)]
        return self.chance.choice(choices) % (1 << width)

    def constant(self, of: Type) -> Value:
        if of.is_float:
            if of.element in ("float", "double", "half"):
                return splat(of, self.chance.choice(["0.0", "-0.0", "1.0", "-2.5", "1024.0"]))
            return Value(of, "zeroinitializer")
        if of.lanes == 1 or self.chance.random() < 0.5:
            return splat(of, self.number(of.width))
        return Value(of, f"<{', '.join(f'{of.element} {self.number(of.width)}' for _ in range(of.lanes))}>")

    def input(self, of: Type) -> Value:
        if of.element == "x86_fp80":
            # Not every pattern of its bits is a number.
            factors = [self.convert("fpext", self.input(Type("double", of.lanes)), of) for _ in range(2)]
            return self.binary("fmul", *factors)
        stored = of if of.bits % 8 == 0 else of.of_width(-(-of.width // 8) * 8)
        slot = self.chance.randrange(INPUT_SLOTS) * SLOT_BYTES
        address = self.emit(Type("ptr"), f"getelementptr i8, ptr %in, i64 {slot}")
        loaded = self.emit(stored, f"load {stored}, {address}, align {self.chance.choice([1, 16])}")
        return self.convert("trunc", loaded, of)

    def operand(self, of: Type, constants: float = 0.0) -> Value:
        if self.chance.random() < constants:
            return self.constant(of)
        known = [value for value in self.values if value.type == of]
        return self.chance.choice(known) if known and self.chance.random() < 0.7 else self.input(of)

    def without_nan(self, value: Value) -> Value:
        """The sign and payload of a NaN are unspecified."""
        if not value.type.is_float:
            return value
        return self.choose(self.binary("fcmp uno", value, value), Value(value.type, "zeroinitializer"), value)

    def output(self, value: Value) -> None:
        value = self.without_nan(value)
        if value.type.bits % 8 != 0:
            extension = self.chance.choice(["zext", "sext"])
            value = self.convert(extension, value, value.type.of_width(-(-value.type.width // 8) * 8))
        address = self.emit(Type("ptr"), f"getelementptr i8, ptr %out, i64 {self.outputs * SLOT_BYTES}")
        self.lines.append(f"  store {value}, {address}, align {self.chance.choice([1, 16])}")
        self.outputs += 1
        assert self.outputs <= OUTPUT_SLOTS

    # Steps: each makes a value from some of the given type.

    def arithmetic(self, of: Type) -> Value:
        operation = self.chance.choice("add sub mul and or xor shl lshr ashr udiv urem sdiv srem".split())
        left, right = self.operand(of, 0.05), self.operand(of, 0.3)
        if operation in ("shl", "lshr", "ashr"):
            right = self.shift_amount(of)
        elif operation[1:] in ("div", "rem"):
            if of.width == 1:
                return self.binary("xor", left, right)
            is_bad = self.binary("icmp eq", right, 0)
            if operation[0] == "s":
                is_bad = self.binary("or", is_bad, self.binary("icmp eq", right, -1))
            right = self.choose(is_bad, splat(of, 1), right)
        return self.binary(operation, left, right)

    def shift_amount(self, of: Type) -> Value:
        style = self.chance.randrange(4)
        if style == 0 or of.width == 1:
            return splat(of, self.chance.randrange(of.width))
        if style == 1 and of.lanes > 1:
            return self.broadcast(self.shift_amount(Type(of.element)), of)
        if style == 2 and of.lanes > 1:
            lanes = (f"{of.element} {self.chance.randrange(of.width)}" for _ in range(of.lanes))
            return Value(of, f"<{', '.join(lanes)}>")
        return self.binary("urem", self.operand(of), of.width)

    def intrinsic(self, of: Type) -> Value:
        name = self.chance.choice("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat abs ctlz cttz ctpop "
                                  "bitreverse bswap fshl fshr rotate".split())
        first = self.operand(of)
        if name in ("abs", "ctlz", "cttz"):
            return self.apply(name, of, first, "i1 false")
        if name in ("ctpop", "bitreverse", "bswap"):
            return self.apply("bitreverse" if name == "bswap" and of.width % 16 else name, of, first)
        if name == "rotate":
            return self.apply(self.chance.choice(["fshl", "fshr"]), of, first, first, self.operand(of, 0.5))
        if name.startswith("fsh"):
            return self.apply(name, of, first, self.operand(of), self.operand(of, 0.5))
        return self.apply(name, of, first, self.operand(of, 0.3))

    def overflow(self, of: Type) -> Value:
        name = self.chance.choice("sadd uadd ssub usub smul umul".split())
        both = self.apply(f"{name}.with.overflow", Type(f"{{{of}, {of.of_width(1)}}}"), self.operand(of),
                          self.operand(of, 0.3))
        self.output(self.emit(of, f"extractvalue {both}, 0"))
        return self.emit(of.of_width(1), f"extractvalue {both}, 1")

    def float_arithmetic(self, of: Type) -> Value:
        name = self.chance.choice("fadd fsub fmul fdiv frem fneg fabs sqrt floor ceil trunc rint round copysign "
                                  "minnum maxnum minimum maximum".split())
        first = self.operand(of)
        if name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
            return self.binary(name, first, self.operand(of, 0.2))
        if name == "fneg":
            return self.emit(of, f"fneg {first}")
        if name == "copysign":
            return self.apply(name, of, first, self.without_nan(self.operand(of)))
        if name in ("minnum", "maxnum"):
            # Arithmetic quiets a NaN, and adding 0 hides which of two zeros was chosen.
            zero = Value(of, "zeroinitializer")
            quiet = [self.binary("fadd", value, zero) for value in (first, self.operand(of))]
            return self.apply(name, of, *quiet)
        if name in ("minimum", "maximum"):
            return self.apply(name, of, first, self.operand(of))
        return self.apply(name, of, first)

    def compare(self, of: Type) -> Value:
        test = (f"fcmp {self.chance.choice(_FLOAT_TESTS)}" if of.is_float
                else f"icmp {self.chance.choice(_INTEGER_TESTS)}")
        return self.binary(test, self.operand(of), self.operand(of, 0.3))

    def condition(self, lanes: int) -> Value:
        if self.chance.random() < 0.3:
            return self.operand(Type("i1", lanes))
        return self.compare(self.chance.choice([self.integer_type, self.float_type])(lanes))

    def select(self, of: Type) -> Value:
        condition = self.condition(self.chance.choice([1, of.lanes, of.lanes]))
        chosen = self.choose(condition, self.operand(of, 0.3), self.operand(of, 0.3))
        return self.emit(of, f"freeze {chosen}") if self.chance.random() < 0.2 else chosen

    def merge(self, of: Type) -> Value:
        condition, first = self.condition(1), self.operand(of, 0.2)
        before, side, self.block = self.block, f"side{len(self.lines)}", f"join{len(self.lines)}"
        self.lines += [f"  br {condition}, label %{side}, label %{self.block}", f"{side}:"]
        second = self.operand(of, 0.2)
        self.lines += [f"  br label %{self.block}", f"{self.block}:"]
        return self.emit(of, f"phi {of} [{first.name}, %{before}], [{second.name}, %{side}]")

    def call(self, of: Type) -> Value:
        """Passes a value through both compilers' builds of a function, among other arguments."""
        if of == Type("double", 3):
            return self.operand(of)  # llc returns the third lane on the x87 stack; see docs/compatibility.md.
        arguments = [self.operand(self.any_type(), 0.5) for _ in range(self.chance.randrange(4))]
        position = self.chance.randint(0, len(arguments))
        arguments.insert(position, self.operand(of))
        is_integer = of.lanes == 1 and not of.is_float
        extension = self.chance.choice(["", "zeroext", "signext"]) if is_integer else ""
        types = [f"{value.type} {extension if index == position else ''}" for index, value in enumerate(arguments)]
        name = f"{self.name}_helper{len(self.helpers)}"
        parameters = ", ".join(f"{each} %p{index}" for index, each in enumerate(types))
        self.helpers += [f"define {extension} {of} @$self_{name}({parameters}) {{ ret {of} %p{position} }}",
                         f"declare {extension} {of} @$other_{name}({parameters})"]
        passed = ", ".join(f"{each} {value.name}" for each, value in zip(types, arguments))
        self.output(self.emit(of, f"call {extension} {of} @expected_{name}({passed})"))
        return self.emit(of, f"call {extension} {of} @actual_{name}({passed})")

    def resize(self, of: Type) -> Value:
        to = self.integer_type(of.lanes)
        return self.convert("trunc" if to.width < of.width else self.chance.choice(["zext", "sext"]),
                            self.operand(of), to)

    def bitcast(self, of: Type) -> Value:
        elements = [f"i{width}" for width in (1, 4, 8, 16, 24, 32, 64, of.bits)] + ["float", "double"]
        element = Type(self.chance.choice([each for each in elements if of.bits % Type(each).width == 0
                                           and of.bits // Type(each).width <= 32 or each == f"i{of.bits}"]))
        if element.width > 256:
            return self.operand(of)
        return self.convert("bitcast", self.without_nan(self.operand(of)),
                            Type(element.element, of.bits // element.width))

    def to_float(self, of: Type) -> Value:
        to = self.float_type(of.lanes)
        if to.element == "bfloat" and of.element != "float" or of.is_float and of.width == to.width:
            return self.operand(of)
        if of.width > 128 and to.width <= 32:
            return self.operand(of)  # llc does not round these to infinity.
        if of.is_float:
            return self.convert("fpext" if to.width > of.width else "fptrunc", self.operand(of), to)
        return self.convert(self.chance.choice(["sitofp", "uitofp"]), self.operand(of), to)

    def to_integer(self, of: Type) -> Value:
        to, is_signed = self.integer_type(of.lanes), self.chance.random() < 0.5
        source, zero = self.operand(of), Value(of, "zeroinitializer")
        source = source if is_signed else self.apply("fabs", of, source)
        wide = Type("fp128" if of.width > 64 else "double", of.lanes)
        magnitude = self.apply("fabs", wide, self.convert("fpext", source, wide))
        exponent = to.width - is_signed
        limit = (f"0xL{0:016X}{(16383 + exponent) << 48:016X}" if of.width > 64
                 else f"0x{(1023 + exponent) << 52:016X}")
        fits = self.binary("fcmp olt", magnitude, splat(wide, limit))
        return self.convert("fptosi" if is_signed else "fptoui", self.choose(fits, source, zero), to)

    def broadcast(self, scalar: Value, to: Type) -> Value:
        first = self.emit(to, f"insertelement {to} poison, {scalar}, i32 0")
        return self.emit(to, f"shufflevector {first}, {to} poison, {to.of_width(32)} zeroinitializer")

    def build(self, of: Type) -> Value:
        element = Type(of.element)
        to = Type(of.element, of.lanes if of.lanes > 1 else self.chance.choice([2, 3, 4]))
        if of.element in ("x86_fp80", "bfloat", "fp128") or of.width > 128:
            return self.operand(of)
        if self.chance.random() < 0.4:
            return self.broadcast(self.operand(element), to)
        vector = Value(to, "poison")
        for lane in range(to.lanes):
            scalar = self.constant(element) if self.chance.random() < 0.1 else self.input(element)
            vector = self.emit(to, f"insertelement {vector}, {scalar}, i64 {lane}")
        return vector

    def lane(self, of: Type) -> Value:
        if self.chance.random() < 0.25:
            return self.binary("urem", self.input(Type("i32")), of.lanes)
        return splat(Type("i32"), self.chance.randrange(of.lanes))

    def extract(self, of: Type) -> Value:
        return self.emit(Type(of.element), f"extractelement {self.operand(of)}, {self.lane(of)}")

    def insert(self, of: Type) -> Value:
        element = self.operand(Type(of.element), 0.2)
        return self.emit(of, f"insertelement {self.operand(of, 0.2)}, {element}, {self.lane(of)}")

    def shuffle(self, of: Type) -> Value:
        count = self.chance.choice([of.lanes] * 20 + [n for n in _LANES if n * of.width <= 8 * SLOT_BYTES])
        start, reach = self.chance.randrange(2 * of.lanes), self.chance.choice([of.lanes, 2 * of.lanes])
        patterns: list[Callable[[int], int]] = [
            lambda lane: self.chance.randrange(reach), lambda lane: start, lambda lane: start + lane,
            lambda lane: of.lanes - 1 - lane, lambda lane: 2 * lane + start % 2, lambda lane: lane ^ start,
            lambda lane: lane // 2 + lane % 2 * of.lanes, lambda lane: lane + self.chance.choice([0, of.lanes])]
        pattern = self.chance.choice(patterns)
        mask = ", ".join(f"i32 {pattern(lane) % (2 * of.lanes)}" for lane in range(count))
        return self.emit(Type(of.element, count),
                         f"shufflevector {self.operand(of)}, {self.operand(of, 0.3)}, <{count} x i32> <{mask}>")

    def reduce(self, of: Type) -> Value:
        if of.is_float:
            return self.extract(of)
        name = self.chance.choice("add mul and or xor smin smax umin umax".split())
        return self.apply(f"vector.reduce.{name}", Type(of.element), self.operand(of))
