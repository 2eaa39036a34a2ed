#!/usr/bin/env -S python3 -m bench.run
"""Runs GCC's gcc.c-torture/execute, as clang translates it at -O0 and -O2.

Each program checks itself. One that clang rejects, or that fails with llc too, is skipped.
"""

import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import toolchain
from bench.commands import BUILD, CommandFailed, TimedOut, run, run_main, writing
from bench.machines import Machine, add_target_option
from bench.toolchain import Compiler
from tests.programs import harness
from tests.programs.harness import Outcome, Steps, Verdict

ARCHIVE = Path("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz")
SUITE = BUILD / "sources/gcc.c-torture"
MODULES = BUILD / "sources/torture-modules"

# docs/riscv.md states this limit: an operand of inline assembly must fit one register.
_REFUSED = {("riscv32", "20030222-1.c")}

# Most of the programs are older than C99.
_DIALECT = ("-std=gnu17", "-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration",
            "-Wno-int-conversion", "-Wno-incompatible-pointer-types", "-Wno-return-mismatch",
            "-Wno-incompatible-function-pointer-types")
_WANTED_FLAGS = re.compile(r"-f(?:wrapv|no-strict-overflow|no-strict-aliasing|gnu89-inline|"
                           r"instrument-functions|no-builtin[-\w]*)|-std=gnu89")


def programs() -> list[Path]:
    if not SUITE.exists():
        with writing(SUITE) as folder:
            folder.mkdir()
            run(["tar", "--extract", "--file", ARCHIVE, "--directory", folder, "--strip-components=5",
                 "--wildcards", "*/gcc.c-torture/execute"])
    return sorted([*SUITE.glob("*.c"), *SUITE.glob("ieee/*.c")])


def translate(source: Path, level: str, machine: Machine) -> Path | None:
    module = MODULES / machine.name / f"{source.relative_to(SUITE).with_suffix('')}{level}.bc"
    rejected = module.with_suffix(".rejected")
    if rejected.exists():
        return None
    if not module.exists():
        flags = _WANTED_FLAGS.findall(source.read_text(errors="replace"))
        try:
            with writing(module) as partial_module:
                run(["clang-22", *machine.clang_flags, level, *_DIALECT, *flags, "-emit-llvm", "-c", source,
                     "-o", partial_module], timeout=120)
        except TimedOut:
            return None
        except CommandFailed as failure:
            rejected.write_text(str(failure))
            return None
    return module


def build_and_run(compiler: Compiler, module: Path, machine: Machine, steps: Steps) -> None:
    with TemporaryDirectory() as scratch:
        object_file, program = Path(scratch, "program.o"), Path(scratch, "program")
        steps.compile(compiler, module, object_file, timeout=120, relocation_model=machine.relocation_model)
        steps.run([*machine.link_driver, *machine.linkers["lld"], object_file, *machine.libraries(), "-o", program])
        steps.run(["prlimit", "--cpu=20", "--core=0", *machine.run_command(program)])


def outcome(pleat: Path, machine: Machine, job: tuple[Path, str]) -> Outcome:
    source, level = job
    module = translate(source, level, machine)
    if not module or (machine.name, source.name) in _REFUSED:
        return Verdict.SKIPPED

    def failure(compiler: Compiler) -> str | None:
        return harness.attempt(f"{source.name} {level}", partial(build_and_run, compiler, module, machine))

    ours = failure(toolchain.pleat(pleat, level))
    # A program that reaches `unreachable` passes only by chance.
    return Verdict.SKIPPED if ours and failure(toolchain.llc(level, "-trap-unreachable")) else ours


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    parser.add_argument("--every", type=toolchain.positive, default=1, metavar="N",
                        help="run only every Nth program")
    parser.add_argument("names", nargs="*", metavar="NAME.c", help="run only these")
    options = parser.parse_args()

    sources = [p for p in programs() if not options.names or p.name in options.names][::options.every]
    jobs = [(source, level) for source in sources for level in ("-O0", "-O2")]
    return harness.Score().run(partial(outcome, options.pleat, options.target), jobs, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
