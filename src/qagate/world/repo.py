"""A git repository. Only `qagate sync` writes to one, and then under `refs/qagate/` alone."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qagate.model.errors import InputError

# Path → "MODE ID", as `git ls-tree` gives them.
Listing = dict[str, str]

# Hooks export these. They would point git at another index, or at the wrong repository in a submodule.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_ENV = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_environ_lock = threading.Lock()


class Commit(NamedTuple):
    id: str
    tree: str
    time: float
    parents: tuple[str, ...] = ()


class Repo:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.commit = cache(self._commit)

    def git(self, *args: str, stdin: bytes | None = None) -> bytes:
        status, output, errors = self.execute(args, stdin)
        if status:
            fix = "mend the repository, or pass --no-git with --commit ID"
            if "promisor" in errors:
                fix = "clone without --filter, or check that commit out once; qagate fetches nothing"
            raise InputError(f"git failed in {self.root}: {errors.strip() or status}", fix=fix)
        return output

    def ask(self, *args: str) -> str | None:
        """One line of output, or None where git says no."""
        status, output, _ = self.execute(args)
        return None if status else text(output).strip()

    def resolve(self, revision: str) -> Commit | None:
        """A name that the user typed. Ids in evidence go through `find`."""
        found = self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if not found:
            # Tells a repository with no such commit from one that git refuses to open.
            self.git("rev-parse", "--git-dir")
        return self.commit(found) if found else None

    def find(self, prefix: str, kind: str) -> str | None:
        """The one object of a kind whose id starts so. A branch that is named like an id is never taken."""
        ids = self.git("rev-parse", f"--disambiguate={prefix}")
        rows = self.git("cat-file", "--batch-check", stdin=ids).decode().splitlines() if ids else []
        found = [row.split()[0] for row in rows if row.split()[1] == kind]
        return found[0] if len(found) == 1 and found[0].startswith(prefix) else None

    def trees(self, ids: Sequence[str]) -> list[str | None]:
        """The tree of each commit, tag or tree, by its full id; None where this clone lacks it."""
        asked = "".join(f"{one}^{{tree}}\n" for one in ids).encode()
        _, output, _ = self.execute(["cat-file", "--batch-check=%(objectname)"], asked)
        found = [None if " " in row else row for row in text(output).splitlines()]
        # In a partial clone, git may give up at an object that it would have to fetch.
        return (
            found
            if len(found) == len(ids)
            else [self.ask("rev-parse", "-q", "--verify", f"{one}^{{tree}}") for one in ids]
        )

    def listing(self, tree: str) -> Listing:
        rows = text(self.git("ls-tree", "-r", "-z", "--full-tree", tree)).split("\0")[:-1]
        entries = (row.partition("\t") for row in rows)
        return {path: f"{about[:6]} {about.rpartition(' ')[2]}" for about, _, path in entries}

    def read(self, name: str) -> bytes | None:
        """A blob, by id or as COMMIT:PATH; None if there is no such blob."""
        output = self.git("cat-file", "--batch", "--follow-symlinks", stdin=name.encode() + b"\n")
        header, _, content = output.partition(b"\n")
        return content[:-1] if header.split()[1:2] == [b"blob"] else None

    def start(self, *args: str) -> Any:
        """A git process with pipes to talk to it through. It is ended when nothing refers to it."""
        from git import Git

        with _without_hook_variables():
            return Git(self.root).execute(["git", *args], istream=subprocess.PIPE, as_process=True, env=_ENV)

    @cached_property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def _commit(self, full_id: str) -> Commit:
        header = self.git("cat-file", "commit", full_id).partition(b"\n\n")[0].split(b"\n")
        committer = next(line for line in header if line.startswith(b"committer "))
        parents = tuple(line.split()[1].decode() for line in header if line.startswith(b"parent "))
        return Commit(full_id, header[0].split()[1].decode(), float(committer.split()[-2]), parents)

    def execute(
        self, args: Sequence[str], stdin: bytes | None = None, env: Mapping[str, str] | None = None
    ) -> tuple[int, bytes, str]:
        """git's exit status, output and errors."""
        # Imported here: it is slow, and fails where there is no git.
        from git import Git

        with _input_file(stdin) as file, _without_hook_variables():
            answer: tuple[int, bytes, str] = Git(self.root).execute(
                ["git", *args],
                istream=file,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                env={**_ENV, **(env or {})},
            )
        return answer


def has_git() -> bool:
    return shutil.which("git") is not None


def text(raw: bytes) -> str:
    """git's output as text that JSON can hold, even where a file's name is not UTF-8."""
    return raw.decode(errors="backslashreplace")


@contextmanager
def _input_file(content: bytes | None) -> Iterator[Any]:
    if content is None:
        yield None
        return
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file


@contextmanager
def _without_hook_variables() -> Iterator[None]:
    # GitPython can add to the environment, but not take from it.
    with _environ_lock:
        saved = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
        try:
            yield
        finally:
            os.environ.update(saved)
