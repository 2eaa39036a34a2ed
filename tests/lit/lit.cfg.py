"""Configures lit. To run some of the tests: /usr/lib/llvm-22/bin/lit -v tests/lit/AREA"""

import os
import subprocess
from pathlib import Path

import lit.formats

# lit defines `config` and `lit_config` before it runs this file.
here = Path(__file__).resolve().parent
root = here.parent.parent
build = Path(lit_config.params.get("build", root / "build"))
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")

config.name = "Pleat"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".pir", ".c", ".cpp", ".f90", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "tests" / "lit")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = str(build / "cache")
config.environment["PYTHONPATH"] = str(root)
config.substitutions.append(("%root", str(root)))
config.substitutions.append(("%build", str(build)))
# A source package has no history, from which the released descriptions come.
if subprocess.run(["git", "-C", root, "cat-file", "-e", "9ec561b"], capture_output=True).returncode == 0:
    config.available_features.add("history")
# rustup's commands find their toolchain through these.
config.environment |= {name: os.environ[name] for name in ("HOME", "CARGO_HOME", "RUSTUP_HOME") if name in os.environ}
