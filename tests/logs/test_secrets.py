"""The scanner, and `log-secret`. Every credential here is made up, and put together so as not to be one."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs.auditing import GITHUB_TOKEN, audit, places, write
from logs.writers import CALL, END, PROMPT, START, native

from qagate.text.secrets import find_secrets, redact

BODY = "q7Rk2Zp9Lm" * 10
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\nMII{BODY[:60]}\n{BODY[5:50]}==\n-----END RSA PRIVATE KEY-----"
PAYLOAD = base64.b64encode(bytes(range(256))).decode()
# The text around a secret, and the secret.
LATER_SHAPES = {
    "gitlab runner": ("{}", f"glrt-{BODY[:20]}"),
    "gitlab job": ("{}", f"glcbt-64_{BODY[:20]}"),
    "azure storage": ("AccountName=a;AccountKey={};", f"{BODY[:86]}=="),
    "sendgrid": ("{}", f"SG.{BODY[:22]}.{BODY[:43]}"),
    "square": ("{}", f"sq0csp-{BODY[:43]}"),
    "telegram": ("/bot123456789:{}/getMe", f"AA{BODY[:33]}"),
    "artifactory": ("{}", f"AKCp{BODY[:69]}"),
    "npm, older": ("//example.com/:_authToken={}", "4f2c9d1e-" + "ab12-" * 3 + "4f2c9d1e07b3"),
}
SHAPES = LATER_SHAPES | {
    "github": ("{}", GITHUB_TOKEN),
    "github, fine-grained": ("{}", f"github_pat_{BODY[:22]}_{BODY[:59]}"),
    "gitlab": ("{}", f"glpat-{BODY[:20]}"),
    "aws id": ("id={}", "AKIA" + BODY[:16].upper()),
    "aws secret": ('aws_secret_access_key = "{}"', BODY[:40]),
    "google": ("?key={}", f"AIza{BODY[:35]}"),
    "anthropic": ("{}", f"sk-ant-api03-{BODY[:40]}-{BODY[:9]}_AA"),
    "openai project": ("{}", f"sk-proj-{BODY[:20]}_{BODY[:20]}"),
    "after a colour code": ("\x1b[31m{}", f"sk-{BODY[:48]}"),
    "after an escape": ("a\\n{}", f"sk-{BODY[:32]}"),
    "after a curly quote": ("“{}”", f"sk-{BODY[:32]}"),
    "stripe": ("{}", "sk_" + f"live_{BODY[:24]}"),
    "slack": ("{}", "xoxb" + f"-1234567890-{BODY[:24]}"),
    "slack webhook": ("https://hooks.slack.com/services/{}", f"T0123456/B0123456/{BODY[:24]}"),
    "npm": ("{}", f"npm_{BODY[:36]}"),
    "pypi": ("{}", f"pypi-AgE{BODY[:70]}"),
    "hugging face": ("{}", f"hf_{BODY[:34]}"),
    "jwt": ("{}", f"eyJ{BODY[:17]}.eyJ{BODY[:30]}.{BODY[:43]}"),
    "bearer": ("Authorization: Bearer {}", BODY[:32]),
    "url": ("postgres://app:{}@db/main", "s3cret!pw"),
    "private key": ("key: {} ok", KEY),
    "in a test id": ("test_login[bob-{}]", GITHUB_TOKEN),
}


def said(tmp_path, content, **check):
    return audit(write(tmp_path / "a.jsonl", native([START, {**PROMPT, "content": content}, END])), **check)


@pytest.mark.parametrize(("text", "secret"), SHAPES.values(), ids=SHAPES)
def test_a_secret_is_replaced_whole(text, secret):
    assert redact(text.format(secret)) == redact(text.format("[redacted]")) == text.format("[redacted]")


@pytest.mark.parametrize(("text", "secret"), SHAPES.values(), ids=SHAPES)
def test_a_secret_in_a_log_is_placed_and_never_repeated(tmp_path, text, secret):
    audited = said(tmp_path, text.format(secret))
    assert set(places(audited)) == {("log-secret", 2)}
    assert secret[-9:] not in repr(audited)
    assert said(tmp_path, text.format(secret), allow=secret).findings == []


@pytest.mark.parametrize(
    "text",
    [
        "4f2c9d1e" * 5,
        "sha256:" + "ab12" * 16,
        "task-" + "ab12" * 10,
        "tests.test_risk-assessment-for-a-very-long-scenario-name::test_hf_download_is_cached",
        "test_github_pat_is_rejected_when_it_has_expired_or_been_revoked",
        "sk-admin-can-see-every-project-in-the-list",
        "Bearer authentication_is_required_here",
        "git@example.com:team/app.git https://example.com:8080/a@b https://u:${TOKEN}@example.com",
        "-----BEGIN PUBLIC KEY-----",
        "glagent-reconnects-after-the-server-restarts _authToken=${NPM_TOKEN}",
        f"AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFl{BODY[:70]}==",
        "\ud800",
    ],
    ids=ascii,
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", SHAPES)
def test_the_first_rules_know_only_their_own_shapes(name):
    text, secret = SHAPES[name]
    assert bool(find_secrets(text.format(secret), later_shapes=False)) == (name not in LATER_SHAPES)


def test_overlapping_secrets_leave_no_part():
    assert redact(f"a {GITHUB_TOKEN} b c", ["ghp_", GITHUB_TOKEN[-4:] + " b", ""]) == "a [redacted] c"


def test_a_key_that_was_cut_short_is_hidden_to_the_end():
    assert redact(f"got {KEY[:70]}") == "got [redacted]"


@pytest.mark.parametrize(
    "unit", ["-eyJ", "://a:", "Bearer ", "sk-proj-", "-----BEGIN PRIVATE KEY ", "github_pat_", "-glrt-"]
)
def test_text_made_to_backtrack_is_scanned_to_the_end(unit):
    assert redact(unit * 50_000 + f" .eyJ @ {GITHUB_TOKEN}").endswith(" .eyJ @ [redacted]")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(), st.text())
def test_no_surroundings_hide_a_token(before, after):
    assert GITHUB_TOKEN[4:12] not in redact(before + GITHUB_TOKEN + after)


@pytest.mark.parametrize(
    ("content", "check", "found"),
    [
        pytest.param('pa"ss\\wörd/😀', {"canaries": 'pa"ss\\wörd/😀'}, True, id="a canary that JSON escapes"),
        pytest.param(json.dumps({"a": 'x"é'}), {"canaries": 'x"é'}, True, id="in JSON inside JSON"),
        pytest.param("one\ntwo", {"canaries": "one\ntwo"}, True, id="over two lines"),
        pytest.param("C:\\token-1", {"canaries": "token-1"}, True, id="after a backslash"),
        pytest.param(
            f"{GITHUB_TOKEN} {GITHUB_TOKEN}x", {"allow": GITHUB_TOKEN}, True, id="one fake, one not"
        ),
        pytest.param(
            KEY[:40] + KEY.replace("MII", "FAKE"), {"allow": "FAKE"}, True, id="a key before a fake"
        ),
        pytest.param(
            KEY[:70] + '", "FAKE"', {"allow": "FAKE"}, True, id="a key that is cut short before a fake"
        ),
        pytest.param("key-1", {"canaries": "key-1", "allow": "key-12"}, True, id="a part of a fake"),
        pytest.param(f"key-12{' ' * 40}key-1", {"canaries": "key-1", "allow": "key-12"}, True, id="after it"),
        pytest.param("key-12", {"canaries": "key-1", "allow": "key-12"}, False, id="the whole fake"),
        pytest.param(KEY, {"allow": [KEY.splitlines()[1], "other"]}, False, id="a fake key"),
        pytest.param(GITHUB_TOKEN, {"allow": [GITHUB_TOKEN, "other"]}, False, id="one of two fakes"),
        pytest.param(f"{BODY}key1{BODY}", {"canaries": "key1"}, True, id="a canary inside a long word"),
        pytest.param('x"y', {"canaries": ['x"y', "plain"]}, True, id="one of two canaries is escaped"),
        pytest.param("A" * 200, {"inline_data": False}, True, id="200 characters of base64 zeros"),
        pytest.param("A" * 199, {"inline_data": False}, False, id="199"),
        pytest.param("some/long/path" * 20, {"inline_data": False}, False, id="a long path"),
        pytest.param("redis://u:YourPassword@db", {}, False, id="a placeholder"),
        pytest.param("redis://u:qRkZpLmXw@db", {}, True, id="a password of letters"),
        pytest.param("postgres://postgres:postgres@db", {}, False, id="a default password"),
        pytest.param(f"{BODY}-{GITHUB_TOKEN}_{BODY}", {}, False, id="by chance in base64"),
        pytest.param(PAYLOAD, {}, False, id="base64 is allowed by default"),
        pytest.param(PAYLOAD, {"inline_data": False}, True, id="base64"),
        pytest.param(
            base64.encodebytes(bytes(range(256))).decode(), {"inline_data": False}, True, id="wrapped"
        ),
        pytest.param("data:image/png;base64,iVBORw0KGgo=", {"inline_data": False}, True, id="a data URL"),
        pytest.param("ab12" * 99 + " " + "AB12" * 99, {"inline_data": False}, False, id="hex"),
        pytest.param({"signature": PAYLOAD}, {"inline_data": False}, False, id="sealed reasoning"),
    ],
)
def test_log_secret(tmp_path, content, check, found):
    assert set(places(said(tmp_path, content, **check))) == ({("log-secret", 2)} if found else set())


def test_a_token_spelled_in_escapes_or_on_a_torn_line_is_found(tmp_path):
    escaped = "".join(f"\\u{ord(character):04x}" for character in GITHUB_TOKEN)
    text = (
        f'{{"kind": "other", "a": "\\u000a"}}\n{{"kind": "other", "a": "{escaped}"}}\n{{"a": "{GITHUB_TOKEN}'
    )
    found = places(audit(write(tmp_path / "a.jsonl", text)))
    assert found == [("evidence-invalid", 3), ("log-secret", 2), ("log-secret", 3)]


def test_a_secret_used_as_a_name_stays_out_of_other_findings(tmp_path):
    long_name = "x " * 52 + GITHUB_TOKEN
    rows = [*native([{**CALL, "call": long_name, "tool": "Canary-1"}]), {"type": "event", "kind": "Canary-1"}]
    audited = audit(write(tmp_path / "a.jsonl", rows), canaries="Canary-1")
    assert {code for code, _ in places(audited)} == {"evidence-invalid", "log-call-unpaired", "log-secret"}
    assert "ghp_" not in repr(audited)
    assert "canary-1" not in repr(audited).lower()


def test_the_body_of_a_key_stays_out_of_a_text_logs_timelines(tmp_path):
    audited = audit(write(tmp_path / "a.log", f"{KEY}\nERROR\n"), patterns=[{"never": {"content": "ERROR"}}])
    assert places(audited) == [("log-secret", 1), ("log-pattern", 5)]
    assert BODY[:10] not in repr(audited)
