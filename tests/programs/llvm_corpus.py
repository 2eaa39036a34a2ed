"""The inputs of LLVM's own regression tests for code generation, each with the options that its RUN lines give llc."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench import debian_sources
from bench.commands import BUILD, CommandFailed, run, writing

MODULES = BUILD / "llvm-inputs"

# Pleat takes these options. The others mostly turn LLVM's own passes on and off, and are left out.
_KEPT = re.compile(r"(?<!\S)--?(O[0-3](?!\S)|"
                   r"(?:mcpu|mattr|target-abi|relocation-model|frame-pointer|fp-contract)[= ]\S+|"
                   r"(?:function-sections|data-sections|disable-tail-calls|trap-unreachable)(?:=\S+)?)")


@dataclass(frozen=True)
class Suite:
    folders: tuple[str, ...]
    triple: str  # For a run whose own triple does not match `accepted`.
    accepted: str
    flags: tuple[str, ...] = ()  # They replace the processor of a run that gets `triple`.


SUITES = {
    "x86-64": Suite(("X86", "Generic"), "x86_64-unknown-linux-gnu",
                    r"x86_64(?!.*(darwin|apple|macos|win|mingw|cygwin|uefi|x32|macho|coff|nacl)).*"),
    "aarch64": Suite(("AArch64", "Generic"), "aarch64-unknown-linux-gnu",
                     r"(aarch64|arm64)(?!_|e|.*(darwin|apple|macos|ios|win|mingw|msvc|uefi|macho|coff|ilp32)).*"),
    "mips64": Suite(("Mips", "Generic"), "mipsisa64r6el-linux-gnuabi64", r"mipsisa64r6el-linux-gnuabi64",
                    ("-mcpu=mips64r6",)),
    "riscv": Suite(("RISCV", "Generic"), "riscv64-unknown-linux-gnu", r"riscv(32|64)(?!.*(apple|macho)).*"),
}


@dataclass(frozen=True)
class Input:
    source: Path
    runs: tuple[tuple[str, ...], ...]  # The options of each run.

    @property
    def name(self):
        return str(self.source).partition("/CodeGen/")[2]

    def bitcode(self):
        """None if LLVM 22 no longer reads the text, or never did."""
        module = MODULES / Path(self.name).with_suffix(".bc")
        if not module.exists():
            try:
                with writing(module) as partial:
                    run(["llvm-as-22", self.source, "-o", partial])
                    if b"hybrid_patchable" in self.source.read_bytes():  # LLVM writes this, but cannot read it back.
                        run(["llvm-dis-22", partial, "-o", "/dev/null"])
            except CommandFailed:
                return None
        return module


def _runs(text, suite):
    commands = " ".join(re.findall(r"RUN:(.*)", text) or ["llc"]).replace("\\", " ")
    own_triple = re.search(r'^target triple = "(.*)"', text, re.M)
    runs = {}
    for command in re.findall(r"\bllc\b((?:(?!\bllc\b)[^|])*)", commands) or [""]:
        flags = ["-" + flag.replace(" ", "=").replace('"', "").replace("'", "") for flag in _KEPT.findall(command)]
        if "RISCV" not in suite.folders:  # The other targets have one ABI each.
            flags = [flag for flag in flags if not flag.startswith("-target-abi")]
        triple = re.search(r"-mtriple[= ]\"?([\w.-]+)", command) or own_triple
        if triple and re.fullmatch(suite.accepted, triple[1]):
            runs[(f"-mtriple={triple[1]}", *flags)] = None
        else:
            others = [flag for flag in flags if not (suite.flags and flag.startswith("-mcpu"))]
            runs[(f"-mtriple={suite.triple}", *suite.flags, *others)] = None
    return tuple(runs)


def add_options(parser):
    parser.add_argument("--target", choices=SUITES, default="x86-64", help="whose inputs to take (default: x86-64)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth input")
    parser.add_argument("names", nargs="*", metavar="NAME.ll", help="take only these")


def inputs(options):
    folders = sorted({f"llvm/test/CodeGen/{folder}" for suite in SUITES.values() for folder in suite.folders})
    tree = debian_sources.fetch_part("llvm-toolchain-19", *folders) / "llvm/test/CodeGen"
    suite = SUITES[options.target]
    sources = sorted(source for folder in suite.folders for source in (tree / folder).rglob("*.ll")
                     if not options.names or source.name in options.names)
    return [Input(source, _runs(source.read_text(errors="replace"), suite)) for source in sources[::options.every]]
