"""Functions with debug records that grow in one direction. As in shapes.py, a size is about a count of instructions."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.shapes import Lines, Shape

SHAPES: dict[str, Shape] = {}

_FIXED_NODES = """!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1, !2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !DIFile(filename: "f.c", directory: "/")
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{!4, !4, !4})
!6 = !DISubprogram(name: "g", file: !3, type: !5, spFlags: DISPFlagOptimized)"""
_FIRST_NODE = 7


@dataclass(frozen=True)
class Scope:
    node: str
    inlined_at: str = "null"


class Metadata:
    """Numbers the nodes of one module as its function asks for them."""

    def __init__(self) -> None:
        self.nodes: list[str] = []
        self.top = Scope(self.function("f"))

    def _add(self, text: str) -> str:
        name = f"!{_FIRST_NODE + len(self.nodes)}"
        self.nodes.append(f"{name} = {text}")
        return name

    def function(self, name: str) -> str:
        return self._add(f'distinct !DISubprogram(name: "{name}", file: !3, type: !5, flags: DIFlagAllCallsDescribed, '
                         "spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)")

    def block(self) -> Scope:
        return Scope(self._add(f"distinct !DILexicalBlock(scope: {self.top.node}, file: !3)"))

    def variable(self, scope: Scope | None = None, argument: int = 0) -> str:
        return self._add(f'!DILocalVariable(name: "v{len(self.nodes)}", arg: {argument}, '
                         f"scope: {(scope or self.top).node}, file: !3, type: !4)")

    def location(self, scope: Scope | None = None) -> str:
        scope = scope or self.top
        return self._add(f"!DILocation(line: {len(self.nodes)}, scope: {scope.node}, inlinedAt: {scope.inlined_at})")


def _record(value: str, variable: str, at: str) -> str:
    return f"#dbg_value(i64 {value}, {variable}, !DIExpression(), {at})"


def _function(body: Callable[[int, Metadata], Lines]) -> Shape:
    """A shape that is one function of a pointer %p and an integer %x."""
    def whole(size: int) -> Lines:
        info = Metadata()
        yield f"declare !dbg !6 i64 @g(i64, i64)\ndefine i64 @f(ptr %p, i64 %x) !dbg {info.top.node} {{\nentry:"
        yield _record("%x", info.variable(argument=2), info.location())
        yield from body(size, info)
        yield from ("}", _FIXED_NODES, *info.nodes)
    SHAPES[body.__name__.replace("_", "-")] = whole
    return whole


@_function
def variables(size: int, info: Metadata) -> Lines:
    """Straight code, in which each variable stays in scope to the end."""
    yield "%v0 = add i64 %x, 1"
    for n in range(size // 3):
        at = info.location()
        yield f"%l{n} = load volatile i64, ptr %p, !dbg {at}\n%v{n + 1} = mul i64 %l{n}, %v{n}, !dbg {at}"
        yield _record(f"%v{n + 1}", info.variable(), at)
        yield f"store volatile i64 %v{n + 1}, ptr %p, !dbg {at}"
    yield f"ret i64 0, !dbg {info.location()}"


@_function
def live_variables(size: int, info: Metadata) -> Lines:
    """Both the variables and the blocks that they live across grow. Each branch changes one of them."""
    names = [info.variable() for _ in range(max(size // 100, 1))]
    values = [f"%v{n}" for n in range(len(names))]
    for value, name in zip(values, names):
        at = info.location()
        yield f"{value} = load volatile i64, ptr %p, !dbg {at}\n{_record(value, name, at)}"
    yield "br label %b0\nb0:"
    for n in range(size // 20):
        at, k = info.location(), n % len(names)
        yield f"%l{n} = load volatile i64, ptr %p, !dbg {at}\n%c{n} = icmp ult i64 %l{n}, {values[k]}, !dbg {at}"
        yield f"br i1 %c{n}, label %t{n}, label %b{n + 1}, !dbg {at}"
        yield f"t{n}:\n%r{n} = call i64 @g(i64 %l{n}, i64 {n}), !dbg {at}\n{_record(f'%r{n}', names[k], at)}"
        yield from (f"store volatile i64 {step}, ptr %p, !dbg {at}" for step in range(13))
        yield f"br label %b{n + 1}\nb{n + 1}:\n%m{n} = phi i64 [%r{n}, %t{n}], [{values[k]}, %b{n}]"
        values[k] = f"%m{n}"
        yield _record(values[k], names[k], at)
    at = info.location()
    yield from (f"store volatile i64 {value}, ptr %p, !dbg {at}" for value in values)
    yield f"ret i64 0, !dbg {at}"


@_function
def counters(size: int, info: Metadata) -> Lines:
    """Loops in a row. Each has a counter in a scope of its own, which only an address needs; all share one sum."""
    total, count = info.variable(), size // 9
    yield "%t0 = add i64 %x, 1\nbr label %h1"
    for n in range(1, count + 1):
        scope, before = info.block(), f"%h{n - 1}" if n > 1 else "%entry"
        at, counter = info.location(scope), info.variable(scope)
        yield f"h{n}:\n%i{n} = phi i64 [0, {before}], [%n{n}, %h{n}]"
        yield f"%s{n} = phi i64 [%t{n - 1}, {before}], [%t{n}, %h{n}]"
        yield f"{_record(f'%i{n}', counter, at)}\n{_record(f'%s{n}', total, at)}"
        yield f"%a{n} = getelementptr [3 x i64], ptr %p, i64 %i{n}, !dbg {at}\n%l{n} = load i64, ptr %a{n}, !dbg {at}"
        yield f"%t{n} = add i64 %s{n}, %l{n}, !dbg {at}\n{_record(f'%t{n}', total, at)}"
        yield f"store i64 %t{n}, ptr %a{n}, !dbg {at}"
        yield f"%n{n} = add nuw i64 %i{n}, 1, !dbg {at}\n{_record(f'%n{n}', counter, at)}"
        yield f"%c{n} = icmp ne i64 %n{n}, %x, !dbg {at}\nbr i1 %c{n}, label %h{n}, label %h{n + 1}, !dbg {at}"
    yield f"h{count + 1}:\nret i64 %t{count}, !dbg {info.location()}"


@_function
def inlined_scopes(size: int, info: Metadata) -> Lines:
    """Inlined calls, four deep, of functions with a parameter and a local variable."""
    callees = [Scope(info.function(f"inlined{depth}")) for depth in range(4)]
    names = [(info.variable(callee, argument=1), info.variable(callee)) for callee in callees]
    yield "%v0 = add i64 %x, 1"
    scope = info.top
    for n in range(size // 4):
        scope = Scope(callees[n % 4].node, info.location(scope if n % 4 else info.top))
        at, (parameter, local) = info.location(scope), names[n % 4]
        yield f"{_record(f'%v{n}', parameter, at)}\n%l{n} = load volatile i64, ptr %p, !dbg {at}"
        yield f"%m{n} = mul i64 %l{n}, %v{n}, !dbg {at}\n{_record(f'%m{n}', local, at)}"
        yield f"%v{n + 1} = add i64 %m{n}, {n}, !dbg {at}\nstore volatile i64 %v{n + 1}, ptr %p, !dbg {at}"
    yield f"ret i64 0, !dbg {info.location()}"


@_function
def call_sites(size: int, info: Metadata) -> Lines:
    """Calls whose arguments a debugger can recover, with twelve variables that live across them."""
    names = [info.variable() for _ in range(12)]
    for n in range(size // 3):
        at = info.location()
        yield f"%a{n} = add i64 {f'%r{n - len(names)}' if n >= len(names) else '%x'}, {n}, !dbg {at}"
        yield f"%r{n} = call i64 @g(i64 %a{n}, i64 {n if n % 2 else '%x'}), !dbg {at}"
        yield f"{_record(f'%r{n}', names[n % len(names)], at)}\nstore volatile i64 %r{n}, ptr %p, !dbg {at}"
    yield f"ret i64 0, !dbg {info.location()}"
