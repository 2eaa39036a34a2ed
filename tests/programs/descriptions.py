#!/usr/bin/env -S python3 -m bench.run
"""Edits copies of x86-64's description, to check that the compiler knows nothing but what it says."""

import re
import shutil
import string
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import ROOT, Command, CommandFailed, run_main
from bench.toolchain import link_command
from bench.workloads import ZLIB
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "descriptions"
TARGETS = ROOT / "targets"


@dataclass(frozen=True)
class Copy:
    """A description to edit. It stays in `folder`, for debugging."""

    pleat: Path
    folder: Path
    steps: Steps

    @property
    def main(self) -> Path:
        return self.folder / "x86-64" / "x86-64.td"

    def edit(self, change: Callable[[str], str]) -> None:
        texts = {path: path.read_text() for path in self.main.parent.glob("*.td")}
        changed = {path: change(text) for path, text in texts.items()}
        if changed == texts:
            raise CommandFailed("the edit no longer applies to the description")
        for path, text in changed.items():
            path.write_text(text)

    def compile(self, output: str, *, edited: bool) -> Path:
        flags = (f"--target-file={self.main}", f"-I{self.folder}") if edited else ()
        path = self.folder / output
        self.steps.run(toolchain.pleat(self.pleat, *flags).command_line(ZLIB.module(), path))
        return path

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
    """zlib uses `instruction`, a pattern for its disassembly, only until `name` is deleted."""
    copy.edit(partial(without, name))
    outputs = []
    for edited in (False, True):
        code = copy.compile(f"edited-{edited}.o", edited=edited)
        listing = copy.steps.run(["llvm-objdump-22", "-d", "--no-show-raw-insn", code])
        if bool(re.search(rf"\t{instruction}", listing)) == edited:
            raise CommandFailed(f"/{instruction}/ is {'still' if edited else 'not'} in {code}")
        program = code.with_suffix("")
        copy.steps.run(link_command(code, program))
        outputs.append(copy.steps.run([program, *ZLIB.quick_arguments], timeout=30))
    copy.steps.expect(*outputs)


def expect_same_bytes(copy: Copy) -> None:
    copy.steps.run(["cmp", copy.compile("built-in.o", edited=False), copy.compile("edited.o", edited=True)])


def renaming(copy: Copy) -> None:
    """Mirrors the alphabet in every capital that pleat.td does not fix, which also reorders the names."""
    library = re.sub(r"//.*", "", "".join(path.read_text() for path in TARGETS.glob("pleat-classes/*.td")))
    fixed = {"NAME", *re.findall(r"\w+", library)}
    mirror = str.maketrans(string.ascii_uppercase, string.ascii_uppercase[::-1])
    # Hooks and LLVM read these strings, and the assembler those.
    kept = r'dataLayout = "[^"]*"|"[^"\n]*\$symbol[^"\n]*"'

    def rename(match: re.Match[str]) -> str:
        return match[0] if match[1] or match[0] in fixed else match[0].translate(mirror)

    def forms(target: str | Path) -> set[str]:
        tables = copy.steps.run([copy.pleat.with_name("pleat-target"), "dump", target])
        return set(re.findall(r"^form (\S+):", tables, re.MULTILINE))

    # Names and mnemonics are made from each other, so a change of case must now mirror too.
    change_of_case = r"!to(upper|lower)\(((?:[^()]|\([^()]*\))*)\)"
    copy.edit(lambda text: re.sub(change_of_case, r"Mirrored<\2>.\1", re.sub(rf"({kept})|\w+", rename, text)))
    pairs = ", ".join(f'["{small}", "{small.upper().translate(mirror)}"]' for small in string.ascii_lowercase)
    copy.main.write_text(
        f"class Mirrored<string text> {{\n"
        f"  string upper = !foldl(text, [{pairs}], done, pair, !subst(pair[0], pair[1], done));\n"
        f"  string lower = !foldl(text, [{pairs}], done, pair, !subst(pair[1], pair[0], done));\n"
        f"}}\n{copy.main.read_text()}")
    expect_same_bytes(copy)
    if same := forms("x86-64") & forms(copy.main):
        raise CommandFailed(f"these were not renamed: {', '.join(sorted(same))}")


def changing_what_a_rule_relies_on(copy: Copy) -> None:
    copy.edit(lambda text: text.replace("Alu<t, (sub 0, $dst),", "Alu<t, (sub 1, $dst),"))
    copy.expect_failure([copy.pleat, f"--target-file={copy.main}", ZLIB.module(), "-o", copy.folder / "out.s"],
                        r"\.td:\d+: the rule is wrong")


def changing_what_no_rule_relies_on(copy: Copy) -> None:
    copy.edit(lambda text: text.replace("(set OF, (saddo $dst, amount))", "(set OF, (uaddo $dst, amount))"))
    copy.expect_failure([copy.pleat.with_name("pleat-target"), "test", copy.main, "--only=^INC"],
                        r"INC32\.r: OF is .*, but is described as")


def removing_an_effect(copy: Copy) -> None:
    """minsd would then serve a quiet comparison."""
    copy.edit(lambda text: text.replace("let signals = true in {", "let signals = false in {"))
    copy.expect_failure([Path(__file__).with_name("strict_floats.py"), f"--pleat={copy.pleat}",
                         f"--target-file={copy.main}", "--only=^select fcmp olt double"],
                        r"select fcmp olt double .* flags 1; expected .* flags 0")


TESTS: dict[str, Callable[[Copy], None]] = {
    "delete-inc": partial(deleting, r"INC#s\.width", r"inc[bwlq]\t"),
    "delete-test": partial(deleting, r"TEST#s\.width", r"test[bwlq]\t%"),
    "delete-imul-immediate": partial(deleting, r"IMUL#s\.width#i", r"imul[wlq]\t\$"),
    "delete-lea": partial(deleting, "LEA32", r"leal\t"),
    "rename": renaming,
    "change-refused": changing_what_a_rule_relies_on,
    "change-caught": changing_what_no_rule_relies_on,
    "effect-removed": removing_an_effect,
}


def run_test(pleat: Path, name: str) -> str | None:
    folder = OUTPUT / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(TARGETS / "x86-64", folder / "x86-64")
    return harness.attempt(name, lambda steps: TESTS[name](Copy(pleat, folder, steps)))


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--test", action="append", choices=TESTS, help="run this test alone (may be repeated)")
    options = parser.parse_args()
    ZLIB.module()
    return harness.Score().run(partial(run_test, options.pleat), options.test or TESTS, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
