#!/usr/bin/env -S python3 -m bench.run
"""Checks that Pleat's decoder of bitcode gives what LLVM's reader gives, which --verify-input chooses.

Both ways must end in the same object or the same error, for real, written and random modules, with and without debug
information, and for modules with a few wrong bits in a function. Where LLVM rejects such a mutant, the decoder must
still not crash or hang. The decoder runs on several threads, and LLVM's reader on one.
"""

import os
import random
import re
import struct
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench import workloads
from bench.commands import ROOT, Command, CommandFailed, quote, run, run_main
from bench.machines import MIPS64, X86_64
from tests.programs import exceptions, harness, masked_cases, masks_generator, random_ir
from tests.programs.harness import Outcome, Steps, Verdict

OUTPUT = harness.OUTPUT / "bitcode"
LIT = ROOT / "tests/lit"
RECORDS = LIT / "import/bitcode.test"
DEBUG_RECORDS = LIT / "import/debug-records.test"
# The part of the functions that must be decoded. Lit tests favour what is rare.
LEAST_DECODED = {"workloads": 1.0, "debug": 1.0, "lit": 0.7, "random": 1.0}
MUTANTS_A_FUNCTION = 10  # So many mutants are tried for each function of a random module.
# A damaged count can have LLVM's reader take all memory. The address sanitizer needs all the addresses.
MUTANT_LIMITS = ("prlimit", "--cpu=3:6", "--core=0", *([] if "ASAN_OPTIONS" in os.environ else [f"--as={1 << 30}"]))


@dataclass(frozen=True)
class Module:
    path: Path
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    status: int
    output: bytes
    message: str
    command: Command = field(compare=False)
    decoded: int = field(compare=False)
    functions: int = field(compare=False)

    @property
    def has_crashed(self) -> bool:
        is_refused = self.status == 1 and "error: " in self.message and "out of memory" not in self.message
        return self.status != 0 and not is_refused

    def __str__(self) -> str:
        return f"{quote(self.command)}\n    status {self.status}, {len(self.output)} bytes {self.message[-300:]}"


def compile_module(pleat: Command, module: Module, *flags: str) -> Result:
    command: Command = [*pleat, "-j1", "-filetype=obj", "--time-passes", *module.flags, *flags, module.path, "-o", "-"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, check=False)
    report = result.stderr.decode(errors="replace").strip()
    counts = re.search(r"(\d+) of (\d+) functions were decoded", report)
    decoded, functions = map(int, counts.groups()) if counts else (0, 0)
    return Result(result.returncode, result.stdout, report if result.returncode else "", command, decoded, functions)


def difference(decoded: Result, read: Result) -> str | None:
    return None if decoded == read else f"FAIL these differ:\n    {decoded}\n    {read}"


def assemble(text: Path) -> Path:
    run(["llvm-as-22", text, "-o", text.with_suffix(".bc")])
    return text.with_suffix(".bc")


def parts_of(test: Path) -> Iterator[Path]:
    """Copies of the files of IR that a lit test is, or holds."""
    folder = OUTPUT / "lit" / test.relative_to(LIT).with_suffix("")
    folder.mkdir(parents=True, exist_ok=True)
    whole, *named = re.split(r"^(?:.|//)--- (\S+)\n", test.read_text(errors="replace"), flags=re.MULTILINE)
    for name, text in zip(named[::2], named[1::2]) if named else [(test.name, whole)]:
        if name.endswith(".ll"):
            part = folder / Path(name).name
            part.write_text(text)
            yield part


def lit_modules(tests: list[Path]) -> Iterator[Module]:
    """Each is for the first target that its test names. Those that are meant to be invalid are left out."""
    for test in tests:
        target = re.search(r"RUN: pleat .*?(-m(?:triple|cpu)=[-\w]+)", test.read_text(errors="replace"))
        for part in parts_of(test):
            try:
                yield Module(assemble(part), target.groups() if target else ())
            except CommandFailed:
                continue


def debug_modules() -> Iterator[Module]:
    """The workloads with -g, and each again with line tables alone."""
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for workload in workloads.DEBUG_WORKLOADS:
        full, lines = workload.module(), OUTPUT / f"{workload.name}-lines.bc"
        run(["opt-22", "-passes=strip-nonlinetable-debuginfo", full, "-o", lines])
        yield from (Module(full), Module(lines))


def random_modules(seeds: range) -> Iterator[Module]:
    folder = OUTPUT / "random" / f"{seeds.start}+{len(seeds)}"
    folder.mkdir(parents=True, exist_ok=True)
    for machine in X86_64, MIPS64:
        text = random_ir.write_module(machine, seeds, "actual", "expected", folder)
        yield Module(assemble(text.rename(folder / f"{machine.name}.ll")))
    for generator in masks_generator, masked_cases:
        text = folder / f"{generator.__name__}.ll"
        text.write_text(generator.module(X86_64.triple, "", seeds))
        yield Module(assemble(text), ("-mcpu=x86-64-v4",))
    exceptions.translate(seeds, X86_64, "-O1", folder / "exceptions.bc", Steps())
    yield Module(folder / "exceptions.bc")


def check_family(pleat: Path, name: str, modules: list[Module], jobs: int, score: harness.Score) -> None:
    def check(module: Module) -> str | None:
        results.append(decoded := compile_module([pleat], module, "-j3"))
        if decoded.has_crashed or (decoded.status != 0 and name != "lit"):
            return f"FAIL {decoded}"
        return difference(decoded, compile_module([pleat], module, "--verify-input"))

    results: list[Result] = []
    score.run(check, modules, jobs)
    decoded, functions = sum(each.decoded for each in results), sum(each.functions for each in results)
    print(f"{name}: {decoded} of {functions} functions were decoded, in {len(modules)} modules", flush=True)
    score.record(None if decoded >= max(LEAST_DECODED[name] * functions, 1) else f"FAIL too few of {name} were decoded")


def sample_of(module: Module) -> tuple[Module, list[range]]:
    """A module to damage, and the bits of each function's records, and of its debug information."""
    # A damaged local name can have LLVM's reader rename a global, which the decoder does not copy.
    path = module.path.with_suffix(".nameless.bc")
    run(["opt-22", "--discard-value-names", module.path, "-o", path])
    contents, bodies = path.read_bytes(), []
    dump = run(["llvm-bcanalyzer-22", "--dump", path])
    # The symbol table has the word at which each block starts. Its length is in the next.
    for word in map(int, re.findall(r"<FNENTRY .* op1=(\d+)", dump)):
        (length,) = struct.unpack_from("<I", contents, 4 * (word + 1))
        bodies.append(range(32 * (word + 2), 32 * (word + 2 + length)))
    if "<COMPILE_UNIT " in dump:
        length = int(re.findall(r"<METADATA_BLOCK NumWords=(\d+)", dump)[0])
        start = 1 + struct.unpack_from(f"<{len(contents) // 4}I", contents).index(length)
        bodies += [range(32 * start, 32 * (start + length))] * len(bodies)
    return Module(path, module.flags), bodies


def stops_in_decoder(command: Command) -> bool:
    """Elsewhere a crash is LLVM's reader's, or comes of invalid IR that nothing verified."""
    # It may not crash again, and gdb's status is that of its last command.
    script = ["-ex", "run", "-ex", "backtrace 100", "-ex", "echo"]
    trace = run(["gdb", "-nx", "-batch", *script, "--args", *command], timeout=120)
    return re.search(r" in (pleat::(bitcode::|metadata::|Debug)|llvm::Module::materializeMetadata)", trace) is not None


def check_mutant(pleat: Path, samples: dict[Module, list[range]], valid: list[int], seed: int) -> Outcome:
    """Adds the seed to `valid` if LLVM accepts its mutant. A failure leaves the mutant behind."""
    chance = random.Random(seed)
    limited: Command = [*MUTANT_LIMITS, pleat]
    sample = chance.choice(list(samples))
    contents, bits = bytearray(sample.path.read_bytes()), chance.choice(samples[sample])
    first = chance.choice(bits)
    for bit in {first, *(min(first + chance.randrange(12), bits[-1]) for _ in range(chance.choice((0, 0, 1, 3))))}:
        contents[bit // 8] ^= 1 << bit % 8
    mutant = Module(OUTPUT / f"mutant-{seed}.bc", sample.flags)
    mutant.path.write_bytes(contents)

    read = compile_module(limited, mutant, "--verify-input")
    outcome: Outcome = None
    # LLVM merges two nodes of debug information that damage has made equal, and passes over unknown records.
    is_comparable = DEBUG_RECORDS.stem not in sample.path.parts
    if is_comparable and not read.has_crashed and not re.search("invalid (bitcode|IR)", read.message):
        valid.append(seed)
        outcome = difference(compile_module(limited, mutant), read)
    elif (decoded := compile_module(limited, mutant, "--run-pass=import")).has_crashed:
        outcome = f"FAIL {decoded}" if stops_in_decoder(decoded.command) else Verdict.SKIPPED
    if not isinstance(outcome, str):
        mutant.path.unlink()
    return outcome


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 500, "mutants")
    parser.add_argument("--only", action="append", choices=[*LEAST_DECODED, "mutants"],
                        help="take this family alone (may be repeated)")
    options = parser.parse_args()
    seeds, score = harness.seeds_of(options), harness.Score()
    wanted = options.only or [*LEAST_DECODED, "mutants"]

    families: dict[str, Callable[[], Iterator[Module]]] = {
        "workloads": lambda: (Module(workload.module()) for workload in workloads.WORKLOADS),
        "debug": debug_modules,
        "lit": lambda: lit_modules(sorted([*LIT.rglob("*.ll"), *LIT.rglob("*.test")])),
        "random": lambda: random_modules(seeds[:max(len(seeds) // MUTANTS_A_FUNCTION, 1)]),
    }
    for name, modules in families.items():
        if name in wanted:
            check_family(options.pleat, name, list(modules()), options.jobs, score)
    if "mutants" in wanted:
        samples = dict(map(sample_of, [*lit_modules([RECORDS, DEBUG_RECORDS]), *random_modules(range(2))]))
        valid: list[int] = []
        score.run(partial(check_mutant, options.pleat, samples, valid), seeds, options.jobs)
        print(f"mutants: {len(valid)} of {len(seeds)} were valid")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
