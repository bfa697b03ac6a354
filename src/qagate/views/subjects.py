"""What a decision is about, as the subjects of an in-toto Statement."""

from typing import Any

from qagate.model.decision import Decision
from qagate.model.values import is_full_id

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"

Descriptor = dict[str, Any]


def subjects(decision: Decision, *others: Descriptor) -> list[Descriptor]:
    """The commit, the others, and each file that ships."""
    candidate, found = decision.candidate, list(others)
    # With uncommitted edits, what was judged is not that commit, and nothing may be claimed of it.
    if is_full_id(candidate.commit or "") and not candidate.dirty:
        found.insert(0, {"name": "commit", "digest": {"gitCommit": candidate.commit}})
    # Names should be unique, and a browser extension ships a `manifest.json` of its own.
    taken = {one["name"] for one in found}
    for file in decision.ships:
        name = f"./{file.path}" if file.path in taken else file.path
        found.append({"name": name, "digest": {"sha256": file.sha256}})
    return found
