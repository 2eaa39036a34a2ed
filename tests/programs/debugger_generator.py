"""Writes random C programs that stop in a debugger, and that print their variables there when built with -DTRACE.

They have no undefined behaviour and no recursion, and every name is used once, so a name identifies a variable of
one frame. They compute the same on each little-endian machine with 64-bit pointers.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

TABLE_LENGTH = 64

# A debugger hides an inlined frame at its first instruction. So a nop comes first where the trap leaves the program
# counter on itself, and last where it leaves it behind. Two stops that were merged would have no line.
PRELUDE = r"""#ifdef TRACE
int printf(const char *, ...);
static struct { const char *name; const unsigned char *bytes; int size; } known[4096];
static int known_count;
static int know(const char *name, const void *bytes, int size) {
  known[known_count].name = name, known[known_count].bytes = bytes, known[known_count].size = size;
  return known_count++;
}
static void forget(int *place) { known_count = *place; }
static void trace(int line, void *table) {
  printf("%d %lu", line, (unsigned long)table);
  for (int k = 0; k < known_count; k++) {
    printf(" %s=", known[k].name);
    for (int n = 0; n < known[k].size; n++) printf("%02x", known[k].bytes[n]);
  }
  printf("\n");
}
#define KNOW(place, name, bytes, size) __attribute__((cleanup(forget))) int place = know(name, bytes, size)
#define FRAME KNOW(frame, __func__, 0, 0)
#define VAR(x) KNOW(x##_place, #x, &x, sizeof x)
#define ARG(x) VAR(x); __typeof__(x) x##_entry = x; KNOW(x##_entry_place, #x "@entry", &x##_entry, sizeof x)
#define STOP trace(__LINE__, table)
#else
#define FRAME
#define VAR(x)
#define ARG(x)
#if defined __x86_64__
#define STOP [[clang::nomerge]] { __asm__ volatile("int3\n\tnop"); }
#elif defined __aarch64__
#define STOP [[clang::nomerge]] { __asm__ volatile("nop\n\tbrk #0"); }
#else
#define STOP [[clang::nomerge]] { __asm__ volatile("nop\n\tebreak"); }
#endif
#endif
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64; typedef __int128 i128;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef unsigned __int128 u128; typedef u32 *cursor;
volatile u64 sink;
volatile double float_sink;"""


@dataclass(frozen=True)
class Type:
    name: str
    size: int
    kind: str  # integer, float, pointer (into the table), struct or vector
    members: tuple[tuple[str, int, "Type"], ...] = ()  # Each scalar's path and offset.

    @property
    def scalars(self):
        return self.members or (("", 0, self),)


INTEGERS = {f"{sign}{bits}": Type(f"{sign}{bits}", bits // 8, "integer")
            for bits in (8, 16, 32, 64, 128) for sign in "iu"}
I32, U32, I64, U64 = (INTEGERS[name] for name in ("i32", "u32", "i64", "u64"))
BOOL, CURSOR = Type("_Bool", 1, "integer"), Type("cursor", 8, "pointer")
FLOAT, DOUBLE = Type("float", 4, "float"), Type("double", 8, "float")
SCALARS = [*INTEGERS.values(), BOOL, *[I32, U32, I64, U64, FLOAT, DOUBLE] * 2]
VECTORS = [Type(f"{lane.name}x{count}", lane.size * count, "vector",
                tuple((f"[{n}]", n * lane.size, lane) for n in range(count)))
           for lane, count in ((U32, 4), (U32, 2), (U64, 2), (INTEGERS["u16"], 8), (FLOAT, 4), (DOUBLE, 2))]


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    is_fixed: bool = False  # It steers a loop.


@dataclass
class Function:
    name: str
    result: Type | None
    parameters: list[Variable]
    stops: int = 0  # The most that one call can reach.


@dataclass
class Program:
    source: str = ""
    types: dict[str, Type] = field(default_factory=dict)  # Of each variable.


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.program = Program()
        self.lines = [PRELUDE]
        self.depth = 0
        self.structs = []
        self.functions = []
        self.uncalled = []
        self.writers = {}  # For a type, the function that changes it through a pointer.
        self.scope = []
        self.held = []  # The parameters that may not change yet.
        self.stops = self.budget = 0
        self.repeats = 1  # How often the present statement can run in one call.

    def chance(self, probability):
        return self.random.random() < probability

    def emit(self, line):
        self.lines.append("  " * self.depth + line)

    @contextmanager
    def block(self, head, repeats=1):
        self.emit(f"{head} {{")
        known = len(self.scope)
        self.depth += 1
        self.repeats *= repeats
        yield
        self.repeats //= repeats
        self.depth -= 1
        del self.scope[known:]
        self.emit("}")

    def variable(self, prefix, type, is_fixed=False):
        name = f"{prefix}{len(self.program.types)}"
        self.program.types[name] = type
        return Variable(name, type, is_fixed)

    def any_type(self):
        return self.random.choice(self.random.choices([SCALARS, self.structs, VECTORS], [12, 2, 1])[0])

    # Expressions. None has a side effect that the order of evaluation could show.

    def places(self, variables):
        """One scalar of each variable, so that vectors do not crowd out the rest."""
        for variable in variables:
            if variable.type is not CURSOR:
                path, _, type = self.random.choice(variable.type.scalars)
                yield variable.name + path, type

    def writable(self):
        return [each for each in self.scope if not each.is_fixed and each not in self.held]

    def constant(self, type):
        if type.kind == "float":
            return f"({type.name}){self.random.randint(-4000, 4000) / 8}"
        number = self.random.randint(-2, 9) if self.chance(0.5) else self.random.getrandbits(63) - (1 << 62)
        return f"({type.name}){number}"

    def opaque(self, type):
        index = self.random.randrange(8)
        if type.kind == "float":
            return f"({type.name})float_input[{index}]"
        if type.size == 16:
            return f"({type.name})((u128)input[{index}] << 64 | input[{7 - index}])"
        return f"({type.name})input[{index}]"

    def operand(self, type):
        places = list(self.places(self.scope))
        if not places or self.chance(0.15):
            return self.random.choice([self.constant, self.opaque])(type)
        alike = [place for place in places if place[1] is type]
        text, own = self.random.choice(alike if alike and self.chance(0.6) else places)
        return self.converted(text, own, type)

    @staticmethod
    def converted(text, own, type):
        if own.kind == "float" and type.kind == "integer":
            return f"({type.name})({text} > -1e9 && {text} < 1e9 ? (i32){text} : 7)"
        if own.size == 16 and type.kind == "float":  # The largest would not fit a float.
            return f"({type.name})(i64){text}"
        return text if own is type else f"({type.name}){text}"

    def condition(self):
        type = self.random.choice(SCALARS)
        if self.chance(0.5):
            return f"{self.operand(U32)} & {1 << self.random.randrange(4)}"
        return f"{self.operand(type)} {self.random.choice(['<', '>=', '!='])} {self.operand(type)}"

    def value(self, type, depth=2):
        if type.members:
            return self.aggregate(type)
        if depth == 0 or self.chance(0.25):
            return self.operand(type)
        if type is BOOL:
            return f"(_Bool)({self.condition()})"
        left, right = self.value(type, depth - 1), self.value(type, depth - 1)
        if self.chance(0.08):
            return f"({self.condition()} ? {left} : {right})"
        if type.kind == "float":
            return f"({left} {self.random.choice('+-*')} {right})"
        wide = f"(u{max(8 * type.size, 32)})"
        shift, small = self.random.randrange(1, 8 * type.size), self.random.randint(2, 40)
        text = self.random.choice([
            *[f"{wide}{left} {self.random.choice('+-*^&|')} {wide}{right}"] * 4,
            *[f"{wide}{left} {self.random.choice('+-*^')} {small}"] * 2,
            f"{wide}{left} << {shift}", f"{left} >> {shift}", f"{left} {self.random.choice('/%')} {small}",
            f"(i16){left} * {small} - (i8){right}", f"table[(u32){left} % {TABLE_LENGTH}]"])
        return f"({type.name})({text})"

    def aggregate(self, type):
        alike = [each.name for each in self.scope if each.type is type]
        if not alike or self.chance(0.4):
            return f"({type.name}){{{', '.join(self.value(own, 1) for _, _, own in type.members)}}}"
        first, second = self.random.choices(alike, k=2)
        if type.kind == "struct":
            return first
        if self.chance(0.3):
            lanes = (str(self.random.randrange(2 * len(type.members))) for _ in type.members)
            return f"__builtin_shufflevector({first}, {second}, {', '.join(lanes)})"
        return f"({first} {self.random.choice('+-*')} {second})"

    # Statements.

    def affords(self, stops):
        return self.stops + stops * self.repeats <= self.budget

    def stop(self, always=False):
        if always or self.affords(1):
            self.stops += self.repeats
            self.emit("STOP;")
            if self.depth == 1:
                self.held = []

    def declare(self, type=None, value=None, is_read=True):
        variable = self.variable("v", type or self.any_type())
        self.emit(f"{variable.type.name} {variable.name} = {value or self.value(variable.type)}; VAR({variable.name});")
        if is_read:
            self.scope.append(variable)
        return variable

    def declare_dead(self):
        self.declare(is_read=False)

    def assign(self):
        if not self.writable():
            return self.declare()
        variable = self.random.choice(self.writable())
        text, type = (variable.name, variable.type) if self.chance(0.4) else next(self.places([variable]))
        self.emit(f"{text} = {self.value(type)};")

    def use(self, variable=None):
        for text, type in self.places([variable] if variable else self.random.sample(self.scope, len(self.scope[:1]))):
            if type.size == 16:
                text = f"{text} ^ {text} >> 64"
            self.emit(f"{'float_sink' if type.kind == 'float' else 'sink'} = {text};")

    def callee(self):
        """Those that nothing calls yet come first, so that little of the program is dead."""
        for functions in (self.uncalled, self.functions):
            if affordable := [each for each in functions if self.affords(each.stops)]:
                function = self.random.choice(affordable)
                self.uncalled = [each for each in self.uncalled if each is not function]
                self.stops += function.stops * self.repeats
                return function
        return None

    def call_of(self, function):
        """Many arguments are plain constants and variables, which a call site can describe."""
        arguments = (self.constant(each.type) if not each.type.members and self.chance(0.2) else
                     self.value(each.type, self.random.randrange(2)) for each in function.parameters)
        return f"{function.name}({', '.join(arguments)})"

    def call(self, function=None):
        if function := function or self.callee():
            alike = [each for each in self.writable() if each.type is function.result]
            if not function.result:
                self.emit(f"{self.call_of(function)};")
            elif alike and self.chance(0.4):
                self.emit(f"{self.random.choice(alike).name} = {self.call_of(function)};")
            else:
                self.declare(function.result, self.call_of(function))

    def escape(self):
        """Stores before and after it may be dead, which leaves the variable now in memory and now not."""
        if not self.affords(1):
            return
        alike = [each for each in self.writable() if each.type in self.writers]
        variable = self.random.choice(alike) if alike else self.declare(self.random.choice(list(self.writers)))
        self.stops += self.repeats
        self.emit(f"{self.writers[variable.type]}(&{variable.name}, {self.value(U32, 1)});")
        for _ in range(self.random.randrange(3)):
            text, type = next(self.places([variable]))
            self.emit(f"{text} = {self.value(type, 1)};")
            self.stop()

    def pressure(self):
        types = self.random.choice([[U64, I32, U32, I64], [FLOAT, DOUBLE], SCALARS])
        with self.block(""):
            crowd = [self.declare(type, self.opaque(type))
                     for type in self.random.choices(types, k=self.random.randint(8, 30))]
            self.stop()
            self.statements(2)
            for variable in self.random.sample(crowd, len(crowd)):
                self.use(variable)
                if self.chance(0.05):
                    self.stop()

    def loop(self):
        trips = self.random.randint(2, 4)
        # The optimizer unrolls a loop whose count it knows.
        count = f"{trips}" if self.chance(0.15) else f"(i32)(input[{self.random.randrange(8)}] % 2) + {trips - 1}"
        total = self.declare(self.random.choice([U32, U64]), is_read=self.chance(0.5))
        limit = self.variable("n", I32, True)
        self.emit(f"i32 {limit.name} = {count}; VAR({limit.name});")
        self.scope.append(limit)
        start, step = self.random.randrange(8), self.random.choice([1, 1, 2, 3])
        type = self.random.choice([I32, I32, U32, I64, U64, INTEGERS["u8"], CURSOR, CURSOR])
        counter = self.variable("k", type, True)
        i, is_cursor = counter.name, counter.type is CURSOR
        low = f"table + {start}" if is_cursor else f"{start}"
        high = f"{low} + {limit.name} * {step}"
        head = self.random.choice([f"{i} = {low}; {i} < {high}; {i} += {step}",
                                   f"{i} = {low}; {i} != {high}; {i} += {step}",
                                   f"{i} = {high}; {i} > {low}; {i} -= {step}"])
        element = f"*{i}" if is_cursor else f"table[{i} * {self.random.randint(1, 3)} + {self.random.randrange(4)}]"
        if self.chance(0.7):
            self.emit("#pragma clang loop unroll(disable)")
        with self.block(f"for ({counter.type.name} {head})", trips):
            self.emit(f"VAR({i});")
            if self.chance(0.4):  # Otherwise only addresses need it, and strength reduction may remove it.
                self.scope.append(counter)
            self.emit(f"{total.name} += {element};")
            self.stop()
            self.statements(self.random.randrange(3))
            if self.chance(0.4):
                self.emit(f"{element} = {self.value(U32, 1)};")
            if self.chance(0.15):
                self.emit(f"if ({self.condition()}) {self.random.choice(['break', 'continue'])};")

    def common_tail(self):
        """Statements that every arm of a branch ends with, for the compilers to merge."""
        if self.chance(0.5):
            return []
        start, known = len(self.lines), len(self.scope)
        self.assign()
        self.use()
        if self.chance(0.5) and (function := self.callee()):
            self.emit(f"{self.call_of(function)};")
        if len(self.scope) > known:  # A declaration stays where it is.
            return []
        tail = ["  " + line for line in self.lines[start:]]
        del self.lines[start:]
        return tail

    def arms(self, heads, tail, ending=lambda: None):
        for head in heads:
            with self.block(head):
                self.statements(self.random.randint(1, 3))
                self.lines += tail
                ending()

    def branch(self):
        tail = self.common_tail()
        self.arms([f"if ({self.condition()})", "else"][:2 if tail or self.chance(0.6) else 1], tail)

    def switch(self):
        cases = self.random.randint(2, 5)
        tail = self.common_tail()
        with self.block(f"switch ({self.operand(U32)} % {cases + 1})"):
            self.arms([*(f"case {n}:" for n in range(cases)), "default:"], tail,
                      lambda: (tail or self.chance(0.8)) and self.emit("break;"))

    def statements(self, count):
        weights = {self.declare: 5, self.declare_dead: 2, self.assign: 6, self.use: 3, self.stop: 4, self.call: 4,
                   self.escape: 1}
        if self.depth < 3:
            weights |= {self.loop: 3 / self.depth, self.branch: 2 / self.depth}
        if self.depth == 1:
            weights |= {self.switch: 0.7, self.pressure: 0.7}
        for statement in self.random.choices(list(weights), list(weights.values()), k=count):
            statement()

    # The top level.

    def define_struct(self):
        members, declarations, size, alignment = [], [], 0, 1
        for index, type in enumerate(self.random.choices(SCALARS, k=self.random.randint(2, 4))):
            size, alignment = size + -size % type.size, max(alignment, type.size)
            is_array = self.chance(0.15)
            declarations.append(f"{type.name} m{index}{'[2]' * is_array};")
            for suffix in ("[0]", "[1]") if is_array else ("",):
                members.append((f".m{index}{suffix}", size, type))
                size += type.size
        self.structs.append(Type(f"s{len(self.structs)}", size + -size % alignment, "struct", tuple(members)))
        self.emit(f"typedef struct {{ {' '.join(declarations)} }} {self.structs[-1].name};")

    def define_writer(self, type):
        """Its pointer is the one variable that is not traced: no two builds have the same stack."""
        self.writers[type] = name = f"write_{type.name}"
        amount = self.variable("a", U32)
        path, _, own = self.random.choice(type.scalars)
        linkage = "static inline" if self.chance(0.25) else "__attribute__((noinline))"
        with self.block(f"{linkage} void {name}({type.name} *target, u32 {amount.name})"):
            self.emit(f"FRAME; ARG({amount.name});")
            self.emit(f"sink = {self.converted(f'(*target){path}', own, U64)};")
            self.emit(f"(*target){path} = ({own.name}){amount.name};")
            self.stop(always=True)

    def leave(self, result, callee):
        if callee:
            self.emit(f"return {self.call_of(callee)};")
        elif result:
            self.emit(f"return {self.value(result)};")

    def define_function(self, budget):
        self.stops, self.budget = 0, budget
        tail_callee = self.callee() if self.chance(0.35) else None
        result = tail_callee.result if tail_callee else self.any_type() if self.chance(0.85) else None
        count = self.random.randint(7, 14) if self.chance(0.25) else self.random.randint(1, 5)
        parameters = [self.variable("a", self.any_type()) for _ in range(count)]
        linkage = self.random.choice([*["__attribute__((noinline))"] * 3, "static __attribute__((noinline))",
                                      "static inline __attribute__((always_inline))", "static"])
        name = f"f{len(self.functions)}"
        listed = ", ".join(f"{each.type.name} {each.name}" for each in parameters)
        with self.block(f"{linkage} {result.name if result else 'void'} {name}({listed})"):
            self.emit(" ".join(["FRAME;", *(f"ARG({each.name});" for each in parameters)]))
            # gdb finds `a@entry` by where `a` is at the first instruction, so `a = b` must not come before that.
            self.scope, self.held = list(parameters), parameters
            self.statements(self.random.randint(0, 3))
            self.stop(always=True)
            self.statements(self.random.randint(2, 6))
            for variable in self.scope:
                if self.chance(0.3):
                    self.use(variable)
            self.stop()
            self.leave(result, tail_callee)
        self.scope = []
        self.functions.append(Function(name, result, parameters, self.stops))
        self.uncalled.append(self.functions[-1])

    def generate(self):
        for type in VECTORS:
            self.emit(f"typedef {type.members[0][2].name} {type.name} __attribute__((vector_size({type.size})));")
        for head, count, number in (("u32 table", TABLE_LENGTH, lambda: self.random.getrandbits(31)),
                                    ("volatile u64 input", 8, lambda: f"{self.random.getrandbits(64)}u"),
                                    ("volatile double float_input", 8, lambda: self.random.uniform(-99, 99))):
            self.emit(f"{head}[{count}] = {{{', '.join(str(number()) for _ in range(count))}}};")
        for _ in range(3):
            self.define_struct()
        for type in (self.random.choice([I32, U64]), self.random.choice(self.structs)):
            self.define_writer(type)
        for index in range(self.random.randint(4, 6)):
            self.define_function(budget=4 + 4 * index)
        with self.block("int main(void)"):
            self.emit("FRAME;")
            for _ in range(3):
                self.declare()
            for function in reversed(self.uncalled):
                self.call(function)
            self.stop(always=True)
            self.use()
            self.emit("return 0;")
        self.program.source = "\n".join(self.lines) + "\n"
        return self.program


def generate(seed):
    return Generator(seed).generate()
