"""Kubernetes audit events, one a line or in an `EventList`."""

from collections.abc import Iterable, Iterator

from qagate.adapters.base import Manifest
from qagate.checks.logs.events import STATUS_AS_WRITTEN, Event
from qagate.checks.logs.formats.base import LogAdapter, Row, Translator, label, whole_number
from qagate.checks.logs.formats.jsonl import read_with

_VERSIONS = ("audit.k8s.io/v1", "audit.k8s.io/v1beta1", "audit.k8s.io/v1alpha1")


class _K8sAudit(Translator):
    def __init__(self) -> None:
        super().__init__()
        # A request is told by its next stage if it has one: only that has its body and whom it impersonates.
        self._received: dict[str, Event] = {}
        self._answering: set[str] = set()

    def translate(self, row: Row) -> Iterator[Event]:
        for self.row in (row["items"] or ()) if row.get("kind") == "EventList" else [row]:
            yield from self._stage(self.row)

    def _stage(self, row: Row) -> Iterator[Event]:
        request, stage = label(row["auditID"]), label(row["stage"])
        actor = (row.get("impersonatedUser") or row.get("user") or {}).get("username", "nobody")
        # A query may hold a token or a command.
        path = str(row.get("requestURI", "")).partition("?")[0]
        told = {"request": request, "actor": actor, "summary": f"{row.get('verb')} {path} as {actor}"}
        self.time = row.get("requestReceivedTimestamp") or row.get("timestamp")
        earlier = self._received.pop(request, None)
        if stage == "RequestReceived":
            # A client may choose its own `auditID`, and use it again.
            yield from filter(None, [earlier])
            self._received[request] = self.event("request", **told)
            return
        if earlier or request not in self._answering:
            yield self.event("request", **told)
        if stage == "ResponseStarted":
            self._answering.add(request)
        else:
            self._answering.discard(request)
        self.time = row.get("stageTimestamp") or row.get("timestamp")
        if self.rules >= 2:
            told[STATUS_AS_WRITTEN] = (row.get("responseStatus") or {}).get("code")
        yield self.event("response", status=_status(row), **told)

    def finish(self) -> Iterable[Event]:
        return self._received.values()


def _status(row: Row) -> str:
    code = whole_number((row.get("responseStatus") or {}).get("code"))
    if code in (401, 403) or (row.get("annotations") or {}).get("authorization.k8s.io/decision") == "forbid":
        return "denied"
    return "error" if code >= 400 or row["stage"] == "Panic" else "ok"


def _claims(row: Row) -> bool:
    return row.get("apiVersion") in _VERSIONS or ("auditID" in row and "stage" in row)


ADAPTER = LogAdapter(
    Manifest(
        name="k8s-audit",
        version="1",
        tells=("requests", "refusals", "times"),
        needs="the API server's audit log, as JSON",
    ),
    frozenset({"request", "response", "time", "denials", "codes"}),
    _claims,
    read_with(_K8sAudit),
)
