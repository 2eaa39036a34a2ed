"""Importing this makes the modules of bench/ importable."""

import sys
from pathlib import Path

# First on the path, so that `workloads` means the table there and not the test here.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
