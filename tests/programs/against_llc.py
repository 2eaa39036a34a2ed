"""Builds functions with both llc and Pleat, and runs the two builds on the same inputs.

A function takes %in, which has 8 slots of edge and random values, and %out, which has 24.
"""

import re
from pathlib import Path

from bench import toolchain
from bench.commands import run
from bench.machines import X86_64, Machine
from tests.programs.harness import Steps

SLOT_BYTES = 256


def compare(pleat: Path, bodies: dict[str, list[str]], flags: list[str], llc_flags: list[str], stem: Path,
            runs: bool, steps: Steps, machine: Machine = X86_64) -> tuple[Path, Path]:
    """Returns llc's object and Pleat's. Their functions' names start with expected_ and actual_."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    objects = []
    for own, compiler in (("expected", toolchain.llc("-O2", *llc_flags)),
                          ("actual", toolchain.pleat(pleat, "-O2", *flags))):
        functions = ("\n  ".join([f"define void @{own}_{name}(ptr %in, ptr %out) {{", *lines, "ret void\n}"])
                     for name, lines in bodies.items())
        table = "".join(f"ptr @{own}_{name}, " for name in bodies)
        module = stem.with_name(f"{stem.name}-{own}.ll")
        module.write_text("\n".join([f'target triple = "{machine.triple}"', *functions,
                                     f"@{own}_functions = constant [{len(bodies) + 1} x ptr] [{table}ptr null]\n"]))
        objects.append(module.with_suffix(".o"))
        steps.compile(compiler, module, objects[-1], timeout=120)
    if runs:
        run([*machine.link_driver, "-O1", Path(__file__).with_name("random_ir_driver.c"), *objects, "-lm", "-o", stem])
        names = list(bodies)
        steps.expect(re.sub(r"^f(\d+)", lambda match: names[int(match[1])], steps.run(machine.run_command(stem)), flags=re.M), "")
    return objects[0], objects[1]
