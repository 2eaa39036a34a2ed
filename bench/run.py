"""Runs a script as the module that it is. The first line of each script names this file.

So, at the top of the checkout, `bench/race.py --help` means `python3 -m bench.race --help`.
"""

import runpy
import sys
from pathlib import Path

from bench.commands import ROOT

if __name__ == "__main__":
    del sys.argv[0]
    module = ".".join(Path(sys.argv[0]).resolve().relative_to(ROOT).with_suffix("").parts)
    runpy.run_module(module, run_name="__main__", alter_sys=True)
