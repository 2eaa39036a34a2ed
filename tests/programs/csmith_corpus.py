"""Generates csmith programs, with their bitcode and checksums, and caches them in build/sources."""

from dataclasses import dataclass
from pathlib import Path

from bench import toolchain
from bench.commands import BUILD, CommandFailed, run, writing
from bench.machines import X86_64, Machine
from tests.programs.harness import UNOPTIMIZED_IR

CORPUS = BUILD / "sources/csmith"

# clang marks what it makes at -O0 `optnone`, which would keep it from Pleat's optimizing pipeline.
FRONT_ENDS = {"O0": ("-O0", "-Xclang", "-disable-O0-optnone"), "O2": ("-O2",),
              "Os": ("-Os",), "O3": ("-O3",), "native": ("-O3", "-march=native"),
              "raw": UNOPTIMIZED_IR}


@dataclass(frozen=True)
class Program:
    seed: int
    folder: Path
    expected: str

    def module(self, front_end: str, machine: Machine = X86_64) -> Path:
        module = self.folder / (f"{front_end}.bc" if machine is X86_64 else f"{front_end}-{machine.name}.bc")
        if not module.exists():
            with writing(module) as partial:
                _translate(self.folder, (*machine.clang_flags, *FRONT_ENDS[front_end]), partial)
        return module

    def expected_on(self, machine: Machine) -> str | None:
        """Constants of type long make the checksum depend on its width. None if the program then does not end soon."""
        if machine.pointer_bits == X86_64.pointer_bits:
            return self.expected
        record = self.folder / f"expected-{machine.name}"
        if not record.exists():
            with writing(record) as partial:
                partial.write_text(_reference_output(self.module("O0", machine), machine) or "")
        return record.read_text() or None


def load(seed: int) -> Program | None:
    """The seed's program, or None if it has no reference output."""
    folder = CORPUS / str(seed)
    if not folder.exists():
        with writing(folder) as partial:
            partial.mkdir()
            _generate(seed, partial)
    expected = folder / "expected"
    return Program(seed, folder, expected.read_text()) if expected.exists() else None


def _translate(folder: Path, flags: tuple[str, ...], module: Path) -> None:
    run(["clang-22", *flags, "-w", "-I/usr/include/csmith", "-emit-llvm", "-c", "program.c", "-o", module],
        cwd=folder)


def _generate(seed: int, folder: Path) -> None:
    """Leaves either the file `expected` or the file `skipped`, which gives the reason."""
    run(["csmith", "--seed", str(seed), "--output", "program.c"], cwd=folder)
    # No optimizer may see it first: one may remove a loop that never ends, and what follows that is undefined.
    _translate(folder, FRONT_ENDS["raw"], folder / "raw.bc")
    if (output := _reference_output(folder / "raw.bc")) is None:
        (folder / "skipped").write_text("the reference run did not end well within a second\n")
        return
    (folder / "expected").write_text(output)


def _reference_output(module: Path, machine: Machine = X86_64) -> str | None:
    program = toolchain.llc("-O0").build(module, module.with_name(f"reference-{machine.name}"), machine=machine)
    try:
        # The limit is on CPU time, so that a busy machine skips the same seeds as an idle one.
        return run(["prlimit", f"--cpu={10 if machine.emulator else 1}", "--core=0", *machine.run_command(program)])
    except CommandFailed:
        return None
    finally:
        program.unlink()
        program.with_suffix(".o").unlink()
