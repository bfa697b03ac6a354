"""Runs qagate in a fork, which is a real process that has few modules left to load."""

import os
import sys
from importlib import import_module

from qagate.cli import main
from qagate.project import canaries

for name in main.COMMANDS:
    import_module(f"qagate.cli.{'import_' if name == 'import' else name}")


def forked(project, *words, watch=None):
    """The command's exit status. `watch` is an audit hook."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os.chdir(project.path)
        # A new process would know none.
        canaries.note(())
        sys.argv = ["qagate", *words]
        if watch:
            sys.addaudithook(watch)
        main.main()
    except SystemExit as stop:
        os._exit(stop.code or 0)
    finally:
        os._exit(main.BUG)
