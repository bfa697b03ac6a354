"""Audits a file with a check's settings, as they would be written in a policy."""

from logs.writers import MAPPING, WRITERS, jsonl
from pydantic import TypeAdapter

from qagate.adapters.document import Document
from qagate.checks.logs.findings import audit_logs
from qagate.checks.logs.formats.mapped import adapter_for
from qagate.checks.logs.formats.registry import open_log
from qagate.model.logs import LogCheck, LogFormat

_CHECK, _FORMAT = TypeAdapter(LogCheck), TypeAdapter(LogFormat)
GITHUB_TOKEN = "ghp_" + "Zy9x" * 9


def check_of(**settings):
    return _CHECK.validate_python({"name": "smoke", "files": "*", **settings})


def audit(*paths, mapping=None, **settings):
    check = check_of(**settings)
    adapter = mapping and adapter_for("mapped", _FORMAT.validate_python(mapping))
    logs = [open_log(Document(path), path.name, adapter) for path in paths]
    return audit_logs(logs, check, check.canaries, by_path=False)


def write(path, content):
    content = jsonl(content) if isinstance(content, list) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def audit_story(folder, name, story, **settings):
    path = write(folder / ("agent.log" if name == "text" else "agent.jsonl"), WRITERS[name](story))
    return audit(path, mapping=MAPPING if name == "mapped" else None, **settings)


def codes(audited, effect=None):
    return {finding.code for finding in audited.findings if effect in (None, finding.effect)}


def places(audited):
    return [(finding.code, finding.sources[0].line) for finding in audited.findings]


def figures(audited):
    (only,) = audited.figures.values()
    return only
