"""A log holds no secret. The text is scanned, not the events, so a line that is unreadable is covered too."""

import re
from collections.abc import Iterator

from qagate.checks.logs.events import Block
from qagate.checks.logs.rule import Context, Fault, Rule
from qagate.text.secrets import CANARY, PRIVATE_KEY, URL_PASSWORD, Secret, find_secrets

_PAYLOAD = "a base64 payload"
_PAYLOAD_CHARS = 200
_BASE64 = r";base64,[\w+/-]{8,}+=*|(?<![\w+/-])(?:[\w+/-]{60,}+=*+[ \r]{0,2}+)++"
# Providers seal a model's reasoning in these fields; it is not the project's data.
_SEALED = r'"(?:signature|encrypted_content)": ?"$'
# The only escapes that can stand for part of a credential; the scanner sees past the others.
_DISGUISE = r"\\(?:/|u00[2-7])"
_AROUND = 64


class Secrets(Rule):
    code = "log-secret"
    fix = "revoke it if it is real and keep it out of the log; list a known fake under the check's `allow`"
    by_file = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        spelled = (re.sub(r"[\n\r\t]", " ", _unescaped(canary)) for canary in self.check.canaries)
        self._canaries = {*self.check.canaries, *spelled}
        self._escapes_matter = not self.check.inline_data or any(
            re.search(r'[^ -~]|["\\]', canary) for canary in self.check.canaries
        )
        self._allowed = [_squeezed(fake) for fake in self.check.allow]

    def see(self, block: Block) -> None:
        text = block.text.decode(errors="replace")
        places = set(self._places(text))
        # Neither reading is enough alone: undoing escapes also breaks `C:\\token`.
        if "\\" in text and (self._escapes_matter or re.search(_DISGUISE, text)):
            places.update(self._places(_unescaped(text)))
        for offset, kind in sorted(places):
            self.add(Fault(self.code, f"the line holds {kind}", self.fix, line=block.first + offset))

    def _places(self, text: str) -> Iterator[tuple[int, str]]:
        found = find_secrets(text, self._canaries, later_shapes=self.context.log.rules >= 2)
        if not self.check.inline_data:
            found = sorted([*found, *_payloads(text)])
        offset = position = 0
        for secret in found:
            if _is_telling(secret, text) and not self._is_allowed(secret, text):
                offset += text.count("\n", position, secret.start)
                position = secret.start
                yield offset, secret.kind

    def _is_allowed(self, secret: Secret, text: str) -> bool:
        if not self._allowed:
            return False
        start, end, kind = secret
        value = _squeezed(text[start:end])
        if kind == PRIVATE_KEY:
            # A key is long, so one line of it is enough. One that was cut short runs on into other text.
            key = value if "-----END" in value else re.split(r"[^\w+/=-]", value, maxsplit=1)[0]
            return any(fake in key for fake in self._allowed)
        # The whole fake must be there: `key-1` is not excused by `key-12`.
        return any(
            value in fake and fake in _squeezed(text[max(start - 2 * len(fake), 0) : end + 2 * len(fake)])
            for fake in self._allowed
        )


def _is_telling(secret: Secret, text: str) -> bool:
    """Redaction may err on the safe side, but a finding stops a release."""
    start, end, kind = secret
    if kind == URL_PASSWORD:
        # `postgres:postgres` and `user:password` are in every README that an agent reads.
        return not re.fullmatch(r"[a-z]+|[A-Z_]+|[A-Za-z_-]*[Pp]ass[A-Za-z_-]*", text[start:end])
    if kind in (CANARY, PRIVATE_KEY, _PAYLOAD):
        return True
    # Megabytes of base64 spell a short prefix by chance.
    before = re.split(r"[^\w-]", text[max(start - _AROUND, 0) : start])[-1]
    after = re.split(r"[^\w-]", text[end : end + _AROUND])[0]
    return len(before + after) < _AROUND


def _payloads(text: str) -> Iterator[Secret]:
    for match in re.finditer(_BASE64, text, re.ASCII):
        start, run = match.start(), match[0]
        if run.startswith(";"):
            yield Secret(start + len(";base64,"), match.end(), _PAYLOAD)
        elif len(run) >= _PAYLOAD_CHARS and run != run.lower():
            is_hex = re.fullmatch(r"[0-9A-Fa-f\s]+", run) and not run.isalpha()
            if not is_hex and not re.search(_SEALED, text[max(start - 24, 0) : start]):
                yield Secret(start, match.end(), _PAYLOAD)


def _unescaped(text: str) -> str:
    """JSON's escapes undone, to any depth of JSON inside JSON, with every line left where it was."""
    while "\\\\" in text:
        text = text.replace("\\\\", "\\")
    for escape, plain in (("\\n", " "), ("\\r", " "), ("\\t", " "), ('\\"', '"'), ("\\/", "/")):
        text = text.replace(escape, plain)
    return re.sub(r"\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+", _characters, text)


def _characters(match: re.Match[str]) -> str:
    return bytes.fromhex(match[0].replace("\\u", "")).decode("utf-16-be", "replace").replace("\n", " ")


def _squeezed(text: str) -> str:
    return "".join(_unescaped(text).split())
