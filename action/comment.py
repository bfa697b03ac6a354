"""The action's last step: keeps one comment on a pull request up to date with the Markdown report.

It is apart from the package, which calls no API, and needs no library. Whatever GitHub answers,
it exits with 0: the verdict is the job's result, and a comment only repeats it.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

_ATTEMPTS = 3
_TIMEOUT_SECONDS = 20
# GitHub asks for a minute when it names no time. A job is not held up for longer than that at once.
_LONGEST_WAIT = 60
# The inputs that say which question was asked. Each question has a comment of its own.
_QUESTION = ("GATE", "POLICY", "SLICE", "FOLDER")
_NO_VERDICT = "## ⚠️ No verdict\n\n**qagate** could not judge this change. The job's log says why.\n"


class RefusedError(Exception):
    """`wait` is how many seconds should pass before another try, or None if none would help."""

    def __init__(self, reason: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(reason)
        self.status, self.wait = status, wait

    @property
    def is_forbidden(self) -> bool:
        return self.status == HTTPStatus.FORBIDDEN and self.wait is None


@dataclass(frozen=True)
class Api:
    url: str
    token: str

    def call(self, method: str, path: str, body: str | None = None) -> tuple[Any, bool]:
        """The answer, and whether it has a next page."""
        data = None if body is None else json.dumps({"body": body}).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(self.url + path, data, headers | {"User-Agent": "qagate"}, method=method)
        # A redirect could lead to another host.
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return json.load(response), 'rel="next"' in response.headers.get("Link", "")
        except HTTPError as error:
            raise _refusal(error) from error
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise RefusedError(f"GitHub gave no answer: {error}", wait=1) from error

    def listed(self, path: str) -> Iterator[Any]:
        for page in count(1):
            items, has_more = self.call("GET", f"{path}?per_page=100&page={page}")
            yield from items
            if not has_more:
                return


def _refusal(error: HTTPError) -> RefusedError:
    try:
        said = str(json.load(error)["message"])
    except (ValueError, LookupError):
        said = error.reason
    wait: float | None = None
    if (after := error.headers.get("Retry-After", "")).isdecimal():
        wait = int(after)
    elif error.headers.get("X-RateLimit-Remaining") == "0":
        wait = max(int(error.headers.get("X-RateLimit-Reset", "0")) - time.time(), 1)
    elif error.code == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in said:
        wait = _LONGEST_WAIT
    elif error.code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        wait = 1
    return RefusedError(f"GitHub answered {error.code}: {said}", error.code, wait)


def _own_login(api: Api) -> str | None:
    """None for a workflow's or an app's token, which may not ask."""
    try:
        return str(api.call("GET", "/user")[0]["login"])
    except RefusedError as refusal:
        if refusal.is_forbidden:
            return None
        raise


def _is_own(comment: Mapping[str, Any], mark: str, login: str | None) -> bool:
    """The token can edit anyone's comment, and anyone can paste the mark."""
    author = comment.get("user") or {}
    is_ours = author.get("login") == login if login else author.get("type") == "Bot"
    return is_ours and (comment.get("body") or "").rstrip().endswith(mark)


def _publish(api: Api, repository: str, pull: Mapping[str, Any], text: str, mark: str) -> str:
    repo, number = f"/repos/{repository}", pull["number"]
    login, comments = _own_login(api), f"{repo}/issues/{number}/comments"
    own = next((one for one in api.listed(comments) if _is_own(one, mark, login)), None)
    # A slow job, or an old one that is run again, must not put its verdict over a later commit's.
    if api.call("GET", f"{repo}/pulls/{number}")[0]["head"]["sha"] != pull["head"]["sha"]:
        return "The pull request has a later commit, so the comment is left to that commit's job."
    if own:
        api.call("PATCH", f"{repo}/issues/comments/{own['id']}", f"{text}\n{mark}")
        return "Updated the comment."
    api.call("POST", comments, f"{text}\n{mark}")
    return "Posted the comment."


def _comment(env: Mapping[str, str]) -> str:
    pull = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
    if not pull:
        return "This event has no pull request to comment on."
    # With no verdict, an earlier PASS must not be left standing.
    text = Path(env["REPORT"]).read_text(encoding="utf-8") if env["VERDICT"] else _NO_VERDICT
    run = f"{env['GITHUB_SERVER_URL']}/{env['GITHUB_REPOSITORY']}/actions/runs/{env['GITHUB_RUN_ID']}"
    text += f"\n[The run]({run}) for {pull['head']['sha']}\n"
    question = hashlib.sha256("\0".join(env[name] for name in _QUESTION).encode()).hexdigest()
    api, mark = Api(env["GITHUB_API_URL"], env["TOKEN"].strip()), f"<!-- qagate:comment {question[:16]} -->"
    attempts = count(1)
    while True:
        # Each try looks for the comment afresh, since a POST whose answer was lost may have made it.
        try:
            return _publish(api, env["GITHUB_REPOSITORY"], pull, text, mark)
        except RefusedError as refusal:
            if refusal.wait is None or refusal.wait > _LONGEST_WAIT or next(attempts) == _ATTEMPTS:
                raise
            time.sleep(refusal.wait)


def main() -> None:
    try:
        print(_comment(os.environ))
    except RefusedError as refusal:
        reason = " ".join(str(refusal).split()).replace("%", "%25").rstrip(".")
        level = "warning"
        if refusal.is_forbidden:
            level = "notice"
            reason += ". It needs `pull-requests: write`, which a fork's or Dependabot's job never has"
        print(f"::{level} title=qagate::No comment was posted. {reason}. The job's summary has the report.")


if __name__ == "__main__":
    main()
