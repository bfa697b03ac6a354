"""Imports the package from the wheel, and not from the source beside it."""

import sys
from importlib import import_module
from pathlib import Path

(wheel,) = Path("dist").glob("*.whl")
sys.path[0] = str(wheel)
assert import_module("shop").total([2, 3]) == 5
