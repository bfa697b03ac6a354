"""The one secret scanner, for findings, decisions, reports, logs and the ledgers that qagate writes.

It knows credentials by shape alone. Guessing from entropy would flag every git id and digest.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

REDACTED = "[redacted]"
CANARY = "a canary string"
PRIVATE_KEY = "a private key"
URL_PASSWORD = "a password in a URL"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def _word(prefix: str) -> str:
    """A prefix too short to be telling inside a word. An escape or a colour code may come just before it."""
    after = "|".join(f"(?<={mark}{prefix})" for mark in (r"\\[nrt]", r"\\u....", r"\dm", "%[23][0-9A-F]"))
    return f"{prefix}(?:(?<![A-Za-z0-9]{prefix})|{after})"


_AWS_ID = "[A-Z0-9]{16}(?![A-Za-z0-9])"
_KEY_LINE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_ASSIGNED = r"""[\\"' ]{0,4}[=:][\\"' ]{0,4}"""

# A literal that every match holds, the kind, and the pattern. Where a pattern has a group, only that is
# secret. Matching stays linear because a repeat that could still fail afterwards has a bound.
_PHRASES = (
    # A key with no closing line has been cut short, and all that follows may be part of it.
    ("PRIVATE KEY", PRIVATE_KEY, rf"(?s)-----BEGIN {_KEY_LINE}.*?(?:-----END {_KEY_LINE}|(?=-----BEGIN)|\Z)"),
    ("@", URL_PASSWORD, r"""://[^\s/:@"]{0,100}+:((?![$<{*\[])[^\s/@"\\]{3,300}+)@[\w\[]"""),
)
# Each of these holds an unbroken run of 20 token characters, which most text does not.
_TOKENS = (
    ("gh", "a GitHub token", r"gh[pousr]_[A-Za-z0-9]{36,}"),
    ("github_pat_", "a GitHub token", r"github_pat_(?=[a-z]{0,21}[A-Z0-9])[A-Za-z0-9]{22}\w*"),
    ("glpat-", "a GitLab token", r"glpat-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"),
    ("AKIA", "an AWS access key", _word("AKIA") + _AWS_ID),
    ("ASIA", "an AWS access key", _word("ASIA") + _AWS_ID),
    ("SECRET_ACCESS_KEY", "an AWS secret key", f"SECRET_ACCESS_KEY{_ASSIGNED}([A-Za-z0-9/+]{{40,}})"),
    ("secret_access_key", "an AWS secret key", f"secret_access_key{_ASSIGNED}([A-Za-z0-9/+]{{40,}})"),
    ("AIza", "a Google API key", _word("AIza") + r"[\w-]{35,}"),
    ("sk-ant-", "an Anthropic API key", r"sk-ant-[a-z]{2,8}\d\d-[\w-]{20,}"),
    (
        "sk-",
        "a model provider's API key",
        _word("sk-") + r"(?:(?:proj|svcacct|admin|ant|or-v1)-(?=[a-z_-]{0,40}[A-Z0-9])[\w-]{20,}"
        r"|[A-Za-z0-9]{32,})",
    ),
    ("k_live_", "a Stripe key", r"[sr]k_live_[A-Za-z0-9]{20,}"),
    ("xox", "a Slack token", r"xox[abeprs]-\d[A-Za-z0-9-]{14,}"),
    ("hooks.slack.com/", "a Slack webhook", r"hooks\.slack\.com/services/(T\w{5,20}/B\w{5,20}/\w{20,})"),
    ("npm_", "an npm token", _word("npm_") + r"[A-Za-z0-9]{36,}"),
    ("pypi-AgE", "a PyPI token", r"pypi-AgE[\w-]{50,}"),
    ("hf_", "a Hugging Face token", _word("hf_") + r"[A-Za-z0-9]{34,}"),
    (".eyJ", "a JSON Web Token", _word("eyJ") + r"[\w-]{8,1000}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
    ("Bearer ", "a bearer token", r"Bearer (?=[A-Za-z._~+/-]{0,60}\d)([\w.~+/-]{20,}=*)"),
)
# The first revision of the rules knew none of these, and its bundles must replay as they were judged.
_LATER_TOKENS = (
    (
        "gl",
        "a GitLab token",
        _word("gl") + r"(?:dt|rt|cbt|ptt|ft|imt|oas|soat|agent)-(?=[a-z_-]{0,40}[A-Z0-9])[\w-]{20,}"
        r"(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    ),
    # The emulator, which test suites use, has one key for everyone.
    ("AccountKey=", "an Azure storage key", r"AccountKey=(?!Eby8vdM02xNOcqFl)([A-Za-z0-9+/]{86}==)"),
    ("SG.", "a SendGrid key", _word(r"SG\.") + r"[\w-]{22}\.[\w-]{43,}"),
    ("sq0csp-", "a Square secret", r"sq0csp-[\w-]{43,}"),
    (":AA", "a Telegram bot's token", r":(?<=\d{8}:)(AA[\w-]{33})(?![\w-])"),
    ("AKCp", "an Artifactory key", _word("AKCp") + r"[A-Za-z0-9]{69,}"),
    ("_authToken=", "an npm token", r"_authToken=([0-9a-f]{8}-[0-9a-f-]{27})"),
)
_TOKEN_BYTES = bytes(chr(byte).isalnum() or byte in b"_-.~+/" for byte in range(128)).ljust(256, b"\0")
_LONG_RUN = b"\1" * 20


def redact(text: str, extra: Iterable[str] = (), label: Callable[[str], str] = lambda _: REDACTED) -> str:
    """The text with each secret, and each `extra` string, replaced whole. Redact before shortening."""
    found = find_secrets(text, extra)
    if not found:
        return text
    pieces, position = [], 0
    for start, end, _ in found:
        if start >= position:
            pieces += [text[position:start], label(text[start:end])]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def as_glob(test: str, extra: Iterable[str] = ()) -> str:
    """A test's id with a wildcard for each secret, so that it can be shown and still matches the test."""
    return redact(test, extra).replace(REDACTED, "*")


def find_secrets(text: str, extra: Iterable[str] = (), *, later_shapes: bool = True) -> list[Secret]:
    """Where the secrets are, in order. They may overlap."""
    found: list[Secret] = []
    shapes: tuple[tuple[str, str, str], ...] = _PHRASES
    if _LONG_RUN in text.encode(errors="replace").translate(_TOKEN_BYTES):
        shapes += _TOKENS + _LATER_TOKENS if later_shapes else _TOKENS
    for literal, kind, pattern in shapes:
        if literal in text:
            for match in _compiled(pattern).finditer(text):
                found.append(Secret(*match.span(match.lastindex or 0), kind))
    for canary in extra:
        if canary and canary in text:
            found += _occurrences(canary, text)
    found.sort()
    return found


def _occurrences(canary: str, text: str) -> Iterator[Secret]:
    start = text.find(canary)
    while start >= 0:
        yield Secret(start, start + len(canary), CANARY)
        start = text.find(canary, start + len(canary))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
