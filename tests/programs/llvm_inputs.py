#!/usr/bin/env -S python3 -m bench.run
"""Compiles the inputs of LLVM's regression tests. Each must compile, or be refused with a clear message.

An input runs on the default path and with every verifier, and the two must give the same object or the same message.
"""

import re
import subprocess
from collections import Counter
from functools import partial

from bench.commands import quote, run_main
from tests.programs import harness, llvm_corpus
from tests.programs.harness import Verdict

# These say that Pleat went wrong, not that it lacks something.
UNCLEAR = re.compile(r"cannot select|invalid (code|IR|input|bitcode)|wrong final code|lead back to|"
                     r"out of memory|no instruction (?!of the)|an instruction needs more|cannot pass|more results than")


def compile_once(command):
    """The exit status, and the object or the message."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=120)
    except subprocess.TimeoutExpired:
        return None, b"still running after 120 s"
    return done.returncode, done.stderr if done.returncode else done.stdout


def outcome(pleat, refusals, each):
    module = each.bitcode()
    if not module:
        return Verdict.SKIPPED
    reasons = []
    for flags in each.runs:
        command = [pleat, *flags, "-filetype=obj", module, "-o", "-"]
        plain, verified = compile_once(command), compile_once([*command, "--verify-each"])
        for (status, output), extra in ((plain, ""), (verified, " --verify-each")):
            message = output.decode(errors="replace").partition("pleat: error: ")[2]
            if status != 0 and (status != 1 or not message or UNCLEAR.search(message)):
                return f"FAIL {each.name}\n    {quote(command)}{extra}\n    {output.decode(errors='replace')[-300:]}"
        if plain != verified:
            return f"FAIL {each.name}\n    {quote(command)}\n    gives something else with --verify-each"
        if plain[0]:
            reasons.append(re.sub(r"in function '.*?': |'.*'|\".*\"", "", message.splitlines()[0]))
    if len(reasons) == len(each.runs):
        refusals.append(reasons[0])
    return None


def main():
    parser = harness.option_parser(__doc__)
    llvm_corpus.add_options(parser)
    parser.add_argument("--reasons", type=int, default=0, metavar="N", help="list the N commonest reasons to refuse")
    options = parser.parse_args()
    refusals = []
    score = harness.Score().run(partial(outcome, options.pleat, refusals), llvm_corpus.inputs(options), options.jobs)
    for reason, count in Counter(refusals).most_common(options.reasons):
        print(f"{count:5} {reason}")
    print(f"{score.passed - len(refusals)} compile, and {len(refusals)} are refused")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
