"""A report or log is a run's own only if the run wrote it."""

import json
import os
import time

import pytest
from capture.driving import posix_only, python, rows, run, statuses
from harness import ago, junit_xml

GREEN = junit_xml(a="")


@pytest.mark.parametrize("kind", ["reports", "logs"])
@pytest.mark.parametrize(
    ("code", "is_new"),
    [
        pytest.param("os.chmod('out/r.xml', 0o600)", False, id="chmod"),
        pytest.param("os.chown('out/r.xml', os.getuid(), -1)", False, id="chown", marks=posix_only),
        pytest.param("os.rename('out/r.xml', 'out/r.1.xml')", False, id="renamed"),
        pytest.param("os.replace(shutil.copy2('out/r.xml', 'x'), 'out/r.xml')", False, id="copied back"),
        pytest.param("shutil.copy2('last-week.xml', 'out/r.xml')", False, id="an old file is fetched"),
        pytest.param("shutil.copy('last-week.xml', 'out/r.xml')", True, id="the same is written again"),
        pytest.param("os.utime('out/r.xml', (1, 1))", True, id="a reproducible build's stamp"),
    ],
)
def test_only_writing_makes_a_file_new(repo, kind, code, is_new):
    repo.policy()
    repo.put({"out/r.xml": GREEN, "last-week.xml": GREEN})
    for name, seconds in (("out/r.xml", 60), ("last-week.xml", 7 * 86_400)):
        os.utime(repo.path / name, (time.time() - seconds,) * 2)
    outcome = run(repo, python(f"import os, shutil; {code}"), **{kind: ["out"]})
    assert (outcome.error is None) == is_new


def junit(when):
    return GREEN.replace("<testsuite>", f'<testsuite timestamp="{when}">')


def results(when):
    return "".join(
        json.dumps({"test": test, "status": "passed", "time": moment}) + "\n"
        for test, moment in (("a", when), ("b", when))
    )


@pytest.mark.parametrize("report", [junit, results])
@pytest.mark.parametrize(("hours", "is_new"), [(20, True), (28, False)])
def test_a_report_dated_over_a_day_before_the_run_is_a_leftover(repo, report, hours, is_new):
    repo.policy()
    outcome = run(repo, python(f"open('r', 'w').write({report(ago(hours=hours))!r})"), reports=["r"])
    assert ("a" in statuses(repo), "left from before" not in (outcome.error or "")) == (is_new, is_new)


def test_a_persons_verdict_may_be_exported_days_later(repo):
    repo.policy()
    row = json.dumps({"scenario": "QA-1", "status": "passed", "by": "QA", "time": ago(days=3)})
    assert run(repo, python(f"open('r', 'w').write({row!r})"), reports=["r"]).error is None
    assert len(rows(repo, "result")) == 1


@posix_only
@pytest.mark.parametrize("kind", ["reports", "logs"])
@pytest.mark.parametrize("name", ["out", "out/loop", "out/loop/x", "out/**", "a\0b"])
def test_a_path_that_leads_nowhere_makes_the_run_incomplete(repo, kind, name):
    repo.policy(files={"out/notes.txt": ""})
    (repo.path / "out/loop").symlink_to("loop")
    assert run(repo, python("pass"), **{kind: [name]}).error


@pytest.mark.parametrize(
    ("pattern", "old", "content", "is_cleared"),
    [
        pytest.param(
            ".qagate/tox/*.xml", ".qagate/tox/py38.xml", GREEN, True, id="a dropped tox environment"
        ),
        pytest.param(".qagate/tox/*.xml", ".qagate/tox/py38.xml", "", True, id="a report that was cut"),
        pytest.param(".nox/*/qagate.xml", ".nox/old/qagate.xml", GREEN, True, id="a dropped nox session"),
        pytest.param(".qagate/tox/*.xml", ".qagate/e2e.xml", GREEN, False, id="another suite's"),
        pytest.param("out/*.xml", "out/old.xml", GREEN, False, id="the user's own folder"),
        pytest.param(".qagate/../out/*.xml", "out/old.xml", GREEN, False, id="a way out of the folder"),
        pytest.param(
            ".qagate/*/*",
            ".qagate/archive/run.jsonl",
            '{"test": "a", "status": "passed"}',
            False,
            id="the archive",
        ),
    ],
)
def test_a_run_clears_old_reports_only_from_qagates_own_places(repo, pattern, old, content, is_cleared):
    repo.policy(suites={"unit": {"command": python("pass"), "report": pattern}})
    run(repo.put({old: content}), suite="unit")
    assert (repo.path / old).exists() != is_cleared


def test_a_report_that_gains_a_last_test_and_another_total_is_new(repo):
    def plan(total):
        return f"1..{total}\n" + "".join(f"ok {n} - a test with a name\n" for n in range(1, total + 1))

    repo.policy(
        suites={"unit": {"command": ["sh", "-c", "cat next.txt > out.tap"], "report": "out.tap"}},
        files={".gitignore": "*.txt\n*.tap\n*.jsonl\n"},
    )
    repo.put({"out.tap": plan(40), "next.txt": plan(41)}).cli("run", "unit", expect=0)
    assert repo.verify().verdict == "PASS"
