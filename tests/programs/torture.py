#!/usr/bin/env -S python3 -m bench.run
"""Runs GCC's gcc.c-torture/execute, as clang translates it at -O0 and -O2, or for Pleat's optimizer.

With --c++ it takes the programs of g++.dg/torture, g++.dg/opt and g++.dg/eh that are meant to be run. With --vect it
takes those of gcc.dg/vect, for Pleat's optimizer, and on x86-64 at each level that the processor has.

Each program checks itself. One that clang rejects, or that fails with llc too, is skipped.
"""

import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import toolchain
from bench.commands import BUILD, CommandFailed, TimedOut, run, run_main, writing
from bench.machines import Machine, add_target_option, variants_of
from bench.toolchain import Compiler
from tests.programs import harness
from tests.programs.harness import Outcome, Steps, Verdict

ARCHIVE = Path("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz")
SUITE = BUILD / "sources/gcc.c-torture"
CPP_SUITE = BUILD / "sources/g++.dg"
VECTOR_SUITE = BUILD / "sources/gcc.dg-vect"
MODULES = BUILD / "sources/torture-modules"

# docs/riscv.md states this limit: an operand of inline assembly must fit one register.
_REFUSED = {("riscv32", "20030222-1.c")}
# It compares the elements of an array that it has not initialized.
_UNDEFINED = {"vect-96.c"}

# Most of the programs are older than C99.
_DIALECT = ("-std=gnu17", "-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration",
            "-Wno-int-conversion", "-Wno-incompatible-pointer-types", "-Wno-return-mismatch",
            "-Wno-incompatible-function-pointer-types")
_WANTED_FLAGS = re.compile(r"-f(?:wrapv|no-strict-overflow|no-strict-aliasing|gnu89-inline|"
                           r"instrument-functions|check-new|no-builtin[-\w]*)|-std=gnu89")
# A program of gcc.dg/vect may ask for these too, in its text or by the start of its name.
_VECTOR_FLAGS = ("fast-math", "openmp-simd", "no-math-errno", "no-trapping-math", "wrapv")


# What clang is given for each way in which Pleat is run.
_FRONT_ENDS = {"-O0": ("-O0",), "-O2": ("-O2",), "--optimize": harness.UNOPTIMIZED_IR}


def extract(suite: Path, depth: int, *patterns: str) -> None:
    if not suite.exists():
        with writing(suite) as folder:
            folder.mkdir()
            run(["tar", "--extract", "--file", ARCHIVE, "--directory", folder, f"--strip-components={depth}",
                 "--wildcards", *patterns])


def programs() -> list[Path]:
    extract(SUITE, 5, "*/gcc.c-torture/execute")
    return sorted([*SUITE.glob("*.c"), *SUITE.glob("ieee/*.c")])


def cpp_programs() -> list[Path]:
    extract(CPP_SUITE, 4, *(f"*/testsuite/g++.dg/{part}" for part in ("torture", "opt", "eh")))
    return sorted(path for path in CPP_SUITE.glob("*/*.C") if re.search(r"dg-do\s+run", path.read_text(errors="replace")))


def vector_programs() -> list[Path]:
    extract(VECTOR_SUITE, 5, "*/testsuite/gcc.dg/vect")
    return sorted(path for path in VECTOR_SUITE.glob("*.c")
                  if re.search(r"\bmain\s*\(|#\s*include \".*\.c\"", text := path.read_text(errors="replace"))
                  and not re.search(r"dg-do\s+(compile|assemble|link)", text))


def translate(source: Path, level: str, machine: Machine) -> Path | None:
    is_cpp = source.suffix == ".C"
    name = source.relative_to(SUITE if source.is_relative_to(SUITE) else SUITE.parent).with_suffix("")
    module = MODULES / machine.name / f"{name}{level}.bc"
    rejected = module.with_suffix(".rejected")
    if rejected.exists():
        return None
    if not module.exists():
        text = source.read_text(errors="replace")
        dialect = ("-std=gnu++14", "-w") if is_cpp else _DIALECT
        if source.parent == VECTOR_SUITE:
            dialect += tuple(f"-f{flag}" for flag in _VECTOR_FLAGS if source.name.startswith(flag) or f"-f{flag}" in text)
        try:
            with writing(module) as partial_module:
                run(["clang-22", *machine.clang_flags, *_FRONT_ENDS[level], *dialect, *_WANTED_FLAGS.findall(text),
                     "-emit-llvm", "-c", source, "-o", partial_module], timeout=120)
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
        steps.run([*machine.link_driver, *machine.linkers["lld"], object_file, *machine.libraries(),
                   *(["-lstdc++"] if CPP_SUITE.name in module.parts else []), "-o", program])
        steps.run(["prlimit", "--cpu=20", "--core=0", *machine.run_command(program)])


def outcome(pleat: Path, machine: Machine, job: tuple[Path, str]) -> Outcome:
    source, level = job
    module = translate(source, level, machine)
    if not module or (machine.name, source.name) in _REFUSED or source.name in _UNDEFINED:
        return Verdict.SKIPPED

    def failure(compiler: Compiler) -> str | None:
        return harness.attempt(f"{source.name} {level}", partial(build_and_run, compiler, module, machine))

    ours = failure(toolchain.pleat(pleat, level))
    if ours and level == "--optimize":  # It may rely on what only GCC's optimizer does, or leaves undone.
        module = translate(source, "-O2", machine)
        level = "-O2"
    # A program that reaches `unreachable` passes only by chance.
    return Verdict.SKIPPED if ours and failure(toolchain.llc(level, "-trap-unreachable")) else ours


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    parser.add_argument("--every", type=toolchain.positive, default=1, metavar="N",
                        help="run only every Nth program")
    parser.add_argument("names", nargs="*", metavar="NAME.c", help="run only these")
    parser.add_argument("--c++", dest="cpp", action="store_true", help="run the programs in C++")
    parser.add_argument("--vect", action="store_true", help="run the programs for the vectorizer")
    harness.add_optimize_option(parser)
    options = parser.parse_args()

    sources = [p for p in (vector_programs() if options.vect else cpp_programs() if options.cpp else programs())
               if not options.names or p.name in options.names][::options.every]
    levels = ("--optimize",) if options.optimize or options.vect else ("-O0", "-O2")
    score = harness.Score()
    for machine in variants_of(options.target) if options.vect else [options.target]:
        score.run(partial(outcome, options.pleat, machine), [(source, level) for source in sources for level in levels],
                  options.jobs)
    return score.finish()


if __name__ == "__main__":
    run_main(main)
