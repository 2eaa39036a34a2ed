"""Modules that grow in one direction. Each shape takes a size, which is roughly its count of instructions."""

from collections.abc import Callable, Iterator

Lines = Iterator[str]
Shape = Callable[[int], Lines]
SHAPES: dict[str, Shape] = {}

_HEAD = "define i64 @f(ptr %p, i64 %x) personality ptr @g {\nentry:"


def shape(make: Shape) -> Shape:
    SHAPES[make.__name__.replace("_", "-")] = make
    return make


def function(body: Shape) -> Shape:
    """A shape that is one function of a pointer %p and an integer %x."""
    def whole(size: int) -> Lines:
        yield "declare i64 @g(i64)\ndeclare void @h(ptr)\n" + _HEAD
        yield from body(size)
        yield "}"
    whole.__name__ = body.__name__
    return shape(whole)


def _load(name: str, index: int) -> str:
    return f"%{name}.at = getelementptr i64, ptr %p, i64 {index}\n%{name} = load volatile i64, ptr %{name}.at"


def _sum(names: list[str]) -> Lines:
    yield "%sum0 = add i64 %x, 0"
    for n, name in enumerate(names):
        yield f"%sum{n + 1} = xor i64 %sum{n}, %{name}"
    yield f"ret i64 %sum{len(names)}"


@function
def straight(size: int) -> Lines:
    yield "%v0 = add i64 %x, 1"
    for n in range(size // 5):
        yield f"%a{n} = getelementptr i64, ptr %p, i64 {n % 997}\n%l{n} = load i64, ptr %a{n}"
        yield f"%m{n} = mul i64 %l{n}, %v{n}\n%v{n + 1} = add i64 %m{n}, {n}\nstore i64 %v{n + 1}, ptr %a{n}"
    yield "ret i64 0"


@function
def chain(size: int) -> Lines:
    """One expression, as deep as it is long."""
    yield "%v0 = add i64 %x, 1"
    for n in range(size):
        yield f"%v{n + 1} = {('add', 'xor', 'shl', 'or')[n % 4]} i64 %v{n}, {'%x' if n % 2 else 3}"
    yield f"ret i64 %v{size}"


@function
def addresses(size: int) -> Lines:
    yield "%v0 = getelementptr i8, ptr %p, i64 %x"
    for n in range(size // 2):
        yield f"%v{n + 1} = getelementptr i8, ptr %v{n}, i64 {8 if n % 100 else '%x'}\nstore i8 {n % 100}, ptr %v{n + 1}"
    yield "ret i64 0"


@function
def conditions(size: int) -> Lines:
    """One branch on a long conjunction."""
    yield "%c0 = icmp ne i64 %x, 0"
    for n in range(size // 2):
        yield f"%t{n} = icmp ne i64 %x, {3 * n + 1}\n%c{n + 1} = and i1 %c{n}, %t{n}"
    yield f"br i1 %c{size // 2}, label %yes, label %no\nyes:\ncall void @h(ptr %p)\nret i64 1\nno:\nret i64 0"


@function
def selects(size: int) -> Lines:
    yield "%v0 = add i64 %x, 1"
    for n in range(size // 4):
        yield _load(f"l{n}", n % 50)
        yield f"%c{n} = icmp ult i64 %v{n}, %l{n}\n%v{n + 1} = select i1 %c{n}, i64 %l{n}, i64 %x"
    yield f"ret i64 %v{size // 4}"


@function
def branches(size: int) -> Lines:
    yield "%v0 = add i64 %x, 1\nbr label %b0\nb0:"
    for n in range(size // 5):
        yield f"%c{n} = icmp ult i64 %v{n}, {n}\nbr i1 %c{n}, label %t{n}, label %b{n + 1}"
        yield f"t{n}:\n%r{n} = call i64 @g(i64 %v{n})\nbr label %b{n + 1}"
        yield f"b{n + 1}:\n%v{n + 1} = phi i64 [%r{n}, %t{n}], [%x, %b{n}]"
    yield f"ret i64 %v{size // 5}"


@function
def exits(size: int) -> Lines:
    """Every block may leave, through one phi."""
    count = size // 5
    yield "br label %b0"
    for n in range(count):
        yield f"b{n}:\n{_load(f'l{n}', n)}\n%c{n} = icmp eq i64 %l{n}, {n}\nbr i1 %c{n}, label %out, label %b{n + 1}"
    yield f"b{count}:\nret i64 %x\nout:\n%r = phi i64 " + ", ".join(f"[%l{n}, %b{n}]" for n in range(count))
    yield "%s = call i64 @g(i64 %r)\n%t = add i64 %s, %x\nret i64 %t"


def _switch(size: int, spacing: int) -> Lines:
    count = size // 25
    yield "br label %head\nhead:"
    yield "%v = phi i64 [%x, %entry], " + ", ".join(f"[%v{n}.23, %c{n}]" for n in range(count))
    yield "%k = load volatile i64, ptr %p\nswitch i64 %k, label %out ["
    yield from (f"i64 {n * n if spacing == 0 else n * spacing}, label %c{n}" for n in range(count))
    yield "]"
    for n in range(count):
        yield f"c{n}:\n%v{n}.0 = call i64 @g(i64 %v)"
        for step in range(23):
            yield f"%v{n}.{step + 1} = {('mul', 'xor', 'add')[step % 3]} i64 %v{n}.{step}, {('%v', n + step, '%x')[step % 3]}"
        yield "br label %head"
    yield "out:\nret i64 %v"


@function
def dense_switch(size: int) -> Lines:
    return _switch(size, 1)


@function
def sparse_switch(size: int) -> Lines:
    return _switch(size, 0)


@function
def falling_switch(size: int) -> Lines:
    """An interpreter's loop with 24 live values, in which seven cases of eight fall through to the next."""
    count, live = size // 25, range(24)
    values = [[f"%v{k}" for k in live] for _ in range(count)]
    cases = []
    for n in range(count):
        cases.append(f"c{n}:")
        for k in live:
            if n % 8 and values[n - 1][k] != values[n][k]:
                cases.append(f"%in{n}.{k} = phi i64 [%v{k}, %head], [{values[n - 1][k]}, %c{n - 1}]")
                values[n][k] = f"%in{n}.{k}"
        for step, k in enumerate((n % 24, (7 * n + 5) % 24)):
            cases.append(f"%t{n}.{step} = xor i64 {values[n][(k + n // 24) % 24]}, {n}")
            cases.append(f"%u{n}.{step} = add i64 {values[n][k]}, %t{n}.{step}")
            values[n][k] = f"%u{n}.{step}"
        cases.append("br label %head" if n % 8 == 7 or n + 1 == count else f"br label %c{n + 1}")
    yield "br label %head\nhead:"
    ends = [n for n in range(count) if n % 8 == 7 or n + 1 == count]
    yield from (f"%v{k} = phi i64 [%x, %entry], " + ", ".join(f"[{values[n][k]}, %c{n}]" for n in ends) for k in live)
    yield "%k = load volatile i64, ptr %p\nswitch i64 %k, label %out ["
    yield from (f"i64 {n}, label %c{n}" for n in range(count))
    yield from ["]", *cases, "out:"]
    yield from _sum([f"v{k}" for k in live])


def _loop_head(n: int, before: str) -> str:
    return (f"h{n}:\n%i{n} = phi i64 [0, %{before}], [%n{n}, %l{n}]\n"
            f"%a{n} = getelementptr i64, ptr %p, i64 %i{n}\nstore i64 %x, ptr %a{n}")


def _loop_latch(n: int, after: str) -> str:
    return f"l{n}:\n%n{n} = add i64 %i{n}, 1\n%c{n} = icmp ult i64 %n{n}, %x\nbr i1 %c{n}, label %h{n}, label %{after}"


@function
def loops(size: int) -> Lines:
    count = size // 7
    yield "br label %h0"
    for n in range(count):
        yield f"{_loop_head(n, f'l{n - 1}' if n else 'entry')}\nbr label %l{n}\n{_loop_latch(n, f'h{n + 1}')}"
    yield f"h{count}:\nret i64 0"


@function
def loop_nest(size: int) -> Lines:
    depth = size // 100
    yield "br label %h0"
    for n in range(depth):
        yield _loop_head(n, f"h{n - 1}" if n else "entry")
        yield from (f"store volatile i64 %i{n}, ptr %p" for _ in range(93))
        yield f"br label %{f'h{n + 1}' if n + 1 < depth else f'l{n}'}"
    for n in reversed(range(depth)):
        yield _loop_latch(n, f"l{n - 1}" if n else "out")
    yield "out:\nret i64 0"


@function
def irreducible(size: int) -> Lines:
    count = size // 4
    yield "br label %b0"
    for n in range(count):
        yield f"b{n}:\n{_load(f'l{n}', n % 50)}\n%c{n} = icmp ult i64 %l{n}, %x"
        yield f"br i1 %c{n}, label %b{n * 7919 % count}, label %b{n + 1}"
    yield f"b{count}:\nret i64 0"


@function
def live_values(size: int) -> Lines:
    names = [f"v{n}" for n in range(size // 3)]
    yield from (_load(name, n) for n, name in enumerate(names))
    yield "call void @h(ptr %p)"
    yield from _sum(names)


@function
def live_across_branches(size: int) -> Lines:
    """Both the values and the blocks grow."""
    names = [f"v{n}" for n in range(size // 100)]
    yield from (_load(name, n) for n, name in enumerate(names))
    for n in range(size // 20):
        yield f"%l{n} = load volatile i64, ptr %p\n%c{n} = icmp ult i64 %l{n}, %{names[n % len(names)]}"
        yield f"br i1 %c{n}, label %t{n}, label %b{n}\nt{n}:\ncall void @h(ptr %p)"
        yield from (f"store volatile i64 {step}, ptr %p" for step in range(14))
        yield f"br label %b{n}\nb{n}:"
    yield from _sum(names)


@function
def phis(size: int) -> Lines:
    count = size // 3
    yield "br label %loop\nloop:"
    yield from (f"%v{n} = phi i64 [{n}, %entry], [%{'w' if n % 2 else 'v'}{(n + 2) % count}, %loop]" for n in range(count))
    yield from (f"%w{n} = mul i64 %v{n}, %v{(n + 1) % count}" for n in range(count))
    yield "%k = load volatile i1, ptr %p\nbr i1 %k, label %loop, label %out\nout:"
    yield from _sum([f"w{n}" for n in range(count)])


@function
def invariants(size: int) -> Lines:
    """A loop of which most can be hoisted."""
    yield "br label %loop\nloop:\n%i = phi i64 [0, %entry], [%next, %loop]"
    for n in range(size // 4):
        yield f"%m{n} = mul i64 %x, {n + 3}\n%s{n} = add i64 %m{n}, %i"
        yield f"%a{n} = getelementptr i32, ptr %p, i64 %s{n}\nstore i32 {n}, ptr %a{n}"
    yield "%next = add nuw i64 %i, 1\n%c = icmp ult i64 %next, %x\nbr i1 %c, label %loop, label %out\nout:\nret i64 0"


@function
def stack_objects(size: int) -> Lines:
    count = size // 4
    yield from (f"%a{n} = alloca [{n % 9 + 1} x i64]" for n in range(count))
    for n in range(count):
        yield f"call void @llvm.lifetime.start.p0(ptr %a{n})\ncall void @h(ptr %a{n})"
        if n >= 10:
            yield f"call void @llvm.lifetime.end.p0(ptr %a{n - 10})"
    yield "ret i64 0"


@function
def invokes(size: int) -> Lines:
    for n in range(size // 4):
        yield f"%v{n} = invoke i64 @g(i64 %x) to label %b{n} unwind label %pad{n}"
        yield f"pad{n}:\n%e{n} = landingpad {{ptr, i32}} cleanup\ncall void @h(ptr %p)\nresume {{ptr, i32}} %e{n}\nb{n}:"
    yield "ret i64 0"


@function
def cleanup_chain(size: int) -> Lines:
    """A C++ table of objects with destructors: each cleanup goes on to that of the object before."""
    count = size // 50
    yield "br label %b0"
    for n in range(count):
        yield f"b{n}:\n%at{n} = getelementptr i64, ptr %p, i64 {4 * n}"
        yield f"invoke void @h(ptr %at{n}) to label %b{n + 1} unwind label %pad{n}"
        yield f"pad{n}:\n%e{n} = landingpad {{ptr, i32}} cleanup\nbr label %clean{n}"
        later = f", [%thrown{n + 1}, %clean{n + 1}]" if n + 1 < count else ""
        yield f"clean{n}:\n%thrown{n} = phi {{ptr, i32}} [%e{n}, %pad{n}]{later}\ncall void @h(ptr %at{n})"
        yield f"br label %clean{n - 1}" if n else "resume {ptr, i32} %thrown0"
    yield f"b{count}:\nret i64 0"


@function
def arguments(size: int) -> Lines:
    yield "%r = call i64 (i64, ...) @g(i64 %x" + "".join(f", i64 {n}" for n in range(size // 5)) + ")\nret i64 %r"


@function
def constants(size: int) -> Lines:
    yield "%v0 = sitofp i64 %x to double"
    yield from (f"%v{n + 1} = fmul double %v{n}, {n}.5" for n in range(size // 2))
    yield f"%r = fptosi double %v{size // 2} to i64\nret i64 %r"


@function
def vectors(size: int) -> Lines:
    yield "%v0 = load <12 x i16>, ptr %p"
    for n in range(size // 10):
        mask = ", ".join(f"i32 {(lane * 5 + n % 7) % 24}" for lane in range(12))
        yield f"%s{n} = shufflevector <12 x i16> %v{n}, <12 x i16> %v{n // 2}, <12 x i32> <{mask}>"
        yield f"%v{n + 1} = mul <12 x i16> %s{n}, %v{n}"
    yield f"store <12 x i16> %v{size // 10}, ptr %p\nret i64 0"


@function
def aggregate(size: int) -> Lines:
    """A value that is built member by member."""
    count = size // 50
    for n in range(count):
        yield f"%v{n + 1} = insertvalue [{count} x i64] {f'%v{n}' if n else 'poison'}, i64 %x, {n}"
    yield f"store [{count} x i64] %v{count}, ptr %p\nret i64 0"


@function
def inline_assembly(size: int) -> Lines:
    yield "%v0 = add i64 %x, 1"
    yield from (f'%v{n + 1} = call i64 asm sideeffect "1: nop", "=r,0"(i64 %v{n})' for n in range(size // 5))
    yield f"ret i64 %v{size // 5}"


@shape
def functions(size: int) -> Lines:
    count = size // 5
    for n in range(count):
        yield f"$f{n} = comdat any\ndefine {'linkonce_odr' if n % 2 else ''} i64 @f{n}(i64 %x) {'comdat' if n % 2 else ''} {{"
        yield f"%a = mul i64 %x, {n}\n%b = call i64 @f{n * 31 % count}(i64 %a)\n%c = add i64 %b, %x\nret i64 %c\n}}"


@shape
def large_then_small(size: int) -> Lines:
    """What one function leaves in the passes must not slow the next."""
    yield from branches(size // 2)
    yield from (f"define i64 @s{n}(i64 %x) {{\n%a = call i64 @g(i64 {n})\n%b = add i64 %a, %x\nret i64 %b\n}}"
                for n in range(size // 6))


@shape
def initializers(size: int) -> Lines:
    count = size // 2
    yield from (f'@s{n} = private unnamed_addr constant [9 x i8] c"{n:08}\\00"' for n in range(count))
    yield f"@table = global [{count} x {{ptr, i32}}] [" + ", ".join(f"{{ptr, i32}} {{ptr @s{n}, i32 {n}}}" for n in range(count)) + "]"
    yield f'@bytes = global [{size * 16} x i8] c"{"0123456789abcdef" * size}"'


@shape
def debug_info(size: int) -> Lines:
    """Inlined calls nest as deep as the function is long."""
    count = size // 10
    yield "define void @f(ptr %p) !dbg !3 {"
    yield from (f"store volatile i32 {n}, ptr %p, !dbg !{10 + n}" for n in range(count))
    yield """ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "f.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!10 = distinct !DILocation(line: 1, scope: !3)"""
    yield from (f"!{10 + n} = distinct !DILocation(line: {n}, scope: !3, inlinedAt: !{9 + n})" for n in range(1, count))
