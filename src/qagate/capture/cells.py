"""How a run learns its env: `os` from the machine, and any other key from `{env.KEY}` in its command."""

import sys

_SYSTEMS = {"darwin": "macos", "win32": "windows", "cygwin": "windows"}


def this_os() -> str:
    return _SYSTEMS.get(sys.platform, sys.platform)
