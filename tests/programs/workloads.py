#!/usr/bin/env -S python3 -m bench.run
"""Checks that real programs compiled by Pleat print what they print when compiled by llc for x86-64."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench import toolchain, workloads
from bench.commands import CommandFailed, run, run_main, writing
from bench.machines import Machine, add_target_option
from bench.workloads import ZLIB, Workload
from tests.programs import harness
from tests.programs.harness import OPTIMIZED, STRESSED, UNOPTIMIZED, Steps

OUTPUT = harness.OUTPUT / "workloads"

ZLIB_LIBRARY = replace(ZLIB, name="zlib-library", drivers=(), flags=(*ZLIB.flags, "-fPIC"))
ZLIB_CLIENT = replace(ZLIB, name="zlib-client", sources="")


def reference_output(workload: Workload) -> str:
    """What llc's build prints on the quick run. Only the build is cached: scripts may change."""
    module = workload.module()
    digest = hashlib.sha256(module.read_bytes()).hexdigest()[:16]
    program = OUTPUT / "reference" / f"{workload.name}-{digest}"
    if not program.exists():
        with writing(program) as partial:
            toolchain.llc("-O0").build(module, partial, *workload.libraries, machine=workload.machine)
    return workload.stable_output(run(workload.machine.run_command(program, *workload.quick_arguments)))


@dataclass(frozen=True)
class Case:
    """One test of one workload. Its files stay in `folder`, for debugging."""

    workload: Workload
    expected: str
    pleat: Path
    machine: Machine
    folder: Path
    steps: Steps

    def compile(self, output: str, flags: tuple[str, ...], *, source: Workload | None = None,
                threads: int = 1, relocation_model: str = "pic", filetype: str = "obj") -> Path:
        compiler = toolchain.pleat(self.pleat, *flags, threads=threads)
        path = self.folder / output
        path.unlink(missing_ok=True)
        module = (source or self.workload).built_for(self.machine).module()
        self.steps.compile(compiler, module, path, relocation_model=relocation_model, filetype=filetype)
        return path

    def link_and_check(self, object_file: Path, *link_flags: str) -> None:
        for linker, linker_flags in self.machine.linkers.items():
            program = self.folder / f"program-{linker}"
            self.steps.run(self.machine.link_command(object_file, program, *link_flags, *linker_flags,
                                                     *self.workload.libraries))
            self.check(program)

    def check(self, program: Path) -> None:
        output = self.steps.run(self.machine.run_command(program, *self.workload.quick_arguments), timeout=120)
        self.steps.expect(self.workload.stable_output(output), self.expected)


def unoptimized(case: Case) -> None:
    case.link_and_check(case.compile("program.o", UNOPTIMIZED))


def optimized(case: Case) -> None:
    case.link_and_check(case.compile("program.o", OPTIMIZED))


def stressed(case: Case) -> None:
    case.link_and_check(case.compile("program.o", STRESSED))


def strict(case: Case) -> None:
    case.link_and_check(case.compile("program.o", (*OPTIMIZED, "--strict-fp")))


def threads(case: Case) -> None:
    objects = [case.compile(f"j{count}.o", OPTIMIZED, threads=count) for count in (1, 2)]
    case.steps.run(["cmp", *objects])


def assembly(case: Case) -> None:
    text = case.compile("program.s", OPTIMIZED, filetype="asm")
    case.steps.run([*case.machine.assembler, "--fatal-warnings", text, "-o", text.with_suffix(".o")])
    case.link_and_check(text.with_suffix(".o"))


def static(case: Case) -> None:
    case.link_and_check(case.compile("program.o", OPTIMIZED, relocation_model="static"),
                        *case.machine.fixed_address)


def sections(case: Case) -> None:
    object_file = case.compile("program.o", (*OPTIMIZED, "-function-sections", "-data-sections"))
    if " .text.main " not in case.steps.run(["readelf", "--sections", "--wide", object_file]):
        raise CommandFailed("main has no section of its own")
    case.link_and_check(object_file, "-Wl,--gc-sections")


def shared(case: Case) -> None:
    library_object = case.compile("library.o", OPTIMIZED, source=ZLIB_LIBRARY)
    client_object = case.compile("client.o", OPTIMIZED, source=ZLIB_CLIENT)
    for linker, linker_flags in case.machine.linkers.items():
        # The library has no soname, so the program records its path and cannot load the system's.
        library, program = case.folder / f"library-{linker}.so", case.folder / f"program-{linker}"
        case.steps.run(case.machine.link_command(library_object, library, "-shared", *linker_flags))
        case.steps.run(case.machine.link_command(client_object, program, library, *linker_flags))
        case.check(program)


TESTS = {test.__name__: test for test in
         (unoptimized, optimized, stressed, strict, threads, assembly, static, sections, shared)}


def plan(selected: list[Workload], tests: list[str],
         machine: Machine) -> Iterator[tuple[Workload, str, str]]:
    """Yields each workload, test and expected output, with every module built beforehand."""
    for workload in selected:
        expected = reference_output(workload.reference_for(machine))
        workload.built_for(machine).module()
        for test in tests:
            if TESTS[test] is shared:
                if workload is not ZLIB:
                    continue
                ZLIB_LIBRARY.built_for(machine).module()
                ZLIB_CLIENT.built_for(machine).module()
            yield workload, test, expected


def run_test(pleat: Path, machine: Machine, workload: Workload, test: str, expected: str) -> str | None:
    folder = OUTPUT / workload.built_for(machine).name / test
    folder.mkdir(parents=True, exist_ok=True)
    return harness.attempt(
        f"{workload.name} {test}",
        lambda steps: TESTS[test](Case(workload, expected, pleat, machine, folder, steps)))


def main() -> int:
    parser = harness.option_parser(__doc__)
    workloads.add_only_option(parser)
    add_target_option(parser)
    parser.add_argument("--test", action="append", choices=TESTS,
                        help="run this test alone (may be repeated)")
    options = parser.parse_args()

    tests = [test for test in TESTS if not options.test or test in options.test]
    planned = list(plan(workloads.select(options.only, options.target), tests, options.target))
    return harness.Score().run(lambda entry: run_test(options.pleat, options.target, *entry), planned, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
