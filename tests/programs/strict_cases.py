"""Functions of one constrained operation each, with edge values and what the oracle expects of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import product
from operator import or_

from tests.programs import float_oracle as oracle
from tests.programs.float_oracle import DOUBLE, FLOAT, HALF, INEXACT, INVALID, Format

SLOT_BYTES = 32  # Of each operand in the input.
INTEGER_WIDTHS = (1, 8, 16, 32, 41, 64, 128, 200)
_EXACT = {"fpext", "fptosi", "fptoui", "fcmp", "fcmps", "minnum", "maxnum", "minimum", "maximum", "floor", "ceil",
          "trunc", "round", "roundeven", "lround", "llround"}  # These take no rounding mode.
_LIBRARY = {1: "sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10", 2: "pow atan2"}

Type = Format | int  # Or the width of an integer.


@dataclass(frozen=True)
class Expected:
    values: tuple[int | None, ...]  # None where any will do.
    flags: int
    rounding: int
    free_flags: int = 0


@dataclass(frozen=True)
class Case:
    name: str
    body: str  # Of a function that takes %in and %out.
    inputs: list[bytes]
    results: tuple[tuple[Type, int], ...]  # The type and the first bit of each.
    # For an input's position and a rounding mode. Without it, the function must do what the one before it does.
    expect: Callable[[int, int], Expected] | None


def width_of(of: Type) -> int:
    return of if isinstance(of, int) else of.width


def name_of(of: Type, lanes: int = 1) -> str:
    element = f"i{of}" if isinstance(of, int) else of.name
    return element if lanes == 1 else f"<{lanes} x {element}>"


def constrained(operation: str, result: str, *operands: str, exceptions: str = "strict") -> str:
    notes = [] if operation in _EXACT else ['metadata !"round.dynamic"']
    listed = ", ".join([*operands, *notes, f'metadata !"fpexcept.{exceptions}"'])
    return f"call {result} @llvm.experimental.constrained.{operation}({listed}) strictfp"


@cache
def edges(of: Format) -> list[int]:
    """The first six are enough for comparisons."""
    least_normal, largest = of.pack(1, 1 << of.precision - 1), of.pack(2 * of.bias, -1)
    one, half = of.nearest("1"), of.nearest(".8")
    return [one, 0, of.sign, of.quiet_nan, of.infinity + 1, of.infinity | of.sign, of.infinity, one | of.sign,
            one + 1, of.pack(of.bias - 1, -1), half, of.nearest("3"), of.nearest("-2.8"), of.nearest(f"1p-{of.precision}"),
            1, least_normal, least_normal + 1 | of.sign, (1 << of.precision - 1) - 1, largest, largest | of.sign]


def near(of: Format, text: str) -> list[int]:
    """The value and its neighbours, with both signs."""
    bits = of.nearest(text)
    if not 0 < bits < of.infinity:
        return []
    number = of.number(bits)
    around = [of.compute(step, [number, of.number(1)], rounding)[0]
              for step, rounding in (("add", oracle.UPWARD), ("sub", oracle.DOWNWARD))]
    return [each | sign for each in [bits, *around] for sign in (0, of.sign)]


def near_limits(of: Format, width: int) -> list[int]:
    texts = [f"{1 << bits:x}" for bits in (width - 1, width, 63)] + [f"{(1 << width - 1) + 1:x}", f"{(1 << width) - 1:x}.8"]
    return [*edges(of), *(bits for text in texts for bits in near(of, text))]


def near_range(of: Format, narrow: Format) -> list[int]:
    """Where the narrow format overflows, underflows or has a tie."""
    ones = (1 << narrow.precision + 1) - 1
    texts = [f"{ones:x}p{narrow.bias - narrow.precision}", f"1p{narrow.bias + 1}", f"{ones:x}p-{narrow.bias + narrow.precision}",
             f"1p{1 - narrow.bias - narrow.precision}", f"3p{1 - narrow.bias - narrow.precision}",
             f"{(1 << narrow.precision) + 1:x}p-3"]
    return [*edges(of), *(bits for text in texts for bits in near(of, text))]


def integers(width: int, to: Format) -> list[int]:
    tops = (to.precision, 16, 31, 63, 127, width - 2, width - 1)
    numbers = [(1 << top) + (1 << max(top - to.precision, 0)) * tie + step
               for top in tops if top >= 0 for tie in (0, 1) for step in (-1, 0, 1)]
    return sorted({sign * number % (1 << width) for number in [0, 1, 65519, 65520, *numbers] for sign in (1, -1)})


# For a lane's operands and a rounding mode: its value, its flags and those that it may or may not raise.
Meaning = Callable[[tuple[int, ...], int], tuple[int | None, int] | tuple[int | None, int, int]]


def case(name: str, code: str, to: Type, of: Type, lanes: int, operands: Sequence[tuple[int, ...]],
         meaning: Meaning | None, is_used: bool = True) -> Case:
    """The code gives %r from %a0 and its like. One lane has the edge values, and the others have 1."""
    arity, one = len(operands[0]), 1 if isinstance(of, int) else edges(of)[0]
    operands = operands if lanes == 1 or len(operands) < 100 else operands[lanes::7]
    rows = [[each if lane == position % lanes else (one,) * arity for lane in range(lanes)]
            for position, each in enumerate(operands)]
    inputs = [b"".join(sum(row[lane][index] << lane * width_of(of) for lane in range(lanes)).to_bytes(SLOT_BYTES, "little")
                       for index in range(arity)) for row in rows]

    def expect(position: int, rounding: int) -> Expected:
        outcomes = [(*meaning(each, rounding), 0) for each in rows[position]]
        return Expected(tuple(each[0] for each in outcomes) * is_used, reduce(or_, (each[1] for each in outcomes)), rounding,
                        reduce(or_, (each[2] for each in outcomes)))

    loads = [f"%p{n} = getelementptr i8, ptr %in, i64 {n * SLOT_BYTES}\n%a{n} = load {name_of(of, lanes)}, ptr %p{n}"
             for n in range(arity)]
    body = "\n".join([*loads, code, f"store {name_of(to, lanes)} %r, ptr %out" * is_used])
    results = tuple((to, lane * width_of(to)) for lane in range(lanes)) * is_used
    return Case(f"{name} {name_of(of, lanes)} to {name_of(to, lanes)}", body, inputs, results, meaning and expect)


def operation(name: str, to: Type, of: Type, lanes: int, operands: Sequence[tuple[int, ...]], meaning: Meaning | None,
              is_used: bool = True) -> Case:
    arguments = [f"{name_of(of, lanes)} %a{n}" for n in range(len(operands[0]))]
    return case(name if is_used else f"unused {name}", f"%r = {constrained(name, name_of(to, lanes), *arguments)}", to, of,
                lanes, operands, meaning, is_used)


def singly(values: Sequence[int]) -> list[tuple[int, ...]]:
    return [(value,) for value in values]


def arithmetic(name: str, to: Format, of: Format, operands: tuple[int, ...], rounding: int) -> tuple[int | None, int, int]:
    bits, flags = oracle.arithmetic(name, to, of, operands, rounding)
    if name.endswith("num") and (any(map(of.is_signalling, operands)) or not any(x % of.sign for x in operands)):
        return None, flags, 0
    # IEEE 754 leaves open whether zero times infinity is invalid if a quiet NaN is added.
    is_open = name == "fma" and of.is_nan(operands[2]) and {x % of.sign for x in operands[:2]} == {0, of.infinity}
    return bits, flags, INVALID * is_open


def arithmetic_cases(of: Format, lanes: int) -> Iterator[Case]:
    pairs, triples = [*product(edges(of), repeat=2)], [*product(edges(of), repeat=3)][::23]
    fractions = singly([*edges(of), *near(of, "1.8"), *near(of, f"1p{of.precision - 1}")])
    for names, operands in (("fadd fsub fmul fdiv", pairs), ("frem", pairs[::3]), ("fma", triples),
                            ("minnum maxnum minimum maximum", [*product(edges(of)[:8] + edges(of)[-2:], repeat=2)]),
                            (" ".join(["sqrt", "rint", *oracle.TO_INTEGRAL]), fractions)):
        for name in names.split():
            yield operation(name, of, of, lanes, operands, partial(arithmetic, name, of, of))
    yield operation("fdiv", of, of, lanes, pairs[::3], partial(arithmetic, "fdiv", of, of), is_used=False)
    # With these factors it does not matter whether the product is rounded.
    exact = [(a, edges(of)[7], c) for a, c in pairs[::3]]
    yield operation("fmuladd", of, of, lanes, exact, partial(arithmetic, "fma", of, of))


def comparison_cases(of: Format, lanes: int) -> Iterator[Case]:
    pairs, floats, truths = [*product(edges(of)[:6], repeat=2)], name_of(of, lanes), name_of(1, lanes)
    for predicate, name in product(oracle.PREDICATES, ("fcmp", "fcmps")):
        holds = f"%c = {constrained(name, truths, f'{floats} %a0', f'{floats} %a1', f'metadata !{chr(34)}{predicate}{chr(34)}')}\n"

        def test(operands: tuple[int, ...], _: int, predicate: str = predicate, name: str = name) -> tuple[bool, int]:
            return oracle.compare(predicate, name == "fcmps", of, *operands)

        def choose(operands: tuple[int, ...], rounding: int, test: Meaning = test) -> tuple[int, int]:
            outcome, flags = test(operands, rounding)
            return operands[not outcome], flags

        label = f"{name} {predicate}"
        yield case(label, holds + f"%r = zext {truths} %c to {name_of(32, lanes)}", 32, of, lanes, pairs, test)
        yield case(f"select {label}", holds + f"%r = select {truths} %c, {floats} %a0, {floats} %a1", of, of, lanes, pairs, choose)
        if predicate in ("oeq", "ult"):
            yield case(f"unused {label}", holds, 1, of, lanes, pairs, test, is_used=False)
        if lanes == 1:
            branches = "br i1 %c, label %yes, label %end\nyes:\nstore volatile i8 1, ptr %out\nbr label %end\nend:\n"
            yield case(f"branch {label}", holds + branches + "%r = load volatile i8, ptr %out", 8, of, 1, pairs, test)


def conversion_cases(of: Format, lanes: int, formats: Sequence[Format]) -> Iterator[Case]:
    for to in formats:
        if to != of and to.width * lanes <= 8 * SLOT_BYTES and (lanes == 1 or to.width <= 64):
            name = "fpext" if to.width > of.width else "fptrunc"
            yield operation(name, to, of, lanes, singly(near_range(of, min(to, of, key=width_of))),
                            partial(arithmetic, name, to, of))
    for width, is_signed in product(INTEGER_WIDTHS, (True, False)):
        if lanes > 1 and (width not in (8, 32, 64) or width * lanes > 8 * SLOT_BYTES):
            continue
        letter = "s" if is_signed else "u"
        yield operation(f"fpto{letter}i", width, of, lanes, singly(near_limits(of, width)),
                        lambda x, _, w=width, s=is_signed: oracle.to_integer(of, x[0], w, s))
        yield operation(f"{letter}itofp", of, width, lanes, singly(integers(width, of)),
                        lambda x, mode, w=width, s=is_signed: oracle.from_integer(of, x[0] - (s * x[0] >> w - 1 << w), mode))
    yield operation("fptosi", 32, of, lanes, singly(near_limits(of, 32)), lambda x, _: oracle.to_integer(of, x[0], 32, True),
                    is_used=False)
    for name in ("lrint", "llrint", "lround", "llround") * (lanes == 1):
        how = name.lstrip("l")
        # C lets lround be inexact, and the library's lrint is so at times when it is invalid.
        def rounded(x: tuple[int, ...], mode: int, how: str = how) -> tuple[int | None, int, int]:
            value, flags = oracle.to_integer(of, x[0], 64, True, how, mode)
            return value, flags, INEXACT * (how == "round" or value is None)

        yield operation(name, 64, of, 1, singly(near_limits(of, 8)), rounded)


def library_cases(of: Format) -> Iterator[Case]:
    """These are not rounded correctly, so each follows a plain call of the library, which it must match."""
    wide = FLOAT if of == HALF else of
    suffix, mode = {32: ("f", "sf"), 64: ("", "df"), 80: ("l", "xf"), 128: ("f128", "tf")}[wide.width]
    functions = [(name, name + suffix, arity, []) for arity, names in _LIBRARY.items() for name in names.split()]
    functions += [("ldexp", f"ldexp{suffix}", 1, ["i32 %n"]), ("powi", f"__powi{mode}2", 1, ["i32 %n"])]
    for name, callee, arity, more in functions:
        operands = [*product(edges(of)[::arity], repeat=arity)]
        count = "%n = load volatile i32, ptr @minus_three\n"
        lines = [f"%w{n} = " + (constrained("fpext", "float", f"half %a{n}") if of == HALF else f"freeze {of.name} %a{n}")
                 for n in range(arity)]
        passed = ", ".join([*(f"{wide.name} %w{n}" for n in range(arity)), *(each.replace(" ", " signext ") for each in more)])
        lines += [f"%w = call {wide.name} @{callee}({passed}) strictfp",
                  "%r = " + (constrained("fptrunc", "half", "float %w") if of == HALF else f"freeze {of.name} %w")]
        yield case(f"call of {callee}", count + "\n".join(lines), of, of, 1, operands, lambda *_: (None, 0, 0xff))
        arguments = [*(f"{of.name} %a{n}" for n in range(arity)), *more]
        yield case(name, f"{count}%r = {constrained(name, of.name, *arguments)}", of, of, 1, operands, None)


def cases(formats: Sequence[Format]) -> Iterator[Case]:
    vectors = [(HALF, 2), (FLOAT, 3), (FLOAT, 4), (FLOAT, 8), (DOUBLE, 2), (DOUBLE, 4)]
    for of, lanes in [*((of, 1) for of in formats), *vectors]:
        yield from arithmetic_cases(of, lanes)
        yield from comparison_cases(of, lanes)
        yield from conversion_cases(of, lanes, formats)
        if lanes == 1:
            yield from library_cases(of)
