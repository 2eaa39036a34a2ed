#!/usr/bin/env -S python3 -m bench.run
"""Stops random C programs in gdb, and holds every value that it shows against the value that the program had there.

The truth is printed by an unoptimized build of the same source. A value may be optimized out. It may be wrong only
if the debug records in the bitcode give the same wrong value.
"""

import json
import math
import shutil
import struct
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import toolchain
from bench.commands import CommandFailed, run, run_main
from bench.machines import AARCH64, RISCV, X86_64, add_target_option
from tests.programs import debugger_generator, debugger_records, elf, harness
from tests.programs.harness import OPTIMIZED, STRESSED, UNOPTIMIZED

# These take turns by seed. Their counts have no common factor, so that all combinations come up.
LEVELS = ("-O2", "-O2", "-Og", "-O2", "-O1")
FORMATS = ("-g", "-g", "-g", "-gdwarf-4", "-g", "-g", "-gsplit-dwarf")
MODES = (OPTIMIZED, OPTIMIZED, STRESSED, OPTIMIZED, OPTIMIZED, OPTIMIZED, OPTIMIZED, STRESSED, UNOPTIMIZED)

INNERMOST, CALLER, ENTRY = PLACES = ("innermost function", "its callers", "arguments at entry")
RIGHT, HIDDEN, EXCUSED, WRONG = VERDICTS = ("right", "optimized out", "wrong in the IR", "wrong")
LEAST_PERCENT_SHOWN = 15
_ERRORS_SHOWN = 8


@dataclass
class Truth:
    """One stop, as the traced build printed it."""

    line: int
    table: int  # The address that pointers are counted from.
    frames: dict[str, dict[str, bytes]]  # The innermost is first.


def trace(source):
    program = source.with_name("traced")
    run(["clang-22", "-w", "-O0", "-DTRACE", "-ffp-contract=off", "-fuse-ld=lld", source, "-o", program])
    stops = []
    for text in run([program], timeout=60).splitlines():
        line, table, *words = text.split()
        frames = {}
        for name, _, data in (word.partition("=") for word in words):
            if data:
                next(reversed(frames.values()))[name] = bytes.fromhex(data)
            else:
                frames[name] = {}
        stops.append(Truth(int(line), int(table), dict(reversed(frames.items()))))
    return stops


@contextmanager
def waiting_for_gdb(machine, program):
    """Yields the Unix socket on which the emulator waits, or None if the program needs no emulator."""
    if not machine.emulator:
        yield None
        return
    with TemporaryDirectory() as folder:  # The path of a socket must be short.
        socket = Path(folder, "gdb")
        with subprocess.Popen([*machine.emulator, "-g", socket, program], stdin=subprocess.DEVNULL) as emulator:
            try:
                while not socket.exists():
                    if emulator.poll() is not None:
                        raise CommandFailed(f"{machine.emulator[0]} ended before gdb could connect")
                    time.sleep(0.005)
                yield str(socket)
            finally:
                emulator.kill()


def debug(machine, program, most_stops):
    output = program.with_name("shown.json")
    output.unlink(missing_ok=True)
    settings = ("debuginfod enabled off", "auto-load off", "auto-solib-add off", "startup-with-shell off",
                "print frame-arguments none", "print frame-info short-location")
    with waiting_for_gdb(machine, program) as socket:
        run(["gdb-multiarch" if socket else "gdb", "-batch", "-nx", *(f"-iex=set {each}" for each in settings),
             "-x", Path(__file__).with_name("debugger_gdb.py"),
             f"-ex=python record({str(output)!r}, {most_stops}, {socket!r})", program], cwd=program.parent, timeout=120)
    return json.loads(output.read_text())


def code_of(object_file):
    return [(section.name, section.contents, [(each.offset, each.type) for each in section.relocations])
            for section in elf.Object(object_file.read_bytes()).sections if section.flags & elf.EXECINSTR]


def describe(type, number, table):
    """A scalar as text, by which scalars are also compared. It is given as its bits, or as gdb's float or error."""
    if isinstance(number, str):
        return number
    if type.kind == "float":
        if isinstance(number, int):
            number, = struct.unpack("<f" if type.size == 4 else "<d", number.to_bytes(type.size, "little"))
        return "nan" if math.isnan(number) else repr(number)
    if type.kind == "pointer":
        return f"table{number - table:+} bytes"
    return hex(number % (1 << 8 * type.size))


class Case:
    def __init__(self, options, seed, folder):
        self.options, self.machine, self.seed = options, options.target, seed
        self.generated = debugger_generator.generate(seed)
        self.program = folder / "program"
        self.source, self.bitcode = self.program.with_suffix(".c"), self.program.with_suffix(".bc")
        self.counts = Counter()
        self.errors, self.excused = [], []

    def turn(self, choices):
        return choices[self.seed % len(choices)]

    def build(self, steps):
        pleat, machine = self.options.pleat, self.machine
        front_end = self.options.clang_flags.split() or [self.turn(LEVELS), self.turn(FORMATS)]
        steps.run(["clang-22", "-w", *machine.clang_flags, "-ffp-contract=off", "-g", *front_end, "-emit-llvm", "-c",
                   self.source, "-o", self.bitcode])
        mode = self.options.flags.split() or self.turn(MODES)
        compiler = toolchain.pleat_or_llc(pleat, *mode)
        split = self.program.with_suffix(".dwo")
        flags = ([f"-split-dwarf-file={split}", f"-split-dwarf-output={split}"]
                 if "-gsplit-dwarf" in front_end and machine is not RISCV else [])
        object_file, stripped = self.program.with_suffix(".o"), self.program.with_name("stripped.bc")
        steps.compile(compiler, self.bitcode, object_file, *flags)
        steps.run(machine.link_command(object_file, self.program, *(machine.fixed_address if machine.emulator else ())))
        steps.run(["opt-22", "--strip-debug", self.bitcode, "-o", stripped])
        steps.run(compiler.command_line(stripped, stripped.with_suffix(".o")))
        if code_of(object_file) != code_of(stripped.with_suffix(".o")):
            self.counts["changed code"] += 1
            self.errors.append(f"seed {self.seed}: the code of program.o is not that of stripped.o")

    @cached_property
    def records(self):
        sizes = {name: type.size for name, type in self.generated.types.items()}
        return debugger_records.stops_of(self.bitcode, sizes, self.machine)

    def blame(self, stop, name, offset, type, expected, shown):
        """The verdict on a value that is not the expected one, and what the bitcode's records say that it is."""
        said = self.records[stop]
        values = [said.scalar(name, offset, type.size, reading) for reading in debugger_records.READINGS]
        if values[0] is ...:
            return WRONG if shown.startswith("<error") else EXCUSED, "unwritten memory"
        texts = ["none" if each in (None, ...) else describe(type, each, said.table) for each in values]
        # The optimizer turns the lanes that nothing reads into poison, which may come out as anything.
        is_lane = self.generated.types[name.partition("@")[0]].kind == "vector" and not shown.startswith("<error")
        return EXCUSED if expected not in texts and (shown in texts or is_lane) else WRONG, texts[0]

    def check_frame(self, stop, truth, table, depth, frame, is_caller):
        for name, data in truth.frames[frame["function"]].items():
            scalars = self.generated.types[name.partition("@")[0]].scalars
            if "@" in name and frame["kind"] == "inlined":
                continue
            place = ENTRY if "@" in name else CALLER if is_caller else INNERMOST
            values = frame["variables"].get(name)
            values = values if isinstance(values, list) else [values] * len(scalars)
            for (path, offset, type), value in zip(scalars, values, strict=True):
                if value is None:
                    self.counts[place, HIDDEN] += 1
                    continue
                expected = describe(type, int.from_bytes(data[offset:offset + type.size], "little"), truth.table)
                shown = describe(type, value, table)
                if shown == expected:
                    self.counts[place, RIGHT] += 1
                    continue
                verdict, said = self.blame(stop, name, offset, type, expected, shown)
                self.counts[place, verdict] += 1
                kind = f" ({frame['kind']})" if frame["kind"] else ""
                (self.errors if verdict == WRONG else self.excused).append(
                    f"seed {self.seed}, stop {stop} at line {truth.line}, frame {depth} {frame['function']}{kind}: "
                    f"{type.name} {name}{path}: expected {expected}, shown {shown}, in the IR {said}")

    def check_stop(self, stop, truth, shown):
        """Tail calls and merged calls may leave frames out, but none may be invented."""
        frames = shown["frames"]
        names = [frame["function"] for frame in frames]
        if (names != [name for name in truth.frames if name in names] or names[0] != next(iter(truth.frames))
                or names[-1] != "main" or frames[0]["line"] != truth.line):
            self.counts["wrong backtraces"] += 1
            self.errors.append(f"seed {self.seed}, stop {stop}: expected line {truth.line} in {list(truth.frames)}, "
                               f"shown line {frames[0]['line']} in {names}")
            return
        for depth, frame in enumerate(frames):
            is_caller = any(each["kind"] != "inlined" for each in frames[:depth])
            self.check_frame(stop, truth, shown["table"], depth, frame, is_caller)
            self.counts[f"{frame['kind']} frames".strip()] += 1
        for name in truth.frames.keys() - set(names):
            self.counts["missing frames"] += 1
            self.check_frame(stop, truth, 0, 0, {"function": name, "kind": "", "variables": {}}, True)

    def check(self, steps):
        self.source.write_text(self.generated.source)
        truths = trace(self.source)
        self.build(steps)
        session = debug(self.machine, self.program, len(truths))
        if session["ending"] != "exit status 0" or len(session["stops"]) != len(truths):
            raise CommandFailed(f"expected {len(truths)} stops, but gdb saw {len(session['stops'])}, "
                                f"and then {session['ending']}")
        for stop, (truth, shown) in enumerate(zip(truths, session["stops"])):
            self.counts["stops"] += 1
            self.check_stop(stop, truth, shown)
        if self.errors:
            limit = len(self.errors) if self.options.count == 1 else _ERRORS_SHOWN
            more = [f"and {len(self.errors) - limit} more"] if len(self.errors) > limit else []
            raise CommandFailed("\n".join(self.errors[:limit] + more))


def check(options, tallies, seed):
    folder = harness.OUTPUT / "debugger" / options.target.name / str(seed)
    if options.keep:
        folder = options.keep.absolute() / ("" if options.count == 1 else str(seed))
    folder.mkdir(parents=True, exist_ok=True)
    case = Case(options, seed, folder)
    failure = harness.attempt(harness.name_of(range(seed, seed + 1)), case.check)
    tallies.append(case.counts)
    if options.excused:
        print("".join(f"{EXCUSED}: {report}\n" for report in case.excused), end="")
    if not failure and not options.keep:
        shutil.rmtree(folder)
    return failure


def summarize(counts):
    """Prints the totals, and returns a failure if the debugger showed almost nothing."""
    print(f"{'values':20}" + "".join(f"{verdict:>17}" for verdict in VERDICTS))
    totals = {verdict: sum(counts[place, verdict] for place in PLACES) for verdict in VERDICTS}
    for place in PLACES:
        print(f"{place:20}" + "".join(f"{counts[place, verdict]:17}" for verdict in VERDICTS))
    print(f"{'all':20}" + "".join(f"{total:17}" for total in totals.values()))
    print("; ".join(f"{what}: {counts[what]}" for what in (
        "stops", "frames", "inlined frames", "tail call frames", "missing frames", "wrong backtraces", "changed code")))
    shown = sum(totals.values()) - totals[HIDDEN]
    percent = 100 * shown / max(sum(totals.values()), 1)
    print(f"{shown} values shown ({percent:.1f}%), {totals[HIDDEN]} hidden")
    return f"FAIL: gdb showed less than {LEAST_PERCENT_SHOWN}% of the values" if percent < LEAST_PERCENT_SHOWN else None


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 100, "programs", first=1)
    parser.add_argument("--seed", dest="first_seed", type=int, default=1, metavar="S", help="the same as --first-seed")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="leave program.c, program.bc and program here; for several seeds, in a folder each")
    parser.add_argument("--flags", default="", help="for Pleat, as in --flags=-O2 (default: several, in turns)")
    parser.add_argument("--clang-flags", default="", metavar="FLAGS", help="likewise for clang")
    parser.add_argument("--excused", action="store_true", help="also list the values that are wrong in the IR")
    add_target_option(parser)
    options = parser.parse_args()
    if options.target not in (X86_64, AARCH64, RISCV):
        parser.error("the targets are x86-64, aarch64 and riscv")

    tallies = []
    score = harness.Score().run(partial(check, options, tallies), harness.seeds_of(options), options.jobs)
    if failure := summarize(sum(tallies, Counter())):
        score.record(failure)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
