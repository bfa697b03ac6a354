"""Audits a file with a check's settings, as they would be written in a policy."""

import hashlib

from logs.writers import MAPPING, REQUEST, RESPONSE, WRITERS, jsonl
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


def audit(*paths, mapping=None, rules=2, **settings):
    check = check_of(**settings)
    adapter = mapping and adapter_for("mapped", _FORMAT.validate_python(mapping))
    logs = [open_log(Document(path, rules=rules), path.name, adapter) for path in paths]
    return audit_logs(logs, check, check.canaries, by_path=False)


def write(path, content):
    content = jsonl(content) if isinstance(content, list) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def audit_story(folder, name, story, **settings):
    path = write(folder / ("agent.log" if name == "text" else "agent.jsonl"), WRITERS[name](story))
    return audit(path, mapping=MAPPING if name == "mapped" else None, **settings)


def but(event, **changes):
    return {**event, **changes}


def without(name, *story):
    return [{**event, name: None} for event in story]


def pattern(**form):
    return {"patterns": [form]}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def asset(content, name="skill/a", **fields):
    return {"kind": "asset", "name": name, "content": content, "sha256": sha256(content), **fields}


def sent(*contents, id="q", status="ok"):
    messages = [{"role": "user", "content": content} for content in contents]
    return but(REQUEST, request=id, messages=messages), but(RESPONSE, request=id, status=status)


def codes(audited, effect=None):
    return {finding.code for finding in audited.findings if effect in (None, finding.effect)}


def places(audited):
    return [(finding.code, finding.sources[0].line) for finding in audited.findings]


def figures(audited):
    (only,) = audited.figures.values()
    return only
