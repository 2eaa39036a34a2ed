#!/usr/bin/env -S python3 -m bench.run
"""Calls each function of arm_neon.h and arm_fp16.h, and the CRCs, and compares Pleat's results with llc's under qemu.

The names and types come from clang's headers, so one that Pleat cannot compile is a failure. Those of later extensions
are counted as skipped.
"""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run, run_main
from bench.machines import AARCH64
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "arm_intrinsics"
DRIVER = Path(__file__).with_name("arm_intrinsics_driver.c")
HEADERS = "#include <arm_neon.h>\n#include <arm_fp16.h>\n#include <arm_acle.h>\n"
BASE = "-march=armv8.1-a+aes+sha2+dotprod"
CLANG = ["clang-22", f"--target={AARCH64.triple}", "-ffp-contract=off", "-fPIC"]
LATER = re.compile(r"bf16|mf8|_fpm|^v(bf|cmla|cadd|sha512|sm[34]|eor3|bcax|rax1|xar|usdot|sudot|(us)?mmla"
                   r"|fml[as]l|rnd(32|64)|luti|amax|amin|scale|ldap1|stl1)")
CONVERTS_HALVES = re.compile(r"vcvt(_high)?_(f16_f32|f32_f16)$")  # These need no FP16.
CASTS = re.compile(r"vreinterpretq?_(?!u8_)\w+_(?!u8$)[a-z0-9]+$")  # Casts to and from bytes stand for the rest.
LLC_IS_WRONG = ("vcvth_n_s32_f16", "vcvth_n_s64_f16")  # It does not extend the sign.
BATCH = 250


@dataclass(frozen=True)
class Intrinsic:
    name: str
    result: str
    parameters: tuple[str, ...]  # A macro's immediate is "", and its pointer "void *".


def list_intrinsics() -> list[Intrinsic]:
    OUTPUT.mkdir(parents=True, exist_ok=True)
    source = OUTPUT / "headers.c"
    source.write_text(HEADERS)
    text = run([*CLANG, BASE + "+fp16", "-E", "-dD", "-P", source])
    found = {}
    for result, name, listed in re.findall(r"^static .*\)\) (\w+) (v\w+)\((.*)\) \{$", text, flags=re.M):
        found[name] = Intrinsic(name, result, tuple(each.rsplit(" ", 1)[0] for each in listed.split(", ")))
    for name, listed, body in re.findall(r"^#define (v\w+)\((__p.*?)\) (__extension__ .*)", text, flags=re.M):
        types = {parameter: kind for kind, parameter in re.findall(r"(\w+) __s\w+ = (__p\w+);", body)}
        if re.match("vld|vst", name):
            types[listed.split(",")[0]] = "void *"
        returned = re.search(r"(\w+) __ret\w*;", body)
        parameters = tuple(types.get(each, "") for each in listed.split(","))
        found[name] = Intrinsic(name, returned[1] if returned else "void", parameters)
    checksums = [Intrinsic(f"__crc32{polynomial}{size}", "uint32_t", ("uint32_t", f"uint{bits}_t"))
                 for polynomial in ("", "c") for size, bits in zip("bhwd", (8, 16, 32, 64))]
    return [*checksums, *(found[name] for name in sorted(found) if not CASTS.match(name))]


def shape_of(kind: str) -> tuple[int, int]:
    """The bits of a lane, and how many lanes there are."""
    shape = re.match(r"[a-z]+(\d+)(?:x(\d+))?", kind)
    return (int(shape[1]), int(shape[2] or 1)) if shape else (8, 1)


def immediates_for(intrinsic: Intrinsic, position: int) -> tuple[int, int, int]:
    """The least that it takes, the greatest, and one between."""
    name, (bits, lanes) = intrinsic.name, shape_of(intrinsic.parameters[position - 1])
    if re.search("_lane|^vext", name):
        least, most = 0, lanes // (4 if "dot" in name else 1) - 1
    elif re.match("vq?shl|vsli", name):
        least, most = 0, bits - (0 if name.startswith("vshll") else 1)
    elif name.startswith("vcvt"):
        least, most = 1, min(bits, shape_of(intrinsic.result)[0])
    else:
        least, most = 1, shape_of(intrinsic.result)[0]
    return least, most, (least + 2 * most) // 3


def lane_code(kind: str) -> int:
    """For the driver: the bits of a lane, negated if it is a float."""
    bits = min(shape_of(kind)[0], 64)
    return -bits if kind.startswith("float") else bits


def function_for(intrinsic: Intrinsic) -> str:
    """Each argument has 64 bytes of `in`, and each choice of immediates 64 bytes of `out`."""
    lines = [f"{kind} a{n}; __builtin_memcpy(&a{n}, in + {64 * n}, sizeof a{n});"
             for n, kind in enumerate(intrinsic.parameters) if kind and "*" not in kind]
    for turn in range(3 if "" in intrinsic.parameters else 1):
        place = f"out + {64 * turn}"
        address = f"(void *)({place if intrinsic.result == 'void' else 'in'})"
        arguments = [address if "*" in kind else f"a{n}" if kind else
                     str(immediates_for(intrinsic, n)[(turn + n // 2) % 3])
                     for n, kind in enumerate(intrinsic.parameters)]
        call = f"{intrinsic.name}({', '.join(arguments)})"
        lines.append(f"{call};" if intrinsic.result == "void" else
                     f"{intrinsic.result} r{turn} = {call}; __builtin_memcpy({place}, &r{turn}, sizeof r{turn});")
    return "\n  ".join([f"static void call_{intrinsic.name}(const char *in, char *out) {{", *lines]) + "\n}"


def source_for(batch: list[Intrinsic]) -> str:
    def entry(each: Intrinsic) -> str:
        parameters = ", ".join(str(lane_code(kind)) for kind in each.parameters)
        return f'{{"{each.name}", call_{each.name}, {lane_code(each.result)}, {{{parameters}}}}},'

    return "\n".join([HEADERS, *map(function_for, batch),
                      "const struct { const char *name; void (*call)(const char *, char *);",
                      "               int result, parameters[4]; } functions[] = {", *map(entry, batch), "{0}};\n"])


def check(pleat: Path, level: str, driver: Path, march: str, batch: list[Intrinsic], steps: Steps) -> None:
    """llc's object is kept for as long as the source is the same."""
    source = OUTPUT / f"{batch[0].name}+{len(batch)}.c"
    module, theirs, ours = (source.with_suffix(suffix) for suffix in (".bc", ".llc.o", ".o"))
    text = f"// {march}\n{source_for(batch)}"
    if not theirs.exists() or source.read_text() != text:
        theirs.unlink(missing_ok=True)
        source.write_text(text)
        steps.run([*CLANG, march, "-O1", "-c", "-emit-llvm", source, "-o", module])
        steps.compile(toolchain.llc("-O2"), module, ours)
        steps.run(["llvm-objcopy-22", "--redefine-sym=functions=expected_functions", ours, theirs])
    steps.compile(toolchain.pleat(pleat, level), module, ours)
    program = source.with_suffix("")
    steps.run(AARCH64.link_command(ours, program, theirs, driver))
    steps.expect(steps.run(AARCH64.run_command(program)), "")


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--match", default="", metavar="REGEX", help="try only the names in which this is found")
    parser.add_argument("--unoptimized", action="store_true", help="run Pleat with -O0")
    options = parser.parse_args()
    known = list_intrinsics()
    assert len(known) > 4000, "clang's headers have changed their layout"
    wanted = [each for each in known if re.search(options.match, each.name)]
    described = [each for each in wanted if not LATER.search(each.name) and each.name not in LLC_IS_WRONG]
    batches = []
    for march, has_halves in (BASE, False), (BASE + "+fp16", True):
        group = [each for each in described
                 if ("f16" in each.name and not CONVERTS_HALVES.match(each.name)) == has_halves]
        batches += [(march, group[first:first + BATCH]) for first in range(0, len(group), BATCH)]
    driver = OUTPUT / "driver.o"
    run([*CLANG, "-O2", "-c", DRIVER, "-o", driver])

    def attempt(work: tuple[str, list[Intrinsic]]) -> list[harness.Outcome]:
        march, batch = work
        test = partial(check, options.pleat, "-O0" if options.unoptimized else "-O2", driver, march, batch)
        failure = harness.attempt(f"{batch[0].name} to {batch[-1].name}", test)
        return [failure] if failure else [None] * len(batch)

    return harness.Score(skipped=len(wanted) - len(described)).run(attempt, batches, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
