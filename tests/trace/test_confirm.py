"""Drafts, and what confirming one makes of each kind of file."""

import codecs
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qagate.api import InputError
from qagate.commands.confirm import confirm
from qagate.commands.drafts import basis, write_draft
from qagate.config.catalog_edit_yaml import flow
from qagate.config.yaml_tree import parse_yaml
from qagate.model.draft import Draft, ProposedLink, ProposedRisk, ProposedScenario, ProposedWaiver
from qagate.model.options import Options
from qagate.project.opening import open_project

LINK = {"links": (ProposedLink(scenario="a-1", covers=("new.py",), reason="why"),)}
SCENARIO = {"scenarios": (ProposedScenario(id="B-1", priority="P1", title="Pay, then go", reason="why"),)}
RISK = {"risks": (ProposedRisk(id="R-1", level="high", scenarios=("A-1",), reason="why"),)}
WAIVER = {
    "waivers": (
        ProposedWaiver(code="test-flaky", subject="t", reason="Slow", owner="qa", expires="2030-01-02"),
    )
}
WAIVER_TEXT = '- code: test-flaky\n  subject: t\n  reason: Slow\n  owner: qa\n  expires: "2030-01-02"\n'
BLOCK = "scenarios:\n  - id: A-1  # first\n    priority: P0\n"
TABLE = "| ID | Priority |\n|---|---|\n| A-1 | P0 |\n"


def drafted(sandbox, files, parts, **policy):
    sandbox.put(files | {"qagate.yaml": {"version": 1, "catalog": next(iter(files))} | policy})
    project = open_project(Options(), sandbox.path)
    write_draft(project, "draft.yaml", Draft(basis=basis(project), **parts))
    return sandbox


def confirmed(folder, name, content, parts):
    confirm("draft.yaml", drafted(folder, {name: content}, parts).path)
    return (folder.path / name).read_bytes()


YAML_CASES = {
    "no covers yet": (BLOCK + "\n# end\n", LINK, BLOCK + "    covers: [new.py]\n\n# end\n"),
    "a test id that the quick parser refuses": (
        BLOCK + "    tests: [a.b::test_c]\n",
        LINK,
        BLOCK + "    tests: [a.b::test_c]\n    covers: [new.py]\n",
    ),
    "no last line end": (BLOCK[:-1], LINK, BLOCK + "    covers: [new.py]"),
    "flow list": (BLOCK + "    covers: ['a']  # c\n", LINK, BLOCK + "    covers: ['a', new.py]  # c\n"),
    "empty list": (BLOCK + "    covers: []\n", LINK, BLOCK + "    covers: [new.py]\n"),
    "blank": (BLOCK + "    covers:\n    owner: x\n", LINK, BLOCK + "    covers: [new.py]\n    owner: x\n"),
    "one value": (BLOCK + "    covers: a/**\n", LINK, BLOCK + "    covers: [a/**, new.py]\n"),
    "already there": (BLOCK + "    covers: new.py\n", LINK, BLOCK + "    covers: new.py\n"),
    "block list": (
        BLOCK + "    covers:\n    - a # c\n",
        LINK,
        BLOCK + "    covers:\n    - a # c\n    - new.py\n",
    ),
    "after a block of text": (
        BLOCK + "    title: |\n      退款 😀\n\nrisks: []\n",
        LINK,
        BLOCK + "    title: |\n      退款 😀\n    covers: [new.py]\n\nrisks: []\n",
    ),
    "flow mapping": (
        "scenarios:\n- {title: 退款 😀, id: A-1, priority: P0}\n",
        LINK | SCENARIO,
        "scenarios:\n- {title: 退款 😀, id: A-1, priority: P0, covers: [new.py]}\n"
        '- {id: B-1, priority: P1, title: "Pay, then go"}\n',
    ),
    "an alias": (
        "scenarios:\n- {id: A-0, priority: P0, covers: &c [a]}\n- {id: A-1, priority: P0, covers: *c}\n",
        LINK,
        "scenarios:\n- {id: A-0, priority: P0, covers: &c [a]}\n"
        "- {id: A-1, priority: P0, covers: [a, new.py]}\n",
    ),
    "a merge": (
        "scenarios:\n- &s {id: A-0, priority: P0, covers: a}\n- <<: *s\n  id: A-1\n",
        LINK,
        "scenarios:\n- &s {id: A-0, priority: P0, covers: a}\n- <<: *s\n  id: A-1\n  covers: [a, new.py]\n",
    ),
    "every kind at one place": (
        BLOCK,
        LINK | SCENARIO | RISK,
        BLOCK + '    covers: [new.py]\n  - id: B-1\n    priority: P1\n    title: "Pay, then go"\n'
        "risks:\n  - id: R-1\n    level: high\n    scenarios: [A-1]\n",
    ),
    "a blank key": (
        "risks: # none\n" + BLOCK,
        RISK,
        "risks: # none\n  - id: R-1\n    level: high\n    scenarios: [A-1]\n" + BLOCK,
    ),
}
MARKDOWN_CASES = {
    "a new column": (
        f"# T\n\n{TABLE}| A-2 | P1 |\n\nProse.\n\n{TABLE.replace('A-1', 'C-1')}",
        LINK,
        "# T\n\n| ID | Priority | Covers |\n|---|---|--------|\n"
        "| A-1 | P0 | `new.py` |\n| A-2 | P1 |        |\n"
        f"\nProse.\n\n{TABLE.replace('A-1', 'C-1')}",
    ),
    "a cell with patterns": (
        "> | ID | Covers | Pri |\n> |-|-|-|\n> | **A-1** | `a/**` | P0 |\n> | A-2 | - | P0 |\n",
        LINK,
        "> | ID | Covers | Pri |\n> |-|-|-|\n> | **A-1** | `a/**`, `new.py` | P0 |\n> | A-2 | - | P0 |\n",
    ),
    "a dash, and no outer pipes": (
        "ID | Pri | Covers\n--|--|--\nA-1 | P0 | -\n",
        LINK,
        "ID | Pri | Covers\n--|--|--\nA-1 | P0 | `new.py` \n",
    ),
    "short rules, and no line between tables": (
        "| ID | Pri |\n|---|\n| A-1 | P0 |\n| ID | Pri |\n|---|\n| A-2 | P0 |\n",
        LINK,
        "| ID | Pri | Covers |\n|---|\n| A-1 | P0 | `new.py` |\n| ID | Pri |\n|---|\n| A-2 | P0 |\n",
    ),
    "a new row": (
        "| ID | 场景 | Pri |\n|---|---|---|\n| A-1 | a \\| b | P0 |\nEnd",
        SCENARIO,
        "| ID | 场景 | Pri |\n|---|---|---|\n| A-1 | a \\| b | P0 |\n| B-1 | Pay, then go | P1 |\nEnd",
    ),
}
CSV_CASES = {
    "a new column": (
        'Plan;;\nID;Priority;Note\n"A-1";P0;"two\nlines"\n\nA-2;P1\n',
        LINK,
        'Plan;;\nID;Priority;Note;Covers\n"A-1";P0;"two\nlines";new.py\n\nA-2;P1;;\n',
    ),
    "a header that is repeated": (
        "ID\tPri\nA-1\tP0\nID\tPri\nA-2\tP0\n",
        LINK,
        "ID\tPri\tCovers\nA-1\tP0\tnew.py\nID\tPri\tCovers\nA-2\tP0\t\n",
    ),
    "a cell that now needs quotes": (
        "id,covers,priority\nA-1,a/**,P0",
        LINK | SCENARIO,
        'id,covers,priority,title\nA-1,"a/**, new.py",P0,\nB-1,,P1,"Pay, then go"',
    ),
}
CASES = [
    pytest.param(name, *case, id=f"{name}: {title}")
    for name, cases in (("c.yaml", YAML_CASES), ("c.md", MARKDOWN_CASES), ("c.csv", CSV_CASES))
    for title, case in cases.items()
]


@pytest.mark.parametrize(("name", "before", "parts", "after"), CASES)
@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="Windows"),
        pytest.param(lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"), id="UTF-16"),
    ],
)
def test_only_the_addition_changes(folder, name, before, parts, after, saved):
    assert confirmed(folder, name, saved(before), parts) == saved(after)


def test_a_catalog_that_is_json_stays_json(folder):
    catalog = {"scenarios": [{"id": "A-1", "priority": "P0"}]}
    after = json.loads(confirmed(folder, "c.yaml", catalog, LINK | SCENARIO | RISK))
    assert [one["id"] for one in (*after["scenarios"], *after["risks"])] == ["A-1", "B-1", "R-1"]
    assert after["scenarios"][0]["covers"] == ["new.py"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("", WAIVER_TEXT, id="empty"),
        pytest.param("# None yet.\n", "# None yet.\n" + WAIVER_TEXT, id="a comment"),
        pytest.param("---\n", "---\n" + WAIVER_TEXT, id="an empty document"),
        pytest.param(WAIVER_TEXT, WAIVER_TEXT * 2, id="a list"),
    ],
)
def test_waivers_go_to_the_waivers_file(folder, before, after):
    drafted(folder, {"c.yaml": BLOCK, "w.yaml": before}, WAIVER, waivers="w.yaml")
    assert confirm("draft.yaml", folder.path).files == ("w.yaml",)
    assert folder.text("w.yaml") == after


def link(**keys):
    return {"links": (ProposedLink(**{"scenario": "A-1", "covers": ("x",), "reason": "why"} | keys),)}


def scenario(**keys):
    return {"scenarios": (ProposedScenario(**{"id": "B-1", "priority": "P0", "reason": "why"} | keys),)}


@pytest.mark.parametrize(
    ("name", "catalog", "parts", "cause"),
    [
        pytest.param(
            "c.yaml", BLOCK, link(scenario="A-2"), r"draft\.yaml:\d+: there is no scenario", id="unknown"
        ),
        pytest.param("c.yaml", BLOCK, link(covers=("!x",)), "take coverage away", id="negation"),
        pytest.param("c.yaml", BLOCK, link(covers=("a\\b",)), "backslash", id="bad pattern"),
        pytest.param("c.yaml", BLOCK, scenario(id="a-1"), "already defined", id="duplicate id"),
        pytest.param("c.yaml", BLOCK, LINK | scenario(priority="P9"), "not a priority", id="all or nothing"),
        pytest.param("c.md", TABLE, RISK, "YAML catalog", id="a table holds no risks"),
        pytest.param("c.md", TABLE, link(covers=("a,b",)), "by hand", id="a cell would split it"),
        pytest.param("c.csv", "ID,Pri\nA-1,P0\n", scenario(title="=1+1"), "formula", id="formula"),
        pytest.param(
            "c.yaml",
            BLOCK + "    covers: &c [a]\n  - {id: A-2, priority: P0, covers: *c}\n",
            LINK,
            "anchor",
            id="another scenario shares the list",
        ),
    ],
)
def test_a_bad_draft_changes_nothing(folder, name, catalog, parts, cause):
    with pytest.raises(InputError, match=cause):
        confirmed(folder, name, catalog, parts)
    assert folder.text(name) == catalog


def test_a_waivers_file_that_the_policy_does_not_name_is_left_alone(folder):
    folder.put({"waivers.yaml": "# Not qagate's\n"})
    with pytest.raises(InputError, match="names no waivers file"):
        confirmed(folder, "c.yaml", BLOCK, LINK | WAIVER)
    assert (folder.text("c.yaml"), folder.text("waivers.yaml")) == (BLOCK, "# Not qagate's\n")


@pytest.mark.parametrize(
    ("meanwhile", "is_refused"),
    [
        pytest.param(lambda r: r.commit({"app/cart.py": "2"}), True, id="a commit"),
        pytest.param(lambda r: r.put({"app/cart.py": "2"}), True, id="an edit"),
        pytest.param(lambda r: r.put({"c.yaml": BLOCK + "# x\n"}), True, id="the catalog"),
        pytest.param(lambda r: confirm("draft.yaml", r.path), True, id="already confirmed"),
        pytest.param(
            lambda r: r.commit({"run.jsonl": "", "draft.yaml": r.text("draft.yaml")}), False, id="itself"
        ),
    ],
)
def test_a_draft_goes_out_of_date(repo, meanwhile, is_refused):
    meanwhile(drafted(repo, {"c.yaml": BLOCK}, LINK))
    if is_refused:
        with pytest.raises(InputError, match="out of date"):
            confirm("draft.yaml", repo.path)
    else:
        assert confirm("draft.yaml", repo.path).files == ("c.yaml",)


@pytest.mark.skipif(os.name == "nt", reason="links and modes are not ordinary on Windows")
def test_a_link_stays_a_link_and_keeps_its_mode(folder):
    real = folder.put({"real.yaml": BLOCK}).path / "real.yaml"
    real.chmod(0o640)
    (folder.path / "c.yaml").symlink_to("real.yaml")
    confirmed(folder, "c.yaml", BLOCK, LINK)
    assert ("new.py" in folder.text("real.yaml"), real.stat().st_mode & 0o777) == (True, 0o640)


def test_from_a_guess_to_coverage(repo):
    base = repo.policy({"CART-1": {"covers": "app/cart.py"}})
    repo.commit({"app/[id]/cart_tax.py": "2", "zz.py": "2"})
    catalog = repo.text("catalog.yaml")
    assert "not a draft" in repo.cli("impact", "--since", base, "--draft", "catalog.yaml", expect=2).stderr
    repo.cli("impact", "--since", base, "--draft", "draft.yaml", expect=0)
    assert repo.text("catalog.yaml") == catalog
    assert "# - {scenario: ID, covers: zz.py" in repo.text("draft.yaml")
    assert "CART-1" in repo.cli("confirm", "draft.yaml", expect=0).stdout
    found = json.loads(repo.cli("impact", "--since", base, "--format", "json", expect=0).stdout)
    assert [one["path"] for one in found["needs_review"]] == ["zz.py"]


@settings(max_examples=300)
@given(st.text(st.characters(codec="utf-8")) | st.text("ab :#*-'\"[],{}~."))
def test_any_text_is_read_back_as_written(text):
    assert parse_yaml(f"a: {flow(text)}\nb: {flow([text])}", "x").data == {"a": text, "b": [text]}
