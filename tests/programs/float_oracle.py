"""IEEE 754 results and exceptions, from the system's MPFR library. Values are the bits of their formats."""

import ctypes
from dataclasses import dataclass
from functools import cache, cached_property

INVALID, DIVIDE_BY_ZERO, OVERFLOW, UNDERFLOW, INEXACT = 1, 2, 4, 8, 16
# The result is inexact, and was tiny before it was rounded. Some machines raise underflow for that.
EARLY_UNDERFLOW = 32
TOWARD_ZERO, NEAREST, UPWARD, DOWNWARD = ROUNDINGS = range(4)  # As LLVM numbers them.
_MPFR_ROUNDING = {NEAREST: 0, TOWARD_ZERO: 1, UPWARD: 2, DOWNWARD: 3}
_UNBOUNDED = 1 << 20

mpfr = ctypes.CDLL("libmpfr.so.6")


def as_raised(flags: int, underflows_early: bool) -> int:
    """The five flags that a machine has."""
    return flags & ~EARLY_UNDERFLOW | UNDERFLOW * bool(underflows_early and flags & EARLY_UNDERFLOW)


class Number(ctypes.Structure):
    _fields_ = [("precision", ctypes.c_long), ("sign", ctypes.c_int), ("exponent", ctypes.c_long),
                ("limbs", ctypes.c_void_p)]

    def magnitude(self, scale: int) -> int:
        """That of a regular number, divided by 2^scale."""
        size = (self.precision + 63) // 64 * 8
        shift = self.exponent - 8 * size - scale
        limbs = int.from_bytes(ctypes.string_at(self.limbs, size), "little")
        return limbs << shift if shift >= 0 else limbs >> -shift


def _call(name: str, *arguments: Number | int | bytes) -> int:
    return getattr(mpfr, f"mpfr_{name}")(*(ctypes.byref(a) if isinstance(a, Number) else
                                           ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))


def _new(precision: int, text: str = "0") -> Number:
    number = Number()
    _call("init2", number, precision)
    _call("set_str", number, text.encode(), 16, 0)
    return number


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    precision: int

    @cached_property
    def stored(self) -> int:
        """How many bits lie below the exponent."""
        return self.precision if self.width == 80 else self.precision - 1

    @cached_property
    def bias(self) -> int:
        return (1 << self.width - self.stored - 2) - 1

    @cached_property
    def sign(self) -> int:
        return 1 << self.width - 1

    @cached_property
    def infinity(self) -> int:
        return self.pack(2 * self.bias + 1, 1 << self.precision - 1)

    @cached_property
    def quiet_nan(self) -> int:
        return self.infinity | 1 << self.precision - 2

    def pack(self, exponent: int, significand: int) -> int:
        return exponent << self.stored | significand % (1 << self.stored)

    def is_nan(self, bits: int) -> bool:
        return bits % self.sign > self.infinity

    def is_signalling(self, bits: int) -> bool:
        return self.infinity < bits % self.sign < self.quiet_nan

    @cache
    def number(self, bits: int) -> Number:
        exponent, fraction = divmod(bits % self.sign, 1 << self.stored)
        significand = fraction | (exponent != 0) << self.precision - 1
        text = ("@nan@" if self.is_nan(bits) else "@inf@" if exponent > 2 * self.bias
                else f"{significand:x}p{max(exponent, 1) - self.bias - self.precision + 1}")
        return _new(self.precision, "-" * (bits >= self.sign) + text)

    def bits(self, number: Number) -> int:
        sign = self.sign * (number.sign < 0)
        if _call("nan_p", number):
            return self.quiet_nan
        if not _call("regular_p", number):
            return sign | self.infinity * bool(_call("inf_p", number))
        exponent = max(number.exponent - 1 + self.bias, 0)
        return sign | self.pack(exponent, number.magnitude(max(exponent, 1) - self.bias - self.precision + 1))

    @cached_property
    def _result(self) -> Number:
        return _new(self.precision)

    def compute(self, function: str, operands: list[Number], rounding: int) -> tuple[int, int]:
        """The bits and the flags. A NaN among the operands raises nothing here."""
        result, mode = self._result, _MPFR_ROUNDING[rounding]
        _call(function, result, *operands, _MPFR_ROUNDING[TOWARD_ZERO])
        was_tiny = _call("regular_p", result) and result.exponent < 2 - self.bias
        _call("clear_flags")
        error = _call(function, result, *operands, mode)
        is_tiny = _call("regular_p", result) and result.exponent < 2 - self.bias
        _call("set_emin", 3 - self.bias - self.precision)
        _call("set_emax", self.bias + 1)
        error = _call("subnormalize", result, _call("check_range", result, error, mode), mode)
        _call("set_emin", -_UNBOUNDED)
        _call("set_emax", _UNBOUNDED)
        is_invalid = _call("nan_p", result) and not any(_call("nan_p", each) for each in operands)
        raised = {INVALID: is_invalid, DIVIDE_BY_ZERO: _call("divby0_p"), OVERFLOW: _call("overflow_p"),
                  UNDERFLOW: is_tiny and error, EARLY_UNDERFLOW: was_tiny and error, INEXACT: error}
        return self.bits(result), sum(flag for flag, holds in raised.items() if holds)

    def nearest(self, text: str) -> int:
        """From hexadecimal, with a binary exponent after p."""
        return self.compute("set", [_new(300, text)], NEAREST)[0]


HALF, FLOAT, DOUBLE, EXTENDED, QUAD = FORMATS = (
    Format("half", 16, 11), Format("float", 32, 24), Format("double", 64, 53), Format("x86_fp80", 80, 64),
    Format("fp128", 128, 113))

_FUNCTIONS = {"fadd": "add", "fsub": "sub", "fmul": "mul", "fdiv": "div", "frem": "fmod", "fpext": "set",
              "fptrunc": "set", "minnum": "min", "maxnum": "max", "minimum": "min", "maximum": "max",
              "nearbyint": "rint"}
TO_INTEGRAL = ("floor", "ceil", "trunc", "round", "roundeven", "nearbyint")


@cache
def arithmetic(operation: str, to: Format, of: Format, operands: tuple[int, ...], rounding: int) -> tuple[int, int]:
    bits, flags = to.compute(_FUNCTIONS.get(operation, operation), [*map(of.number, operands)], rounding)
    if operation in ("minimum", "maximum") and any(map(of.is_nan, operands)):
        bits = to.quiet_nan
    if operation in TO_INTEGRAL:
        flags &= ~INEXACT
    return bits, flags | INVALID * any(map(of.is_signalling, operands))


@cache
def from_integer(to: Format, value: int, rounding: int) -> tuple[int, int]:
    return to.compute("set", [_new(300, f"{value:x}")], rounding)


@cache
def to_integer(of: Format, bits: int, width: int, is_signed: bool, how: str = "trunc",
               rounding: int = NEAREST) -> tuple[int | None, int]:
    """No value if it does not fit."""
    whole = arithmetic(how, of, of, (bits,), rounding)[0]
    if whole % of.sign >= of.infinity:
        return None, INVALID
    number = of.number(whole)
    value = number.sign * number.magnitude(0) if whole % of.sign else 0
    least = -(1 << width - 1) if is_signed else 0
    return (value % (1 << width), INEXACT * (whole != bits)) if 0 <= value - least < 1 << width else (None, INVALID)


PREDICATES = {"oeq": "=", "ogt": ">", "oge": ">=", "olt": "<", "ole": "<=", "one": "<>", "ord": "<=>", "uno": "?",
              "ueq": "?=", "ugt": "?>", "uge": "?>=", "ult": "?<", "ule": "?<=", "une": "?<>"}


@cache
def compare(predicate: str, signals: bool, of: Format, a: int, b: int) -> tuple[bool, int]:
    if of.is_nan(a) or of.is_nan(b):
        return "?" in PREDICATES[predicate], INVALID * (signals or of.is_signalling(a) or of.is_signalling(b))
    order = _call("cmp", of.number(a), of.number(b))
    return ("<" if order < 0 else ">" if order > 0 else "=") in PREDICATES[predicate], 0
