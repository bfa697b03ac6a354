"""Damage to valid reports. Cuts alone are part of the contract test."""

import json
import random

import pytest
from adapters import test_frameworks
from adapters.samples import REPORTS, items, lines, write
from adapters.test_junit import OUTCOMES as JUNIT
from adapters.test_reports import LABELLED, MEASURES, OUTCOMES, TAGGED

from qagate.adapters import registry
from qagate.adapters.contract import item_fault
from qagate.adapters.document import Document
from qagate.model.errors import Unreadable

SEEDS = [
    *(report for pair in REPORTS.values() for report in pair),
    *(report for table in (JUNIT, OUTCOMES, MEASURES) for report, _ in table.values()),
    *LABELLED.values(),
    *TAGGED.values(),
    *(row[0] for table in (test_frameworks.OUTCOMES, test_frameworks.IDS) for row in table.values()),
    *test_frameworks.LABELLED.values(),
]
ODD_VALUES = [None, True, -1, 1e308, "", "x", [], [None], [[]], [{}], {}, {"a": None}]


def format_of(report):
    return "allure" if isinstance(report, dict) else registry.recognise(report).manifest.name


FORMATS = sorted({"failsafe", *(name.split()[0] for name in REPORTS)})
NOT_JSON = {"junit", "trx", "tap", "jmeter", "nunit", "xunit", "testng", "robot", "failsafe"}


def seeds(format):
    """Each report's text, with the name that a file of it needs."""
    for report in SEEDS:
        if format_of(report) == format:
            yield from report.items() if isinstance(report, dict) else [("report", report)]


def faults(folder, format, name, content):
    path = write(folder, content, name)
    if format == "allure":
        write(folder, '{"name": "a", "status": "passed"}', "sound-result.json")
    try:
        registry.recognise(Document(path).head)
        return list(filter(None, map(item_fault, items(folder if format == "allure" else path, format))))
    except Unreadable:
        return []
    finally:
        path.unlink()


def mangled(content, chance):
    start, end = sorted(chance.randrange(len(content) + 1) for _ in range(2))
    middle = chance.choice([b"", content[start:end] * 3, chance.randbytes(3) + content[start + 3 : end]])
    return content[:start] + middle + content[end:]


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_bytes_give_valid_records_or_a_refusal(tmp_path, format):
    chance, reports = random.Random(format), list(seeds(format))
    for _ in range(300):
        name, text = chance.choice(reports)
        content = mangled(text.encode(), chance)
        assert faults(tmp_path, format, name, content) == [], content


def reshaped(value, chance):
    """The value with one part of it, at any depth, replaced by something odd."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.12:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = reshaped(copy[key], chance)
    return copy


@pytest.mark.parametrize("format", sorted(set(FORMATS) - NOT_JSON))
def test_json_of_another_shape_gives_valid_records_or_a_refusal(tmp_path, format):
    chance, reports = random.Random(format), list(seeds(format))
    for _ in range(600):
        name, text = chance.choice(reports)
        if format in ("go-test", "pytest-reportlog", "cucumber-messages", "libtest"):
            rows = [json.loads(line) for line in text.splitlines() if line.startswith('{"')]
            index = chance.randrange(len(rows))
            content = lines(*rows[:index], json.dumps(reshaped(rows[index], chance)), *rows[index + 1 :])
        else:
            content = json.dumps(reshaped(json.loads(text), chance), indent=1)
        assert faults(tmp_path, format, name, content) == [], content


@pytest.mark.parametrize(
    "unit", ["<!--", "<?", "<a", " ", "{", '{"a":', '"', "\\", "ok ", "\n", "1..1 ", "a,", '{"Time":"']
)
def test_a_head_of_one_thing_repeated_is_not_claimed(unit):
    assert registry.recognise(unit * (65_536 // len(unit))) is None
