"""Within a stream, each `seq` is one more than the last."""

from qagate.checks.logs.events import Block, Event
from qagate.checks.logs.rule import Context, Rule


class Sequence(Rule):
    code = "log-sequence"
    fix = "find what lost, repeated or reordered events: the writer, or whatever collected its log"
    needs = ("seq",)
    by_file = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._next: dict[str, int] = {}
        # Where a stream that stepped back may take up again, so that one stray event is one finding.
        self._resumes: dict[str, int] = {}

    def see(self, block: Block) -> None:
        following = self._next
        for event in block.events:
            seq = event.seq
            if seq is not None:
                expected = following.get(event.stream, seq)
                if seq != expected:
                    self._out_of_step(event, seq, expected)
                following[event.stream] = seq + event.covers

    @property
    def checked(self) -> bool:
        return any(self._next.values())

    def _out_of_step(self, event: Event, seq: int, expected: int) -> None:
        if seq < expected:
            self._resumes[event.stream] = max(expected, self._resumes.get(event.stream, expected))
            what = "is repeated" if seq == expected - 1 else f"comes after {expected - 1}"
            self.report(event, f"seq {seq} {what}")
        elif seq != self._resumes.pop(event.stream, None):
            gap = f"{expected} is" if seq == expected + 1 else f"{expected} to {seq - 1} are"
            self.report(event, f"seq {gap} missing before {seq}")
