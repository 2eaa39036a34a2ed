#!/usr/bin/env -S python3 -m bench.run
"""Edits copies of the built-in descriptions, to check that the compiler knows nothing but what it says."""

import re
import shutil
import string
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from bench import toolchain
from bench.commands import ROOT, Command, CommandFailed, run_main
from bench.machines import AARCH64, RISCV, RISCV32, X86_64, Machine
from bench.workloads import ZLIB
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "descriptions"
TARGETS = ROOT / "targets"
BARE_PROGRAM = Path(__file__).with_name("descriptions_program.c")


@dataclass(frozen=True)
class Copy:
    """A description to edit. It stays in `folder`, for debugging."""

    pleat: Path
    machine: Machine
    folder: Path
    steps: Steps

    @property
    def main(self) -> Path:
        return self.folder / self.machine.name / f"{self.machine.name}.td"

    @cached_property
    def module(self) -> Path:
        """zlib, or a smaller program for a machine with no operating system."""
        if not self.machine.bare_libraries:
            return ZLIB.built_for(self.machine).module()
        module = self.folder / "program.bc"
        self.steps.run(["clang-22", *self.machine.clang_flags, "-O2", "-emit-llvm", "-c", BARE_PROGRAM, "-o", module])
        return module

    def edit(self, change: Callable[[str], str]) -> None:
        texts = {path: path.read_text() for path in self.folder.glob("*/*.td")}
        changed = {path: change(text) for path, text in texts.items()}
        if changed == texts:
            raise CommandFailed("the edit no longer applies to the description")
        for path, text in changed.items():
            path.write_text(text)

    def compile(self, output: str, *, edited: bool) -> Path:
        flags = (f"--target-file={self.main}", f"-I{self.folder}") if edited else ()
        path = self.folder / output
        self.steps.run(toolchain.pleat(self.pleat, *flags).command_line(
            self.module, path, relocation_model=self.machine.relocation_model))
        return path

    def tool(self, *arguments: str) -> Command:
        """A command of pleat-target, on the edited description."""
        return [self.pleat.with_name("pleat-target"), arguments[0], self.main, f"-I{self.folder}", *arguments[1:]]

    def expect_failure(self, command: Command, pattern: str) -> None:
        self.steps.history.append(command)
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 1 or not re.search(pattern, result.stdout + result.stderr):
            raise CommandFailed(f"expected a failure with /{pattern}/, not:\n{result.stdout}{result.stderr}")


def without(name: str, text: str) -> str:
    """Replaces each definition whose name matches with a statement that does nothing."""
    quoted = r'"[^"]*"'
    definition = rf'def {name}\s+:(?:{quoted}|[^";{{])*(?:;|\{{(?:{quoted}|[^"}}])*\}})'
    return re.sub(definition, 'assert true, "";', text)


def deleting(name: str, instruction: str, copy: Copy) -> None:
    """The program uses `instruction`, a pattern for its disassembly, only until `name` is deleted."""
    copy.edit(partial(without, name))
    outputs = []
    for edited in (False, True):
        code = copy.compile(f"edited-{edited}.o", edited=edited)
        listing = copy.steps.run(["llvm-objdump-22", "-d", "--no-show-raw-insn", code])
        if bool(re.search(rf"\t{instruction}", listing)) == edited:
            raise CommandFailed(f"/{instruction}/ is {'still' if edited else 'not'} in {code}")
        program = code.with_suffix("")
        copy.steps.run(copy.machine.link_command(code, program))
        outputs.append(copy.steps.run(copy.machine.run_command(program, *ZLIB.quick_arguments), timeout=60))
    copy.steps.expect(*outputs)


def expect_same_bytes(copy: Copy) -> None:
    copy.steps.run(["cmp", copy.compile("built-in.o", edited=False), copy.compile("edited.o", edited=True)])


def renaming(copy: Copy) -> None:
    """Mirrors the alphabet in every capital that pleat.td does not fix, which also reorders the names."""
    library = re.sub(r"//.*", "", "".join(path.read_text() for path in TARGETS.glob("pleat-*/*.td")))
    fixed = {"NAME", *re.findall(r"\w+", library)}
    mirror = str.maketrans(string.ascii_uppercase, string.ascii_uppercase[::-1])

    def rename(match: re.Match[str]) -> str:
        word = match[0]
        if '"' not in word:
            return word if word in fixed else word.translate(mirror)
        # Hooks and LLVM read the data layout, and the assembler the references.
        return word if word.startswith('"e-') or "$symbol" in word else re.sub(r"\w+", rename, word)

    def forms(command: Command) -> set[str]:
        return set(re.findall(r"^form (\S+):", copy.steps.run(command), re.MULTILINE))

    word_or_string = r'"(?:[^"\\\n]|\\.)*"|\w+'
    # Names and mnemonics are made from each other, so a change of case must now mirror too.
    balanced = r"[^()]*"
    for _ in range(5):
        balanced = rf"(?:[^()]|\({balanced}\))*"
    change_of_case = rf"!to(upper|lower)\(({balanced})\)"
    copy.edit(lambda text: re.sub(change_of_case, r"Mirrored<\2>.\1", re.sub(word_or_string, rename, text)))
    pairs = ", ".join(f'["{small}", "{small.upper().translate(mirror)}"]' for small in string.ascii_lowercase)
    copy.main.write_text(
        f"class Mirrored<string text> {{\n"
        f"  string upper = !foldl(text, [{pairs}], done, pair, !subst(pair[0], pair[1], done));\n"
        f"  string lower = !foldl(text, [{pairs}], done, pair, !subst(pair[1], pair[0], done));\n"
        f"}}\n{copy.main.read_text()}")
    expect_same_bytes(copy)
    built_in = forms([copy.pleat.with_name("pleat-target"), "dump", copy.machine.name])
    if same := built_in & forms(copy.tool("dump")):
        raise CommandFailed(f"these were not renamed: {', '.join(sorted(same))}")


def changing_what_a_rule_relies_on(old: str, new: str, copy: Copy) -> None:
    copy.edit(lambda text: text.replace(old, new))
    copy.expect_failure([copy.pleat, f"--target-file={copy.main}", f"-I{copy.folder}", copy.module,
                         "-o", copy.folder / "out.s"], r"\.td:\d+: the rule is wrong")


def changing_what_no_rule_relies_on(old: str, new: str, form: str, place: str, copy: Copy) -> None:
    copy.edit(lambda text: text.replace(old, new))
    copy.expect_failure(copy.tool("test", f"--only=^{form}$"), rf"{form}: {place} is .*, but is described as")


def removing_an_effect(case: str, copy: Copy) -> None:
    """An instruction that signals would then serve a quiet comparison."""
    copy.edit(lambda text: text.replace("let signals = true in {", "let signals = false in {"))
    copy.expect_failure([Path(__file__).with_name("strict_floats.py"), f"--pleat={copy.pleat}",
                         f"--target={copy.machine.name}", f"--target-file={copy.main}", f"--only=^{case}"],
                        rf"{case} .* flags 1; expected .* flags 0")


Test = tuple[Machine, Callable[[Copy], None]]
TESTS: dict[str, Test] = {
    "delete-inc": (X86_64, partial(deleting, r"INC#s\.width", r"inc[bwlq]\t")),
    "delete-test": (X86_64, partial(deleting, r"TEST#s\.width", r"test[bwlq]\t%")),
    "delete-imul-immediate": (X86_64, partial(deleting, r"IMUL#s\.width#i", r"imul[wlq]\t\$")),
    "delete-lea": (X86_64, partial(deleting, "LEA32", r"leal\t")),
    "rename": (X86_64, renaming),
    "change-refused": (X86_64, partial(changing_what_a_rule_relies_on,
                                       "Alu<t, (sub 0, $dst),", "Alu<t, (sub 1, $dst),")),
    "change-caught": (X86_64, partial(changing_what_no_rule_relies_on, "(set OF, (saddo $dst, amount))",
                                      "(set OF, (uaddo $dst, amount))", r"INC32\.r", "OF")),
    "effect-removed": (X86_64, partial(removing_an_effect, "select fcmp olt double")),
    "aarch64-delete-rev": (AARCH64, partial(deleting, r"REV#s\.name", r"rev\t")),
    "aarch64-rename": (AARCH64, renaming),
    "aarch64-change-refused": (AARCH64, partial(changing_what_a_rule_relies_on,
                                                "(and $address, (xor $m, -1))", "(and $address, (xor $m, 1))")),
    "aarch64-change-caught": (AARCH64, partial(changing_what_no_rule_relies_on, "(set ZF, (eq $address, $m))",
                                               "(set ZF, (ne $address, $m))", "LOOP_CAS_W", "ZF")),
    "riscv-delete-lwu": (RISCV, partial(deleting, "LWU", r"lwu\t")),
    "riscv32-delete-lh": (RISCV32, partial(deleting, "LH", r"lh\t")),
    "riscv-effect-removed": (RISCV, partial(removing_an_effect, "select fcmp olt double")),
}
for riscv in RISCV, RISCV32:
    TESTS |= {
        f"{riscv.name}-rename": (riscv, renaming),
        f"{riscv.name}-change-refused": (riscv, partial(changing_what_a_rule_relies_on,
                                                        "(ult $rs1, $imm)", "(ule $rs1, $imm)")),
        f"{riscv.name}-change-caught": (riscv, partial(changing_what_no_rule_relies_on, "(select byZero, -1, (udiv",
                                                       "(select byZero, 0, (udiv", "DIVU", r"\$rd")),
    }


def run_test(pleat: Path, name: str) -> str | None:
    machine, test = TESTS[name]
    folder = OUTPUT / name
    shutil.rmtree(folder, ignore_errors=True)
    for part in {machine.name, machine.name.removesuffix("32")}:  # riscv32 includes riscv.
        shutil.copytree(TARGETS / part, folder / part)
    return harness.attempt(name, lambda steps: test(Copy(pleat, machine, folder, steps)))


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--test", action="append", choices=TESTS, help="run this test alone (may be repeated)")
    options = parser.parse_args()
    return harness.Score().run(partial(run_test, options.pleat), options.test or TESTS, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
