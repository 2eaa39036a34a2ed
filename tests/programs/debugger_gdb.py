"""Runs inside gdb: takes a program from stop to stop, and writes down what gdb shows in every frame.

A variable is a list of its scalars. Each is a number, null if it is optimized out, or the text of gdb's error.
"""

import json

import gdb

KINDS = {gdb.INLINE_FRAME: "inlined", gdb.TAILCALL_FRAME: "tail call"}
# gdb's other ways to say "optimized out". It finds `a@entry` only if `a` starts out whole in one register or slot.
ABSENT = ("optimized out", "Cannot resolve DW_AT_call_", "Cannot find matching parameter",
          "DW_OP_entry_value resolving", "@entry can be used only for", "DW_OP_entry_value is supported only for")


def scalars_of(value):
    type = value.type.strip_typedefs()
    if type.code == gdb.TYPE_CODE_STRUCT:
        return [scalar for member in type.fields() for scalar in scalars_of(value[member])]
    if type.code == gdb.TYPE_CODE_ARRAY:
        return [scalar for index in range(type.range()[1] + 1) for scalar in scalars_of(value[index])]
    if value.is_optimized_out:
        return [None]
    # This is what gdb prints beyond the last DW_OP_piece, where it computes with zeros.
    if (type.sizeof > 8 or not value) and "synthetic" in str(value):
        return ["<error: synthetic pointer>"]
    if type.code == gdb.TYPE_CODE_FLT:
        return [float(value)]
    return [int(value.format_string(format="x"), 16) if type.sizeof > 8 else int(value)]


def read(find, *arguments):
    """An error, or a variable that is wholly optimized out, may stand in place of the list."""
    try:
        value = find(*arguments)
        value.fetch_lazy()
        return scalars_of(value)
    except gdb.error as error:
        return None if any(words in str(error) for words in ABSENT) else f"<error: {error}>"


def variables_of(frame):
    variables = {}
    block = frame.block()
    frame.select()
    while True:
        for symbol in block:
            if symbol.is_variable or symbol.is_argument:
                variables[symbol.name] = read(frame.read_var, symbol)
            # In an inlined frame, gdb would look at the entry of the function around it.
            if symbol.is_argument and frame.type() != gdb.INLINE_FRAME:
                variables[f"{symbol.name}@entry"] = read(gdb.parse_and_eval, f"{symbol.name}@entry")
        if block.function:
            return variables
        block = block.superblock


def backtrace():
    frame = gdb.newest_frame()
    while frame:
        yield {"function": frame.name(), "kind": KINDS.get(frame.type(), ""), "line": frame.find_sal().line,
               "variables": variables_of(frame) if frame.function() else {}}
        frame = frame.older() if frame.function() else None


def step_over_trap():
    """qemu stops on the trap itself. RISC-V's may be compressed."""
    frame = gdb.newest_frame()
    frame.select()
    first_byte = bytes(gdb.selected_inferior().read_memory(frame.pc(), 1))[0]
    is_short = "riscv" in frame.architecture().name() and first_byte & 3 != 3
    gdb.execute(f"set $pc = {frame.pc() + (2 if is_short else 4)}")


def record(output, most_stops, socket):
    events = []
    gdb.events.stop.connect(events.append)
    gdb.events.exited.connect(events.append)
    if socket:
        gdb.execute(f"target remote {socket}")
    gdb.execute("continue" if socket else "run")
    stops = []
    # Any signal but a trap's comes as a subclass.
    while type(events[-1]) is gdb.StopEvent and len(stops) <= most_stops:
        stops.append({"table": int(gdb.parse_and_eval("(unsigned long)&table")), "frames": list(backtrace())})
        if socket:
            step_over_trap()
        gdb.execute("continue")
    ending = getattr(events[-1], "stop_signal", None) or f"exit status {getattr(events[-1], 'exit_code', 'unknown')}"
    with open(output, "w") as file:
        json.dump({"stops": stops, "ending": ending}, file)
