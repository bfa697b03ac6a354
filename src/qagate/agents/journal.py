"""What an agent did, as an event log that `qagate audit` reads."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import orjson

from qagate.capture.runs import now_text
from qagate.project.canaries import known_or_nearest
from qagate.text.redaction import redacted_data
from qagate.world.state import state_folder


class Journal:
    def __init__(self, root: Path, name: str, **about: object) -> None:
        """`about` goes into every event."""
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        self._root, self._name, self._about = root, f"{stamp}-{name}-{os.urandom(3).hex()}.jsonl", about
        self._sequence, self._ids, self._lock = count(1), count(1), threading.Lock()

    def note(self, **about: object) -> None:
        """Adds to what goes into every later event."""
        with self._lock:
            self._about |= about

    @property
    def path(self) -> Path:
        # Made anew each time: `git clean` may remove the folder under a long-lived server.
        return state_folder(self._root, "logs") / self._name

    def write(self, kind: str, **fields: object) -> None:
        with self._lock, self.path.open("ab") as file:
            head = {"type": "event", "seq": next(self._sequence), "time": now_text(), "kind": kind}
            event = orjson.loads(orjson.dumps(head | self._about | fields))
            clean = redacted_data(event, known_or_nearest(self._root))
            file.write(orjson.dumps(clean, option=orjson.OPT_APPEND_NEWLINE))

    @contextmanager
    def turn(self) -> Iterator[str]:
        turn, status = f"t{next(self._ids)}", "failed"
        self.write("turn_start", turn=turn)
        try:
            yield turn
            status = "completed"
        except KeyboardInterrupt:
            status = "interrupted"
            raise
        finally:
            self.write("turn_end", turn=turn, status=status)

    @contextmanager
    def call(self, turn: str, tool: str, content: object) -> Iterator[tuple[str, dict[str, object]]]:
        """Gives the call's id and its result's fields, which say `error` until the caller says otherwise."""
        call = f"c{next(self._ids)}"
        result: dict[str, object] = {"status": "error"}
        self.write("tool_call", turn=turn, call=call, tool=tool, content=content)
        try:
            yield call, result
        except KeyboardInterrupt:
            result["status"] = "cancelled"
            raise
        finally:
            self.write("tool_result", turn=turn, call=call, tool=tool, **result)
