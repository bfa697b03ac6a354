"""`qagate validate --since`."""

import pytest

from qagate.api import InputError
from qagate.commands.validate import validate
from qagate.model.options import Options

OLD = {"title": "Refund once", "levels": ["L1", "L2"], "matrix": {"os": ["linux", "mac"]}}
RETIRED = {"retired": True}


def guarded(repo, since):
    found = validate(Options(since=since), repo.path)
    return [one.code.removeprefix("scenario-") for one in found.findings], found.valid


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        pytest.param(OLD, OLD | {"owner": "x", "title": "Refund  once "}, [], id="the same meaning"),
        pytest.param(OLD, None, ["removed"], id="deleted"),
        pytest.param(RETIRED, None, ["removed"], id="a retired id is no longer reserved"),
        pytest.param(OLD, RETIRED, [], id="retired"),
        pytest.param(RETIRED, {}, ["reused"], id="brought back"),
        pytest.param(OLD, OLD | {"title": "Refund twice"}, ["redefined"], id="title"),
        pytest.param(OLD, OLD | {"assertion": "New"}, ["redefined"], id="assertion"),
        pytest.param(OLD, OLD | {"title": "One refund", "reworded": 1}, [], id="reworded"),
        pytest.param(
            OLD | {"reworded": 1}, OLD | {"title": "X", "reworded": 1}, ["redefined"], id="old count"
        ),
        pytest.param(OLD, OLD | {"priority": "P1"}, ["weakened"], id="lower priority"),
        pytest.param(OLD | {"priority": "P1"}, OLD, [], id="higher priority"),
        pytest.param(OLD, OLD | {"levels": ["l1", "L3"]}, ["weakened"], id="a level swapped"),
        pytest.param(OLD, OLD | {"any_level": True}, ["weakened"], id="any level will now do"),
        pytest.param(OLD | {"any_level": True}, OLD | {"levels": "L2"}, [], id="fewer choices are stricter"),
        pytest.param(OLD, OLD | {"matrix": {"os": "linux"}}, ["weakened"], id="fewer cells"),
        pytest.param(OLD, OLD | {"matrix": {"os": ["linux", "mac"], "py": "3"}}, [], id="a further axis"),
    ],
)
def test_ids_keep_their_meaning(repo, before, after, found):
    base = repo.policy({"A-0": {}, "A-1": before})
    repo.policy({"A-0": {}} | ({} if after is None else {"a-1": after}))
    assert guarded(repo, base) == (found, found in ([], ["weakened"]))


def test_scenarios_may_move_between_files_but_dropping_a_file_removes_them(repo):
    base = repo.policy({"A-0": {}, "A-1": {}})
    repo.policy(files={"c.md": "| ID | Priority |\n|---|---|\n| A-0 | P0 |\n| A-1 | P0 |\n"}, catalog="c.md")
    assert guarded(repo, base) == ([], True)
    repo.policy()
    assert guarded(repo, base) == (["removed", "removed"], False)
    assert "scenario-removed" in repo.cli("validate", "--since", base, expect=1).stdout


def test_a_revision_with_no_catalog_promised_nothing_and_a_broken_one_is_an_error(repo):
    broken = repo.policy(files={"catalog.yaml": "scenarios: ["}, catalog="catalog.yaml")
    repo.policy({"A-0": {}})
    assert guarded(repo, "HEAD~2") == ([], True)
    with pytest.raises(InputError, match=r"catalog\.yaml.* cannot be read as it was"):
        guarded(repo, broken)
