"""Small functions that provoke the passes on generic code, and their near misses.

Each is the body of `i64 (i64 %a, i64 %b, ptr %m)`, where %m points to 384 aligned bytes.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Case:
    name: str
    body: str
    pivot: int = 0


class Code:
    """Writes instructions, and names their results."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def __call__(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def add(self, *lines: str) -> None:
        self.lines += lines

    def resize(self, value: str, old: int, new: int, extension: str = "zext") -> str:
        return value if old == new else self(f"{'trunc' if new < old else extension} i{old} {value} to i{new}")

    def at(self, offset: int, base: str = "%m") -> str:
        return self(f"getelementptr i8, ptr {base}, i64 {offset}")

    def load(self, bits: int, offset: int) -> str:
        return self(f"load i{bits}, ptr {self.at(offset)}, align 1")

    def store(self, bits: int, value: str | int, offset: int, base: str = "%m") -> None:
        self.add(f"store i{bits} {value}, ptr {self.at(offset, base)}, align 1")

    def finish(self, name: str, result: str = "0", bits: int = 64, pivot: int = 0) -> Case:
        self.add(f"ret i64 {self.resize(result, bits, 64)}")
        return Case(name, "\n".join(self.lines), pivot)


def signed(number: int, bits: int) -> int:
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def constants(random: Random, bits: int) -> list[int]:
    top = 2 ** (bits - 1)
    numbers = [*range(1, 34), 45, 60, 63, 65, 72, 81, 100, 641, 1000, 65521, 1000000007, top // 2, top - 1, top,
               top + 1, -2, -3, -7, -8, -10, *(random.getrandbits(size) for size in range(6, bits + 1, 3))]
    return sorted({signed(number, bits) for number in numbers} - {0, -1})


def divisions(random: Random) -> Iterator[Case]:
    for bits, op in itertools.product((8, 16, 24, 32, 40, 64), ("sdiv", "udiv", "srem", "urem", "mul")):
        for constant in constants(random, bits):
            code = Code()
            result = code(f"{op} i{bits} {code.resize('%a', 64, bits)}, {constant}")
            yield code.finish(f"{op} i{bits} {constant}", result, bits, abs(constant))
    for bits, op in itertools.product((16, 32, 64), ("srem", "urem")):
        for constant in constants(random, bits):
            code, predicate = Code(), random.choice(("eq", "ne"))
            remainder = code(f"{op} i{bits} {code.resize('%a', 64, bits)}, {constant}")
            yield code.finish(f"{op} i{bits} {constant} {predicate} 0", code(f"icmp {predicate} i{bits} {remainder}, 0"), 1,
                              abs(constant))
    for bits, op, constant in itertools.product((16, 32, 64), ("sdiv", "udiv"), (3, 8, 24, 56, -8, -12, 1000)):
        code = Code()
        factor = code.resize(code.resize("%a", 64, bits - 11), bits - 11, bits, "sext" if op == "sdiv" else "zext")
        if constant > 0 or op == "sdiv":
            product = code(f"mul i{bits} {factor}, {constant}")
            yield code.finish(f"{op} exact i{bits} {constant}", code(f"{op} exact i{bits} {product}, {constant}"), bits)
    for bits, op, constant in itertools.product((16, 32), ("sdiv", "udiv", "srem", "urem", "mul"), (2, 7, 10, 16, -5)):
        code, vector = Code(), f"<{128 // bits} x i{bits}>"
        code.store(64, "%a", 0)
        result = code(f"{op} {vector} {code(f'load {vector}, ptr %m')}, splat (i{bits} {constant})")
        code.add(f"store {vector} {result}, ptr %m")
        yield code.finish(f"{op} {vector} {constant}", pivot=abs(constant))
    for sign, ops in itertools.product("su", (["div"], ["rem"], ["div", "rem"], ["rem", "div"])):
        code = Code()
        divisor = code(f"or i64 {code('and i64 %b, -3')}, 1")
        for index, result in enumerate([code(f"{sign}{op} i64 %a, {divisor}") for op in ops]):
            code.store(64, result, 8 * index)
        yield code.finish(f"{sign} {' '.join(ops)} by a variable")


def switch(random: Random, name: str, bits: int, values: list[int], targets: int, mask: int = -1,
           is_complete: bool = False) -> Case:
    code = Code()
    value = code.resize("%a", 64, bits, "sext")
    if mask != -1:
        value = code(f"and i{bits} {value}, {mask}")
    values = sorted({signed(number, bits) for number in values})
    arms = " ".join(f"i{bits} {number}, label %to{random.randrange(targets)}" for number in values)
    weights = "".join(f", i32 {random.choice((0, 1, 50, 100000))}" for _ in range(len(values) + 1))
    profile = f', !prof !{{!"branch_weights"{weights}}}' if random.random() < 0.3 else ""
    code.add(f"switch i{bits} {value}, label %default [{arms}]{profile}")
    code.add("default:", "unreachable" if is_complete else "ret i64 -1")
    for target in range(1, targets):
        code.add(f"to{target}:", f"ret i64 {target}")
    code.add("to0:", "%passed = phi i64 " + ", ".join(["[%b, %entry]"] * arms.count("%to0")) if "%to0" in arms
             else "%passed = add i64 0, 0")
    return code.finish(name, "%passed", pivot=random.choice(values) % 2**64)


def switches(random: Random) -> Iterator[Case]:
    for index in range(500):
        bits = random.choice((1, 3, 8, 8, 16, 32, 32, 33, 64, 128))
        values: list[int] = []
        for _ in range(random.choice((1, 1, 2, 5))):
            start = random.choice((0, 1, -20, 90, 2 ** (min(bits, 64) - 1) - 70, 1 << random.randrange(min(bits, 63))))
            spread = random.choice((3, 8, 31, 64, 69))
            values += [start + random.randrange(spread) for _ in range(random.choice((1, 2, 4, 9, 40)))]
        mask = random.choice((-1, -1, 15, 127)) if bits >= 8 else -1
        yield switch(random, f"switch {index}", bits, values, random.choice((1, 2, 3, 9)), mask)
    for mask, targets in itertools.product((1, 3, 7, 63), (2, 3, 9)):
        yield switch(random, f"complete switch {mask} {targets}", 32, list(range(mask + 1)), targets, mask, True)
    for step in (1, 1000):
        yield switch(random, f"huge switch {step}", 32, [step * number for number in range(20000)], 50)


def blocks(_: Random) -> Iterator[Case]:
    for size in (*range(36), 47, 48, 63, 64, 65, 100, 128, 129):
        for name, source in (("memcpy", 150), ("memmove", 1), ("memmove", 8), ("memcpy", None)):
            code = Code()
            origin = code.at(source) if source else "getelementptr (i8, ptr @text, i64 1)"
            code.add(f"call void @llvm.{name}(ptr {code.at(3)}, ptr {origin}, i64 {size}, i1 false)")
            yield code.finish(f"{name} {size} from {source}")
        for byte in ("0", "-85", "%v0"):
            code = Code()
            code.resize("%a", 64, 8)
            code.add(f"call void @llvm.memset(ptr {code.at(3)}, i8 {byte}, i64 {size}, i1 false)")
            yield code.finish(f"memset {size} to {byte}")
        for name, other in itertools.product(("bcmp", "memcmp"), ("@text", "%v0")):
            code = Code()
            code.at(200)
            code.add(f"call void @llvm.memcpy(ptr %m, ptr {other}, i64 140, i1 false)")
            code.store(8, 0, 0, code(f"getelementptr i8, ptr %m, i64 {code('and i64 %a, 255')}"))
            order = code(f"call i32 @{name}(ptr %m, ptr {other}, i64 {size})")
            yield code.finish(f"{name} {size} with {other}", code(f"icmp eq i32 {order}, 0"), 1)
        for predicate in ("slt", "sgt"):
            code = Code()
            code.add(f"call void @llvm.memcpy(ptr %m, ptr {code.at(200)}, i64 140, i1 false)")
            for place in ("%a", "%b"):
                code.store(8, 128, 0, code(f"getelementptr i8, ptr %m, i64 {code(f'and i64 {place}, 31')}"))
            order = code(f"call i32 @memcmp(ptr %m, ptr %v0, i64 {size})")
            yield code.finish(f"memcmp {size} {predicate}", code(f"icmp {predicate} i32 {order}, 0"), 1)


def accesses(random: Random) -> Iterator[Case]:
    for index in range(600):
        code = Code()
        size, count = random.choice((1, 1, 2, 4, 8)), random.choice((2, 2, 3, 4, 8))
        bits, is_reversed = 8 * size, random.random() < 0.4
        offsets = [16 + size * position + (random.random() < 0.05) for position in range(count)]
        shifts = [bits * (count - 1 - position if is_reversed else position) % 64 for position in range(count)]
        pieces = random.sample(list(zip(offsets, shifts)), count)
        alias = code(f"getelementptr i8, ptr %m, i64 {code('and i64 %a, 31')}")
        kind, distance, result = random.choice(("or", "constant", "zero", "piece", "copy")), random.randint(-9, 40), "0"
        loaded = [code.load(bits, offset + distance) for offset, _ in pieces] if kind == "copy" else []
        for position, (offset, shift) in enumerate(pieces):
            if random.random() < 0.05:
                code.store(8, 77, 0, alias)
            if random.random() < 0.05:
                code.store(16, code(f"load i16, ptr {alias}, align 1"), random.randrange(16, 32))
            if kind == "or":
                part = code(f"shl i64 {code.resize(code.load(bits, offset), bits, 64)}, {shift}")
                result = code(f"or i64 {result}, {part}") if position else part
            elif kind == "piece":
                code.store(bits, code.resize(code(f"lshr i64 %b, {shift}"), 64, bits), offset)
            elif kind == "copy":
                code.store(bits, loaded[position], offset)
            else:
                code.store(bits, signed(random.getrandbits(bits), bits) if kind == "constant" else 0, offset)
        yield code.finish(f"{kind} {index}", result)
    for bits, op, change in itertools.product((16, 32, 64), ("and", "or", "xor"), (0x80, 0x100, 0x180, 0x8000, 1 << 63)):
        code = Code()
        constant = signed(~change if op == "and" else change, bits)
        code.store(bits, code(f"{op} i{bits} {code.load(bits, 8)}, {constant}"), 8)
        yield code.finish(f"update {op} i{bits} {change}")


def expressions(random: Random) -> Iterator[Case]:
    """Chains of the operations that the local rewrites look through."""
    for index in range(2500):
        code = Code()
        bits = random.choice((8, 16, 32, 64))
        value = code.load(bits, 8) if random.random() < 0.4 else code.resize("%a", 64, bits)
        for _ in range(random.randint(2, 5)):
            constant = signed(random.choice((0, 1, -1, 3, 8, 24, 63, 128, 255, 256, 0xff00, 0xffff, 2**31, 2**32 - 1,
                                             2**32, 2**63)), bits)
            count = random.choice((1, 3, 8, 16, 24, 32, 48, 56)) % bits
            kind = random.randrange(9)
            if kind < 2:
                value = code(f"{random.choice(('add', 'sub', 'mul', 'and', 'and', 'or'))} i{bits} {value}, {constant}")
            elif kind < 4:
                value = code(f"{random.choice(('shl', 'lshr', 'ashr'))} i{bits} {value}, {count}")
            elif kind < 6:
                old, bits = bits, random.choice((8, 16, 32, 64))
                value = code.resize(value, old, bits, random.choice(("zext", "sext")))
            elif kind == 6:
                other = code.resize("%b", 64, bits)
                value = code(random.choice((f"add i{bits} {other}, {value}", f"sub i{bits} 0, {value}",
                                            f"call i{bits} @llvm.fshl(i{bits} {value}, i{bits} {value}, i{bits} {other})")))
            elif kind == 7:
                predicate = random.choice(("eq", "ne", "slt", "sgt", "ult", "ugt"))
                test = code(f"icmp {predicate} i{bits} {value}, {random.choice((0, constant))}")
                test = code(random.choice((f"freeze i1 {test}", f"xor i1 {test}, true", f"and i1 {test}, true")))
                arms = random.sample((constant, signed(constant + 2**count, bits)), 2)
                value = code(f"select i1 {test}, i{bits} {arms[0]}, i{bits} {arms[1]}")
            else:
                code.store(bits, random.choice((value, "5")), 8)
        yield code.finish(f"expression {index}", value, bits)


def narrow_sums(_: Random) -> Iterator[Case]:
    for op, up, down, term in itertools.product(("ashr", "lshr"), (32, 40, 48), (29, 32, 48), (5 << 48, -1 << 32, 9)):
        code = Code()
        total = code(f"add i64 {code(f'shl i64 %a, {up}')}, {term}")
        yield code.finish(f"{op} {up} {down} {term}", code(f"{op} i64 {total}, {down}"))


def narrow_vectors(_: Random) -> Iterator[Case]:
    """Arithmetic on lanes that were extended, and are cut down again."""
    for bits, lanes, first, second, kind in itertools.product(
            (8, 16, 32), (4, 8, 16), ("zext", "sext"), ("zext", "sext", ""), ("product", "high", "mean", "distance", "clamped")):
        code, narrow, wide = Code(), f"<{lanes} x i{bits}>", f"<{lanes} x i{2 * bits}>"
        a = code(f"{first} {narrow} {code(f'load {narrow}, ptr %m, align 1')} to {wide}")
        b = code(f"load {narrow if second else wide}, ptr {code('getelementptr i8, ptr %m, i64 128')}, align 1")
        b = code(f"{second} {narrow} {b} to {wide}") if second else b
        match kind:
            case "product" | "high":
                value = code(f"mul {wide} {a}, {b}")
                value = code(f"lshr {wide} {value}, splat (i{2 * bits} {bits})") if kind == "high" else value
            case "mean":
                value = code(f"add {wide} {code(f'add {wide} {a}, {b}')}, splat (i{2 * bits} 1)")
                value = code(f"lshr {wide} {value}, splat (i{2 * bits} 1)")
            case "distance":
                value = code(f"call {wide} @llvm.abs({wide} {code(f'sub {wide} {a}, {b}')}, i1 false)")
            case _:
                value = code(f"call {wide} @llvm.usub.sat({wide} {a}, {wide} {b})")
        result = f"{wide} {value}" if kind in ("product", "distance") else f"{narrow} {code(f'trunc {wide} {value} to {narrow}')}"
        code.add(f"store {result}, ptr %m, align 1")
        yield code.finish(f"{kind} {narrow} {first} {second}")


def condition(random: Random, code: Code, depth: int) -> str:
    if depth == 0 or random.random() < 0.2:
        bit = code(f"and i64 {random.choice(('%a', '%b'))}, {1 << random.randrange(6)}")
        return code(f"icmp eq i64 {bit}, 0")
    left, right = condition(random, code, depth - 1), condition(random, code, depth - 1)
    constant = random.choice(("true", "false"))
    return code(random.choice((f"and i1 {left}, {right}", f"or i1 {left}, {right}", f"xor i1 {left}, true",
                               f"select i1 {left}, i1 {right}, i1 {constant}",
                               f"select i1 {left}, i1 {constant}, i1 {right}")))


def branches(random: Random) -> Iterator[Case]:
    for index in range(200):
        code = Code()
        code.add(f"br i1 {condition(random, code, 3)}, label %middle, label %join", "middle:")
        inner = condition(random, code, 2)
        code.add("br label %join", "join:")
        code.add(f"%flag = phi i1 [{random.choice(('true', 'false'))}, %entry], [{inner}, %middle]",
                 "%carried = phi i64 [%a, %entry], [%b, %middle]", "br i1 %flag, label %taken, label %end", "taken:")
        code.store(64, random.choice(("%a", "%carried")), 0)
        weights = random.choice(("i32 1, i32 2000", "i32 2000, i32 1", "i32 1, i32 1"))
        chosen = code(f'select i1 {condition(random, code, 1)}, i64 %a, i64 7, !prof !{{!"branch_weights", {weights}}}')
        code.add("br label %end", "end:", f"%result = phi i64 [%carried, %join], [{chosen}, %taken]")
        yield code.finish(f"branch {index}", "%result")


def loops(_: Random) -> Iterator[Case]:
    for stride, step, index, keeps in itertools.product((3, 8, 12, 16), (1, -1, 2), ("%i", "%next"), (False, True)):
        code = Code()
        span = code(f"mul i32 {code('add i32 1, ' + code('and i32 7, ' + code.resize('%a', 64, 32)))}, {step}")
        start = 0 if step > 0 else 10
        limit = code.resize(code(f"add i32 {span}, {start}"), 32, 64)
        code.add("br label %loop", "loop:", f"%i = phi i64 [{start}, %entry], [%next, %loop]",
                 "%sum = phi i64 [0, %entry], [%total, %loop]", f"%next = add i64 %i, {step}")
        address = code(f"getelementptr [{stride} x i8], ptr %m, i64 {index}, i64 1")
        loaded = code(f"load i64, ptr {address}, align 1")
        code.store(8, code.resize("%sum", 64, 8), 2, address)
        code.add(f"%total = add i64 {code(f'xor i64 %sum, {loaded}')}, {code('mul i64 %b, 1001')}")
        code.add(f"br i1 {code(f'icmp eq i64 %next, {limit}')}, label %end, label %loop", "end:")
        result = code("add i64 %total, %i") if keeps else "%total"
        yield code.finish(f"loop {stride} {step} {index} {keeps}", result)


def strided_loops(random: Random) -> Iterator[Case]:
    """Products of a counter and a variable, as unrolling leaves them, some of them under a condition."""
    for index in range(200):
        code, bits, step = Code(), random.choice((32, 64)), random.choice((1, 2, 4, -1))
        factor, start = code.resize("%b", 64, bits), code(f"and i{bits} {code.resize('%a', 64, bits)}, 60")
        limit = code(f"add i{bits} {start}, {5 * step}")

        def mix(total: str) -> str:
            for offset in random.choice(((0,), (1,), range(step), (0, 2, 3), (1, 0))):
                count = code(f"{'or disjoint' if 0 < offset < step else 'add'} i{bits} %i, {offset}") if offset else "%i"
                product = code(f"mul i{bits} " + ", ".join(random.sample((count, factor), 2)))
                total = code(f"xor i{bits} {code(f'mul i{bits} {total}, 3')}, {product}")
            return total

        code.add("br label %loop", "loop:", f"%i = phi i{bits} [{start}, %entry], [%next, %latch]",
                 f"%sum = phi i{bits} [1, %entry], [%total, %latch]")
        always = mix("%sum")
        code.add(f"br i1 {code(f'trunc i{bits} {always} to i1')}, label %sometimes, label %latch", "sometimes:")
        sometimes = mix(always)
        code.add("br label %latch", "latch:", f"%joined = phi i{bits} [{always}, %loop], [{sometimes}, %sometimes]")
        code.add(f"%total = add i{bits} {mix('%joined')}, 1", f"%next = add i{bits} %i, {step}")
        code.add(f"br i1 {code(f'icmp eq i{bits} %next, {limit}')}, label %end, label %loop", "end:")
        yield code.finish(f"strided loop {index}", "%total", bits)


FAMILIES: tuple[Callable[[Random], Iterator[Case]], ...] = (
    divisions, switches, blocks, accesses, expressions, narrow_sums, narrow_vectors, branches, loops,
    strided_loops)
