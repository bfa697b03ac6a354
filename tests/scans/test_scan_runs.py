"""Scans in a real repository: what is new, folders, capture, `auto`, `sync`, bundles and reports."""

import json
import shutil
import sys

import pytest
from harness import Sandbox, codes, junit_xml
from scans.logs import error, log, result, scan

from qagate import api
from qagate.commands.import_ import ImportOptions, import_reports
from qagate.commands.replay import replay
from qagate.commands.seal import seal
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render import explain, github, html, markdown, text
from qagate.text.lines import plain

CART, FAULT = "app/cart.py", "eval(text)\n"
REST = "".join(f"value_{number} = {number}\n" for number in range(10))
# It reports what the ignored file `next.sarif` says, and exits as a scanner does.
SCANNER = (
    "import os, shutil; os.makedirs('out', exist_ok=True); shutil.copy('next.sarif', 'out/lint.sarif'); "
    "raise SystemExit('ruleId' in open('next.sarif').read())"
)
LINT = {"command": [sys.executable, "-c", SCANNER], "report": "out/lint.sarif"}
IGNORED = {".gitignore": "out/\n*.sarif\n*.jsonl\n"}


def gated(repo, files=None, gate=None, suites=None):
    gate = {"scans": [{"name": "lint", "only": "new"}]} | (gate or {})
    repo.policy(gate=gate, suites=suites or {"lint": LINT}, files=IGNORED | (files or {CART: FAULT + REST}))
    return repo


def imported(repo, *results, env=None, **fields):
    repo.put({"out/lint.sarif": log(scan(*results, **fields))})
    options = ImportOptions(reports=["out/lint.sarif"], commit="HEAD", env=env or {})
    import_reports(open_project(Options(), repo.path), options)
    return repo


@pytest.fixture
def legacy(repo):
    """The tag v1, whose scan found a fault on the first line of the cart."""
    imported(gated(repo), error()).git("tag", "v1")
    return repo


def blocked_at(decision):
    return [str(finding.sources[0]) for finding in decision.having("block")]


CHANGES = {
    "moved and indented": ({CART: REST + "if x:\r\n\teval( text )\r\n"}, [error(line=12)], [], 0),
    "behind a byte-order mark": ({CART: "\ufeff" + FAULT}, [error()], [], 0),
    "copied below": ({CART: FAULT + REST + FAULT}, [error(), error(line=12)], [f"{CART}:12"], 0),
    "edited": ({CART: "eval(other)\n" + REST}, [error()], [f"{CART}:1"], 1),
    "another rule on that line": ({CART: FAULT}, [error(), error("R2")], [f"{CART}:1"], 0),
    "moved to another file": (
        {CART: REST, "app/login.py": FAULT},
        [error("R1", "app/login.py")],
        ["app/login.py:1"],
        1,
    ),
    "graver than it was": ({CART: FAULT}, [error(properties={"security-severity": "9.9"})], [], 0),
    "mended": ({CART: REST}, [], [], 1),
}


@pytest.mark.parametrize(("files", "results", "new", "fixed"), CHANGES.values(), ids=CHANGES)
def test_what_is_new(legacy, files, results, new, fixed):
    legacy.commit(files)
    decision = imported(legacy, *results).verify()
    assert blocked_at(decision) == new
    assert codes(decision, "warn") == set()
    assert (decision.scans["lint"]["new"], decision.scans["lint"]["fixed"]) == (len(new), fixed)


def test_of_a_fault_and_a_copy_above_it_the_copy_is_new(repo):
    imported(gated(repo, {CART: REST + FAULT}), error(line=11)).git("tag", "v1")
    repo.commit({CART: FAULT + REST + FAULT})
    assert blocked_at(imported(repo, error(), error(line=12)).verify()) == [f"{CART}:1"]


def test_lifting_a_suppression_makes_a_finding_new(repo):
    imported(gated(repo), error(suppressions=[{"kind": "external"}])).git("tag", "v1")
    repo.commit({"docs/manual.md": "v2"})
    assert codes(imported(repo, error()).verify()) == {"scan-finding"}


def test_the_base_may_have_been_scanned_on_another_machine_but_not_by_another_tool(legacy):
    legacy.commit({"docs/manual.md": "v2"})
    assert imported(legacy, error(), env={"os": "macos"}).verify().passed
    decision = imported(legacy, error(), tool="other").verify()
    assert (codes(decision), codes(decision, "warn")) == ({"scan-finding"}, {"base-missing"})


def test_a_scan_of_many_rows_keeps_each_copy_and_tells_long_messages_apart(repo):
    def found(ending):
        return [*[error()] * 2500, error(line=None, message={"text": "word " * 9000 + ending})]

    imported(gated(repo), *found("one")).git("tag", "v1")
    repo.commit({"docs/manual.md": "v2"})
    figures = imported(repo, error(), *found("two")).verify().scans["lint"]
    assert (figures["findings"]["high"], figures["new"], figures["fixed"]) == (2502, 2, 1)
    assert "word " * 100 not in repo.text("run.jsonl")


def test_a_report_is_compared_as_it_is_and_replays_with_no_repository(legacy, tmp_path):
    legacy.commit({CART: REST + FAULT + "exec(text)\n"})
    legacy.put({"out/lint.sarif": log(scan(error(line=11), error(line=12)))})
    decision = legacy.verify("run.jsonl", "out/lint.sarif", produced_at="HEAD")
    assert blocked_at(decision) == [f"{CART}:12"]
    seal(decision, str(tmp_path / "b.zip"), cwd=legacy.path)
    shutil.rmtree(legacy.path)
    assert replay(tmp_path / "b.zip", cwd=tmp_path).decision.scans == decision.scans


def test_a_pruned_base_run_still_excuses(legacy):
    legacy.commit({"docs/manual.md": "v2"})
    imported(legacy, error()).cli("prune", expect=0)
    assert legacy.text("run.jsonl").count('"scan"') == 1
    assert legacy.verify().passed


def test_a_shared_base_run_excuses_in_a_new_clone(repo, tmp_path):
    gated(repo).put({"next.sarif": log(scan(error()))}).cli("run", "lint", expect=1)
    repo.git("tag", "v1")
    repo.commit({"docs/manual.md": "v2"})
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.cli("sync", expect=0, env={"CI": "true"})
    repo.git("clone", "--quiet", tmp_path / "origin.git", tmp_path / "clone")
    clone = imported(Sandbox(tmp_path / "clone"), error())
    assert codes(clone.verify()) == {"scan-finding"}
    clone.cli("sync", expect=0)
    assert clone.verify().passed


def test_auto_scans_and_goes_on_past_findings_that_do_not_block(repo):
    after = {"command": [sys.executable, "-c", "pass"], "needs": ["lint"]}
    gated(repo, gate={"suites": ["after"]}, suites={"lint": LINT, "after": after})
    repo.put({"next.sarif": log(scan(result(level="note")))})
    outcome = json.loads(repo.cli("auto", "--format", "json", expect=0).stdout)
    assert [step["suite"] for step in outcome["steps"]] == ["lint", "after"]
    repo.put({"next.sarif": log(scan(error()))}).commit({"docs/manual.md": "v2"})
    outcome = json.loads(repo.cli("auto", "--format", "json", expect=1).stdout)
    assert [step["suite"] for step in outcome["steps"]] == ["lint"]


PLACES = {
    "from another machine": ("file:///ci/job/app/cart.py", {}, CART),
    "under a base that is elsewhere": (
        {"uri": "qagate.yaml", "uriBaseId": "TOP"},
        {"originalUriBaseIds": {"TOP": {"uri": "file:///"}}},
        "qagate.yaml",
    ),
    "under its working folder": (
        "file:///ci/job/qagate.yaml",
        {"invocations": [{"workingDirectory": {"uri": "file:///ci/job"}}]},
        "qagate.yaml",
    ),
    "in no tracked file": ("/usr/lib/x/cart.py", {}, "/usr/lib/x/cart.py"),
}


@pytest.mark.parametrize(("written", "fields", "path"), PLACES.values(), ids=PLACES)
def test_a_subject_has_the_path_from_the_root(repo, written, fields, path):
    (finding,) = imported(gated(repo), error("R1", written), **fields).verify().having("block")
    assert finding.subject == f"R1:{path}"


def test_from_a_subfolder_an_annotation_is_still_on_the_line(repo):
    imported(gated(repo), error(line=3))
    decision = api.verify(cwd=repo.path / "docs")
    assert blocked_at(decision) == [f"../{CART}:3"]
    assert f"::error file={CART},line=3,title=scan-finding" in github.annotations(decision)


def test_a_scanners_words_stay_text_and_its_secrets_stay_out(repo):
    secret, markup = "ghp_" + "a1B2" * 9, "<img src=x>\x1b[2J\n::error::@all"
    found = error(markup, markup, message={"text": f"{markup} {secret}"})
    decision = imported(gated(repo), found, tool=markup).verify()
    pages = [one.render(decision) for one in (text, markdown, html)] + [github.annotations(decision)]
    assert not any(bad in page for page in pages for bad in (secret, "\x1b", "\n::error::"))
    assert "<img" not in pages[2]
    assert secret not in repo.text("run.jsonl")
    assert all("1 high" in page for page in pages[:3])


def test_a_check_is_explained_by_its_name(repo):
    told = plain(explain.explanation(imported(gated(repo), error()).verify(), "lint"))
    assert f"R1:{CART}" in told
    assert "1 high" in told


FOUND, FAILED = log(scan(error())), log(scan() | {"results": None})
# A file's name and content; then its finding where it is only found, and where it is named or needed.
FOLDERS = {
    "findings": ("lint.sarif", FOUND, ("warn", "input-unjudged"), "scan-finding"),
    "a failed scan": ("lint.json", FAILED, ("warn", "run-incomplete"), "run-incomplete"),
    "cut off": ("lint.sarif", FOUND[:-9], ("warn", "evidence-unreadable"), "evidence-unreadable"),
    "empty": ("lint.sarif", "", ("warn", "evidence-unreadable"), "evidence-unreadable"),
    "a crash's output": ("lint.sarif", "Killed\n", ("warn", "evidence-unreadable"), "evidence-unreadable"),
    "broken JSON blocks anywhere": (
        "lint.json",
        FOUND[:-9],
        ("block", "evidence-unreadable"),
        "evidence-unreadable",
    ),
}


@pytest.mark.parametrize(("name", "content", "found", "needed"), FOLDERS.values(), ids=FOLDERS)
def test_in_a_folder_a_scan_blocks_only_where_it_is_needed(folder, name, content, found, needed):
    folder.put({"out/unit.xml": junit_xml(test_a=""), f"out/{name}": content})
    decision = folder.verify("out")
    assert {(one.effect, one.code) for one in decision.findings} == {found, ("warn", "provenance-missing")}
    seal(decision, "b.zip", cwd=folder.path)
    assert needed in codes(folder.verify("out", f"out/{name}"))
    gate = {"provenance": "optional", "scans": [{"name": "lint"}]}
    assert needed in codes(folder.put({"qagate.yaml": {"version": 1, "gates": {"g": gate}}}).verify("out"))


def test_a_clean_scan_answers_for_results_only_if_it_is_named(folder):
    folder.put({"out/lint.sarif": log(scan())})
    assert codes(folder.verify("out")) == {"no-results"}
    assert text.render(folder.verify("out/lint.sarif")).startswith("PASS  no policy")


def test_a_scan_that_no_check_needs_neither_spoils_a_runs_folder_nor_stands_for_its_report(repo):
    def run(files):
        script = f"for name, text in {files!r}.items(): open(name, 'w').write(text)"
        return repo.cli("run", "--report", "out", "--", sys.executable, "-c", script)

    repo.put({"out/old.sarif": FOUND}).commit(IGNORED)
    assert "it wrote no report" in run({"out/new.sarif": FOUND}).stderr
    assert run({"out/unit.xml": junit_xml(test_a=""), "out/new.sarif": FAILED}).returncode == 0


@pytest.mark.parametrize("command", ["run", "import"])
@pytest.mark.parametrize(
    ("name", "content", "warns"),
    [
        pytest.param("lint.sarif", FOUND, False, id="sound"),
        pytest.param("lint.sarif", FOUND[:-9], True, id="a scan that is cut off"),
        pytest.param("lint.sarif", FAILED, True, id="a scan that failed"),
        pytest.param("lcov.info", "SF:app/cart.py\nDA:1,1\nDA:2", True, id="coverage that is cut off"),
    ],
)
def test_a_damaged_file_that_no_check_needs_is_named(repo, command, name, content, warns):
    files = {"out/unit.xml": junit_xml(test_a=""), f"out/{name}": content}
    script = f"for name, text in {files!r}.items(): open(name, 'w').write(text)"
    repo.put(files).commit(IGNORED)
    words = ["--report", "out", "--", sys.executable, "-c", script] if command == "run" else ["out"]
    done = repo.cli(command, *words)
    told = [line for line in (done.stdout + done.stderr).splitlines() if "no check needs" in line]
    assert (done.returncode, [f"out/{name}" in line for line in told]) == (0, [True] if warns else [])


def test_a_new_finding_that_does_not_block_is_named_and_annotated(repo):
    old = result("OLD", CART, 1, level="warning")
    imported(gated(repo), old).git("tag", "v1")
    repo.commit({CART: FAULT + REST + "exec(text)\n"})
    decision = imported(
        repo, old, result("MILD", CART, 12, level="warning"), error("GRAVE", CART, 3)
    ).verify()
    assert [one["rule"] for one in decision.scans["lint"]["new_allowed"]] == ["MILD"]
    comment = markdown.render(decision)
    assert f"- **New in a scan:** `{CART}: 12`" in comment.partition("<details")[0]
    assert f"{CART}:12  MILD (medium)" in comment
    assert f"{CART}:12  MILD (medium)" in html.render(decision)
    (notice,) = (one for one in github.annotations(decision).splitlines() if one.startswith("::notice"))
    assert notice.startswith(f"::notice file={CART},line=12,endLine=12,title=New in a scan::MILD (medium)")


def test_many_new_findings_are_counted_and_with_no_base_none_is_called_new(repo):
    many = [result(f"R{number}", level="note") for number in range(60)]
    assert "new_allowed" not in imported(gated(repo), *many).verify().scans["lint"]
    repo.commit({"docs/manual.md": "v1"})
    imported(repo).git("tag", "v1")
    repo.commit({"docs/manual.md": "v2"})
    assert "and 50 more" in markdown.render(imported(repo, *many).verify())


def test_the_advice_for_a_base_with_no_scan_works_at_a_release_from_before_the_gate(repo):
    repo.commit(IGNORED | {CART: FAULT + REST})
    repo.git("tag", "v1")
    gated(repo).put({"next.sarif": log(scan(error()))}).cli("run", "lint")
    (warning,) = repo.verify().having("warn")
    repo.git("checkout", "--quiet", "v1")
    repo.cli(*warning.fix.split("`")[3].split()[1:])
    repo.git("checkout", "--quiet", "-")
    assert repo.verify().findings == ()


@pytest.mark.parametrize(
    "message",
    [
        pytest.param("x " * 142 + "tweety  is yellow" + " y" * 30, id="where a long message is cut"),
        pytest.param("found tweety  is yellow", id="with spaces that a report would join"),
    ],
)
def test_no_word_of_a_canary_is_kept(repo, message):
    logs = [{"name": "audit", "files": "logs", "canaries": ["tweety  is yellow"]}]
    imported(gated(repo, gate={"logs": logs}), error(message={"text": message}))
    assert "tweety" not in repo.text("run.jsonl")
    for decision in (repo.verify(), repo.verify("out/lint.sarif")):
        (finding,) = (one for one in decision.findings if one.code == "scan-finding")
        assert "[redacted]" in finding.message
        assert "tweety" not in finding.message
