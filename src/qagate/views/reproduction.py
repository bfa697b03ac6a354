"""Whether a decision that was made again is the same one. Its wording may change between versions."""

from collections import Counter
from collections.abc import Iterable, Iterator

from qagate.model.decision import Decision, FileRecord, InputRecord
from qagate.model.ships import ShippedFile
from qagate.text.secrets import redact

_Files = Iterable[FileRecord | InputRecord | ShippedFile]


def changed_files(then: _Files, now: _Files) -> Iterator[str]:
    before, after = ({file.path: file.sha256 for file in files} for files in (then, now))
    for path in sorted(before.keys() | after.keys()):
        if path not in after:
            yield f"{path} is gone"
        elif path not in before:
            yield f"{path} is new"
        elif before[path] != after[path]:
            yield f"{path} has changed"


def differences(then: Decision, now: Decision) -> Iterator[str]:
    """Each as a clause: first in what was judged, and then in the outcome."""
    yield from changed_files((*then.basis.files, *then.inputs), (*now.basis.files, *now.inputs))
    yield from changed_files(then.ships, now.ships)
    facts = (
        ("the commit", then.candidate.text(), now.candidate.text()),
        ("the gate", then.gate, now.gate),
        ("the slice", then.slice, now.slice),
        ("the time", then.evaluated_at, now.evaluated_at),
        ("the policy", then.policy and then.policy.sha256, now.policy and now.policy.sha256),
    )
    yield from (f"{name} is {new}, and was {old}" for name, old, new in facts if old != new)
    # A later version may know a shape of secret that the sealed decision still shows.
    before, after = (
        Counter((f.code, redact(f.subject), f.effect) for f in one.findings) for one in (then, now)
    )
    for word, findings in (("new", after - before), ("gone", before - after)):
        yield from (f"the finding {code} ({effect}) on {on} is {word}" for code, on, effect in findings)
    if then.left_out != now.left_out:
        yield "the number of findings that were left out differs"
    old_states, new_states = _states(then), _states(now)
    for name in sorted(old_states.keys() | new_states.keys()):
        if (old := old_states.get(name, "absent")) != (new := new_states.get(name, "absent")):
            yield f"{name} is {new}, and was {old}"
    if then.verdict != now.verdict:
        yield f"the verdict is {now.verdict}, and was {then.verdict}"


def _states(decision: Decision) -> dict[str, str]:
    return {one.id: one.state + ("" if one.required else " but not required") for one in decision.obligations}
