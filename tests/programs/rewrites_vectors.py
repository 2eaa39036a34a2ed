"""Cases for rewrites.py that provoke the rewrites of vectors, at lengths below, at and above a register's."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random

from tests.programs.rewrites_cases import Case, Code

LENGTHS = (2, 3, 4, 8, 16)


class Vectors(Code):
    def __init__(self, lanes: int) -> None:
        super().__init__()
        self.lanes = lanes

    def type(self, bits: int) -> str:
        return f"<{self.lanes} x i{bits}>"

    def input(self, bits: int, offset: int = 0) -> str:
        """Random lanes, but for the first and the last, which take the driver's edge values."""
        vector = self(f"load {self.type(bits)}, ptr {self.at(offset)}, align 1")
        for lane, source in ((0, "%b" if offset else "%a"), (self.lanes - 1, "%a")):
            element = self.resize(source, 64, bits)
            vector = self(f"insertelement {self.type(bits)} {vector}, i{bits} {element}, i32 {lane}")
        return vector

    def apply(self, operation: str, bits: int, left: str, right: str | int) -> str:
        vector = self.type(bits)
        right = f"splat (i{bits} {right})" if isinstance(right, int) else right
        if operation.endswith(("min", "max")):
            return self(f"call {vector} @llvm.{operation}({vector} {left}, {vector} {right})")
        return self(f"{operation} {vector} {left}, {right}")

    def convert(self, operation: str, value: str, old: int, new: int) -> str:
        return self(f"{operation} {self.type(old)} {value} to {self.type(new)}")

    def shuffle(self, vector: str, left: str, right: str, lanes: Sequence[int]) -> str:
        mask = ", ".join(f"i32 {lane}" for lane in lanes)
        return self(f"shufflevector {vector} {left}, {vector} {right}, <{len(lanes)} x i32> <{mask}>")

    def result(self, name: str, bits: int, value: str, pivot: int = 0) -> Case:
        self.add(f"store {self.type(bits)} {value}, ptr %m, align 1")
        return self.finish(f"{name} {self.type(bits)}", pivot=pivot)

    def narrow_factor(self, random: Random, bits: int, offset: int) -> str:
        """Lanes that just fit a half or a quarter of their width, or just fail to."""
        part = bits // random.choice((2, 2, 4) if bits > 16 else (2,))
        match random.choice(("zext", "sext", "zext", "sext", "and", "umin", "lshr", "ashr", "add", "sub")):
            case "zext" | "sext" as extension:
                return self.convert(extension, self.input(part, offset), part, bits)
            case "and" | "umin" as limit:
                return self.apply(limit, bits, self.input(bits, offset), (1 << part + random.randint(-1, 1)) - 1)
            case "lshr" | "ashr" as shift:
                return self.apply(shift, bits, self.input(bits, offset), bits - part + random.randint(-1, 1))
            case operation:
                left, right = (self.convert(random.choice(("zext", "sext")), self.input(part, place), part, bits)
                               for place in (offset, offset + 64))
                return self.apply(operation, bits, left, right)


def vector_products(random: Random) -> Iterator[Case]:
    for index in range(900):
        code, bits = Vectors(random.choice(LENGTHS)), random.choice((16, 32, 32, 32, 64, 64))
        half = bits // 2
        left = code.narrow_factor(random, bits, 0)
        power = 1 << random.choice((half // 2, half - 1, half, bits - 2))
        edge = random.choice((power, -power)) + random.randint(-2, 1)
        constant = random.choice((edge, edge, (1 << bits - 1) - 1, 3, 7, 10, 14, 77, 150, -5))
        right = random.choice((constant, constant, left, None, None, None))
        value = code.apply("mul", bits, left, code.narrow_factor(random, bits, 128) if right is None else right)
        if index % 4 == 0:
            value, bits = code.convert("trunc", code.apply("lshr", bits, value, half), bits, half), half
        yield code.result(f"product {index}", bits, value, 1 << half - 1)


def vector_ranges(random: Random) -> Iterator[Case]:
    """Random expressions whose lanes are near the limits that products, comparisons and truncations look for."""
    for index in range(700):
        code, bits = Vectors(random.choice(LENGTHS)), random.choice((16, 32, 32, 64))
        vector, half = code.type(bits), bits // 2
        values = [code.narrow_factor(random, bits, offset) for offset in (0, 32, 64)]
        halves = f"<{2 * code.lanes} x i{half}>"
        kept = ", ".join(f"i{half} {0 if lane % 2 and random.random() < 0.95 else -1}" for lane in range(2 * code.lanes))
        masked = code(f"and {halves} {code(f'bitcast {vector} {code.input(bits, 16)} to {halves}')}, <{kept}>")
        turned = code.shuffle(halves, masked, masked, range(2, 2 * code.lanes + 2))
        values.append(code(f"bitcast {halves} {turned} to {vector}"))
        for _ in range(random.randint(1, 4)):
            left, right = random.choice(values), random.choice((*values, 5, -3, 1 << half, -7 << half))
            match random.choice(("or", "xor", "smin", "smax", "add", "mul", "mul", "shl", "lshr", "abs", "select")):
                case "shl" | "lshr" as shift:
                    value = code.apply(shift, bits, left, random.choice((1, half - 1, half, bits - 2)))
                case "abs":
                    value = code(f"call {vector} @llvm.abs({vector} {left}, i1 false)")
                case "select":
                    test = code.apply(f"icmp {random.choice(('ult', 'ule', 'ugt', 'uge'))}", bits, left, right)
                    one, other = random.sample((*values, "zeroinitializer"), 2)
                    value = code(f"select {code.type(1)} {test}, {vector} {one}, {vector} {other}")
                case operation:
                    value = code.apply(operation, bits, left, right)
            values += [value, value]
        if index % 2:
            yield code.result(f"range {index}", half, code.convert("trunc", values[-1], bits, half), 1 << half - 1)
        else:
            yield code.result(f"range {index}", bits, code.apply("mul", bits, values[-1], random.choice(values)), 1 << half)


def vector_records(random: Random) -> Iterator[Case]:
    """Fields that are taken apart, extended, mixed, truncated and interleaved again."""
    for index in range(500):
        bits, stride = random.choice(((8, 2), (8, 3), (8, 4), (8, 4), (8, 8), (16, 2), (16, 4), (32, 2)))
        wide = random.choice([width for width in (16, 32, 64, bits * stride, bits * stride) if width > bits])
        code = Vectors(random.choice([lanes for lanes in LENGTHS if lanes * stride * bits <= 1024]))
        whole, count = f"<{code.lanes * stride} x i{bits}>", code.lanes
        records = code(f"load {whole}, ptr {code.at(index % 5)}, align 1")
        fields = [code.shuffle(whole, records, records, range(first, count * stride, stride)) for first in range(stride)]
        parts = []
        for _ in range(stride):
            left, right = (code.convert(random.choice(("zext", "sext")), random.choice(fields), bits, wide) for _ in "lr")
            mixed = code.apply("lshr", wide, code.apply(random.choice(("add", "mul")), wide, left, right),
                               random.choice((1, wide - bits)))
            parts.append(random.choice((*[code.convert("trunc", mixed, wide, bits)] * 4, random.choice(fields),
                                        f"splat (i{bits} -2)")))
        parts += [parts[0]] * (stride % 2)
        for length in (count, 2 * count, 4 * count)[:len(parts).bit_length() - 1]:
            parts = [code.shuffle(f"<{length} x i{bits}>", low, high, range(2 * length))
                     for low, high in zip(parts[::2], parts[1::2])]
        order = [field * count + lane for lane in range(count) for field in range(stride)]
        if index % 8 == 0:
            order[-1] = 0
        code.add(f"store {whole} {code.shuffle(f'<{2 * length} x i{bits}>', parts[0], parts[0], order)}, ptr %m, align 1")
        yield code.finish(f"records {index}")


def vector_runs(random: Random) -> Iterator[Case]:
    """More live vectors than registers, from memory that changes between a load and its extension."""
    for index in range(60):
        code = Vectors(random.choice((12, 16, 32)))
        values = []
        for offset in range(random.randint(3, 8)):
            loaded = code(f"load {code.type(8)}, ptr {code.at(offset)}, align 1")
            if random.random() < 0.2:
                code.store(8, code.resize("%a", 64, 8), offset + 9)
            values.append(code.convert(random.choice(("zext", "sext")), loaded, 8, 32))
        for _ in range(random.randint(5, 25)):
            operation = random.choice(("add", "sub", "xor", "mul", "smax"))
            values.append(code.apply(operation, 32, random.choice(values), random.choice(values)))
        total = values.pop()
        for value in random.sample(values, 5):
            total = code.apply("xor", 32, total, value)
        yield code.result(f"run {index}", 32, total)


def vector_clamps(random: Random) -> Iterator[Case]:
    orders = (("smax", "smin"), ("smin", "smax"), ("smax", "umin"), ("umin", "smax"), ("umin",), ("smin",))
    for (wide, narrow), lanes, order, is_signed in itertools.product(
            ((16, 8), (32, 8), (32, 16), (64, 16), (64, 32)), (*LENGTHS, 32), orders, (False, True)):
        if wide * lanes > 1024:
            continue
        least, most = (-1 << narrow - 1, (1 << narrow - 1) - 1) if is_signed else (0, (1 << narrow) - 1)
        for miss in (0, random.choice((-1, 1))):
            code, missed = Vectors(lanes), random.choice(order)
            count = random.choice((0, 1, wide - narrow - 1))
            value = code.apply(random.choice(("ashr", "lshr")), wide, code.input(wide), count)
            for bound in order:
                value = code.apply(bound, wide, value, (least if bound == "smax" else most) + miss * (bound == missed))
            value = code.convert("trunc", value, wide, narrow)
            yield code.result(f"clamp {wide} {order} {least} {miss}", narrow, value, most)


def vector_bits(random: Random) -> Iterator[Case]:
    for bits, lanes in itertools.product((8, 16, 32, 64), LENGTHS):
        vector = Vectors(lanes).type(bits)
        for name in ("ctpop", "bswap")[:1 + (bits > 8)]:
            code = Vectors(lanes)
            yield code.result(name, bits, code(f"call {vector} @llvm.{name}({vector} {code.input(bits)})"))
        for name, count in itertools.product(("fshl", "fshr"), (*range(0, bits + 9, 8), -8, 12)):
            code = Vectors(lanes)
            value = f"{vector} {code.input(bits)}"
            value = code(f"call {vector} @llvm.{name}({value}, {value}, {vector} splat (i{bits} {count}))")
            yield code.result(f"{name} {count}", bits, value)
        code = Vectors(lanes)
        counts = code.apply("and", bits, code.input(bits, 128), bits - 1)
        yield code.result("shl", bits, code.apply("shl", bits, code.input(bits), counts))
        for narrow, extension, count in itertools.product((8, 16, 32), ("sext", "zext"), (0, 2, 31, 32, 63)):
            if narrow < bits and count < bits:
                code = Vectors(lanes)
                value = code.apply("ashr", bits, code.convert(extension, code.input(narrow), narrow, bits), count)
                yield code.result(f"{extension} {narrow} {count}", bits, value)
        for start in range(1, lanes):
            code = Vectors(lanes)
            value = code.shuffle(vector, code.input(bits), code.input(bits, 128), range(start, start + lanes))
            yield code.result(f"window {start}", bits, value)
        code, value = Vectors(lanes), "poison"
        for lane in range(lanes):
            element = random.choice((-3, None, None, None)) or code.load(bits, 17 * lane)
            value = code(f"insertelement {vector} {value}, i{bits} {element}, i32 {lane}")
        yield code.result("build", bits, value)


def vector_floats(_: Random) -> Iterator[Case]:
    for (name, bits), lanes in itertools.product((("float", 32), ("double", 64)), (1, *LENGTHS)):
        floats = f"<{lanes} x {name}>"
        for operation, bound in itertools.product(
                ("minnum", "maxnum"), ("1.5", "0xFFF0000000000000", "0x7FF8000000000000")):
            code = Vectors(lanes)
            # Sets the bit that makes a NaN quiet, and for half of the lanes the exponent too.
            quiet, exponent = (1 << 22, 0xff << 23) if bits == 32 else (1 << 51, 0x7ff << 52)
            ones = code.apply("and", bits, code.apply("ashr", bits, code.input(bits, 128), bits - 1), exponent)
            source = code.apply("or", bits, code.apply("or", bits, code.input(bits), quiet), ones)
            value = code(f"bitcast {code.type(bits)} {source} to {floats}")
            value = code(f"call {floats} @llvm.{operation}({floats} {value}, {floats} splat ({name} {bound}))")
            is_nan = code(f"fcmp uno {floats} {value}, zeroinitializer")
            value = code(f"select {code.type(1)} {is_nan}, {floats} zeroinitializer, {floats} {value}")
            yield code.result(f"{operation} {bound}", bits, code(f"bitcast {floats} {value} to {code.type(bits)}"))
        for narrow, sign in itertools.product((8, 12, 16), "su"):
            code = Vectors(lanes)
            source = code.convert("trunc", code.input(32), 32, narrow)
            value = code(f"{sign}itofp {code.type(narrow)} {source} to {floats}")
            value = code(f"fadd {floats} {value}, splat ({name} 0.25)")
            value = code(f"fpto{sign}i {floats} {value} to {code.type(narrow)}")
            value = code.convert("zext", value, narrow, 32)
            yield code.result(f"fpto{sign}i {name} {narrow}", 32, value, 1 << narrow - 1)


def vector_updates(_: Random) -> Iterator[Case]:
    for bits, lanes, operation, keeps_left, predicate in itertools.product(
            (8, 32, 64), (2, 4, 16), ("add", "sub", "or", "xor"), (False, True), ("ult", "uge")):
        code = Vectors(lanes)
        vector, old, change = code.type(bits), code.input(bits), code.input(bits, 128)
        test = code.apply(f"icmp {predicate}", bits, code.apply("add", bits, old, -97), 26 if keeps_left else -100)
        new = code.apply(operation, bits, *((old, change) if keeps_left else (change, old)))
        value = code(f"select {code.type(1)} {test}, {vector} {new}, {vector} {old}")
        yield code.result(f"update {operation} {keeps_left} {predicate}", bits, value, 97)


def vector_sums(_: Random) -> Iterator[Case]:
    """A loop that accumulates bytes, and whose lanes are perhaps seen in some other way than their sum."""
    for bits, lanes, kind, seen in itertools.product(
            (16, 32, 64), (2, 4, 6, 8, 16, 32, 64), ("bytes", "loaded", "computed", "signed"),
            ("", "term", "%sum", "%total", "xor")):
        if seen and bits != 32:
            continue
        code = Vectors(lanes)
        vector, extension = code.type(bits), "sext" if kind == "signed" else "zext"
        code.add("br label %loop", "loop:", "%i = phi i64 [0, %entry], [%next, %loop]",
                 f"%sum = phi {vector} [splat (i{bits} -3), %entry], [%total, %loop]", "%next = add i64 %i, 1")
        left, right = (code.input(8, offset) if kind == "computed"
                       else code(f"load {code.type(8)}, ptr {code.at(offset)}, align 1")
                       for offset in (0, 128))
        code.store(8, code.resize(code("add i64 %a, %i"), 64, 8), 1)
        term = code.convert(extension, left, 8, bits)
        if kind != "bytes":
            difference = code.apply("sub", bits, term, code.convert(extension, right, 8, bits))
            term = code(f"call {vector} @llvm.abs({vector} {difference}, i1 false)")
        code.add(f"%total = {'sub' if bits == 64 else 'add'} {vector} %sum, {term}",
                 f"br i1 {code('icmp eq i64 %next, 3')}, label %end, label %loop", "end:")
        if seen not in ("", "xor"):
            code.add(f"store {vector} {term if seen == 'term' else seen}, ptr %m, align 1")
        total = code(f"call i{bits} @llvm.vector.reduce.add({vector} %total)")
        if seen == "xor":
            code.store(bits, code(f"call i{bits} @llvm.vector.reduce.xor({vector} %total)"), 0)
        yield code.finish(f"sum {vector} {kind} {seen.lstrip('%')}", total, bits)


VECTOR_FAMILIES: tuple[Callable[[Random], Iterator[Case]], ...] = (
    vector_products, vector_ranges, vector_records, vector_runs, vector_clamps, vector_bits, vector_floats,
    vector_updates, vector_sums)
