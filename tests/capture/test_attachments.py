"""What Playwright and Allure say that a test attached."""

import base64
import json

from harness import codes, states


def playwright(**tests):
    """Each test's title, with whether it passed and its attachments."""

    def spec(title, passed, attachments):
        attempt = {"status": "passed" if passed else "failed", "attachments": attachments}
        return {
            "title": title,
            "tests": [{"status": "expected" if passed else "unexpected", "results": [attempt]}],
        }

    specs = [spec(title, *test) for title, test in tests.items()]
    return {"config": {"forbidOnly": True}, "suites": [{"title": "shop.spec.js", "specs": specs}]}


def kept(repo):
    rows = [row for row in map(json.loads, repo.text("run.jsonl").splitlines()) if "test" in row]
    return {
        row["test"].rpartition("::")[2]: [repo.text(one["path"]) for one in row.get("artifacts", [])]
        for row in rows
    }


def test_those_of_failed_and_linked_tests_are_kept_if_they_are_the_project_s(repo, tmp_path):
    repo.policy({"PAY-1": {}})
    (tmp_path / "elsewhere.txt").write_text("private")
    trace = [{"name": "trace", "path": str(repo.path / "out/trace.zip")}]
    strays = [{"path": path} for path in ("gone.zip", "../../elsewhere.txt", "../.git/config", ".", "a\0b")]
    report = playwright(
        pay_1=(True, trace),
        broken=(False, trace),
        plain=(True, trace),
        pay_1_strays=(True, [*strays, {"body": "not Base64"}, 7]),
    )
    repo.put({"out/trace.zip": "trace", "out/report.json": report})
    repo.cli("import", "out/report.json", "--commit", "HEAD", expect=0)
    assert kept(repo) == {"pay_1": ["trace"], "broken": ["trace"], "plain": [], "pay_1_strays": []}
    assert codes(repo.verify()) == {"test-failed"}


def test_a_rule_can_ask_for_one_by_the_test_s_name_for_it(repo):
    repo.policy({"PAY-1": {}, "PAY-2": {}}, rules=[{"artifacts": ["chat log*.txt"]}])
    inline = {"name": "chat log", "contentType": "text/plain", "body": base64.b64encode(b"hello").decode()}
    allure = {"name": "pay_2", "status": "passed"}
    allure["steps"] = [{"name": "chat", "attachments": [{"name": "chat log", "source": "9f-attachment.txt"}]}]
    repo.put({"out/report.json": playwright(pay_1=(True, [inline]))})
    repo.put({"allure/9f-result.json": allure, "allure/9f-attachment.txt": "bye"})
    lying = repo.verify("out/report.json", "allure", produced_at="HEAD")
    assert set(states(lying).values()) == {"unverified"}
    repo.cli("import", "out/report.json", "allure", "--commit", "HEAD", expect=0)
    assert kept(repo) == {"pay_1": ["hello"], "pay_2": ["bye"]}
    assert repo.verify().passed
