#!/usr/bin/env -S python3 -m bench.run
"""Compares Pleat's objects with llc's in all that a linker acts on: symbols, sections, groups and relocation kinds.

The inputs are those of LLVM's regression tests, and the workloads. A difference fails unless EXPLAINED lists its kind.
"""

import re
import subprocess
from collections import Counter, defaultdict
from functools import partial

from bench.commands import quote, run_main
from bench.machines import MACHINES
from bench.workloads import WORKLOADS
from tests.programs import elf, harness, llvm_corpus
from tests.programs.harness import Verdict

_LIBM = ("sqrt|cbrt|fabs|copysign|fma|fmod|fmin|fmax|pow|exp2?|exp10|log|log2|log10|a?(sin|cos|tan)h?|atan2|sincos|"
         "floor|ceil|trunc|roundeven|nearbyint|l?l?(rint|round)|ldexp|frexp")
_LIBRARY = (rf"(__)?({_LIBM})(f|l|f128)?(_finite)?|(__)?(mem(cpy|pcpy|move|set|cmp)(_chk)?|bcmp)|"
            r"__(atomic|sync)_\w+|__aarch64_cas\w+|__[a-z]+([sdt]i|[hbsdxt]f)[23]?|__clear_cache|_Unwind_Resume")

# For each kind of difference that stays: why it does no harm, and a pattern for "INPUT: difference".
EXPLAINED = {
    "Pleat always names itself as a producer": r".*: only Pleat has section \.comment",
    "unwind tables have the type that GNU as gives them, and linkers know them by name":
        r".*: section \.eh_frame: shape .*'0x1', '0x2'.*'0x70000001', '0x2'.*",
    "the labels of exception tables stay out of the symbol table": r".*: only llc has symbol GCC_except_table\d+",
    "each compiler chooses which constants and jump tables to load from memory, and which strings to merge":
        r".*: (only \w+ has section \.rodata.*|symbol .*: section \.rodata for llc's \.rodata\.str.*)",
    "each compiler chooses which operations to leave to the C library, libgcc and libatomic":
        rf".*: only \w+ has reference ({_LIBRARY})",
    "Pleat also writes DWARF for a unit that is empty or asks for CodeView": r".*: only Pleat has section \.debug_\w+",
    "each compiler chooses which lists and indexes its debug information needs":
        r".*: only \w+ has section \.debug_(?!info|abbrev|frame)\w+",
    "each object has its own pointer to a personality routine, which is read-only":
        r".*: (only Pleat has section \.data\.rel\.ro|only llc has \w+ (\.data\.)?DW\.ref\..*)|"
        r"(json|.*(LandingPad|/catch|/eh|ehframe-indirect|splitter|exceptions|-eh-\w+|dllimport|illegal_hoist).ll): "
        r"only llc has section \.data",
    "an empty function or variable takes a byte, so that it has an address of its own":
        r".*: only Pleat has section \.(text|bss)(\..*)?|.*/empty-load-store.ll: symbol .*: size 0 for llc's 1",
    "llc groups functions by the counts of a profile, and tells the linker which call each other most":
        r".*: (symbol .*: section \.text.* for llc's \.text\.(hot|unlikely)\..*|"
        r"only llc has section (\.text\.(hot|unlikely)\..*|.*call-graph-profile))",
    "large arrays are aligned to cache lines": r".*: symbol .*: value 64 for llc's (1|2|4|8|16|32)",
    "an alias has the size and type of what it names":
        r".*(alias|addrsig|associated|dllexport).*: symbol .*: (size|type) .*",
    "a section that the program names is one section, with the flags of its name and of all that is in it":
        r"(rust|.*(mergeable|by-flags|dllexport|NullStrings|aranges-zero-size|function-alias).*): "
        r"(section .*: shape|symbol .*: section flags) .*",
    "Pleat has only the small code model, so no section is marked as large": r".*/code-model-elf-text-sections.ll: .*",
    "Pleat reaches a symbol through the GOT, which serves wherever it is; a linker may relax that":
        r".*: relocations .*: kinds \['got'(, '\w+')?\] for llc's \['(direct|plt)'\]",
    "any variable of a library may stand for its thread-local block": r".*/pic.ll: relocations tls\w+ld: .*",
    "every object says that its stack need not be executable": r".*: only Pleat has section \.note\.GNU-stack",
    "only dead or undefined code needs it, and one compiler removes that code":
        r".*/(2006-08-30-CoalescerCrash|2008-03-31-SpillerFoldingBug|2008-05-28-LocalRegAllocBug|"
        r"2006-02-12-InsertLibcall|2006-06-28-SimplifySetCCCrash|2008-02-25-X86-64-CoalescerBug|"
        r"2009-07-20-CoalescerBug|2011-02-23-UnfoldBug|2013-01-09-DAGCombineBug|absolute-bt|avx-cmp|"
        r"fsafdo_test3|interval-update-remat|misched-aa-colored|pr31045|pr32588|pr33960|pr46585|pr37820|"
        r"arm64-2012-07-11-InstrEmitterBug|arm64-collect-loh|br-to-eh-lpad|2007-04-30-LandingPadBranchFolding|"
        r"2008-01-30-LoadCrash|2009-11-16-BadKillsCrash|"
        r"reverse_branches|shrink-wrap|stack-probe-red-zone|win64-stackprobe-overflow).ll: "
        r"only \w+ has (reference .*|section \.gcc_except_table)",
    "a prefetch of code is a hint": r".*/prefetchi.ll: only llc has reference ext",
    "the call is undefined: its convention is not the callee's": r".*/regcall-no-plt.ll: relocations regcall.*",
    "MIPS: these sections inform old debuggers and loaders, and no linker needs them":
        r".*: only llc has section \.(MIPS\.options|mdebug\.abi64|pdr)",
    "MIPS: linkers and debuggers know these sections by name, whatever their type and size of entry":
        r".*: section \.(MIPS\.abiflags|debug_\w+): shape .*'0x700000(2a|1e)'.*",
    "MIPS: the code is always position-independent, and says so":
        r".*: file : flags 2684355591 for llc's 26843555(88|89|90)",
    "MIPS: Pleat finds a callee as any other symbol, and a local symbol from the program counter":
        r"(Mips/.*|Generic/.*|.*-mips64): relocations .*: kinds \['(direct|got)'(, 'got')?\] for llc's "
        r"\['(call|got|direct|type 22)'(, '(direct|got)')*(, 'type (7|23|30|31)')*\]",
    "MIPS: the general model of thread-local storage serves for the local one":
        r".*: relocations .*: kinds \['type 42'\] for llc's \['type 43', .*",
    "MIPS: llc's hint for a call of a private function names a symbol that does not exist":
        r"Mips/private.ll: only llc has reference foo",
    "AArch64: only sections of code need mapping symbols, and each compiler has its own code":
        r"(AArch64/.*|Generic/.*|.*-aarch64): (only \w+ has symbol \$[dx]|symbol \$[dx]: .*)",
    "AArch64: the build attributes repeat the note of properties, which linkers read too":
        r".*: only llc has section \.ARM\.attributes",
    "AArch64: llc moves repeated code into functions of its own": r".*: only llc has symbol OUTLINED_FUNCTION_\d+",
    "AArch64: llc moves constants into variables of its own": r".*: only llc has symbol _PromotedConst",
    "a label that nothing jumps to stands for its function": r"Generic/addr-label.ll: relocations test4b: .*",
    "RISC-V: mapping symbols only tell a disassembler where code and data start":
        r".*: only llc has symbol \$(d|x.*)",
    "RISC-V: small variables lie with the others, so a linker reaches fewer of them from gp":
        r"RISCV/sdata-.*: (only \w+ has section \.s?(bss|data|rodata).*|symbol .*: section .* for llc's \.s.*)",
}

# Relocations that ask the same of the linker, by machine. They differ only in the instruction that they patch.
_ALIKE = {
    "x86-64": {"direct": (1, 2, 10, 11, 12, 13, 14, 15, 24), "plt": (4,), "got": (9, 41, 42), "dtpoff": (17, 21),
               "tpoff": (18, 23)},
    "aarch64": {"direct": (*range(257, 281), 284, 285, 286, 299), "call": (282, 283, 314), "got": (309, 311, 312, 315),
                "tprel": range(544, 560)},
    "mips64": {"direct": (2, 5, 6, 18, 20, 21, 28, 29, 64, 65, 248), "call": (4, 11, 37, 60, 61), "got": (19,)},
    "riscv": {"direct": (1, 2, 23, 26, 27, 28, 35, 36, 39, 40, 57), "call": (18, 19), "got": (20,),
              "tprel": (29, 30, 31, 32)},
}


def reach_of(target, relocation):
    kind = relocation.type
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
        yield from (f"only {owner} has {subject} {name}" for subject, name in sorted(only)
                    if subject != "relocations")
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
            if reason := next((why for why, kind in EXPLAINED.items()
                               if re.fullmatch(kind, f"{each.name}: {difference}")), None):
                seen[reason] += 1
            else:
                unexplained.append(difference)
        if unexplained:
            return "\n    ".join([f"FAIL {each.name}", quote(arguments), *unexplained[:20]])
    return verdict


class WorkloadInput:
    runs = (("-O2", "-relocation-model=pic"),
            ("-O2", "-relocation-model=static", "-function-sections", "-data-sections"))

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
    for reason in EXPLAINED if options.reasons else ():
        print(f"{seen[reason]:6} {reason}")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
