"""Finds what a module's own debug records say that each variable holds at each stop, with no back end's help.

LLVM's optimizer leaves some records wrong. To tell those from a back end's mistakes, every record becomes a call
that logs its operands, the module is run, and the log is replayed here.
"""

import operator
import re
from dataclasses import dataclass, field

from bench import toolchain
from bench.commands import CommandFailed, run

_SLOT = 64  # Bytes for one operand.
_UNWRITTEN = 0xa5  # Fills each stack object when its life starts.
# The records do not say how a narrow operand goes on DWARF's stack. Its own width is what the deleted code had.
READINGS = ("zero-extended", "sign-extended", "own width")

_RUNTIME = r"""#include <stdio.h>
unsigned char log_operands[4096], *top;
__attribute__((constructor)) static void start(void) { top = (unsigned char *)__builtin_frame_address(0) + 256; }
static void dump(unsigned char *from, unsigned char *to) {
  for (; from < to; from++) putchar("0123456789abcdef"[*from >> 4]), putchar("0123456789abcdef"[*from & 15]);
  putchar('\n');
}
void log_event(int number, int bytes) { printf("%d ", number), dump(log_operands, log_operands + bytes); }
void log_stop(int number) {
  extern unsigned table[];
  unsigned char *bottom = __builtin_frame_address(0);
  printf("%d %lu %lu ", number, (unsigned long)table, (unsigned long)bottom), dump(bottom, top);
}
"""
_DECLARATIONS = """@log_operands = external global i8
declare void @log_event(i32, i32)
declare void @log_stop(i32)
declare ptr @memset(ptr, i32, i64)
"""


def _mask(bits):
    return (1 << bits) - 1


def _signed(number, bits):
    return ((number & _mask(bits)) ^ 1 << bits - 1) - (1 << bits - 1)


def _split(text):
    """At the commas that are outside brackets."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(r"[,(<\[{}\]>)]", text):
        depth += (match[0] in "(<[{") - (match[0] in ")>]}")
        if match[0] == "," and not depth:
            parts.append(text[start:match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def _bits_of(operand):
    lanes, name = re.match(r"(?:<(\d+) x )?(\w+)", operand).groups()
    return int(lanes or 1) * ({"ptr": 64, "double": 64, "float": 32}.get(name) or int(name[1:]))


def _words_of(expression):
    return [int(word) if word[0] in "-0123456789" else word.removeprefix("DW_OP_")
            for word in _split(expression[len("!DIExpression("):-1]) if word]


@dataclass(eq=False)
class Record:
    kind: str  # value, declare or assign
    variable: tuple[str, str | None]  # Its name, and where it was inlined.
    fragment: tuple[int, int]  # In bits.
    operands: list[str]  # The address of an assignment is the last.
    words: list
    assignment: str | None = None
    address_words: list = field(default_factory=list)


@dataclass
class Call:
    """One call of a function of the module."""

    location: str | None = None
    # Each maps a variable and a fragment, the latest last, to a record and its operands' values.
    first: dict = field(default_factory=dict)
    latest: dict = field(default_factory=dict)
    stored: dict = field(default_factory=dict)  # Likewise to the assignment that last wrote the memory.
    unfinished: dict = field(default_factory=dict)  # Maps a record to its operands' values, when it last ran.

    def take(self, record, indices, data, is_late):
        """An operand that is defined after its record has that value from the record on."""
        key = record.variable, record.fragment
        if not is_late:
            self.latest.pop(key, None)
            self.unfinished[record] = [None] * len(record.operands)
            self.latest[key] = record, self.unfinished[record]
        if not (values := self.unfinished.get(record)):
            return
        for index in indices:
            if values[index] is None:
                number = int.from_bytes(data[index * _SLOT:][:_SLOT], "little")
                values[index] = number & _mask(_bits_of(record.operands[index]))
        if values[0] is not None:
            self.first.setdefault(key, (record, values))


def _divide(left, right):
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


_BINARY = {"plus": operator.add, "minus": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
           "xor": operator.xor, "mod": operator.mod, "shl": lambda a, b: a << min(b, 128), "shr": operator.rshift}
_SIGNED_BINARY = {"div": _divide, "shra": operator.rshift, **{name: getattr(operator, name)
                                                              for name in ("eq", "ne", "lt", "le", "gt", "ge")}}


def _evaluate(words, operands, load, bits, least_width):
    """As DWARF does: each entry of the stack is a number, its width, and whether it is signed, if it has a type."""
    def untyped(number, width=64):
        return number & _mask(max(width, least_width)), max(width, least_width), None

    stack = [] if "LLVM_arg" in words else [untyped(*operands[0])]
    rest = iter(words)
    for word in rest:
        if word == "LLVM_arg":
            stack.append(untyped(*operands[next(rest)]))
        elif word in ("constu", "consts"):
            stack.append(untyped(next(rest)))
        elif word.startswith("lit"):
            stack.append(untyped(int(word[3:])))
        elif word == "deref":
            stack.append(untyped(load(stack.pop()[0], 64 if "stack_value" in words else bits), bits))
        elif word != "stack_value":
            if word == "plus_uconst":
                word = "plus"
                stack.append(untyped(next(rest)))
            number, width, is_signed = stack.pop()
            if word == "LLVM_convert":
                number = _signed(number, width) if is_signed else number
                width, is_signed = next(rest), next(rest) == "DW_ATE_signed"
            elif word == "not":
                number = ~number
            elif word in _BINARY or word in _SIGNED_BINARY:
                right, right_width = number, width
                number, width, is_signed = stack.pop()
                if word in _SIGNED_BINARY and is_signed is not False:
                    number, right = _signed(number, width), right if word == "shra" else _signed(right, right_width)
                if word == "mod" and least_width < 64:  # It stands for srem.
                    number = _signed(number, width)
                    number -= _divide(number, right) * right
                else:
                    number = (_BINARY.get(word) or _SIGNED_BINARY[word])(number, right)
            else:
                raise CommandFailed(f"{__name__} does not know DW_OP_{word}")
            stack.append((number & _mask(width), width, is_signed))
    return stack[-1][0] & _mask(bits)


class Stop:
    """What the records say at one stop."""

    def __init__(self, module, calls, table, bottom, stack):
        self.table, self.bottom, self.stack = table, bottom, stack
        self.calls = [(set(module.inlinings(call.location)), dict(call.first), dict(call.latest), dict(call.stored))
                      for call in calls]

    def load(self, address, bits):
        start = address - self.bottom
        if not 0 <= start < len(self.stack):
            raise LookupError
        return int.from_bytes(self.stack[start:start + (bits + 7) // 8], "little") & _mask(bits)

    def _piece(self, record, values, in_memory, reading, bits):
        """None if the record gives no value."""
        operands = [value if value is None else (_signed(value, width) if reading == "sign-extended" else value, width)
                    for value, width in zip(values, map(_bits_of, record.operands))]
        words = record.address_words if in_memory else record.words
        operands = operands[-1:] if in_memory else operands[:-1] if record.assignment else operands
        if not operands or None in operands:
            return None
        try:
            return _evaluate([*words, "deref"] if in_memory else words, operands, self.load, bits,
                             1 if reading == "own width" else 64)
        except (LookupError, ZeroDivisionError):
            return None

    def scalar(self, name, offset, size, reading):
        """The bytes of a variable, as a number; None if the records give none, and Ellipsis for unwritten memory."""
        name, _, at_entry = name.partition("@")
        result = []
        for bit in range(8 * offset, 8 * (offset + size), 8):
            byte = None
            for inlinings, first, latest, stored in self.calls:
                def covering(table):
                    return [entry for ((own, inlining), (start, bits)), entry in table.items()
                            if own == name and inlining in inlinings and start <= bit < start + bits][-1:]

                for record, values in covering(first if at_entry else latest):
                    in_memory = record.kind == "declare" or (
                        not at_entry and values[-1:] != [None] and covering(stored) == [record.assignment])
                    start, bits = record.fragment
                    piece = self._piece(record, values, in_memory, reading, bits)
                    is_loaded = in_memory or record.words[-1:] == ["deref"]
                    byte = piece if piece is None else (piece >> bit - start & 0xff, is_loaded)
            if byte is None:
                return None
            result.append(byte)
        if all(byte == (_UNWRITTEN, True) for byte in result):
            return ...
        return int.from_bytes(bytes(byte for byte, _ in result), "little")


class Order:
    """Which values of a function are defined at each of its lines. A record may name one that comes only later."""

    def __init__(self, lines):
        self.blocks, self.definitions, predecessors = [], {}, {}
        block = None  # The entry block has no label.
        for index, line in enumerate(lines):
            if label := re.match(r"([\w.]+):", line):
                block = label[1]
            elif value := re.match(r"\s+(%\S+) = ", line):
                self.definitions[value[1]] = index
            for successor in re.findall(r"label %([\w.]+)", line):
                predecessors.setdefault(successor, []).append(block)
            self.blocks.append(block)
        self.dominators = {block: set(self.blocks) if block else {None} for block in self.blocks}
        before = None
        while before != self.dominators:
            before = dict(self.dominators)
            for block, others in predecessors.items():
                self.dominators[block] = {block} | set.intersection(*(self.dominators[other] for other in others))

    def later_definition(self, operand, index):
        """The line that defines the operand, unless it has surely run by the given one."""
        line = self.definitions.get(operand.split()[-1])
        if line is None or self.blocks[line] == self.blocks[index]:
            return line if line and line > index else None
        return None if self.blocks[line] in self.dominators[self.blocks[index]] else line


class Module:
    def __init__(self, text, sizes):
        self.nodes = dict(re.findall(r"^(!\d+) = (.*)", text, re.M))
        self.sizes = sizes
        self.events = []
        self.assignments = {}  # The records of each.
        self.objects = {}  # The type of each stack object of the present function.
        self.text = re.sub(r"^define .*?^}", self._instrument_function, text, flags=re.M | re.S) + _DECLARATIONS

    def _field(self, node, name):
        match = re.search(rf'\b{name}: "?([!\w]+)', self.nodes.get(node, ""))
        return match and match[1]

    def inlinings(self, location):
        """The inlined calls that a location is in, and None for the function itself."""
        while location:
            yield (location := self._field(location, "inlinedAt"))

    def _log(self, kind, detail=None, size=0):
        self.events.append((kind, detail))
        number = len(self.events) - 1
        if kind == "stop":
            return f"call void @log_stop(i32 {number})"
        return f"call void @log_event(i32 {number}, i32 {size})"

    def _record(self, kind, arguments):
        value, variable, expression, *rest, location = _split(arguments)
        name, words = self._field(variable, "name"), _words_of(expression)
        if name not in self.sizes:
            return None
        fragment = (0, 8 * self.sizes[name])
        if words[-3:-2] == ["LLVM_fragment"]:
            words, fragment = words[:-3], tuple(words[-2:])
        operands = _split(value[len("!DIArgList("):-1]) if value.startswith("!DIArgList") else [value]
        record = Record(kind, (name, self._field(location, "inlinedAt")), fragment,
                        [each if each and each != "!{}" else "i8 poison" for each in [*operands, *rest[1:2]]], words)
        if kind == "declare":
            record.address_words = words
        elif kind == "assign":
            record.assignment, record.address_words = rest[0], _words_of(rest[2])
            self.assignments.setdefault(record.assignment, []).append(record)
        return record

    def _log_operands(self, kind, record, indices):
        for index in indices:
            slot = f"getelementptr (i8, ptr @log_operands, i64 {index * _SLOT})"
            yield f"store {record.operands[index]}, ptr {slot}, align 1"
        yield self._log(kind, (record, indices), len(record.operands) * _SLOT)

    def _instrument_function(self, function):
        lines = function[0].splitlines()
        order = Order(lines)
        result = [[] for _ in lines]
        late = []
        for number, line in enumerate(lines):
            if not (match := re.fullmatch(r"\s+#dbg_(value|declare|assign)\((.*)\)", line)):
                result[number] += self._instrument(line)
            elif record := self._record(*match.groups()):
                later = {index: order.later_definition(operand, number) for index, operand in enumerate(record.operands)
                         if not operand.endswith((" poison", " undef"))}
                result[number] += self._log_operands("record", record, [index for index in later if not later[index]])
                late += [(definition, record, index) for index, definition in later.items() if definition]
        for number, record, index in late:
            while " = phi " in lines[number + 1]:
                number += 1
            result[number] += self._log_operands("late operand", record, [index])
        return "\n".join(line for group in result for line in group)

    def _instrument(self, line):
        location = (re.findall(r"!dbg (!\d+)", line) or [None])[0]
        if " asm sideeffect " in line:
            yield self._log("stop", location)
            return
        if re.match(r"\s.*\bcall .*@(?!llvm\.)\w+\(", line):
            yield self._log("call", location)
        elif line.startswith("  ret "):
            yield self._log("return")
        yield line
        if line.startswith("define "):
            self.objects = {}
            yield self._log("enter")
        if born := re.match(r"\s+(%\S+) = alloca (.*)", line):
            self.objects[born[1]] = _split(born[2])[0]
        if born := born or re.search(r"call void @llvm.lifetime.start.p0\(.*(%[\w.]+)\)", line):
            size = f"ptrtoint (ptr getelementptr ({self.objects[born[1]]}, ptr null, i32 1) to i64)"
            yield f"%fill{len(self.events)} = call ptr @memset(ptr {born[1]}, i32 {_UNWRITTEN}, i64 {size})"
            self.events.append(None)
        if line.startswith(" ") and (match := re.search(r"!DIAssignID (!\d+)", line)):
            yield self._log("store", match[1])

    def replay(self, log):
        calls = []
        for line in log.splitlines():
            number, *addresses, data = line.split(" ")
            (kind, detail), data = self.events[int(number)], bytes.fromhex(data)
            if kind == "enter":
                calls.append(Call())
            elif kind == "return":
                calls.pop()
            elif kind == "store":
                for record in self.assignments.get(detail, ()):
                    calls[-1].stored.pop((record.variable, record.fragment), None)
                    calls[-1].stored[record.variable, record.fragment] = detail
            elif kind in ("record", "late operand"):
                calls[-1].take(*detail, data, is_late=kind != "record")
            else:
                calls[-1].location = detail
                if kind == "stop":
                    yield Stop(self, calls, *map(int, addresses), data)


def stops_of(bitcode, sizes, machine):
    """`sizes` has the bytes of each variable that matters."""
    module = Module(run(["llvm-dis-22", bitcode, "-o", "-"]), sizes)
    program = bitcode.with_name("records")
    text, runtime, object_file = map(program.with_suffix, (".ll", ".c", ".o"))
    text.write_text(module.text)
    runtime.write_text(_RUNTIME)
    run(toolchain.llc("-O0").command_line(text, object_file))
    run(machine.link_command(object_file, program, runtime))
    return list(module.replay(run(machine.run_command(program), timeout=60)))
