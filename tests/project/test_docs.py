"""The docs say what the product does."""

import re
import runpy
import shlex
import shutil
from datetime import UTC, datetime
from inspect import signature

import pytest
import typer
from harness import ROOT, Sandbox, codes
from typer.core import TyperGroup
from walkthrough import follow

from qagate import api
from qagate.cli.main import app
from qagate.commands.schema import SCHEMAS, schema
from qagate.config.policy import parse_policy
from qagate.config.text import Fetched
from qagate.model.codes import CODES
from qagate.render.json import pretty

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")]
ROWS = [name for name in schema("ledger")["$defs"] if name.endswith("Row") and name != "TokensRow"]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def transcript(page):
    """Each command in the page's console blocks, with a pattern for its output: `...` is any lines."""
    for block in blocks(page, "console"):
        for command, output in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            lines = output.splitlines()
            yield (
                command,
                "".join(r"(?:.*\n)*" if line == "..." else re.escape(f"{line}\n") for line in lines),
            )


@pytest.mark.parametrize("page", ["examples/payments/README.md", "examples/blocked/README.md"])
def test_commands_print_what_the_page_shows(page, tmp_path):
    for name in ("payments", "blocked"):
        shutil.copytree(ROOT / "examples" / name, tmp_path / "examples" / name)
    place = Sandbox((tmp_path / page).parent)
    steps = list(transcript(page))
    assert steps
    for command, expected in steps:
        words = shlex.split(command.removeprefix("python3 scripts/dev.py "))
        done = place.cli(*words[1:])
        assert re.fullmatch(expected, done.stdout), done.stdout + done.stderr


@pytest.fixture
def shop(folder):
    """Two passing tests and no gate, made as the README says: where it and the guides begin."""
    unwanted = shutil.ignore_patterns("__pycache__", "run.jsonl")
    shutil.copytree(ROOT / "examples/deleted-test", folder.path / "examples/deleted-test", ignore=unwanted)
    made = folder.sh("sh", "-c", blocks("README.md", "sh")[0].splitlines()[-1])
    assert made.returncode == 0, made.stderr
    shop = Sandbox(folder.path.parent / "shop")
    shop.git("config", "user.name", "tester")
    return shop


def test_the_readme_catches_a_deleted_test(shop):
    shutil.copytree(ROOT / "examples/blocked", shop.path / "examples/blocked")
    follow(ROOT / "README.md", shop)
    assert codes(shop.verify(base="main")) == {"tests-removed"}


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda page: page.stem)
def test_a_guide_can_be_followed(page, shop):
    assert blocks(page, "console")
    follow(page, shop)


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/write_commands.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_commands.py"


def test_the_python_example_runs(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/python-api.md", "python")[0], {})
    assert "block obligation-failed CART-01@L6[browser=webkit] run.jsonl:3" in capsys.readouterr().out


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def typed_commands(page):
    """The arguments of each qagate command in a shell block, but for synopses such as `[--gate NAME]`."""
    for block in blocks(page, "sh"):
        for command in re.findall(r"(?m)(?:^|&& |; )qagate ((?:(?! && | > ).)*)", block):
            if not re.search(r"(?:^| )\[", command):
                yield shlex.split(command, comments=True)


@pytest.mark.parametrize("page", [page for page in PAGES if any(typed_commands(page))], ids=page_id)
def test_a_command_that_needs_a_project_of_its_own_at_least_parses(page):
    for words in typed_commands(page):
        command = typer.main.get_command(app)
        while isinstance(command, TyperGroup):
            command = command.get_command(None, words.pop(0))
            assert command is not None
        assert command.make_context("qagate", words).args == []


def policies(page):
    """The page's YAML blocks that are all or part of a policy."""
    return [block for block in blocks(page, "yaml") if re.search(r"(?m)^(suites|gates):", block)]


@pytest.mark.parametrize("page", list(filter(policies, PAGES)), ids=page_id)
def test_a_policy_on_a_page_is_valid(page):
    for block in policies(page):
        whole = block if "version:" in block else f"version: 1\n{block}"
        policy, _ = parse_policy(Fetched("qagate.yaml", whole.encode()))
        assert policy.suites or policy.gates


def test_the_reference_s_ledger_is_a_whole_run(folder):
    folder.put({"run.jsonl": blocks("docs/formats.md", "json")[1]})
    decision = folder.verify(no_git=True, commit="4f2c9d1", now=datetime(2026, 12, 2, tzinfo=UTC))
    assert (decision.findings, decision.counts.passed) == ((), 1)


def fields(name, *parts):
    """The keys in a schema's top level and in these of its definitions."""
    found = schema(name)
    return {key for part in (found, *map(found["$defs"].get, parts)) for key in part.get("properties", ())}


@pytest.mark.parametrize(
    ("page", "names"),
    [
        pytest.param("formats", fields("policy", "Suite", "Gate", "FreshnessRules"), id="policy"),
        pytest.param("formats", fields("catalog", "Scenario"), id="catalog"),
        pytest.param("formats", fields("ledger", *ROWS), id="ledger"),
        pytest.param("formats", fields("decision", "Finding", "Basis", "Candidate"), id="decision"),
        pytest.param("python-api", {*api.__all__, *signature(api.verify).parameters} - {"inputs"}, id="api"),
    ],
)
def test_the_reference_has_every_name(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert names - set(re.findall(r"`(\w+)[`(]", text)) == set()


def test_each_finding_code_has_one_entry_with_an_example_and_a_fix():
    text = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/findings/*.md"))
    entries = re.findall(r"(?ms)^## `([\w-]+)`\n(.*?)(?=^#|\Z)", text)
    assert sorted(code for code, _ in entries) == sorted(CODES)
    assert [code for code, body in entries if "**Example.**" not in body or "**Fix.**" not in body] == []


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = map(page_id, ROOT.glob("docs/**/*.md"))
    assert [page for page in pages if f"({page})" not in readme] == []


@pytest.mark.parametrize("name", SCHEMAS)
def test_published_schemas_are_current(name):
    published = (ROOT / "schemas" / f"{name}.schema.json").read_text(encoding="utf-8")
    assert published == pretty(schema(name)), "run scripts/write_schemas.py"
