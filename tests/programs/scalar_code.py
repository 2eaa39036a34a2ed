#!/usr/bin/env -S python3 -m bench.run
"""Checks that AVX-512 changes no instruction of the workloads' functions that use no vector register."""

import re
from pathlib import Path

from bench import toolchain, workloads
from bench.commands import run, run_main
from tests.programs import harness

WITHOUT = "-mattr=+avx2,+fma,+f16c"
WITH = WITHOUT + ",+avx512vl,+avx512bw,+avx512dq,+avx512cd"


def functions_of(pleat: Path, module: Path, features: str) -> dict[str, str]:
    text = harness.OUTPUT / "scalar_code.s"
    run(toolchain.pleat(pleat, "-O2", features).command_line(module, text, filetype="asm"))
    return dict(re.findall(r"^\t\.type\s+(\S+),\s*@function\n(.*?)^\t\.size", text.read_text(), re.M | re.S))


def main() -> int:
    parser = harness.option_parser(__doc__)
    workloads.add_only_option(parser)
    options = parser.parse_args()
    harness.OUTPUT.mkdir(parents=True, exist_ok=True)
    score = harness.Score()
    for workload in workloads.select(options.only):
        without, with_it = (functions_of(options.pleat, workload.module(), features) for features in (WITHOUT, WITH))
        assert without and without.keys() == with_it.keys()
        for name, code in without.items():
            if re.search("%[xy]mm", code):
                score.skipped += 1
            else:
                score.record(None if with_it[name] == code else f"FAIL {workload.name}: {name}")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
