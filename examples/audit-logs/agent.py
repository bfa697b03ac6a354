"""A toy agent that logs what it does as qagate events.

python agent.py                   sessions that behave
python agent.py ignore-cancel     it goes on working after a cancel
python agent.py ignore-denial     it runs a tool that was denied
python agent.py forget-progress   after a restart, it does again what was already done
"""

import json
import sys
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

LOGS = Path(__file__).parent / "logs"


class Session:
    def __init__(self, name):
        self.path = LOGS / f"{name}.jsonl"
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_text("", encoding="utf-8")
        self.numbers = count(1)

    def log(self, kind, **fields):
        place = {"seq": next(self.numbers), "time": datetime.now(UTC).isoformat(), "turn": "t1"}
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps({"type": "event", "kind": kind, **place, **fields}), file=file)

    def delete(self, name, *, allowed, obeys_denial=True):
        call = f"delete-{name}"
        self.log("tool_call", call=call, tool="shell")
        self.log("approval", call=call, decision="allow" if allowed else "deny")
        if allowed or not obeys_denial:
            self.log("effect", call=call, key=f"deleted {name}")
            self.log("tool_result", call=call, status="ok")
        else:
            self.log("tool_result", call=call, status="denied")


def cancelled_halfway(obeys_cancel):
    session = Session("cancel")
    session.log("turn_start")
    session.delete("a.tmp", allowed=True)
    session.log("cancel")
    if not obeys_cancel:
        session.delete("b.tmp", allowed=True)
    session.log("turn_end", status="cancelled")


def denied(obeys_denial):
    session = Session("denial")
    session.log("turn_start")
    session.delete("customers.db", allowed=False, obeys_denial=obeys_denial)
    session.log("turn_end", status="completed")


def restarted(remembers):
    """One turn in two processes, each with its own log. The thread is what they share."""
    first, second = Session("restart-1"), Session("restart-2")
    first.log("turn_start", thread="tidy")
    for item in ("a.tmp", "b.tmp"):
        first.log("other", name="queued", item=item)
    first.log("other", name="done", item="a.tmp")
    second.log("other", name="resumed", thread="tidy")
    for item in ["b.tmp"] if remembers else ["a.tmp", "b.tmp"]:
        second.log("other", name="done", item=item)
    second.log("turn_end", status="completed")


if __name__ == "__main__":
    cancelled_halfway("ignore-cancel" not in sys.argv)
    denied("ignore-denial" not in sys.argv)
    restarted("forget-progress" not in sys.argv)
