"""What GitHub gives the action: a runner for its steps, and the REST API as GitHub documents it."""

import json
import re
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from harness import ROOT
from ruamel.yaml import YAML

ACTION = YAML(typ="safe").load(ROOT / "action.yml")
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "maintainer", "type": "User"}
# Whose each token is, and whether it may write.
TOKENS = {"workflow": (BOT, True), "fork": (BOT, False), "personal": (PERSON, True)}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}, {}
HEAD = "a" * 40


def run_step(box, name, inputs, env=None, verdict=""):
    temp = box.path.parent
    values = {f"inputs.{key}": one.get("default", "") for key, one in ACTION["inputs"].items()}
    values |= {f"inputs.{key.replace('_', '-')}": value for key, value in inputs.items()}
    values |= {
        "runner.temp": str(temp),
        "steps.python.outputs.python-path": sys.executable,
        "steps.install.outputs.qagate": "qagate",
        "steps.verify.outputs.verdict": verdict,
    }
    own = {
        key: re.sub(r"\$\{\{ (\S+) }}", lambda found: values[found[1]], value)
        for key, value in STEPS[name]["env"].items()
    }
    own |= {"RUNNER_TEMP": str(temp), "GITHUB_ACTION_PATH": str(ROOT)} | (env or {})
    return box.sh("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"], env=own)


def act(box, **inputs):
    """Runs the step that verifies. Gives its exit status and its outputs."""
    outputs = box.path.parent / "outputs"
    outputs.write_text("")
    done = run_step(box, "verify", inputs, {"GITHUB_OUTPUT": str(outputs)})
    return done.returncode, outputs.read_text().strip()


class GitHub(HTTPServer):
    """One repository, with pull request 7."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.head, self.comments, self.requests = HEAD, [], []
        # Answers to give in place of the next writes, and then answers to give after making them.
        self.refusals, self.lost_answers = [], []

    def add(self, body, user):
        self.comments.append({"id": 100 + len(self.comments), "body": body, "user": user})
        return self.comments[-1]

    def answer(self, method, target, token, body):
        self.requests.append((method, time.monotonic()))
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if token not in TOKENS:
            return 401, {"message": "Bad credentials"}, {}
        user, may_write = TOKENS[token]
        if method == "GET":
            return self._read(path, query, user)
        if not may_write:
            return FORBIDDEN
        if self.refusals:
            return self.refusals.pop(0)
        written = self._write(method, path, body["body"], user)
        return self.lost_answers.pop(0) if self.lost_answers else written

    def _read(self, path, query, user):
        if path == "/user":
            return FORBIDDEN if user is BOT else (200, user, {})
        if path == "/repos/org/shop/pulls/7":
            return 200, {"number": 7, "head": {"sha": self.head}}, {}
        if path != "/repos/org/shop/issues/7/comments":
            return 404, {"message": "Not Found"}, {}
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        listed = self.comments[(page - 1) * size : page * size]
        return 200, listed, link if page * size < len(self.comments) else {}

    def _write(self, method, path, text, user):
        if len(text) > 65_536:
            errors = [{"field": "body", "message": "body is too long (maximum is 65536 characters)"}]
            return 422, {"message": "Validation Failed", "errors": errors}, {}
        if (method, path) == ("POST", "/repos/org/shop/issues/7/comments"):
            return 201, self.add(text, user), {}
        for comment in self.comments:
            if (method, path) == ("PATCH", f"/repos/org/shop/issues/comments/{comment['id']}"):
                comment["body"] = text
                return 200, comment, {}
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, answer, headers = self.server.answer(self.command, self.path, token, json.loads(sent or "{}"))
        if status is None:
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with GitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
