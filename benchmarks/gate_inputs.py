"""Synthetic reports, ledgers and catalogs that a gate passes."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

import orjson

COMMIT = "4f2c9d1e" * 5
_AREAS = ("PAY", "CART", "AUTH", "SRCH", "SHIP")
_PER_MODULE = 100
RULE_FACTS = {"mock_calls": 0, "model": "m1", "shown": "t1", "stored": "t1", "patch": "aa", "task": "go"}
_ASKS = (
    "expect: {mock_calls: 0}",
    "facts: [model]",
    "equal: [shown, stored]",
    "same: [patch], per: [task]",
    "slices: [smoke]",
)


def write_junit(folder: Path, cases: int, files: int = 1) -> None:
    """As pytest writes it, under `folder`/reports."""
    (folder / "reports").mkdir(parents=True)
    each = cases // files
    for number in range(files):
        with (folder / "reports" / f"{number}.xml").open("w", encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>')
            file.write(f'<testsuite name="pytest" errors="0" failures="0" skipped="0" tests="{each}">\n')
            file.writelines(
                f'<testcase classname="tests.test_module_{n // _PER_MODULE}" '
                f'name="test_case_{n}" time="0.0{n % 97}"/>\n'
                for n in range(number * each, (number + 1) * each)
            )
            file.write("</testsuite></testsuites>\n")


def write_ledger(
    folder: Path,
    results: int,
    scenarios: int,
    *,
    dated: bool = False,
    facts: Mapping[str, object] | None = None,
) -> None:
    """One run whose results are all linked, and all distinct, with a YAML catalog and a policy."""
    folder.mkdir(parents=True)
    ids = [f"{_AREAS[n % len(_AREAS)]}-{n:04}" for n in range(scenarios)]
    entries = "".join(
        f"  - id: {name}\n    priority: P{n % 3}\n    title: Behaviour number {n}\n    levels: [L2]\n"
        for n, name in enumerate(ids)
    )
    (folder / "catalog.yaml").write_text(f"version: 1\nscenarios:\n{entries}", encoding="utf-8")
    (folder / "qagate.yaml").write_text("version: 1\ncatalog: [catalog.yaml]\n", encoding="utf-8")
    start = datetime(2026, 1, 1, tzinfo=UTC)
    with (folder / "run.jsonl").open("wb") as file:

        def write(**row: object) -> None:
            file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))

        write(
            type="run",
            id="r1",
            suite="unit",
            commit=COMMIT,
            level="L2",
            time=start,
            **({"facts": facts} if facts else {}),
        )
        for n in range(results):
            test = f"tests.test_module_{n // _PER_MODULE}::test_case_{n}"
            own = {"time": start + timedelta(seconds=n)} if dated else {}
            write(
                type="result",
                run="r1",
                test=test,
                scenario=[ids[n % scenarios]],
                status="passed",
                duration=n % 97 / 1000,
                **own,
            )
        write(type="end", run="r1", exit_code=0, records=results)


def write_rules(folder: Path, rules: int) -> None:
    """Adds to the policy of `write_ledger`. One in twenty selects everything, and the rest 100 scenarios."""
    lines = ["levels: [L2]", "rules:"]
    for n in range(rules):
        where = f"id: '*-{n % 50:02}??'" if n % 20 else "priority: [P0, P1, P2]"
        lines.append(f"  - {{where: {{{where}}}, {_ASKS[(n + n // 20) % len(_ASKS)]}}}")
    with (folder / "qagate.yaml").open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
