#!/usr/bin/env -S python3 -m bench.run
"""Feeds damaged text to the parsers that Pleat wrote. Each input must compile, or be refused with a message.

A failing input is cut down line by line, and kept.
"""

import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench.commands import ROOT, Command, quote, run, run_main
from tests.programs import harness

OUTPUT = harness.OUTPUT / "mutations"
LIMITS = ("prlimit", "--cpu=20", "--core=0")
TOKEN = re.compile(r"\w+|\s+|.")
EDGES = ("0", "1", "-1", "63", "64", "255", "256", "65536", "2147483648", "4294967295", "9223372036854775807",
         "-9223372036854775808", "99999999999999999999", "(", ")", ",", "$", "%", '"', "\\", "\n", "\r\n", "\xe9")
LINES_AT_ONCE = 12


@dataclass(frozen=True)
class Reader:
    name: str
    suffix: str
    sample: Callable[[random.Random], str]
    arguments: Callable[[Path], Command]
    wrap: Callable[[str], str] = str


def mutate(text: str, rng: random.Random) -> str:
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = rng.randrange(len(tokens))
        # A token that starts alike is likely to get past the syntax.
        alike = [token for token in tokens if token[:1].isdigit() == tokens[at][:1].isdigit() and token[:1].isalnum()]
        tokens[at] = rng.choice((rng.choice(alike or tokens), rng.choice(alike or tokens), rng.choice(EDGES), "",
                                 tokens[at] * 2, "".join(tokens[rng.randrange(len(tokens)):][:8])))
    return "".join(tokens)


def escaped(text: str) -> str:
    return "".join(f"\\{byte:02x}" for byte in text.encode("latin-1"))


def assembly_reader(name: str, triple: str) -> Reader:
    lines = (ROOT / f"tests/lit/assembly/Inputs/{name}.s").read_text().splitlines()
    if name == "x86-64":
        lines += (ROOT / "tests/lit/assembly/Inputs/directives.s").read_text().splitlines()

    def sample(rng: random.Random) -> str:
        first = rng.randrange(len(lines))
        dialect = [line for line in lines[:first] if line.endswith("noprefix") and "jne start" in "".join(lines[first:])]
        return "\n".join(dialect + lines[first:first + rng.randint(1, LINES_AT_ONCE)]) + "\n"

    return Reader(f"{name}-assembly", ".ll", sample, lambda path: [f"-mtriple={triple}", "-filetype=obj", path],
                  lambda text: f'module asm "{escaped(text)}"\n')


def readers(pleat: Path) -> list[Reader]:
    module, text = OUTPUT / "sample.ll", OUTPUT / "sample.pir"
    run(["clang-22", "-O2", "-S", "-emit-llvm", ROOT / "tests/lit/assembly/statements.c", "-o", module])
    statements = [line for line in module.read_text().splitlines() if " asm " in line and " call " in line]
    whole = module.read_text()

    def with_statement(rng: random.Random) -> str:
        line = rng.choice(statements)
        strings = list(re.finditer(r'"([^"]+)"', line))
        chosen = rng.choice(strings)
        return whole.replace(line, line[:chosen.start(1)] + mutate(chosen[1], rng) + line[chosen.end(1):])

    run(["clang-22", "-O2", "-c", "-emit-llvm", ROOT / "tests/lit/simulate/program.c", "-o", OUTPUT / "sample.bc"])
    run([pleat, "--run-pass=import", OUTPUT / "sample.bc", "-o", text])
    functions = re.findall(r"^function .*?^}.*?\n", text.read_text(), re.MULTILINE | re.DOTALL)
    description = (ROOT / "tests/targets/tiny/tiny.td").read_text()
    (OUTPUT / "small.ll").write_text("define i32 @f(i32 %a) {\n%b = mul i32 %a, 5\nret i32 %b\n}\n")

    def damaged(reader: Reader) -> Reader:
        return replace(reader, sample=lambda rng: mutate(reader.sample(rng), rng))

    return [
        damaged(assembly_reader("x86-64", "x86_64-linux-gnu")),
        damaged(assembly_reader("mips64", "mipsisa64r6el-linux-gnuabi64")),
        Reader("statement", ".ll", with_statement, lambda path: ["--verify-each", "-filetype=obj", path]),
        damaged(Reader("ir-text", ".pir", lambda rng: rng.choice(functions), lambda path: ["-filetype=obj", path])),
        damaged(Reader("description", ".td", lambda _: description,
                       lambda path: [f"--target-file={path}", OUTPUT / "small.ll"])),
    ]


def check(pleat: Path, reader: Reader, seed: int) -> str | None:
    path = OUTPUT / f"{reader.name}-{seed}{reader.suffix}"
    command = [*LIMITS, pleat, "-j1", *reader.arguments(path), "-o", "/dev/null"]

    def fault(lines: list[str]) -> str | None:
        path.write_text(reader.wrap("".join(lines)), "latin-1")
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        is_fine = result.returncode == 0 or (result.returncode == 1 and "error: " in result.stderr and
                                             "out of memory" not in result.stderr and ": after " not in result.stderr)
        return None if is_fine else f"status {result.returncode}: {result.stderr.strip()[-300:]}"

    lines = reader.sample(random.Random(seed)).splitlines(keepends=True)
    if not (first := fault(lines)):
        path.unlink()
        return None
    # What ran out of time would do so again for each line.
    step = 0 if first.startswith("status -9") else len(lines) // 2
    while step:
        for start in reversed(range(0, len(lines), step)):
            if fault(shorter := lines[:start] + lines[start + step:]) == first:
                lines = shorter
        step //= 2
    path.write_text(reader.wrap("".join(lines)), "latin-1")
    return f"FAIL {quote(command)}\n    {first}"


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 100, "inputs for each parser", first=1)
    parser.add_argument("--only", default="", metavar="TEXT", help="the parsers whose names hold this")
    options = parser.parse_args()

    OUTPUT.mkdir(parents=True, exist_ok=True)
    score = harness.Score()
    for reader in readers(options.pleat):
        if options.only in reader.name:
            score.run(partial(check, options.pleat, reader), harness.seeds_of(options), options.jobs)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
