"""Streams an XML report through expat, in constant memory and with no entity expansion."""

import codecs
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NoReturn
from xml.parsers import expat

from qagate.adapters.document import Document
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES, MIB, NESTING, RAW_MESSAGE_CHARS
from qagate.model.records import Item
from qagate.text.words import shortened

Attributes = dict[str, str]

# Runners copy their tests' output, colours and all, though XML forbids control characters. NUL stays
# forbidden: it is what a crash leaves in place of the part of a file that was never written.
_CONTROLS = bytes(byte for byte in range(1, 32) if byte not in b"\t\n\r")
_AS_DEL = bytes.maketrans(_CONTROLS, b"\x7f" * len(_CONTROLS))
_CONTROL_REFERENCE = r"&#(?:x0{0,3}(?:[0-8bcef]|1[0-9a-f])|0{0,3}(?:[0-8]|1[124-9]|2\d|3[01]));"
# Nor does XML allow U+FFFE, U+FFFF or half of a surrogate pair, which Java's runners write unescaped.
_NONCHARACTER_REFERENCE = r"&#(?:x0?(?:fff[ef]|d[89a-f][0-9a-f]{2})|(6553[45]|5[5-7]\d{3}));"
_LONGEST_REFERENCE = len("&#x0001b;")
_ROOT = re.compile(r"(?s)\s*+(?=<)(?:[^<]++|<!--.*?-->|<\?|<!(?!--))*+<([\w:.-]+)[\s/>]")


def root_tag(head: str) -> str | None:
    """The name of the first element, if the text is XML and reaches that far."""
    found = _ROOT.match(head)
    return found[1] if found else None


def damage(document: Document) -> None:
    """Raises `Unreadable` if the file is not well-formed XML."""
    for _ in XmlReader().read(document):
        pass


class XmlReader:
    """A format overrides `opened` and `closed`, and appends what it finds to `items`."""

    roots: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.depth = self._fed = 0
        self._text = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.StartElementHandler = self._start_root
        self.parser.EndElementHandler = self.end

    def opened(self, tag: str, attributes: Attributes) -> None:
        pass

    def closed(self, tag: str) -> None:
        pass

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if self.depth > NESTING:
            self.refuse(f"its elements nest deeper than the limit of {NESTING}")
        self.opened(tag, attributes)

    def end(self, tag: str) -> None:
        self.closed(tag)
        self.depth -= 1

    def keep_text(self) -> None:
        """Text costs nothing except between this call and `take_text`."""
        self._text = ""
        self.parser.CharacterDataHandler = self._add_text

    def take_text(self) -> str:
        self.parser.CharacterDataHandler = None
        text, self._text = self._text, ""
        return text.strip()

    def refuse(self, cause: str) -> NoReturn:
        raise Unreadable(cause, self.parser.CurrentLineNumber)

    def read(self, document: Document) -> Iterator[Item]:
        for text in _text_chunks(document):
            self.feed(_without_noncharacters(text) if document.rules > 1 else text, final=False)
            if self._fed - self.parser.CurrentByteIndex > LINE_BYTES:
                self.refuse(f"a tag or comment is longer than the limit of {LINE_BYTES // MIB} MiB")
            yield from self.items
            self.items.clear()
        self.feed("", final=True)
        # The parser's handlers refer back to this reader, and thousands of files would await the collector.
        del self.parser
        yield from self.items

    def feed(self, text: str, *, final: bool) -> None:
        self._fed += len(text)
        try:
            self.parser.Parse(text, final)
        except expat.ExpatError as error:
            if expat.ErrorString(error.code) == expat.errors.XML_ERROR_NO_MEMORY:
                raise MemoryError from None
            problem = "ends before its XML does" if final else "is not well-formed XML"
            raise Unreadable(f"it {problem}: {expat.ErrorString(error.code)}", error.lineno) from None

    def _start_root(self, tag: str, attributes: Attributes) -> None:
        if self.roots and tag not in self.roots:
            self.refuse(f"its root element is <{tag}>, not <{self.roots[0]}>")
        self.parser.StartElementHandler = self.start
        self.start(tag, attributes)

    def _add_text(self, text: str) -> None:
        self._text = shortened(self._text + text, 2 * RAW_MESSAGE_CHARS)

    def _refuse_entity(self, name: str, *_: object) -> None:
        self.refuse(f"it declares the entity `{name}`, which no test report needs")


def _text_chunks(document: Document) -> Iterator[str]:
    chunks = document.utf8_chunks()
    first, encoding = next(chunks, b""), "utf-8"
    if declaration := re.match(rb"\s*<\?xml\s[^>]*\?>", first):
        # Left out, since expat knows few encodings and allows no blank line before it.
        first = b"\n" * declaration[0].count(b"\n") + first[declaration.end() :]
        named = re.search(rb"encoding\s*=\s*[\"']([\w.-]+)", declaration[0])
        if named and not named[1].lower().startswith((b"utf", b"ucs", b"unicode")):
            encoding = named[1].decode()
    rest = ""
    try:
        decode = _decoder(encoding)("replace").decode
        for chunk in chain([first], chunks):
            text = rest + decode(chunk.translate(_AS_DEL))
            cut = text.rfind("&", -_LONGEST_REFERENCE)
            text, rest = (text, "") if cut < 0 else (text[:cut], text[cut:])
            yield _without_control_references(text)
        rest += decode(b"", final=True)
    except (LookupError, UnicodeError):
        raise Unreadable(f"its encoding `{encoding}` is unknown", 1, "write the report as UTF-8") from None
    if rest:
        yield _without_control_references(rest)


@lru_cache(maxsize=16)
def _decoder(encoding: str) -> Callable[[str], codecs.IncrementalDecoder]:
    b"<".decode(encoding, "replace")  # Refuses a codec, such as zlib, that is not for text.
    return codecs.getincrementaldecoder(encoding)


def _without_noncharacters(text: str) -> str:
    def replaced(reference: re.Match[str]) -> str:
        is_allowed = reference[1] and int(reference[1]) < 0xFFFE and not 0xD800 <= int(reference[1]) <= 0xDFFF
        return reference[0] if is_allowed else "\ufffd"

    text = text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    return re.sub(_NONCHARACTER_REFERENCE, replaced, text, flags=re.IGNORECASE) if "&#" in text else text


def _without_control_references(text: str) -> str:
    return re.sub(_CONTROL_REFERENCE, "\x7f", text, flags=re.IGNORECASE) if "&" in text else text
