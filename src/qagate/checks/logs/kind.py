"""Audit logs as a kind of check."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from qagate.adapters.document import Document
from qagate.checks.kind import FileCheckKind
from qagate.checks.logs.discovery import LogFinder
from qagate.checks.logs.events import Log
from qagate.checks.logs.formats import mapped, registry
from qagate.checks.logs.judge import judge_logs
from qagate.checks.logs.lines import asset_facts, log_facts, log_lines
from qagate.engine.checks import CheckCase, Checked
from qagate.engine.request import CheckFiles, Input
from qagate.model.errors import Unreadable
from qagate.model.logs import LogCheck, LogFigures
from qagate.model.records import CheckRecord
from qagate.model.setup import Setup
from qagate.model.values import plural
from qagate.project.opening import Project
from qagate.text.lines import Line


class Logs(FileCheckKind[LogCheck, Mapping[str, LogFigures]]):
    title = "Logs"
    page_helpers: ClassVar = {"log_parts": log_facts, "log_assets": asset_facts}

    def judge(self, checks: Sequence[LogCheck], case: CheckCase) -> Checked:
        return judge_logs(checks, case)

    def lines(self, figures: Mapping[str, LogFigures]) -> list[Line]:
        return log_lines(figures)

    def summary(self, figures: Mapping[str, LogFigures]) -> list[str]:
        events = sum(one["events"] for one in figures.values())
        return [f"{plural(events, 'event')} in {plural(len(figures), 'log')}"]

    def is_baseline(self, check: LogCheck, record: CheckRecord) -> bool:
        return False

    def file_names(self, check: LogCheck) -> Iterable[str]:
        return check.files

    def gather(self, checks: Sequence[LogCheck], project: Project) -> tuple[CheckFiles[Log], ...]:
        finder = LogFinder(project)
        return tuple(finder.find(check.files, project.folder) for check in checks)

    def reopen(self, source: Input, path: Path | None, setup: Setup, rules: int) -> Log:
        name = source.format or ""
        mapping = setup.policy.log_formats.get(name)
        if path:
            adapter = mapped.adapter_for(name, mapping) if mapping else None
            log = registry.open_log(Document(path, rules=rules), source.path, adapter)
        else:
            log = registry.unreadable_log(source.path, Unreadable("it is not a file that can be read"))
        source.format = log.format if log.shows else None
        return log

    def refuse_as_evidence(self, document: Document) -> None:
        adapter = registry.recognise(document) if document.head.startswith("{") else None
        if adapter and adapter.manifest.name not in ("events", "text"):
            fix = "give it to `qagate audit`, or to a `logs` check in the gate"
            raise Unreadable(
                f"it is an audit log ({adapter.manifest.name}), and holds no test results", fix=fix
            )


KIND = Logs()
