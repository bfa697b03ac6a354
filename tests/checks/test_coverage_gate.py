"""Coverage from capture to replay, with real git."""

import json
import shutil
import sys

import pytest
from checks.coverage_samples import a_class, cobertura, lcov
from harness import Sandbox, codes, junit_xml

from qagate.adapters.ledger.folding import find_folds
from qagate.commands.import_ import ImportOptions, import_reports
from qagate.commands.init import start
from qagate.commands.run import run_suite
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render import github, html, markdown

CART, LOGIN = "app/cart.py", "app/login.py"
COPY = [sys.executable, "-c", "import shutil; shutil.copyfile('next.info', 'lcov.info')"]


def source(count, name="line"):
    return "".join(f"{name}_{n} = {n}\n" for n in range(1, count + 1))


def gated(repo, check, **suite):
    files = {".gitignore": "*.info\n*.jsonl\n*.zip\n*.xml\n", CART: source(10), LOGIN: source(2, "login")}
    suites = {"unit": {"command": COPY, "coverage": "lcov.info", **suite}}
    return repo.policy(
        gate={"suites": ["unit"], "coverage": [{"name": "app", **check}]}, suites=suites, files=files
    )


def measure(repo, files):
    repo.put({"next.info": lcov(files)})
    assert run_suite(open_project(Options(), repo.path), "unit").error is None
    return repo


def test_missed_lines_reach_each_report_as_text_and_replay(repo, tmp_path):
    base, odd = gated(repo, {"min_changed": 100, "max_drop": 50}), "app/<b>,a.py"
    measure(repo, {CART: "1" * 10, LOGIN: "11"}).commit({CART: source(13), odd: "x = 1\n"})
    decision = measure(repo, {CART: "1" * 11 + "00", LOGIN: "11", odd: "0"}).verify(base=base)
    assert decision.coverage["app"]["changed"] == {"hit": 1, "total": 4, "missed": {odd: [1], CART: [12, 13]}}
    assert f"::notice file={CART},line=12,endLine=13," in github.annotations(decision)
    assert "::notice file=app/<b>%2Ca.py," in github.annotations(decision)
    assert "app/cart.py: 12-13" in markdown.render(decision)
    assert ">12-13</td>" in (page := html.render(decision))
    assert odd not in page
    repo.cli("verify", "--base", base, expect=1)
    repo.cli("seal", tmp_path / "b.zip", expect=0)
    replayed = Sandbox(tmp_path).cli("replay", "b.zip", "--format", "json", expect=1)
    assert json.loads(replayed.stdout)["decision"]["coverage"] == decision.coverage


def test_changed_lines_need_a_base(repo):
    gated(repo, {"min_changed": 100})
    with pytest.raises(InputError, match="no earlier tag"):
        repo.verify()


def test_a_drop_is_seen_across_a_rename_and_from_the_archive(repo):
    base = gated(repo, {"files": "app/shop/**", "max_drop": 10})
    measure(repo, {CART: "1" * 10})
    (repo.path / "app/shop").mkdir()
    repo.git("mv", CART, "app/shop/cart.py")
    repo.commit()
    measure(repo, {"app/shop/cart.py": "1" * 8 + "00"}).cli("prune", expect=0)
    decision = repo.verify(base=base)
    assert codes(decision) == {"coverage-dropped"}
    assert decision.coverage["app"]["base"] == {"commit": base, "hit": 10, "total": 10}


def test_a_drop_is_seen_from_a_shared_run(repo, tmp_path):
    base = gated(repo, {"max_drop": 0})
    repo.git("init", "--quiet", "--bare", tmp_path / "host.git")
    repo.git("remote", "add", "origin", tmp_path / "host.git")
    repo.git("push", "--quiet", "origin", "main")
    measure(repo, {CART: "11"}).cli("sync", expect=0)
    repo.git("clone", "--quiet", "--branch=main", tmp_path / "host.git", tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    clone.cli("sync", "--pull-only", expect=0)
    clone.commit({LOGIN: "2"})
    assert codes(measure(clone, {CART: "10"}).verify(base=base)) == {"coverage-dropped"}


def test_coverage_that_was_imported_by_itself_is_a_base(repo):
    base = gated(repo, {"max_drop": 0})
    options = ImportOptions(reports=["old.info"], commit=base, suite="unit", env={"os": "any"})
    import_reports(open_project(Options(), repo.put({"old.info": lcov({CART: "11"})}).path), options)
    repo.commit({LOGIN: "2"})
    repo.put({"next.info": lcov({CART: "10"})}).cli("run", "unit", "--env", "os=any", expect=0)
    assert codes(repo.verify(base=base)) == {"coverage-dropped"}


def test_a_ledger_is_judged_in_another_checkout(repo, tmp_path):
    gated(repo, {"files": "main.py", "min": 100})
    repo.commit({"main.py": "x = 1\n"})
    measure(repo, {f"{repo.path}/main.py": "1", "/usr/lib/main.py": "00"})
    elsewhere = Sandbox(shutil.copytree(repo.path, tmp_path / "elsewhere")).verify()
    assert elsewhere.passed
    assert elsewhere.coverage["app"]["unmatched"] == 1


def test_a_command_with_coverage_still_shows_no_tests_and_auto_runs_it(repo):
    gated(repo, {"min": 100})
    repo.put({"next.info": lcov({CART: "1", LOGIN: "1"})}).cli("auto", expect=0)
    assert repo.verify().commands.passed == 1


def test_a_file_that_ran_was_loaded(repo):
    gated(repo, {}, paths=[CART])
    measure(
        repo.put({"app/new.py": "1", "app/idle.py": "1"}),
        {CART: "1", LOGIN: "1", "app/new.py": "1", "app/idle.py": "0"},
    )
    assert json.loads(repo.text("run.jsonl").splitlines()[-1])["loaded"] == [LOGIN, "app/new.py"]
    assert "paths-incomplete" in codes(repo.verify(), "warn")


def test_a_file_with_nothing_to_run_is_not_unmeasured(repo):
    gated(repo, {"files": "svc/**", "min": 0})
    code = {
        "a.go": "package a\nfunc A() {}\n",
        "b.go": "package a\nvar B = func() {\n}\n",
        "c.ts": "f()",
        "d.ts": "f()",
    }
    idle = {
        "types.go": "package a\n// A func.\ntype F func() error\n",
        "c.d.ts": "type A = 1",
        "c.bench.ts": "bench(f)",
        "c.stories.ts": "f()",
        "c.test-d.ts": "expectTypeOf(f)",
        "empty.ts": "\n",
    }
    repo.commit({f"svc/{name}": text for name, text in (code | idle).items()})
    decision = measure(repo, {"svc/a.go": "1", "svc/c.ts": "1"}).verify()
    assert decision.coverage["app"]["unmeasured"] == ["svc/b.go", "svc/d.ts"]


def test_a_summary_beside_a_report_is_passed_over(repo):
    gated(repo, {})
    summary = {"total": {"lines": {"covered": 1, "pct": 100}}}
    repo.put({"out/lcov.info": lcov({CART: "1"}), "out/summary.json": summary, "out/r.xml": junit_xml(a="")})
    decision = repo.verify("out", produced_at="HEAD")
    assert decision.passed_over == ("out/summary.json",)
    assert "evidence-unreadable" not in codes(decision)


@pytest.mark.parametrize("command", ["import", "run"])
@pytest.mark.parametrize("checks", [[], [{"name": "app"}]], ids=["no check", "a check"])
def test_an_old_report_in_a_folder_is_a_fault_only_if_a_check_needs_it(repo, command, checks):
    repo.policy(gate={"coverage": checks})
    old = cobertura(a_class('<line number="1" hits="1"/>'), ' timestamp="1500000000"')
    repo.put({"made/old.xml": old, "made/r.xml": junit_xml(a="")})
    words = (
        ("made", "--commit", "HEAD")
        if command == "import"
        else ("--report", "out", "--", "cp", "-r", "made", "out")
    )
    repo.cli(command, *words, expect=int(bool(checks)))
    assert repo.verify().passed == (not checks)
    assert checks or '"coverage"' not in repo.text("run.jsonl")


def test_a_long_ledger_folds_its_coverage_and_is_judged_the_same(repo):
    gated(repo, {"min": 50, "max_drop": 0})
    padding = {f"/usr/lib/{'x' * 2000}{n}.py": "1" for n in range(150)}
    commits = []
    for number, marks in enumerate(("1111", "1111", "1110", "1100")):
        commits.append(repo.commit({"docs/manual.md": f"{number}"}))
        measure(repo, {CART: marks, LOGIN: "-", **padding})
    ledger = repo.path / "run.jsonl"
    assert ledger.stat().st_size > 1 << 20
    assert len(find_folds(ledger, ledger.stat().st_size, ())) == 4
    figures = repo.verify(base=commits[2]).coverage["app"]
    assert (figures["hit"], figures["base"]["hit"]) == (2, 3)
    repo.cli("void", "last", "--reason", "a broken machine", expect=0)
    assert "coverage-missing" in codes(repo.verify())


def addopts(options, more=""):
    return {
        "pyproject.toml": f"[tool.pytest.ini_options]\naddopts = '{options}'\n{more}",
        "shop/__init__.py": "",
    }


def npm(test, **more):
    return {"package.json": {"scripts": {"test": test}, **more}}


NEST = {"rootDir": "src", "collectCoverage": True, "coverageDirectory": "../cov"}
VITE = "test: {reporters: ['json'], coverage: {enabled: true, reporter: ['text', 'lcov']}}"
SURVEYED = {
    "pytest-cov": (addopts("--cov=shop --cov-report=xml"), "coverage.xml"),
    "its own path": (addopts("--cov --cov-report json:out/c.json"), "out/c.json"),
    "a path in the settings": (
        addopts("--cov --cov-report=xml", "[tool.coverage.xml]\noutput='c.xml'"),
        "c.xml",
    ),
    "only a table": (addopts("--cov=shop"), ".qagate/unit-coverage.xml"),
    "not measured": (addopts("--cov-report=xml"), None),
    "tox": ({"tox.ini": "[testenv]\ncommands = pytest --cov --cov-report=xml"}, None),
    "make": ({"Makefile": "test:\n\tcoverage run -m pytest\n\tcoverage lcov -o c.info\n"}, "c.info"),
    "jest": (npm("jest --coverage"), "coverage/coverage-final.json"),
    "jest, with settings": (npm("jest", jest=NEST), "cov/coverage-final.json"),
    "jest, in text only": (
        npm("jest --coverage", jest={"coverageReporters": ["text", "json-summary"]}),
        None,
    ),
    "jest, a computed folder": (
        npm("jest --coverage") | {"jest.config.js": "{coverageDirectory: out}"},
        None,
    ),
    "jest, not measured": (npm("jest", jest={"coverageReporters": ["lcov"]}), None),
    "vitest": (npm("vitest run") | {"vite.config.ts": VITE}, "coverage/lcov.info"),
    "c8": (npm("c8 --reporter=lcov mocha"), "coverage/lcov.info"),
    "nyc, in text only": (npm("nyc mocha"), None),
    "go, by make": ({"Makefile": "test:\n\tgo test -coverprofile=c.out ./...\n"}, "c.out"),
    "go, in CI": (
        {"go.mod": "module a", "a_test.go": "", ".gitlab-ci.yml": "-coverprofile=x"},
        ".qagate/unit.cover",
    ),
}


@pytest.mark.parametrize(("files", "report"), SURVEYED.values(), ids=SURVEYED)
def test_init_names_a_report_only_if_it_is_sure_to_be_written(folder, files, report):
    start("basic", folder.put(files).path)
    project = open_project(Options(), folder.path)
    assert project.setup.policy.suites["unit"].coverage == ((report,) if report else ())
    assert bool(project.gate.coverage) == ("coverage-unmeasured" in project.gate.block) == bool(report)


def test_a_gate_from_init_passes_after_one_green_run(repo):
    repo.commit(
        addopts("--cov=shop", "pythonpath = ['.']")
        | {"shop/idle.py": "x = 1\n", "test_a.py": "def test_a(): pass"}
    )
    start("basic", repo.path)
    repo.git("add", ".")
    repo.commit()
    repo.cli("run", "unit", expect=0)
    decision = repo.verify()
    assert decision.findings == ()
    assert decision.coverage["source"]["files"] == [
        {"path": "shop/idle.py", "hit": 0, "total": 1, "missed": "1"}
    ]


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_profile_that_only_gains_a_last_function_is_not_left_over(repo):
    code = "package shop\n\nfunc A() int { return 1 }\n"
    test = 'package shop\n\nimport "testing"\n\nfunc TestA(t *testing.T) { A() }\n'
    files = {".gitignore": "*.out\n*.jsonl\n", "go.mod": "module shop\n", "a.go": code, "a_test.go": test}
    suites = {"unit": {"command": "go test -coverprofile=cover.out .", "coverage": "cover.out"}}
    repo.policy(gate={"coverage": [{"name": "app", "min": 50}]}, suites=suites, files=files)
    repo.cli("run", "unit", expect=0)
    before = repo.text("cover.out")
    repo.commit({"a.go": code + "\nfunc B() int { return 2 }\n"})
    repo.cli("run", "unit", expect=0)
    assert repo.text("cover.out").startswith(before)
    decision = repo.verify()
    assert (decision.verdict, decision.coverage["app"]["total"]) == ("PASS", 2)


def test_coverage_that_a_script_appends_to_is_left_over(repo):
    gated(repo, {"min": 50}, command=["sh", "-c", "cat next.info >> lcov.info"])
    measure(repo, {CART: "1" * 10}).commit({CART: source(10, "other")})
    repo.put({"next.info": lcov({CART: "0" * 10})})
    assert "left from before" in run_suite(open_project(Options(), repo.path), "unit").error
