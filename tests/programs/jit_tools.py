#!/usr/bin/env -S python3 -m bench.run
"""Runs a program with a JIT under gdb and perf, and checks the names, lines and backtraces that they show."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.commands import CommandFailed, run, run_main
from tests.programs import harness
from tests.programs.harness import Steps, Verdict

PROGRAM = Path(__file__).with_name("jit_tools_program.cpp")
OTHER = "long other(long (*callback)(long)) { return callback(1) + 2; }"
SPINNER = "long {name}(void *unused) {{ for (volatile long i = 0; i < 100000000; ++i) {{}} return 0; }}"
# A timer, since a virtual machine may have no counters.
RECORD = ["record", "--quiet", "--no-buildid-cache", "--event=cpu-clock:u", "--freq=500", "--clockid=mono"]


def place_of(comment: str) -> str:
    """FILE:LINE of the program's line that ends with this comment."""
    lines = PROGRAM.read_text().splitlines()
    return f"{PROGRAM.name}:{next(n for n, line in enumerate(lines, 1) if line.endswith(f'// {comment}'))}"


def expect_in_order(text: str, *patterns: str) -> None:
    position = 0
    for pattern in patterns:
        match = re.compile(pattern, re.M).search(text, position)
        if not match:
            raise CommandFailed(f"expected '{pattern}' after the first {position} characters of:\n{text[:4000]}")
        position = match.end()


def frame(number: int, name: str, comment: str | None = None) -> str:
    """A pattern for one line of gdb's backtrace."""
    return rf"^#{number} +(0x\w+ in )?{name} \(.*\)" + (f" at .*{place_of(comment)}$" if comment else "")


def count_objects(gdb_output: str) -> str:
    """How many objects `maintenance info jit` has listed."""
    return str(len(re.findall(r"^0x\w+ +0x\w+ +\d+ *$", gdb_output, re.M)))


@dataclass
class Session:
    steps: Steps
    build: Path
    folder: Path

    @property
    def host(self) -> Path:
        return self.build / "bin/jit-host"

    def compile(self, source: Path, *flags: str) -> Path:
        output = self.folder / f"{source.stem}.o"
        self.steps.run([self.build / "bin/pleat-cc", "-fPIC", *flags, "-c", source, "-o", output])
        return output

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def gdb(self, commands: list[str], *arguments: str | Path) -> str:
        settings = ["set debuginfod enabled off", "set breakpoint pending on", "set width 0"]
        return self.steps.run(["gdb", "-nx", "-batch", *(f"--eval-command={each}" for each in settings + commands),
                               *arguments])

    def debug(self, commands: list[str], *host_steps: str | Path) -> str:
        return self.gdb(commands, "--args", self.host, *host_steps)

    def perf(self, *arguments: str | Path) -> str:
        return self.steps.run(["perf", "--buildid-dir", self.folder / "cache", *arguments])

    def record(self, options: list[str], *host_steps: str | Path) -> str:
        return self.perf(*RECORD, *options, "--output", self.folder / "perf.data", self.host, *host_steps)

    def record_and_inject(self, options: list[str], *host_steps: str | Path) -> None:
        self.record(options, "jitdump", self.folder, *host_steps)
        raw = (self.folder / "perf.data").rename(self.folder / "raw.data")
        self.perf("inject", "--jit", "--input", raw, "--output", self.folder / "perf.data")

    def report(self, keys: str = "symbol", *options: str) -> str:
        return self.perf("report", "--stdio", "--input", self.folder / "perf.data", f"--sort={keys}", *options)

    def expect_stacks(self, method: str, flags: list[str], *callers: str) -> None:
        self.record_and_inject([f"--call-graph={method}"], "load", self.compile(PROGRAM, "-O2", *flags), "call", "work")
        self.expect_callers(*callers)

    def expect_callers(self, *callers: str) -> None:
        """Nearly all of the samples in spin must have these among their callers, in this order."""
        samples = self.perf("script", "--input", self.folder / "perf.data", "--fields=ip,sym", "--no-inline")
        stacks = [re.findall(r"^\s*\w+ (.*)$", sample, re.M) for sample in samples.split("\n\n")]
        found = Counter(tuple(name for name in stack if name in callers) for stack in stacks if stack[:1] == ["spin"])
        if found[callers] <= 0.9 * found.total():
            raise CommandFailed(f"expected the callers {callers}, but found {found}")

    @contextmanager
    def recorded_map(self, *host_steps: str | Path) -> Iterator[Path]:
        path = Path(f"/tmp/perf-{int(self.record([], 'perf-map', *host_steps, 'pid'))}.map")
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)


def expect_source_level(session: Session, flags: list[str], commands: list[str]) -> None:
    output = session.debug([*commands, "break hostCallback", "run", "backtrace", "up", "print local[0]",
                            "print initialized", "print zeroed", "info sharedlibrary libpleat"],
                           "load", session.compile(PROGRAM, "-g", "-O0", *flags), "call", "outer")
    expect_in_order(output, frame(1, "inner", "inner's call"), frame(2, "outer", "outer's call"),
                    frame(r"\d+", "main"), r"^\$1 = 10$", r"^\$2 = 42$", r"^\$3 = 7$",
                    *(re.escape(str(stripped)) for stripped in session.folder.glob("libpleat*")))


def gdb_lines_and_variables(session: Session) -> None:
    expect_source_level(session, [], [])


def gdb_sections_of_one_name(session: Session) -> None:
    source = session.write("same.c", """
        #define IN(name) __attribute__((section(name), retain))
        long common;
        IN(".bss.same") long first;
        IN(".bss.same") long second;
        IN(".text.same") long callee(long (*callback)(long)) { return callback(first = 1); }
        IN(".text.same") long caller(long (*callback)(long)) { second = 2, common = 3; return callee(callback); }
    """)
    loaded = session.compile(source, "-g", "-fcommon")
    output = session.debug(["break hostCallback", "run", "backtrace", "up", "print {first, second, common}"],
                           "load", loaded, "call", "caller")
    expect_in_order(output, frame(1, "callee") + " at .*same.c:6$", frame(2, "caller") + " at .*same.c:7$",
                    r"= \{1, 2, 3\}$")


def gdb_section_for_each_symbol(session: Session) -> None:
    expect_source_level(session, ["-ffunction-sections", "-fdata-sections"], [])


def gdb_stripped_library(session: Session) -> None:
    library = min((session.build / "lib").glob("libpleat.so.*"))
    session.steps.run(["strip", "--strip-all", library, "-o", session.folder / library.name])
    expect_source_level(session, [], [f"set environment LD_LIBRARY_PATH {session.folder}"])


def gdb_breakpoints_before_loading(session: Session) -> None:
    loaded = session.compile(PROGRAM, "-g", "-O0")
    place = place_of("inner's call")
    output = session.debug([f"break {place}", "run", "print depth", "continue", "print depth", "continue"],
                           "load", loaded, "call", "outer", "free", "load", loaded, "call", "outer")
    stop = rf"^Breakpoint 1, inner .*{place}$"
    expect_in_order(output, stop, r"^\$1 = 5$", stop, r"^\$2 = 5$", "exited normally")


def gdb_constructors(session: Session) -> None:
    source = session.write("ends.c", """
        volatile int state;
        __attribute__((constructor)) static void begin(void) { state = 1; }
        __attribute__((destructor)) static void finish(void) { state = 2; }
    """)
    output = session.debug(["break ends.c:begin", "break ends.c:finish", "run", "continue"],
                           "load", session.compile(source, "-g"), "free")
    expect_in_order(output, r"^Breakpoint 1, begin \(\) at .*ends.c:3$", r"^Breakpoint 2, finish \(\) at .*ends.c:4$")


def gdb_without_debug_information(session: Session) -> None:
    output = session.debug(["break hostCallback", "run", "backtrace", "continue", "backtrace"],
                           "load", session.compile(PROGRAM, "-O2"), "call", "outer", "build", "call", "built")
    expect_in_order(output, frame(1, r"inner\S*( long\))?"), frame(2, "outer"), frame(r"\d+", "main"),
                    frame(1, "built"), frame(r"\d+", "main"))
    session.steps.expect(str(output.count("??")), "0")


def gdb_positions_from_the_builder(session: Session) -> None:
    output = session.debug(["break hostCallback", "break query.sql:5", "run", "backtrace", "continue"],
                           "build-lines", "call", "built")
    expect_in_order(output, frame(1, "built") + " at udf.sql:40$", frame(r"\d+", "main"),
                    r"^Breakpoint 2, built \(\) at query.sql:5$")


def gdb_forgets_freed_and_hidden_code(session: Session) -> None:
    other = session.compile(session.write("other.c", OTHER))
    output = session.debug(["break hostStop", "run", "maintenance info jit", "info functions ^outer$",
                            "info functions ^other$", "info functions ^built$"],
                           "load", session.compile(PROGRAM), "load", other, "free", "hide", "build", "stop")
    session.steps.expect(count_objects(output), "1")
    session.steps.expect(" ".join(re.findall(r"^0x\w+ +([a-z]+)$", output, re.M)), "other")


def gdb_threads_and_core_file(session: Session) -> None:
    """A core file has no events, so gdb must walk the list, as it does when it attaches."""
    core = session.folder / "core"
    live = session.debug(["set environment MALLOC_ARENA_MAX 1", "break hostCallback", "run", "maintenance info jit",
                          f"generate-core-file {core}"],
                         "churn", session.compile(PROGRAM, "-g", "-O0"), "call", "outer")
    dead = session.gdb(["maintenance info jit", "backtrace"], session.host, core)
    for output in (live, dead):
        session.steps.expect(count_objects(output), "4")
    expect_in_order(dead, frame(1, "inner", "inner's call"), frame(2, "outer", "outer's call"))


def gdb_beside_llvm(session: Session) -> None:
    program, other = session.compile(PROGRAM), session.compile(session.write("other.c", OTHER))
    output = session.debug(["break hostStop", "run", "maintenance info jit", "info address other",
                            "info address built"], "load", program, "orc", other, "build", "free", "stop")
    session.steps.expect(count_objects(output), "2")
    expect_in_order(output, '^Symbol "other" is at', '^Symbol "built" is at')


def gdb_list_of_another_library(session: Session) -> None:
    """A library that comes after libpleat, and has no symbol versions, must still find its own list."""
    source = session.write("list.c", """
        int printf(const char *, ...);
        int __jit_debug_descriptor[6] = {1234};
        __attribute__((constructor)) static void show(void) { printf("%d", __jit_debug_descriptor[0]); }
    """)
    library = session.folder / "list.so"
    session.steps.run(["clang-22", "-shared", "-fPIC", source, "-o", library])
    preload = f"LD_PRELOAD={session.build}/lib/libpleat.so:{library}"
    session.steps.expect(session.steps.run(["env", preload, session.host]), "1234")


def share(name: str) -> str:
    """A pattern for a line of perf's report with at least a tenth of the samples."""
    return rf"^ +\d\d+\.\d+% +\[\.\] {re.escape(name)}( |$)"


def spinner(session: Session, name: str, label: str) -> Path:
    declaration = f'long {name}(void *) __asm__("{label}");'
    return session.compile(session.write(f"{name}.c", declaration + SPINNER.format(name=name)), "-O1")


def spin_in_turn(session: Session) -> list[str | Path]:
    """Each object is freed before the next, which could so get the same address."""
    return ["load", spinner(session, "first", "first"), "call", "first", "free",
            "load", spinner(session, "second", r"two\n1 2 lines"), "call", "two\n1 2 lines", "free"]


def expect_both_spinners(session: Session) -> None:
    report = session.report()
    for name in ("first", r"two\0A1 2 lines"):
        expect_in_order(report, share(name))


def perf_map(session: Session) -> None:
    with session.recorded_map(*spin_in_turn(session)) as path:
        expect_both_spinners(session)
        session.steps.expect(str(len(path.read_text().splitlines())), "2")


def perf_jitdump_names(session: Session) -> None:
    session.record_and_inject([], *spin_in_turn(session))
    expect_both_spinners(session)


def perf_lines(session: Session) -> None:
    session.record_and_inject([], "load", session.compile(PROGRAM, "-g", "-O2"), "call", "work")
    expect_in_order(session.report("symbol,srcline"), share("spin") + " *" + place_of("spin's loop"))


def perf_stacks_by_unwind_tables(session: Session) -> None:
    session.expect_stacks("dwarf", [], "middle", "work", "main")


def perf_stacks_with_function_sections(session: Session) -> None:
    session.expect_stacks("dwarf", ["-ffunction-sections"], "middle", "work", "main")


def perf_stacks_in_a_large_section(session: Session) -> None:
    """Only the last functions get unwind tables, but the first must keep its name."""
    fillers = "".join(f"long filler{n}(long (*f)(long)) {{ return f({n}) + 1; }}\n" for n in range(2000))
    source = session.write("large.c", SPINNER.format(name="first") + fillers + "__attribute__((noinline))" +
                           SPINNER.format(name="spin") + "long work(void *p) { return spin(p) + spin(p); }")
    session.record_and_inject(["--call-graph=dwarf"], "load", session.compile(source, "-O0"), "call", "first",
                              "call", "work")
    session.expect_callers("work", "main")
    expect_in_order(session.report("symbol", "--no-children"), share("first"))
    if (size := next(session.folder.glob("jit-*.dump")).stat().st_size) > 65 << 20:
        raise CommandFailed(f"the dump has {size} bytes")


def perf_stacks_by_frame_pointers(session: Session) -> None:
    session.expect_stacks("fp", ["-fno-omit-frame-pointer"], "middle", "work")


def perf_threads_and_fork(session: Session) -> None:
    session.record_and_inject([], "churn", spinner(session, "first", "first"), "call", "first", "fork",
                              "load", spinner(session, "second", r"two\n1 2 lines"), "call", "two\n1 2 lines")
    expect_both_spinners(session)
    session.steps.expect(str(len(list(session.folder.glob("jit-*.dump")))), "2")
    session.steps.expect(str(len(list(session.folder.glob("jitted-*.so")))), str(4 * 26 + 1))


GDB_TESTS = [gdb_lines_and_variables, gdb_sections_of_one_name, gdb_section_for_each_symbol, gdb_stripped_library,
             gdb_breakpoints_before_loading, gdb_constructors, gdb_without_debug_information,
             gdb_positions_from_the_builder,
             gdb_forgets_freed_and_hidden_code, gdb_threads_and_core_file, gdb_beside_llvm,
             gdb_list_of_another_library]
PERF_TESTS = [perf_map, perf_jitdump_names, perf_lines, perf_stacks_by_unwind_tables,
              perf_stacks_with_function_sections, perf_stacks_in_a_large_section, perf_stacks_by_frame_pointers,
              perf_threads_and_fork]


def why_perf_cannot_run(folder: Path) -> str | None:
    """It may be missing, or the kernel may refuse it, as in most containers."""
    try:
        run(["perf", *RECORD, "--output", folder / "probe.data", "true"], timeout=60)
    except CommandFailed as failure:
        return str(failure)
    return None


def main() -> int:
    options = harness.option_parser(__doc__).parse_args()
    build, output = options.pleat.resolve().parent.parent, harness.OUTPUT / "jit-tools"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    obstacle = why_perf_cannot_run(output)
    if obstacle:
        print(f"perf cannot run, so its {len(PERF_TESTS)} cases are skipped:\n{obstacle}")

    def check(test: Callable[[Session], None]) -> harness.Outcome:
        if obstacle and test in PERF_TESTS:
            return Verdict.SKIPPED
        folder = output / test.__name__
        folder.mkdir()
        failure = harness.attempt(test.__name__, lambda steps: test(Session(steps, build, folder)))
        if not failure:
            shutil.rmtree(folder)
        return failure

    return harness.Score().run(check, GDB_TESTS + PERF_TESTS, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
