"""Measures the debug information in an object: how large it is, how much it tells, and whether it is well formed."""

import json
import subprocess
from pathlib import Path

from bench.commands import run


def section_bytes(object_file: Path, with_relocations: bool = False) -> int:
    prefixes = (".debug_", ".rela.debug_", ".rel.debug_") if with_relocations else (".debug_",)
    listing, = json.loads(run(["llvm-readobj-22", "--elf-output-style=JSON", "--sections", object_file]))
    sections = (each["Section"] for each in listing["Sections"])
    return sum(section["Size"] for section in sections if section["Name"]["Name"].startswith(prefixes))


def coverage(object_file: Path) -> float:
    """The share of their scopes' bytes in which local variables and parameters have a location."""
    figures = json.loads(run(["llvm-dwarfdump-22", "--statistics", object_file]))

    def total(which: str) -> int:
        return sum(figures[f"sum_all_{kind}(#bytes in parent scope{which})"] for kind in ("local_vars", "params"))

    return total(" covered by DW_AT_location") / max(total(""), 1)


def verifier_errors(object_file: Path) -> int:
    result = subprocess.run(["llvm-dwarfdump-22", "--verify", "--error-display=details", object_file], check=False,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    # A verifier that fails without a word has not found the object clean.
    return max(sum(line.startswith(b"error:") for line in result.stdout.splitlines()), int(result.returncode != 0))
