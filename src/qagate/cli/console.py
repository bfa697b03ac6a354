"""The terminal: results go to standard output, progress and errors to standard error."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import orjson

from qagate.project import canaries
from qagate.render.json import pretty
from qagate.text.lines import Line, clean, line, plain
from qagate.text.redaction import may_hold_secret, redacted_data
from qagate.text.secrets import redact

_ASCII = str.maketrans(
    {"✗": "x", "✓": "+", "·": "-", "…": "...", "→": "->", "−": "-", "×": "x", "“": '"', "”": '"'}
)


def show(lines: Iterable[Line], stream: TextIO | None = None, *, is_redacted: bool = False) -> None:
    """Prints for a person: in colour and wrapped on a terminal, and as plain text anywhere else."""
    stream = stream or sys.stdout
    lines = lines if is_redacted else map(_redacted, lines)
    is_utf8 = (stream.encoding or "").lower().replace("-", "").startswith("utf8")
    with _closable(stream):
        if is_utf8 and (stream.isatty() or os.environ.get("FORCE_COLOR")):
            _show_styled(lines, stream)
        else:
            text = plain(lines)
            stream.write(text if is_utf8 else _encodable(text.translate(_ASCII), stream.encoding or "ascii"))


def emit(text: str | bytes) -> None:
    """Prints for a program: as UTF-8, whatever the console's encoding."""
    with _closable(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode() if isinstance(text, str) else text)


def emit_json(value: object, write: Callable[[object], str] = pretty) -> None:
    text = write(value)
    if may_hold_secret(text.encode(), canaries.known()):
        text = write(redacted_data(orjson.loads(text), canaries.known()))
    emit(text)


def say(text: str) -> None:
    """Tells the user something that is not the command's result."""
    # Whole, since a secret may span lines.
    show(map(line, redact(text, canaries.known()).split("\n")), sys.stderr, is_redacted=True)


def warn(text: str) -> None:
    show([line(("warning: ", "bold yellow"), text)], sys.stderr)


def _redacted(one: Line) -> Line:
    known = canaries.known()
    return Line(*(tuple((redact(text, known), style) for text, style in spans) for spans in one))


def _show_styled(lines: Iterable[Line], stream: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, highlight=False)
    for one in lines:
        lead, body = (Text.assemble(*((clean(text), style) for text, style in spans)) for spans in one)
        body.rstrip()
        for index, part in enumerate(body.wrap(console, max(console.width - lead.cell_len, 20))):
            part.rstrip()
            console.print(Text(" " * lead.cell_len) + part if index else lead + part, soft_wrap=True)


def _encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, "backslashreplace").decode(encoding)


@contextmanager
def _closable(stream: TextIO) -> Iterator[None]:
    """`qagate verify | head -1` must exit with the verdict, and not fail for want of a reader."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def stop_as_on_ctrl_c() -> None:
    """Every polite way to stop qagate ends as Ctrl-C does, so that logs are closed and locks let go."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        # One that is ignored, as under nohup, stays so.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
