"""Modules that grow as call graphs, or in what only the optimizer looks at."""

from bench.shapes import Lines, Shape

_DECLARATIONS = "declare i64 @g(i64)"


def _caller(name: str, callees: list[str], attributes: str = "", linkage: str = "internal") -> Lines:
    yield f"define {linkage} i64 @{name}(i64 %x) {attributes} {{\n%v0 = mul i64 %x, %x"
    yield from (f"%v{n + 1} = call i64 @{callee}(i64 %v{n})" for n, callee in enumerate(callees))
    yield f"%r = xor i64 %v{len(callees)}, %x\nret i64 %r\n}}"


def _levels(count: int, calls: int, attributes: str = "") -> Lines:
    yield _DECLARATIONS
    for n in range(count):
        yield from _caller(f"f{n}", [f"f{n - 1}" if n else "g"] * calls, attributes)
    yield from _caller("f", [f"f{count - 1}"], linkage="")


def deep_calls(size: int) -> Lines:
    """Each function has one caller, which may take all that lies below it."""
    yield from _levels(size // 4, 1)


def doubling_calls(size: int) -> Lines:
    """Inlining everything would double the code at each level."""
    yield from _levels(size // 5, 2, "inlinehint")


def wide_calls(size: int) -> Lines:
    yield _DECLARATIONS
    for n in range(size // 5):
        yield from _caller(f"f{n}", ["g"])
    yield from _caller("f", [f"f{n}" for n in range(size // 5)], linkage="")


def many_callers(size: int) -> Lines:
    yield _DECLARATIONS
    yield from _caller("common", ["g"] * 4)
    for n in range(size // 8):
        yield from _caller(f"f{n}", ["common"] * 2, linkage="")


def cycle_of_calls(size: int) -> Lines:
    count = size // 5
    for n in range(count):
        yield from _caller(f"f{n}", [f"f{(n + 1) % count}", f"f{n * 7 % count}"], linkage="" if n == 0 else "internal")


def variables(size: int) -> Lines:
    """As a front end leaves them: in memory, and each assigned under a condition of its own."""
    count = size // 10
    yield _DECLARATIONS + "\ndefine i64 @f(i64 %x) {"
    yield from (f"%m{n} = alloca i64" for n in range(count + 1))
    yield "store i64 %x, ptr %m0"
    for n in range(count):
        yield f"%a{n} = load i64, ptr %m{n}\nstore i64 %a{n}, ptr %m{n + 1}\n%c{n} = icmp ult i64 %a{n}, {n}"
        yield f"br i1 %c{n}, label %then{n}, label %next{n}\nthen{n}:\n%b{n} = call i64 @g(i64 %a{n})"
        yield f"store i64 %b{n}, ptr %m{n + 1}\nbr label %next{n}\nnext{n}:"
    yield f"%r = load i64, ptr %m{count}\nret i64 %r\n}}"


SHAPES: dict[str, Shape] = {make.__name__.replace("_", "-"): make for make in (
    deep_calls, doubling_calls, wide_calls, many_callers, cycle_of_calls, variables)}
