"""Many objects of a repository, through one git process."""

from collections.abc import Iterator, Sequence
from typing import Any

from qagate.model.limits import MIB
from qagate.world.repo import Repo

# So few that asking for them never fills a pipe, which would leave git and qagate waiting for each other.
_ASKED_AT_ONCE = 50


class Objects:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._process: Any = None

    def read(self, ids: Sequence[str], kind: str, most_bytes: int) -> Iterator[bytes | None]:
        """The content of each: None if it is absent, corrupt, of another kind or larger than `most_bytes`."""
        done = 0
        while done < len(ids):
            answers = self._ask(ids[done : done + _ASKED_AT_ONCE], kind.encode(), most_bytes)
            done += len(answers)
            yield from answers

    def _ask(self, ids: Sequence[str], kind: bytes, most_bytes: int) -> list[bytes | None]:
        process = self._process = self._process or self._repo.start("cat-file", "--batch")
        answers: list[bytes | None] = []
        try:
            process.stdin.write("".join(f"{one}\n" for one in ids).encode())
            process.stdin.flush()
            for _ in ids:
                answers.append(_answer(process.stdout, kind, most_bytes))
        except (EOFError, OSError):
            # git dies at a corrupt object. Another process is asked for those after it.
            self._process = None
            answers.append(None)
        return answers


def _answer(output: Any, kind: bytes, most_bytes: int) -> bytes | None:
    header = output.readline().split()
    if not header:
        raise EOFError
    if len(header) < 3:
        return None
    size = int(header[2])
    if header[1] != kind or size > most_bytes:
        for start in range(0, size + 1, MIB):
            output.read(min(MIB, size + 1 - start))
        return None
    content: bytes = output.read(size)
    if not output.read(1):
        raise EOFError
    return content
