"""Weighs qagate's secret shapes against detect-secrets, which must be installed beside it.

    python benchmarks/secret_scanners.py FOLDER...

Each folder holds logs or reports with no secret in them. Every credential here is made up.
"""

import base64
import random
import string
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.core.scan import _process_line_based_plugins
from detect_secrets.settings import transient_settings
from measure import best
from run import print_table

from qagate.text.secrets import find_secrets

# Gives the secrets in each line that has any, by its number.
Scanner = Callable[[list[str]], dict[int, list[str]]]

_RANDOM = random.Random(1)
# The plugins that guess, or that find something which is no credential.
_GUESSING = {"Base64HighEntropyString", "HexHighEntropyString", "KeywordDetector", "IPPublicDetector"}
# Each begins with what every verdict loads in any case.
_IMPORTS = {
    "qagate": "import qagate.model.decision, qagate.text.secrets as s; s.redact('a' * 30)",
    "library": "import qagate.model.decision, detect_secrets.core.plugins.util as u\n"
    "u.get_mapping_from_secret_type_to_class()",
    "neither": "import qagate.model.decision",
}


def _any(length: int, alphabet: str = string.ascii_letters + string.digits) -> str:
    return "".join(_RANDOM.choices(alphabet, k=length))


def _hex(length: int) -> str:
    return _any(length, "0123456789abcdef")


def _encoded(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


# One of each kind that either claims: the text around it, and the secret.
_PLANTED = {
    "GitHub": ("{}", f"ghp_{_any(36)}"),
    "GitHub, fine-grained": ("{}", f"github_pat_{_any(22)}_{_any(59)}"),
    "GitLab": ("{}", f"glpat-{_any(20)}"),
    "GitLab runner": ("{}", f"glrt-{_any(20)}"),
    "AWS id": ("{}", f"AKIA{_any(16).upper()}"),
    "AWS secret": ('aws_secret_access_key = "{}"', _any(40)),
    "Azure Storage": ("AccountKey={}", f"{_any(86)}=="),
    "Google": ("{}", f"AIza{_any(35)}"),
    "Anthropic": ("{}", f"sk-ant-api03-{_any(93)}AA"),
    "OpenAI": ("{}", f"sk-{_any(20)}T3BlbkFJ{_any(20)}"),
    "OpenAI project": ("{}", f"sk-proj-{_any(74)}T3BlbkFJ{_any(74)}"),
    "Stripe": ("{}", f"sk_live_{_any(24)}"),
    "Square": ("{}", f"sq0csp-{_any(43)}"),
    "Slack": ("{}", f"xoxb-{_any(12, string.digits)}-{_any(12, string.digits)}-{_any(24)}"),
    "Slack webhook": ("https://hooks.slack.com/services/{}", f"T0{_any(7)}/B0{_any(7)}/{_any(24)}"),
    "Telegram": ("731904825:{}", f"AA{_any(33)}"),
    "Discord": ("{}", f"M{_any(23)}.{_any(6)}.{_any(27)}"),
    "SendGrid": ("{}", f"SG.{_any(22)}.{_any(43)}"),
    "Mailchimp": ("{}", f"{_hex(32)}-us12"),
    "Twilio": ("{}", f"SK{_hex(32)}"),
    "npm": ("//example.com/:_authToken={}", f"npm_{_any(36)}"),
    "npm, older": ("//example.com/:_authToken={}", "-".join(map(_hex, (8, 4, 4, 4, 12)))),
    "PyPI": ("{}", f"pypi-AgEIcHlwaS5vcmc{_any(150)}"),
    "Artifactory": ("{}", f"AKCp{_any(69)}"),
    "Hugging Face": ("{}", f"hf_{_any(34)}"),
    "IBM Cloud": ("ibm_cloud_iam_key={}", _any(44)),
    "IBM storage": ("cos_secret_access_key={}", _hex(48)),
    "Cloudant": ("cloudant_password={}", _hex(64)),
    "SoftLayer": ("softlayer_api_key={}", _hex(64)),
    "JSON Web Token": ("{}", ".".join([*map(_encoded, ('{"alg":"HS256"}', '{"sub":"1"}')), _any(43)])),
    "Bearer token": ("Authorization: Bearer {}", _any(40)),
    "Password in a URL": ("postgres://app:{}@db/main", _any(16)),
    "Private key": ("-----BEGIN RSA " + "PRIVATE KEY-----\\n{}", _any(64)),
    "Password with no shape": ('password = "{}"', _any(16)),
}


def _ours(lines: list[str]) -> dict[int, list[str]]:
    found = ((number, line, find_secrets(line)) for number, line in enumerate(lines))
    return {number: [line[one.start : one.end] for one in own] for number, line, own in found if own}


def _theirs(lines: list[str]) -> dict[int, list[str]]:
    """As it scans a file. Its public `scan_line` is for one suspect string, and flags every word."""
    found: dict[int, list[str]] = {}
    for secret in _process_line_based_plugins(list(enumerate(lines, 1)), "build.log"):
        found.setdefault(secret.line_number - 1, []).append(secret.secret_value)
    return found


@contextmanager
def _library(left_out: set[str]) -> Iterator[Scanner]:
    """With its default filters, which never ask a provider whether a key is live."""
    names = {plugin.__name__ for plugin in get_mapping_from_secret_type_to_class().values()} - left_out
    with transient_settings({"plugins_used": [{"name": name} for name in sorted(names)]}):
        yield _theirs


def _column(scan: Scanner, files: list[list[str]], start_up: float) -> list[str]:
    found = {name: scan([text.format(secret)]).get(0, []) for name, (text, secret) in _PLANTED.items()}
    whole = [name for name, own in found.items() if any(_PLANTED[name][1] in one for one in own)]
    began = time.process_time()
    flagged = sum(len(scan(lines)) for lines in files)
    each = (time.process_time() - began) / sum(map(len, files))
    return [
        str(sum(map(bool, found.values()))),
        str(len(whole)),
        ", ".join(name for name, own in found.items() if not own),
        f"{flagged:,}",
        f"{each * 1e6:,.0f} µs",
        f"{start_up * 1000:,.0f} ms",
    ]


def rows(folders: list[Path]) -> Iterator[list[str]]:
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    files = [path.read_text(encoding="utf-8", errors="replace").splitlines() for path in paths]
    jobs = [([sys.executable, "-c", code], Path.cwd()) for code in _IMPORTS.values()]
    ours, theirs, neither = (cost.seconds for cost in best(jobs, 7))
    columns = [_column(_ours, files, ours - neither)]
    for left_out in (_GUESSING, set()):
        with _library(left_out) as scan:
            columns.append(_column(scan, files, theirs - neither))
    labels = [
        f"Found, of {len(_PLANTED)} kinds",
        "Found whole, so that it can be hidden",
        "Missed",
        f"Lines flagged, of {sum(map(len, files)):,} in {len(files)} files",
        "CPU time a line",
        "CPU time to start",
    ]
    yield ["", "qagate", "detect-secrets, shapes only", "detect-secrets, every plugin"]
    yield from map(list, zip(labels, *columns, strict=True))


if __name__ == "__main__":
    print_table(rows([Path(name) for name in sys.argv[1:]]))
