"""The action's comment, posted to a stand-in for GitHub."""

import json
import time

import pytest
from harness import junit_xml
from release.github import BOT, HEAD, PERSON, STEPS, act, run_step, serving

SECONDARY = {"message": "You have exceeded a secondary rate limit."}
BAD_GATEWAY = 502, "<html>Bad Gateway</html>", {}


@pytest.fixture
def github():
    with serving() as server:
        yield server


def comment(box, github, verdict="PASS", event=None, **inputs):
    """Runs the step that comments, which must succeed whatever happens. Gives what it printed."""
    temp = box.path.parent
    if not (temp / "qagate-comment.md").exists():
        (temp / "qagate-comment.md").write_text("## ✅ PASS\n", encoding="utf-8")
    event = event or {"pull_request": {"number": 7, "head": {"sha": HEAD}}}
    (temp / "event.json").write_text(json.dumps(event))
    env = {
        "GITHUB_API_URL": github.url,
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_REPOSITORY": "org/shop",
        "GITHUB_RUN_ID": "31",
        "no_proxy": "127.0.0.1",
    }
    done = run_step(box, "comment", {"token": "workflow"} | inputs, env, verdict)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def job(box, github, **inputs):
    status, output = act(box, comment="true", evidence="a.xml", **inputs)
    return status, comment(box, github, output.removeprefix("verdict="), **inputs)


def test_one_comment_follows_the_verdict(repo, github):
    reports = [junit_xml(test_a="<failure/>"), junit_xml(test_a="")]
    for report, status, said in zip(reports, (1, 0), ("BLOCK", "PASS"), strict=True):
        assert job(repo.put({"a.xml": report}), github)[0] == status
        (own,) = github.comments
        assert said in own["body"]
    assert "/org/shop/actions/runs/31" in own["body"]
    assert job(repo.put({"qagate.yaml": "gates: ["}), github) == (2, "Updated the comment.\n")
    assert "No verdict" in own["body"]
    assert "PASS" not in own["body"]


def test_the_step_runs_after_a_block_and_cannot_fail_the_job(repo):
    assert STEPS["comment"]["if"] == "${{ !cancelled() && inputs.comment == 'true' }}"
    assert STEPS["comment"]["continue-on-error"] is True
    assert "inputs.token" not in str(STEPS["verify"])
    assert act(repo.put({"a.xml": junit_xml(test_a="")}), evidence="a.xml", comment="yes") == (2, "")


@pytest.mark.parametrize(("inner", "status"), [("", 0), ("<failure/>", 1)], ids=["PASS", "BLOCK"])
def test_a_forks_token_changes_nothing(repo, github, inner, status):
    ended, said = job(repo.put({"a.xml": junit_xml(test_a=inner)}), github, token="fork")
    assert (ended, github.comments) == (status, [])
    assert said.startswith("::notice ")
    assert "pull-requests: write" in said


def test_a_flood_of_failures_fits(repo, github):
    failures = {f"test_{n}": f'<failure message="{"長" * 300} {n}"/>' for n in range(1200)}
    assert job(repo.put({"a.xml": junit_xml(**failures)}), github) == (1, "Posted the comment.\n")


@pytest.mark.parametrize(("token", "other"), [("workflow", PERSON), ("personal", BOT)])
def test_its_own_is_found_on_a_later_page_among_copies(folder, github, token, other):
    comment(folder, github, token=token)
    own = github.comments.pop()
    for number in range(230):
        # An account that was deleted is null.
        github.add(own["body"], other if number else None)
    github.add(f"> {own['body']}\n\nWhy?", own["user"])
    before = [dict(one) for one in github.comments]
    own = github.add(own["body"], own["user"])
    assert comment(folder, github, "", token=token) == "Updated the comment.\n"
    assert github.comments[:-1] == before
    assert "No verdict" in own["body"]


@pytest.mark.parametrize("name", ["gate", "policy", "slice", "working_directory"])
def test_each_question_has_a_comment(folder, github, name):
    for inputs in ({}, {name: "other"}, {}):
        comment(folder, github, **inputs)
    assert len(github.comments) == 2


def test_an_older_commits_job_leaves_the_comment(folder, github):
    comment(folder, github, "")
    github.head = "b" * 40
    assert "later commit" in comment(folder, github)
    assert ["No verdict" in one["body"] for one in github.comments] == [True]


def test_a_push_asks_nothing(folder, github):
    assert "no pull request" in comment(folder, github, event={"ref": "refs/heads/main"})
    assert not github.requests


def spent(seconds):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
    return 403, {"message": "API rate limit exceeded"}, headers


@pytest.mark.parametrize(
    ("refusal", "wait"),
    [
        pytest.param((403, SECONDARY, {"retry-after": "2"}), 2, id="a secondary limit"),
        pytest.param((429, SECONDARY, {"retry-after": "1"}), 1, id="too many requests"),
        pytest.param(spent(0), 1, id="a limit that is about to be reset"),
        pytest.param(BAD_GATEWAY, 1, id="a server error"),
    ],
)
def test_it_waits_as_it_is_asked_to(folder, github, refusal, wait):
    github.refusals.append(refusal)
    assert comment(folder, github) == "Posted the comment.\n"
    refused = [method for method, _ in github.requests].index("POST")
    assert github.requests[refused + 1][1] - github.requests[refused][1] >= wait


@pytest.mark.parametrize("answer", [BAD_GATEWAY, (None, "", {})], ids=["an error", "a dropped connection"])
def test_a_lost_answer_makes_no_second_comment(folder, github, answer):
    github.lost_answers.append(answer)
    comment(folder, github)
    assert len(github.comments) == 1


@pytest.mark.parametrize(
    ("refusals", "token", "said"),
    [
        pytest.param([spent(36_000)], "workflow", "403: API rate limit", id="a long wait"),
        pytest.param([(429, SECONDARY, {"retry-after": "0"})] * 3, "workflow", "429", id="three refusals"),
        pytest.param([(422, {"message": "a\n::error::b"}, {})], "workflow", "a ::error::b", id="two lines"),
        pytest.param([], "expired", "401: Bad credentials", id="a bad token"),
    ],
)
def test_it_gives_up_with_a_warning(folder, github, refusals, token, said):
    github.refusals += refusals
    (line,) = comment(folder, github, token=token).splitlines()
    assert line.startswith("::warning ")
    assert said in line
    assert not github.comments
    assert not github.refusals
