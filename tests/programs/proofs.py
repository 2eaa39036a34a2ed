#!/usr/bin/env -S python3 -m bench.run
"""Proves the built-in targets, as far as their recorded proofs do not already cover them.

A claim that is only tested counts as skipped. A target fails if a claim is refuted, if too few are proved, or if its
`.proofs` file is out of date, since every user who includes the description would then wait for the solver.
"""

import json
import subprocess

from bench.commands import run_main
from tests.programs import harness

TARGETS = ("x86-64", "aarch64", "mips64", "riscv", "riscv32", "bpf", "connex")
LEAST_SHARE_PROVED = 0.98
OUTCOMES = ("proved", "tested", "refuted")


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--fresh", action="store_true", help="use no earlier result")
    options = parser.parse_args()
    score = harness.Score()
    print("| Target | Kind | Proved | Tested | Refuted |\n|---|---|---|---|---|")
    for target in TARGETS:
        command = [options.pleat.with_name("pleat-target"), "prove", target, "--json", *["--fresh"] * options.fresh]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        for kind, counts in [*report["kinds"].items(), ("all", report)]:
            print(f"| {target} | {kind} | " + " | ".join(str(counts[outcome]) for outcome in OUTCOMES) + " |")
        score.passed += report["proved"]
        score.skipped += report["tested"]
        for claim in report["unproved"]:
            if claim["status"] == "refuted":
                score.record(f"FAIL: {target}: {claim['kind']} {claim['name']}: {claim['counterexample']}")
        if report["proved"] < LEAST_SHARE_PROVED * sum(report[outcome] for outcome in OUTCOMES):
            score.record(f"FAIL: {target}: too few claims are proved; `pleat-target prove {target}` lists the others")
        if report["unrecorded"]:
            score.record(f"FAIL: {target}: {report['unrecorded']} results are not as recorded; run `make snapshots`")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
