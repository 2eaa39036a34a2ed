#!/usr/bin/env -S python3 -m bench.run
"""Holds the table of settings against those of LLVM's lists that have no enumeration, and tries each refusal.

LLVM asks for string attributes, module flags and metadata by name, wherever it needs them. So the names are read from
the machine code of its static libraries: each is the last string that a function loads before it calls an accessor.
tests/unit/settings_test.cpp walks the lists that LLVM can enumerate.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.commands import Command, quote, run, run_main
from tests.programs import elf, harness
from tests.programs.harness import Outcome, Verdict

LLVM = Path("/usr/lib/llvm-22")


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    prefix: str  # Of the names of LLVM's libraries for it.


TARGETS = (Target("x86-64", "x86_64-unknown-linux-gnu", "X86"),
           Target("aarch64", "aarch64-unknown-linux-gnu", "AArch64"),
           Target("mips64", "mipsisa64r6el-unknown-linux-gnuabi64", "Mips"),
           Target("bpf", "bpfel-unknown-unknown-unknown", "BPF"),
           Target("riscv", "riscv64-unknown-linux-gnu", "RISCV"),
           Target("riscv32", "riscv32-unknown-unknown-unknown", "RISCV"))


# The table.

@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    is_refused: bool
    idle_values: tuple[str, ...]
    note: str


Table = dict[tuple[str, str], Entry]
HEADING_LINES = 2


def markdown_of(pleat: Path, target: Target, *flags: str) -> str:
    return run([pleat.with_name("pleat-target"), "settings", target.name, *flags])


def table_of(pleat: Path, target: Target) -> Table:
    table = {}
    for row in markdown_of(pleat, target).splitlines()[HEADING_LINES:]:
        kind, names, treatment, note = (cell.strip() for cell in row.strip("|").split("|"))
        for name in re.findall(r"`([^`]*)`", names):
            idle_values = tuple(re.findall(r'"([^"]*)"', treatment))
            table[kind, name] = Entry(kind, name, treatment.startswith("refused"), idle_values, note)
    return table


def has(table: Table, kind: str, name: str) -> bool:
    return (kind, name) in table or any((kind, name[:length] + "*") in table for length in range(len(name) + 1))


# LLVM's lists.

Names = dict[str, dict[str, str]]  # By kind: each name, and a file of LLVM's that has it.

CODE_GENERATOR = ("CodeGen", "SelectionDAG", "AsmPrinter", "GlobalISel", "CGData", "Target", "MC", "MCParser")
TARGET_PARTS = ("CodeGen", "Desc", "AsmParser")
# What the code generator calls in other libraries, to have it look at attributes.
HELPERS = {"Core": ("Function.cpp.o", "Globals.cpp.o")}

# The mangled names of the accessors.
ACCESSORS = {
    "function attribute": re.compile(r"(get|has)FnAttr\w*StringRef|AttributeAtIndex\w*StringRef"),
    "variable attribute": re.compile(r"12AttributeSet12(get|has)AttributeENS_9StringRef"),
    "module flag": re.compile(r"getModuleFlagENS_9StringRef"),
    "named metadata": re.compile(r"get(OrInsert)?NamedMetadataENS_9StringRef"),
    "metadata": re.compile(r"(getMetadata(Impl)?|getMDKindID)ENS_9StringRef"),
}

# A scan that finds fewer has stopped working, as it would if LLVM were built in another way.
LEAST_COUNTS = {"function attribute": 30, "variable attribute": 4, "module flag": 30, "named metadata": 8,
                "metadata": 3, "-mllvm option": 400, "target option": 80, "property": 25}

R_X86_64_PLT32 = 4
DISPLACEMENT_BYTES = 4  # A relative field counts from its end, so its addend is less by this.


def references(member: elf.Object, code: elf.Section) -> Iterator[tuple[bool, str]]:
    """In order, the functions that the code calls, with True, and the strings that it loads."""
    for relocation in code.relocations:
        symbol = relocation.symbol
        if relocation.type == R_X86_64_PLT32:
            yield True, symbol.name
        elif symbol.section < len(member.sections) and member.sections[symbol.section].name.startswith(".rodata"):
            offset = symbol.value + relocation.addend + DISPLACEMENT_BYTES
            yield False, elf.string_at(member.sections[symbol.section].contents, offset)


def code_of(library: str, only: tuple[str, ...] = ()) -> Iterator[tuple[str, str, list[tuple[bool, str]]]]:
    """Each section of code: the name of its file, its own, and its references."""
    for file, member in elf.members_of((LLVM / f"lib/libLLVM{library}.a").read_bytes()):
        for section in member.sections:
            if section.flags & elf.EXECINSTR and (not only or file in only):
                yield file.removesuffix(".o"), section.name, list(references(member, section))


@cache
def options_of_llc() -> set[str]:
    return set(re.findall(r"^ +--?([\w.-]+)", run(["llc-22", "--help-list-hidden"]), re.MULTILINE))


@cache
def names_in_library(library: str) -> Names:
    names = defaultdict(dict)
    for file, section, found in code_of(library, HELPERS.get(library, ())):
        if section.startswith(".text.startup"):  # An option is a global, whose constructor is given its name.
            names["-mllvm option"] |= {text: file for _, text in found
                                       if text in options_of_llc() and library not in HELPERS}
        for (was_call, text), (is_call, callee) in zip(found, found[1:]):
            for kind, accessor in ACCESSORS.items():
                if is_call and not was_call and accessor.search(callee):
                    names[kind][text] = file
    return names


@cache
def flags_with_getters() -> Names:
    """Module::getPICLevel and its like have getModuleFlag inlined, and load no string but the flag's name."""
    return {"module flag": {text: file for file, section, found in code_of("Core", ("Module.cpp.o",))
                            if re.match(r"\.text\._ZNK4llvm6Module\d+(get|is)", section)
                            for is_call, text in found if text and not is_call}}


def public_part(header: str) -> str:
    """The public lines of the class that has the header's name, without their comments."""
    text = re.sub(r"//.*", "", (LLVM / "include/llvm" / header).read_text())
    body = re.search(rf"^class (?:LLVM_ABI )?{Path(header).stem}\b[^;{{]*{{(.*?)^}};", text, re.MULTILINE | re.DOTALL)
    parts = re.split(r"^(public|protected|private):", body[1] if body else "", flags=re.MULTILINE)
    return "".join(part for access, part in zip(parts[1::2], parts[2::2]) if access == "public")


def names_in_headers() -> Names:
    field = r"^  (?!enum )\w[\w:<>, ]*? (\w+)(?: : \d+| =\s[^;]*|{[^}]*})?;"
    setter = r"^  (?:LLVM_ABI )?(?:void|bool) set(\w+)\((?!\))"  # One with no parameter adds an attribute.
    lists = {"target option": (field, "Target/TargetOptions.h", "MC/MCTargetOptions.h"),
             "property": (setter, "IR/GlobalValue.h", "IR/GlobalObject.h", "IR/GlobalVariable.h", "IR/GlobalAlias.h",
                          "IR/GlobalIFunc.h", "IR/Function.h")}
    return {kind: {name: header for header in headers for name in re.findall(form, public_part(header), re.MULTILINE)}
            for kind, (form, *headers) in lists.items()}


def names_for(target: Target) -> Names:
    libraries = (*CODE_GENERATOR, *HELPERS, *(target.prefix + part for part in TARGET_PARTS))
    names = defaultdict(dict)
    for found in (*map(names_in_library, libraries), flags_with_getters(), names_in_headers()):
        for kind, places in found.items():
            names[kind] |= places
    return names


def walk(target: Target, table: Table) -> Iterator[Outcome]:
    names = names_for(target)
    for kind, least in LEAST_COUNTS.items():
        if len(names[kind]) < least:
            yield f"FAIL {target.name}: the scan for each {kind} found only {len(names[kind])}"
        for name, file in sorted(names[kind].items()):
            yield None if has(table, kind, name) else f"FAIL {target.name}: no entry for {kind} '{name}', of {file}"


# RISC-V's processors and features. Each compiler states in its output which extensions it may use.

USED_EXTENSIONS = {"m", "a", "f", "d", "c", "zba", "zbb", "zbs", "zicond"}


def without_input(command: Command) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=60)


def extensions_with(compiler: str | Path, target: Target, flag: str) -> set[str] | str:
    """Or else the message."""
    done = without_input([compiler, f"-mtriple={target.triple}", flag, "-o", "-"])
    found = re.search(r'\.attribute\s+5, "(.*)"', done.stdout)
    if done.returncode or not found or "unknown feature" in done.stderr:
        return done.stderr
    return USED_EXTENSIONS & set(re.findall(r"_([a-z]+)\d", found[1]))


def choices_of(target: Target) -> list[str]:
    listing = without_input(["llc-22", f"-mtriple={target.triple}", "-mattr=help"]).stderr
    processors, features = (re.findall(r"^  (\S+) +- ", part, re.M) for part in listing.split("Available features"))
    if target.name == "riscv32":  # The two widths share their entries for the others.
        features = [name for name in features if name.startswith(("zc", "zf", "zve", "rv"))]
    return [*(f"-mcpu={name}" for name in processors), *(f"-mattr=+{name}" for name in features)]


def try_choice(pleat: Path, target: Target, table: Table, flag: str) -> Outcome:
    """Pleat may know less of what a vendor's feature implies. It must know every name, and never claim more."""
    ours = extensions_with(pleat, target, flag)
    if isinstance(ours, str) and ("unsupported" in ours or ("processor", flag.removeprefix("-mcpu=")) in table):
        return None
    theirs = extensions_with("llc-22", target, flag)
    if isinstance(theirs, str):  # It is for the other width, or only for tuning.
        return Verdict.SKIPPED
    if flag.startswith("-mattr=+zc"):  # llc calls the parts of C by that name, and Pleat by their own.
        theirs -= {"c"}
    is_standard = not flag.startswith(("-mattr=+x", "-mattr=+experimental"))
    is_right = not isinstance(ours, str) and (ours == theirs if is_standard else ours <= theirs)
    return None if is_right else f"FAIL {target.name}: {flag} gives {ours}, but with llc {theirs}"


# AArch64's processors and features. LLVM's assembler shows which extensions each has.

SAMPLE_INSTRUCTIONS = {
    "fp-armv8": "fadd s0, s0, s0", "neon": "add v0.4s, v0.4s, v0.4s", "fullfp16": "fadd h0, h0, h0",
    "lse": "swp w0, w1, [x2]", "crc": "crc32b w0, w0, w0", "aes": "aese v0.16b, v0.16b", "sha2": "sha1h s0, s0",
    "rdm": "sqrdmlah s0, s0, s0", "dotprod": "udot v0.4s, v0.16b, v0.16b", "rcpc": "ldapr w0, [x0]"}


def try_aarch64_choice(pleat: Path, target: Target, table: Table, flag: str) -> Outcome:
    """Adding the extensions that LLVM has must change nothing, and nor must removing the others."""
    option, _, choice = flag.partition("=")
    processor, features = (choice, []) if option == "-mcpu" else ("generic", ["-fp-armv8", choice])
    run_with = partial(subprocess.run, capture_output=True, text=True, timeout=60)
    errors = run_with(["llvm-mc-22", f"-triple={target.triple}", f"-mcpu={processor}", f"-mattr={','.join(features)}"],
                      input="\n".join(SAMPLE_INSTRUCTIONS.values())).stderr
    theirs = [f"{'-' if f'<stdin>:{line}:' in errors else '+'}{name}"
              for line, name in enumerate(SAMPLE_INSTRUCTIONS, 1)]
    module = "".join(f'define void @f{number}() "target-features"="{",".join(listed)}" {{\n  ret void\n}}\n'
                     for number, listed in enumerate([features, features + theirs]))
    done = run_with([pleat, f"-mtriple={target.triple}", f"-mcpu={processor}", "--print-after=lower", "-o", "-"],
                    input=module)
    if "unsupported" in done.stderr:
        return None
    if done.returncode or "warning" in done.stderr or "not a recognized" in done.stderr:
        return f"FAIL {target.name}: {flag}: {done.stderr}"
    ours, wanted = re.findall(r"^function @f\d\(\) (.*)", done.stdout + done.stderr, re.MULTILINE)
    return None if ours == wanted else f"FAIL {target.name}: {flag} gives '{ours}', but with llvm-mc '{wanted}'"


# The refusals.

FUNCTION = "define void @f() {}{{\n  ret void\n}}\n"
# How IR spells the attributes and properties that are not just a quoted name.
SPELLINGS = {
    "function attribute": {
        "alignstack": "alignstack(32)", "preallocated": "preallocated(i32)",
        **{name: name for name in ("safestack", "shadowcallstack", "speculative_load_hardening", "fn_ret_thunk_extern",
                                   "noimplicitfloat", "sanitize_memtag")},
        **{name: f'"{name}"="1"' for name in ("patchable-function-entry", "patchable-function-prefix")}},
    "parameter attribute": {"inalloca": "inalloca(i32)", "preallocated": "preallocated(i32)"},
    "property": {"GC": FUNCTION.format('gc "shadow-stack" '), "PrologueData": FUNCTION.format("prologue i8 0 "),
                 "Partition": FUNCTION.format('partition "other" '),
                 "CodeModel": '@v = global i32 0, code_model "large"'},
}
# The flags without which clang does not set a target option.
PREREQUISITES = {"EmitSFrameUnwind": ("-Wa,--allow-experimental-sframe",), "SplitDwarfFile": ("-g",),
                 "JMCInstrument": ("-g",)}
# clang has no flag for these.
UNREACHABLE = {("target option", "GuaranteedTailCallOpt")}


def module_with(entry: Entry, name: str) -> str:
    spelling = SPELLINGS.get(entry.kind, {}).get(name)
    match entry.kind:
        case "function attribute":
            return FUNCTION.format(spelling or f'"{name}"')
        case "parameter attribute":
            return f"define void @f(ptr {spelling or name} %p) {{\n  ret void\n}}\n"
        case "variable attribute":
            return f'@v = global i32 0 "{name}"="other"'
        case "property":
            return spelling or ""
        case "metadata":
            return f'define void @f() {{\n  ret void, !{name} !0\n}}\n!0 = !{{!"other"}}'
        case "named metadata":
            return f'!{name} = !{{!0}}\n!0 = !{{!"other"}}'
        case "module flag":
            return f'!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"{name}", i32 4}}'
        case "target feature":
            sign = "-" if "+" in entry.idle_values else "+"
            return FUNCTION.format(f'"target-features"="{sign}{name}"')
        case "processor":
            return FUNCTION.format(f'"target-cpu"="{name}"')
    return ""


def request_for(pleat: Path, target: Target, entry: Entry, folder: str) -> tuple[Command, str, str]:
    """A command and its input that ask for the setting, and a pattern for the message."""
    name = entry.name.replace("*", "any")
    architecture, vendor, system, environment = target.triple.split("-")
    clang = [pleat.with_name("pleat-cc"), f"--target={target.triple}", "-c", "-xc", "-", "-o", f"{folder}/out.o"]
    match entry.kind:
        case "target option":
            flag = entry.note.partition(", ")[0]
            return [*clang, *PREREQUISITES.get(name, ()), flag], "[[gnu::constructor]] void f(void) {}", re.escape(flag)
        case "-mllvm option":
            value = "=finalize-isel" if re.fullmatch(r"(start|stop)-(before|after)|reserve-regs.*", name) else ""
            return [*clang, "-mllvm", f"-{name}{value}"], "void f(void) {}", f"-mllvm option {name}"
        case "system" | "environment":
            parts = (name, environment) if entry.kind == "system" else (system, name)
            triple = "-".join((architecture, vendor, *parts))
            return [pleat, f"-mtriple={triple}", "-o", "-"], "", f"{entry.kind} {name}|triple '{triple}'"
    return [pleat, f"-mtriple={target.triple}", "-o", "-"], module_with(entry, name), f"{entry.kind} -?{name}"


def try_refusal(pleat: Path, target: Target, entry: Entry) -> Outcome:
    if (entry.kind, entry.name) in UNREACHABLE:
        print(f"SKIP {target.name}: no flag sets the {entry.kind} {entry.name}")
        return Verdict.SKIPPED
    with TemporaryDirectory() as folder:
        command, text, message = request_for(pleat, target, entry, folder)
        done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder, timeout=60)
    if done.returncode == 1 and re.search(f"pleat: .*({message})", done.stderr):
        return None
    lines = [quote(command), *text.splitlines(), *done.stderr.splitlines()[:3], f"exit status {done.returncode}"]
    return "\n    ".join([f"FAIL {target.name}: the {entry.kind} {entry.name} is not refused by name", *lines])


# The page.

INTRODUCTION = """\
# LLVM's settings

A module, clang's flags and LLVM's options can ask many things of a code generator. Pleat treats each in one of three
ways:

| Treatment | Meaning |
|---|---|
| honoured | Pleat does what it asks |
| harmless | It cannot change what a program does, how it links or how it is hardened |
| refused | An error names it, unless it has one of the values listed, which ask for nothing |

A name that ends with `*` stands for all that start alike. An exact name comes before such a pattern, and a longer
pattern before a shorter one. A name that LLVM's code generator does not know, such as a front end's own attribute, is
accepted, as `llc` accepts it.

A *property* of a function or variable is named after its setter in LLVM, and a *target option* after its field of
`llvm::TargetOptions` or `llvm::MCTargetOptions`. Target options and `-mllvm` options reach Pleat through
[clang](builds.md) or the [library](library.md). [compatibility.md](compatibility.md#flags) has the flags of the `pleat`
command, whose `-mattr=help` and `-mcpu=help` list the features and processors that a target describes.

`make snapshots` writes this page from the [descriptions](descriptions/settings.md).
"""


def page(pleat: Path) -> str:
    own = {target: markdown_of(pleat, target, "--own") for target in TARGETS}
    first = TARGETS[0]
    own_rows = own[first].splitlines(keepends=True)[HEADING_LINES:]
    common = [row for row in markdown_of(pleat, first).splitlines(keepends=True) if row not in own_rows]
    return "\n".join([INTRODUCTION, "## All targets\n", "".join(common),
                      *(f"## {target.name}\n\n{rows}" for target, rows in own.items())])


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--page", action="store_true", help="test nothing, and print docs/settings.md")
    parser.add_argument("--target", action="append", choices=[target.name for target in TARGETS], help="test only this")
    options = parser.parse_args()
    if options.page:
        print(page(options.pleat), end="")
        return 0
    score = harness.Score()
    for target in (each for each in TARGETS if not options.target or each.name in options.target):
        table = table_of(options.pleat, target)
        outcomes = list(walk(target, table))
        for outcome in outcomes:
            score.record(outcome)
        # Only for x86-64 does clang take the flags of all the target options.
        refused = [entry for entry in table.values()
                   if entry.is_refused and (entry.kind != "target option" or target is TARGETS[0])]
        score.run(partial(try_refusal, options.pleat, target), refused, options.jobs)
        if check := {"RISCV": try_choice, "AArch64": try_aarch64_choice}.get(target.prefix):
            score.run(partial(check, options.pleat, target, table), choices_of(target), options.jobs)
        print(f"{target.name}: {len(outcomes)} of LLVM's names, {len(refused)} refusals")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
