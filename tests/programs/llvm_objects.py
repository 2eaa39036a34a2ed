#!/usr/bin/env python3
"""Compares Pleat's objects with llc's in all that a linker acts on: symbols, sections, groups and relocation kinds.

The inputs are those of LLVM's regression tests, and the workloads. A difference fails unless EXPLAINED lists its kind.
"""

import re
import subprocess
from collections import Counter, defaultdict
from functools import partial

import bench_path  # noqa: F401
import elf
import harness
import llvm_corpus
from commands import quote, run_main
from harness import Verdict
from machines import MACHINES
from workloads import WORKLOADS

# A pattern for each kind of difference that stays, and why it does no harm.
EXPLAINED = {
    r"only Pleat has section \.comment": "Pleat always names itself as a producer",
    r"section \.eh_frame: shape .*'0x1', '0x2'.*'0x70000001', '0x2'.*":
        "unwind tables have the type that GNU as gives them, and linkers know them by name",
    r"only llc has symbol GCC_except_table\d+": "the labels of exception tables stay out of the symbol table",
    r"only \w+ has section \.rodata\.cst\d+": "each compiler chooses which constants to load from memory",
    r"only \w+ has section \.debug_\w+": "Pleat always writes DWARF 5, and no tables of names",
    r"only Pleat has section \.eh_frame": "debuggers get .eh_frame in place of .debug_frame",
    r"only Pleat has section \.data\.rel\.ro|only llc has \w+ (\.data\.)?DW\.ref\..*":
        "each object has its own read-only pointer to a personality routine, not a shared and writable one",
}

# Relocations that ask the same of the linker, by machine. They differ only in the instruction that they patch.
_ALIKE = {
    "x86-64": {"direct": (1, 2, 10, 11, 12, 13, 14, 15, 24), "plt": (4,), "got": (9, 41, 42), "dtpoff": (17, 21),
               "tpoff": (18, 23)},
    "mips64": {"direct": (2, 5, 6, 18, 20, 21, 28, 29, 64, 65, 248), "call": (4, 11, 37, 60, 61), "got": (19,)},
}


def reach_of(target, relocation):
    kind = relocation.type if target == "x86-64" else relocation.type >> 24
    return next((name for name, kinds in _ALIKE[target].items() if kind in kinds), f"type {kind}")


def facts_of(target, data):
    """What the object says of each symbol and section, by subject and aspect."""
    file = elf.Object(data)
    facts = {("file", "", "ABI"): file.abi, ("file", "", "flags"): file.flags}
    for symbol in file.symbols:
        if not symbol.name or symbol.name.startswith(".L") or symbol.type in (elf.SECTION, elf.FILE):
            continue
        is_defined = symbol.section != elf.UNDEFINED
        subject = "symbol" if is_defined else "reference"
        aspects = {"binding": symbol.binding, "type": symbol.type, "visibility": symbol.visibility}
        if 0 < symbol.section < len(file.sections):
            section = file.sections[symbol.section]
            aspects |= {"section": section.name, "group": section.group, "section flags": hex(section.flags)}
        elif is_defined:
            aspects |= {"section": symbol.section, "value": symbol.value}
        if is_defined and symbol.type != elf.FUNCTION:
            aspects["size"] = symbol.size
        facts |= {(subject, symbol.name, aspect): value for aspect, value in aspects.items()}
    shapes, reaches = defaultdict(set), defaultdict(set)
    for section in file.sections[1:]:
        if section.type not in (elf.SYMTAB, elf.STRTAB, elf.RELA, elf.GROUP) and \
                (section.size or not section.flags & elf.ALLOC):
            linked = file.sections[section.link].name if section.flags & elf.LINK_ORDER else None
            shapes[section.name].add((hex(section.type), hex(section.flags), section.entry_size, section.group, linked))
        for relocation in section.relocations:
            if relocation.symbol.binding != elf.LOCAL and section.flags & elf.ALLOC:
                reaches[relocation.symbol.name].add(reach_of(target, relocation))
    facts |= {("section", name, "shape"): sorted(map(str, each)) for name, each in shapes.items()}
    return facts | {("relocations", name, "kinds"): sorted(each) for name, each in reaches.items()}


def differences(ours, theirs):
    subjects = [{key[:2] for key in facts} for facts in (ours, theirs)]
    for owner, only in (("Pleat", subjects[0] - subjects[1]), ("llc", subjects[1] - subjects[0])):
        yield from (f"only {owner} has {subject} {name}" for subject, name in sorted(only))
    for key in sorted(ours.keys() & theirs.keys()):
        if ours[key] != theirs[key]:
            yield f"{key[0]} {key[1]}: {key[2]} {ours[key]} for llc's {theirs[key]}"


def outcome(options, seen, each):
    module = each.bitcode()
    if not module:
        return Verdict.SKIPPED
    verdict = Verdict.SKIPPED
    for flags in each.runs[:options.runs]:
        arguments = [*flags, "-filetype=obj", module, "-o", "-"]
        objects = [subprocess.run([tool, *arguments], capture_output=True) for tool in (options.pleat, "llc-22")]
        if any(done.returncode or not done.stdout.startswith(b"\x7fELF\2") for done in objects):
            continue
        verdict, unexplained = None, []
        for difference in differences(*(facts_of(options.target, done.stdout) for done in objects)):
            if kind := next((kind for kind in EXPLAINED if re.fullmatch(kind, difference)), None):
                seen[kind] += 1
            else:
                unexplained.append(difference)
        if unexplained:
            return "\n    ".join([f"FAIL {each.name}", quote(arguments), *unexplained[:20]])
    return verdict


class WorkloadInput:
    runs = (("-O2", "-relocation-model=pic"), ("-O2", "-relocation-model=static", "-function-sections", "-data-sections"))

    def __init__(self, workload):
        self.name, self.bitcode = workload.name, workload.module


def main():
    parser = harness.option_parser(__doc__)
    llvm_corpus.add_options(parser)
    parser.add_argument("--runs", type=int, default=2, metavar="N", help="of each input, at most (default: 2)")
    parser.add_argument("--reasons", action="store_true", help="list the explained differences, with their counts")
    options = parser.parse_args()
    workloads = [WorkloadInput(each.built_for(MACHINES[options.target])) for each in WORKLOADS
                 if not options.names and (each.is_portable or options.target == "x86-64")]
    seen = Counter()
    score = harness.Score().run(partial(outcome, options, seen),
                                [*workloads[::options.every], *llvm_corpus.inputs(options)], options.jobs)
    for kind, reason in EXPLAINED.items() if options.reasons else ():
        print(f"{seen[kind]:6} {reason}")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
