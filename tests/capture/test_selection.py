"""Which commands select fewer tests than their suite's."""

import random
import shlex

import pytest

from qagate.text.runner_flags import GO, PYTEST
from qagate.text.selection import gives_up, is_known_runner, narrowing, telling_words

# The suite's command, the run's, and the words that narrow it.
CASES = [
    ("pytest", "pytest -k pay", "-k pay"),
    ("tox", "uv run tox -re py312", "-e py312"),
    ("tox", "tox -e ALL -p auto", None),
    ("tox -e a,b", "tox run -e b,c,a", None),
    ("tox -e a,b", "tox -e a -- -k pay", "-e a -k pay"),
    ("tox -e a", "tox", None),
    ("tox", "tox -m fast --notest", "-m fast --notest"),
    ("tox", "env TOXENV=lint tox", "TOXENV=lint"),
    ("tox -e a", "env TOXENV=lint tox -e a", None),
    ("nox -s tests lint", "nox --session lint tests", None),
    ("nox -s tests lint", "nox -s lint", "-s lint"),
    ("nox -s tests", "nox -s tests -p 3.12", "-p 3.12"),
    ("nox", "uv run -p 3.12 nox -R", None),
    ("npm test --workspaces", "npm test -w web", "-w web"),
    ("pnpm -r test", "pnpm --filter web test", "--filter web"),
    ("pnpm test", "pnpm -w test", None),
    ("turbo test", "turbo test --affected", "--affected"),
    ("pytest", "uv run python -u -m pytest -m 'not slow'", "-m 'not slow'"),
    ("pytest", "python -m pytest -v", None),
    ("pytest", "pytest -xvkpay", "-kpay"),
    ("pytest", "pytest -vk pay", "-k pay"),
    ("pytest", "pytest -rk", None),
    ("pytest", "pytest -k ''", None),
    ("pytest", "pytest --lf", "--lf"),
    ("pytest", "pytest --ff --nf -x", None),
    ("pytest", "pytest --sw", "--sw"),
    ("pytest", "pytest --co -q", "--co"),
    ("pytest", "pytest --deselect=a.py::b --ignore slow", "--deselect=a.py::b --ignore slow"),
    ("pytest", "pytest -q pkg", "pkg"),
    ("pytest", "pytest -- pkg", "pkg"),
    ("pytest", "pytest .", None),
    ("pytest", "pytest --cov src -n 4 --junitxml tests/out.xml --tb short -p no:randomly", None),
    ("pytest", "pytest --cov tests", None),
    ("pytest", "pytest --no-cov pkg", "pkg"),
    ("pytest", "pytest --plugin-flag value --plugin-report out/a.html", None),
    ("pytest", "pytest --runslow tests/test_a.py", "tests/test_a.py"),
    ("pytest --runslow pkg", "pytest --runslow pkg/api", "pkg/api"),
    ("pytest --shots out/shots", "pytest --shots out/shots -v a.py", "a.py"),
    ("pytest", "pytest -o testpaths=pkg", "-o testpaths=pkg"),
    ("pytest", "pytest -o python_functions=test_a*", "-o 'python_functions=test_a*'"),
    ("pytest", "pytest -o 'addopts=-k pay'", "-k pay"),
    ("pytest", "pytest -o addopts= -o log_cli=1", None),
    ("pytest", "pytest --splits 2 --group 1", "--splits 2 --group 1"),
    ("pytest", "env 'PYTEST_ADDOPTS=-k pay' pytest", "-k pay"),
    ("pytest", "env -u CI PYTHONPATH=src timeout 60 pytest --lf", "--lf"),
    ("env 'PYTEST_ADDOPTS=-k pay' pytest", "pytest -k pay", None),
    ("pytest -k 'not slow'", "pytest -v -k 'not  slow'", None),
    ("pytest -k 'not slow'", "pytest", None),
    ("pytest -k 'not slow'", "pytest -k 'not slow' -k pay", "-k pay"),
    ("pytest -k slow", "pytest -m slow", "-m slow"),
    ("pytest --ignore=slow", "pytest --ignore ./slow/", None),
    ("pytest --last-failed", "pytest --lf", None),
    ("pytest tests", "pytest ./tests/", None),
    ("pytest tests/unit", "pytest tests", None),
    ("pytest tests/unit", "pytest", None),
    ("pytest tests/unit", "pytest tests/un", "tests/un"),
    ("pytest a b", "pytest b", "b"),
    ("pytest a b", "pytest c b a", None),
    ("pytest a.py::b", "pytest a.py", None),
    ("pytest", "cd my tests && pytest", "cd 'my tests'"),
    ("pytest tests", "cd tests && pytest", None),
    ("pytest tests", "cd pkg && pytest tests", "cd pkg tests"),
    ("pytest", "cd tests && pytest ..", None),
    ("pytest", "uv run --directory pkg pytest", "--directory pkg"),
    ("make test", "pytest", None),
    ("make test", "pytest tests/test_a.py", "tests/test_a.py"),
    ("make test", "make test -k", None),
    ("make test", "env PYTEST_ADDOPTS=--lf make test", "--lf"),
    ("pytest", "pip install pytest -k", None),
    ("jest", "npx jest -t pay", "-t pay"),
    ("jest", "jest --test-name-pattern=pay", "--test-name-pattern=pay"),
    ("jest -t pay", "jest --testNamePattern pay", None),
    ("jest", "jest -io", "-o"),
    ("jest", "jest --onlyChanged=false --coverage false -w 2", None),
    ("jest", "jest --ci pay", "pay"),
    ("jest", "jest --reporters default jest-junit", None),
    ("jest", "jest --testPathPatterns pay", "--testPathPatterns pay"),
    ("jest", "jest --findRelatedTests src/a.js", "--findRelatedTests src/a.js"),
    ("jest", "jest --shard=1/2", "--shard=1/2"),
    ("jest", "jest --shard=1/1", None),
    ("jest --selectProjects a b", "jest --selectProjects a", "--selectProjects a"),
    ("jest --selectProjects a", "jest --selectProjects b a", None),
    ("vitest", "vitest run --coverage --reporter json", None),
    ("vitest run", "vitest run --coverage pay", "pay"),
    ("vitest run", "vitest --silent run", None),
    ("vitest run", "vitest related a.ts", "related a.ts"),
    ("vitest run", "vitest run --changed", "--changed"),
    ("vitest run", "vitest run --dir pkg", "--dir pkg"),
    ("vitest run", "pnpm --filter web exec vitest run", "--filter web"),
    ("playwright test", "playwright test -g @smoke", "-g @smoke"),
    ("playwright test", "playwright test --project=webkit", "--project=webkit"),
    ("playwright test --project a", "playwright test --project=a pay", "pay"),
    ("playwright test", "playwright test --headed pay.spec.ts:12", "pay.spec.ts:12"),
    ("playwright test", "playwright test -j 2 --trace on --retries 1", None),
    ("go test ./...", "go test -race -count 1 -timeout 5m -coverpkg ./pay ./...", None),
    ("go test ./...", "go test ./... -run TestPay", "-run TestPay"),
    ("go test ./...", "go test ./... -args -test.run=TestPay", "-test.run=TestPay"),
    ("go test ./...", "go test -run . -short=false ./...", None),
    ("go test ./...", "go test --short ./...", "--short"),
    ("go test ./...", "env GOFLAGS=-skip=Slow go test ./...", "-skip=Slow"),
    ("go test ./...", "go test ./pay/...", "./pay/..."),
    ("go test ./...", "go test", "."),
    ("go test ./...", "go -C pay test ./...", "-C pay ./..."),
    ("go test ./pay", "go test ./...", None),
    ("go test ./pay/tax", "go test ./pay", "./pay"),
    ("go test", "go test -v .", None),
    ("make test", "go test ./...", None),
    ("npm test", "npm test -- -t pay", "-t pay"),
    ("npm test", "npm test -- -t 5000 --coverage", None),
    ("npm test", "npm test -- src/pay.test.ts", "src/pay.test.ts"),
    ("npm test", "cd src && npm test", None),
    ("npm test -- -t pay", "npx jest -t pay", None),
    ("yarn test", "yarn test --grep pay", "--grep pay"),
    ("tox -e py", "tox -e py -- -k pay", "-k pay"),
    ("tox -m unit", "tox -m unit -- -v tests", None),
    ("nox", "python -m nox -- tests/test_a.py::b", "tests/test_a.py::b"),
]


@pytest.mark.parametrize(
    ("suite", "run", "words"), CASES, ids=[f"{run} for {suite}" for suite, run, _ in CASES]
)
def test_narrowing(suite, run, words):
    assert narrowing(run, (), suite, is_shard=False) == words


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("pytest a.py b.py::c", None),
        ("cd pkg && pytest --splits 2 --group 1", None),
        ("jest --shard 1/2", None),
        ("npm test -- --shard=1/2", None),
        ("pytest a.py -k pay", "-k pay"),
        ("go test ./pay -short", "-short"),
    ],
)
def test_a_shard_may_name_paths_but_not_filter(run, words):
    assert narrowing(run, (), "make test", is_shard=True) == words


@pytest.mark.parametrize(
    ("command", "flags", "words"),
    [
        pytest.param("pytest", ["-k", "pay"], "-k pay", id="a filter"),
        pytest.param("pytest -k all", ["-k", "pay"], None, id="one that the command overrides"),
        pytest.param("pytest", ["-x"], None, id="no filter"),
        pytest.param("go test ./...", ["-short"], "-short", id="go"),
        pytest.param("tox", ["TOXENV=lint"], "TOXENV=lint", id="tox"),
        pytest.param("tox -e py", ["TOXENV=lint"], None, id="tox's flag overrides its variable"),
        pytest.param("nox", ["NOXSESSION=test_a"], "NOXSESSION=test_a", id="nox"),
    ],
)
def test_the_environment_narrows_the_suites_own_command(command, flags, words):
    assert narrowing(command, flags, command, is_shard=False) == words


def test_any_text_is_taken_and_no_command_narrows_itself():
    pieces = sorted({word for _, run, _ in CASES for word in run.split()} | {*"'\"\\-=\0", "-=", "/", "..."})
    starts = ["", "pytest", "go test", "go", "jest", "vitest", "playwright test", "npm test --"]
    chance = random.Random(1)
    for _ in range(2000):
        text = " ".join([chance.choice(starts), *chance.choices(pieces, k=chance.randrange(6))])
        assert narrowing(text, (), text, is_shard=False) is None, text
        assert narrowing(text, [text], "pytest", is_shard=False) != ""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest -vx", True),
        ("pytest --maxfail 2", True),
        ("pytest --maxfail=0 -rx", False),
        ("jest -b", True),
        ("vitest --bail 1", True),
        ("playwright test --max-failures=3", True),
        ("go test -failfast", True),
        ("go test -x", False),
        ("tox -- -x", True),
        ("sh -x test.sh", False),
    ],
)
def test_gives_up(command, expected):
    assert gives_up(shlex.split(command), ()) == expected


@pytest.mark.parametrize(
    ("runner", "text", "kept"),
    [
        (PYTEST, "-vx --token hunter2 --key ab/cd --dsn=pg://u:p@h -k 'a or b'", ["-x", "-k", "a or b"]),
        (PYTEST, "-o password=hunter2 -q tests/unit", ["tests/unit"]),
        (GO, "-ldflags=-X=key=hunter2 -short -mod=mod", ["-short"]),
    ],
)
def test_only_the_words_that_choose_tests_are_kept_from_a_variable(runner, text, kept):
    assert telling_words(runner, text) == kept


@pytest.mark.parametrize("words", [[], ["go"], ["go", "vet"], ["uv", "run", "--with", "pytest", "a.py"]])
def test_what_only_mentions_a_runner_is_not_one(words):
    assert not is_known_runner(words)
