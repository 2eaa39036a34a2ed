#!/usr/bin/env -S python3 -m bench.run
"""Compares x86-64's derived fold table with LLVM's own.

Pairs are matched by their assembly. One of LLVM's that Pleat lacks is a failure, unless it is of an extension
that Pleat does not describe, or of a kind of difference that docs/folds.md explains.
"""

import json
import re
from collections import Counter

from bench.commands import run, run_main
from tests.programs import harness

# These match the name of LLVM's register form.
OTHER_EXTENSIONS = re.compile("|".join([
    r"_ND|_NF|_EVEX|^C(CMP|TEST|FCMOV)|^IMULZU|^SETZU|^PUSH2|^MOV(RS|BE)",  # APX
    r"^VMINMAX|^VMOVW|^VCVTT\w+S(Z|rr)|IU?BS|^VU?COMX|^VMOVZP[DW]ILo2P[DW]I|^VMPSADBWZ",  # AVX10
    r"(?<!CVT)(?<!PS2)(?<!^V)(?<!^)PH|^VCVTPH2(?!PSZ|PSY|PSr)|PHX|SH(Z|2|r)|2SH|BF16|[BH]F8",  # Arithmetic on short floats
    r"^V(EXP2|RCP28|RSQRT28|P2INTERSECT|PSH[LR]DV?[WDQ]|PSHUFBITQ|PMULTISHIFT|POPCNT[BW]|P(EXPAND|COMPRESS)[BW])",  # Other parts of AVX-512
    r"^MMX_|^P(F|I2F|MULHRWr|SWAPD|AVGUSB)",  # MMX and 3DNow!
    r"^VF\w+4|^VFRCZ|^VP(CMOV|COM|ERMIL2|PERM|ROT|SHA|SHL[BWDQ]r|MAD?CS|H(ADD|SUB)U?[BWD][WDQ]r)",  # FMA4 and XOP
    r"^(BLC|BLSFILL|BLSIC|T1MSKC|TZMSK|BEXTRI|LWP)",  # TBM and LWP
    r"GF2P8|^VPDP|^VPMADD52|^VSM[34]|^VCVTNE|^V(AES\w+|PCLMULQDQ)[YZ]",  # Later vector extensions
    r"^(VM(READ|WRITE)|LAR|LSL|LLDT|LTR|VER[RW]|LMSW|LKGS|ARPL|UD1|PTWRITE|NOOP|MOV\d+(sr|rs))",  # System instructions
]))
# These match the names of both forms.
DIFFERENCES = {
    "pseudo-instructions": r"_DB |^TAILJMP",
    "other encodings of a form": r"^(RO[LR]|SAR|SH[LR])\d+r1 |^(JMP|CALL)64r_|^CRC32r64r8",
    "not in 64-bit mode": r"^(JMP|CALL)(16|32)r|^PUSH32r",
    "no compiler needs them": r"^RC[LR]|^BT[CRS]?16|^SH[LR]D16|^I?(MUL|DIV)8r|^MOVSX(16|32)rr32|^PUSH16r",
    "scalars with masks": r"^V\w+S[SD]Z\w*kz?(_Int)? |^VCMPS[SD]Z",
    "another instruction does the same": r"^VP?(BLENDM|EXPAND)\w+rr |^VPCMPU|^VP?EXPAND\w+kz ",
    "no memory form is described": r"^VP?BLENDM\w+ \w+rmbk|^VPS[LR]LDQZ",
    "the register form touches memory": r"^PUSH64r",
}


def normal(text: str) -> str:
    """The mnemonic, and the kind of each operand."""
    mnemonic, _, operands = text.partition(" ")
    # LLVM leaves a conversion's size out where a register says it.
    mnemonic = re.sub(r"(cvtu?si2s[sd]|cvtt?pd2(ps|u?dq)|cvtu?qq2ps|fpclassp[sd])[lqxyz]$", r"\1", mnemonic)
    for pattern, kind in (r"\$0|NUMBER", "imm"), (r"\b0\b|MEMORY", "mem"), (r"%([xyz]mm|k)\d+", r"\1"):
        operands = re.sub(pattern, kind, operands)
    return f"{mnemonic} {operands}"


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--list", action="store_true", help="print each pair that only one of the tables has")
    options = parser.parse_args()
    entries = json.loads(run([options.pleat.with_name("pleat-target"), "folds", "x86-64", "--json"]))
    ours = {(normal(entry["registerSyntax"]), normal(entry["memorySyntax"])) for entry in entries}
    theirs, counts, score = set(), Counter[str](), harness.Score()
    for line in sorted(set(run([options.pleat.with_name("llvm-folds")]).splitlines())):
        name, other, *texts = line.split("\t")
        pair = normal(texts[0]), normal(texts[1])
        if OTHER_EXTENSIONS.search(name):
            continue
        theirs.add(pair)
        kind = "in both" if pair in ours else next(
            (kind for kind, names in DIFFERENCES.items() if re.search(names, f"{name} {other}")), "")
        score.record(None if kind else f"FAIL only LLVM has {name} {other}: {' / '.join(pair)}")
        counts[kind or "unexplained"] += 1
        if options.list and pair not in ours:
            print(f"only LLVM has {name} {other} ({kind})")
    if options.list:
        print(*(f"only Pleat has {' / '.join(pair)}" for pair in sorted(ours - theirs)), sep="\n")
    for kind, count in counts.most_common():
        print(f"{count:6} {kind}")
    print(f"{len(ours - theirs):6} only in Pleat's")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
