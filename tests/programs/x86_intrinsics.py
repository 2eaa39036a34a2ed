#!/usr/bin/env -S python3 -m bench.run
"""Calls each of LLVM's x86 intrinsics for the described sets, and compares Pleat's results with llc's.

The names and types come from LLVM's list of them, so one that Pleat lacks is a failure. Each is tried without
AVX too, if it has such a form. Intrinsics whose features this processor lacks are compiled but not run.
"""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.commands import run, run_main
from bench.machines import host_has
from tests.programs import against_llc, harness
from tests.programs.against_llc import SLOT_BYTES

OUTPUT = harness.OUTPUT / "x86_intrinsics"
LEGACY = "sse_|sse2_|sse3_|ssse3_|sse41_|sse42_|aesni_aes[a-z]+$|pclmulqdq$|sha1|sha256|addcarry|subborrow"
LATER = "avx512_(vpdp|vpmadd52|pmultishift)"
# For each processor: the intrinsics to try, and the names in /proc/cpuinfo of what they need.
LEVELS = {
    "goldmont": (LEGACY, {"sse4_2", "aes", "pclmulqdq", "sha_ni", "movbe"}),
    "alderlake": (LEGACY + "|avx_|avx2_|fma_|bmi_|vcvtps2ph", {"avx2", "fma", "bmi2", "f16c", "aes", "sha_ni", "adx"}),
    "icelake-server": (f"(?!{LATER})avx512_", {"avx512vl", "avx512bw", "avx512dq", "avx512cd", "avx512vbmi"}),
    "znver3": ("aesni_aes[a-z]+_256|pclmulqdq_256", {"vaes", "vpclmulqdq"}),
    "raptorlake": ("vgf2p8.*_(128|256)|avx512_vpdp(bu|ws)sds?_(128|256)", {"gfni", "avx_vnni"}),
    "znver4": (LATER + "|vgf2p8|aesni_aes[a-z]+_512|pclmulqdq_512",
               {"avx512vl", "avx512vbmi", "avx512ifma", "avx512_vnni", "gfni", "vaes", "vpclmulqdq"}),
}
# In turn: privileged; would upset the driver or crash on its inputs; MMX; and later extensions.
LEFT_OUT = re.compile(r"monitor|mwait|ldmxcsr|gather|mask(load|store)|cvtt?p[sd]2pi|cvtpi2p[sd]|pshuf_w|avx2_vpdp"
                      r"|scatter|vp2intersect|rcp28|rsqrt28|exp2|shufbitqmb")
# The last argument of these says how to round; where the name is not in ROUNDS, only whether to raise exceptions.
ENDS_WITH_ROUNDING = re.compile(r"avx512_(?!.*(rcp14|rsqrt14|fpclass|vcvtps2ph|vpermilvar|vpermi2var|permvar))"
                                r".*(_p[sd]_512|_s[sd]$|_round$|_f32|_f64|cvt\w+_512|cvt\w+(si|si32|si64|2s[sd]|2s[sd]32|2s[sd]64)$)")
ROUNDS = re.compile(r"_(add|sub|mul|div|sqrt|scalef|vfmadd|vfmaddsub)_|cvt(?!t|ps2pd|ss2sd|ph2ps)")
IMMEDIATES = {"cmp": range(32), "vcomi": range(32), "round": (0, 1, 2, 3, 4, 8, 11, 12), "vcvtps2ph": (0, 1, 2, 3, 4)}
SOME_IMMEDIATES = (0, 1, 0x11, 0x2c, 0x4d, 0x7a, 0xb3, 0xff)


@dataclass(frozen=True)
class Intrinsic:
    name: str
    results: list[str]
    parameters: list[str]
    immediates: set[int]


def ir_type(name: str) -> str:
    if vector := re.fullmatch(r"v(\d+)([if]\d+)", name):
        return f"<{vector[1]} x {ir_type(vector[2])}>"
    return {"f32": "float", "f64": "double"}.get(name, name)


def list_intrinsics() -> list[Intrinsic]:
    text = Path(run(["llvm-config-22", "--includedir"]).strip(), "llvm/IR/IntrinsicsX86.td").read_text()
    found = []
    for name, body in re.findall(r"def int_x86_(\w+)\s*:([^;]*);", text):
        lists = re.search(r"Intrinsic<\s*\[([^\]]*)\]\s*(?:,\s*\[([^\]]*)\])?", body)
        if lists and not re.search("mmx|v1i64|llvm_any", body) and not LEFT_OUT.search(name):
            results, parameters = ([*map(ir_type, re.findall(r"llvm_(\w+)_ty", part or ""))] for part in lists.groups())
            found.append(Intrinsic(name, results, parameters, {*map(int, re.findall(r"ImmArg<ArgIndex<(\d)", body))}))
    return found


def without_nans(value: str, kind: str) -> tuple[list[str], str]:
    """Which NaN comes out depends on the order of the operands, which a compiler may choose."""
    if "float" not in kind and "double" not in kind:
        return [], value
    truth = re.sub("float|double", "i1", kind)
    return [f"{value}.nan = fcmp uno {kind} {value}, {value}",
            f"{value}.plain = select {truth} {value}.nan, {kind} zeroinitializer, {kind} {value}"], f"{value}.plain"


def body_for(intrinsic: Intrinsic, is_legacy: bool) -> list[str]:
    numbers = next((each for word, each in IMMEDIATES.items() if re.search(rf"(^|_){word}_", intrinsic.name)), SOME_IMMEDIATES)
    numbers = numbers[:8] if is_legacy else numbers
    result = intrinsic.results[0] if len(intrinsic.results) == 1 else f"{{{', '.join(intrinsic.results)}}}"
    lines = []
    for position, kind in enumerate(intrinsic.parameters):
        lines.append(f"%p{position} = getelementptr i8, ptr %in, i64 {position * SLOT_BYTES}")
        if kind == "ptr":
            lines += [f"%a{position} = getelementptr i8, ptr %out, i64 {23 * SLOT_BYTES}",
                      f"call void @llvm.memcpy.p0.p0.i64(ptr %a{position}, ptr %p{position}, i64 64, i1 false)"]
        else:
            lines.append(f"%a{position} = load {kind}, ptr %p{position}")
    roundings = (4, 8, 9, 10, 11) if ROUNDS.search(intrinsic.name) else (4, 8)
    for turn, number in enumerate(numbers if intrinsic.immediates else [0]):
        values = [number if position in intrinsic.immediates else f"%a{position}" for position in range(len(intrinsic.parameters))]
        if intrinsic.immediates and ENDS_WITH_ROUNDING.match(intrinsic.name):
            values[-1] = roundings[turn % len(roundings)]
        arguments = ", ".join(f"{kind} {value}" for kind, value in zip(intrinsic.parameters, values))
        call = f"@llvm.x86.{intrinsic.name.replace('_', '.')}({arguments})"
        if not intrinsic.results:
            lines.append(f"call void {call}")
            continue
        cleaning, value = ([], f"%r{turn}") if "cmp" in intrinsic.name else without_nans(f"%r{turn}", result)
        lines += [f"%r{turn} = call {result} {call}", *cleaning,
                  f"%o{turn} = getelementptr i8, ptr %out, i64 {64 * turn}", f"store {result} {value}, ptr %o{turn}"]
    return lines


def main() -> int:
    options = harness.option_parser(__doc__).parse_args()
    known, score = list_intrinsics(), harness.Score()
    assert len(known) > 600, "LLVM's list of intrinsics has changed its layout"
    for processor, (names, needs) in LEVELS.items():
        bodies = {each.name: body_for(each, names == LEGACY) for each in known if re.match(names, each.name)}
        assert bodies, f"no intrinsic matches {names}"
        flags = [f"-mcpu={processor}", "-mattr=+aes"]
        compare = partial(against_llc.compare, options.pleat, bodies, flags, flags, OUTPUT / processor, host_has(*needs))
        if failure := harness.attempt(processor, compare):
            score.record(failure)
        elif host_has(*needs):
            score.passed += len(bodies)
        else:
            score.skipped += len(bodies)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
