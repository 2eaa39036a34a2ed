#!/usr/bin/env -S python3 -m bench.run
"""Checks that functions which provoke the passes on generic code compute what llc -O0's builds compute."""

from functools import partial
from pathlib import Path
from random import Random

from bench import toolchain
from bench.commands import run_main
from bench.machines import host_has
from tests.programs import harness
from tests.programs.harness import OPTIMIZED, UNOPTIMIZED, Steps
from tests.programs.rewrites_cases import FAMILIES, Case
from tests.programs.rewrites_vectors import VECTOR_FAMILIES

DRIVER = Path(__file__).with_name("rewrites_driver.c")
OUTPUT = harness.OUTPUT / "rewrites"
PROCESSORS = [name for name, feature in (("x86-64-v2", "sse4_2"), ("x86-64-v3", "avx2"), ("x86-64-v4", "avx512vl"))
              if host_has(feature)]
TEXT = "".join(chr(ord("A") + index % 26) for index in range(150))


def module(cases: list[Case]) -> str:
    lines = ['target triple = "x86_64-pc-linux-gnu"',
             f'@text = private constant [{len(TEXT)} x i8] c"{TEXT}"',
             "declare i32 @bcmp(ptr, ptr, i64)", "declare i32 @memcmp(ptr, ptr, i64)"]
    entries = []
    for index, case in enumerate(cases):
        lines += [f'@name{index} = private constant [{len(case.name) + 1} x i8] c"{case.name}\\00"',
                  f"define internal i64 @f{index}(i64 %a, i64 %b, ptr %m) {{", "entry:", case.body, "}"]
        entries.append(f"{{ptr, ptr, i64}} {{ptr @name{index}, ptr @f{index}, i64 {case.pivot}}}")
    entries.append("{ptr, ptr, i64} zeroinitializer")
    lines.append(f"@cases = constant [{len(entries)} x {{ptr, ptr, i64}}] [{', '.join(entries)}]")
    return "\n".join(lines)


def output(compiler: toolchain.Compiler, source: Path, steps: Steps) -> str:
    object_file, executable = source.with_suffix(".o"), source.with_suffix("")
    steps.compile(compiler, source, object_file)
    steps.run(toolchain.link_command(object_file, executable, "-O2", DRIVER))
    return steps.run([executable])


def check(pleat: Path, source: Path, steps: Steps) -> None:
    reference = source
    if source.stem == "vector_records":  # llc-22 gets some of these wrong as vectors.
        reference = source.with_suffix(".bc")
        steps.run(["opt-22", "-passes=scalarizer<load-store>", source, "-o", reference])
    expected = output(toolchain.llc("-O0"), reference, steps)
    others = [(*OPTIMIZED, f"-mcpu={name}") for name in PROCESSORS if "vector" in source.stem]
    for mode in (OPTIMIZED, UNOPTIMIZED, *others):
        steps.expect(output(toolchain.pleat(pleat, *mode), source, steps), expected)


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--seed", type=toolchain.positive, default=1, help="for the random cases (default: 1)")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    families = (*FAMILIES, *VECTOR_FAMILIES)
    sources = [OUTPUT / f"{family.__name__}.ll" for family in families]
    for family, source in zip(families, sources):
        source.write_text(module(list(family(Random(options.seed)))))

    def attempt(source: Path) -> str | None:
        return harness.attempt(source.stem, partial(check, options.pleat, source))

    return harness.Score().run(attempt, sources, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
