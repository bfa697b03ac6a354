"""The documentation, licence and CI files that no test reads.

A file that is wrongly ignored can break a test under a PASS, and one that is wrongly kept costs a run. So
any sign of a reader keeps a file.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qagate.capture.survey.checkout import ProjectFiles, strings, table
from qagate.world.workspace import real_path

_DOCUMENT = re.compile(
    r"(?i)(readme|change(s|log)|history|news|licen[cs]e|copying|notice|authors|contribut(ing|ors)"
    r"|code[-_]of[-_]conduct|security)([-_.][\w-]+?)??(?P<ending>\.(md|rst|txt|adoc))?"
)
_PROSE = ("md", "mdx", "rst", "adoc")
_PICTURES = ("png", "jpg", "gif", "svg")
_CI_FILES = (".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", ".readthedocs.yml", ".readthedocs.yaml")
_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")

# These name the README to publish it, and test nothing.
_PACKAGING = re.compile(r"(^|/)(setup|noxfile)\.py$|^docs?/(.*/)?conf\.py$")
_NOT_CODE = re.compile(r"(?m)^[ \t]*(#(?![!\[])|//(?!go:embed)|/?\*[* \n]).*|://\S+")
# Tools that find their own files, so that no name shows what they read.
_READS_PROSE = re.compile(
    r"(?i)doctest-glob|--doctest-rst|sybil|mktestdocs|pytest.(examples|markdown|codeblocks|doctestplus)"
    r"|phmdoctest|--markdown-docs|--codeblocks|sphinx|mkdocs|vitepress|docusaurus|markdownlint|remark|doc8"
    r"|twine check"
)
PRETTIER_ON_ALL = r"""\bprettier\b.*( ["']?\./?["']?( |$)|\*\*/\*["']?( |$)|\bya?ml\b)"""
_READS_ALL = re.compile(
    r"(?m)pre[-_]commit|\bprek\b|ls-files|codespell|cspell|typos|actionlint|yamllint|dprint|oxfmt"
    rf"|\breuse lint|{PRETTIER_ON_ALL}"
)


class Ignorable(NamedTuple):
    patterns: tuple[str, ...]
    # Those that were left out because the tests may read them.
    read: tuple[str, ...]


class _DocumentGlob(NamedTuple):
    name: str
    # For a folder, which of its files.
    glob: str = ""

    @property
    def own(self) -> str:
        return posixpath.join(self.name, self.glob).rstrip("/")

    @property
    def ending(self) -> str:
        return posixpath.splitext(self.own)[1]


def ignorable(checkout: ProjectFiles, commands: str) -> Ignorable:
    """`commands` is all that the suites are known to run."""
    readers = _Readers(checkout, f"{commands}\n{_pytest_settings(checkout)}")
    found = {checkout.pattern(*one): readers.may_read(one) for one in _document_globs(checkout)}
    read = tuple(pattern for pattern, is_read in found.items() if is_read)
    return Ignorable(tuple(pattern for pattern in found if pattern not in read), read)


def _document_globs(checkout: ProjectFiles) -> Iterator[_DocumentGlob]:
    for name in checkout.files:
        found = _DOCUMENT.fullmatch(name)
        # Without a document's ending, `history.py` and `notice` are more likely the product.
        if name in _CI_FILES or (found and (found["ending"] or name.isupper())):
            yield _DocumentGlob(name)
    # By ending, since a folder of documents also holds examples and configuration that can break.
    for folder in ("docs", "doc"):
        kinds = (_DocumentGlob(folder, f"**/*.{ending}") for ending in (*_PROSE, *_PICTURES))
        yield from (kind for kind in kinds if checkout.matching(kind.own))
    for folder in (".github/workflows", ".github/ISSUE_TEMPLATE", ".circleci"):
        if checkout.matching(f"{folder}/**"):
            yield _DocumentGlob(folder, "**")


def _pytest_settings(checkout: ProjectFiles) -> str:
    sections = (
        found[1]
        for name in _PYTEST_FILES
        for found in re.finditer(r"(?ms)^\[(?:tool:)?pytest\](.*?)(?=^\[|\Z)", checkout.text(name))
    )
    return "\n".join([*sections, *strings(table(checkout.toml("pyproject.toml"), "tool", "pytest"))])


class _Readers:
    def __init__(self, checkout: ProjectFiles, commands: str) -> None:
        # A filter for a tool's warnings does not run that tool.
        commands = re.sub(r"(?m)^\s*(ignore|error|default|once):.*", "", commands)
        sources = [name for name in checkout.code if not _PACKAGING.search(name)]
        texts = {name: _NOT_CODE.sub("", checkout.text(name)) for name in sources}
        self._commands = _with_scripts(checkout, commands)
        self._code = "\n".join(texts.values())
        self._tests = "\n".join(text for name, text in texts.items() if re.search("test|spec", name))
        self._linked = _link_targets(checkout)

    def may_read(self, document: _DocumentGlob) -> bool:
        if _READS_ALL.search(self._commands) or "ls-files" in self._tests:
            return True
        if self._is_linked(document) or self._is_named(document):
            return True
        if document.ending[1:] not in (*_PROSE, *_PICTURES, "txt"):
            return False
        # As in `glob("*.md")`, `endswith(".md")`, `*.{js,md}` or `/\.md$/`.
        ending = document.ending[1:]
        by_ending = rf"""(\*\.(\{{[\w,]*)?|["'`]\.|\\\.){ending}\b"""
        is_product = ending in (*_PICTURES, "txt")
        if re.search(by_ending, self._commands + (self._tests if is_product else self._code)):
            return True
        imports = "\n".join(re.findall(r"(?m)^\s*(?:from|import) .*", self._tests))
        return bool(_READS_PROSE.search(f"{self._commands}\n{imports}"))

    def _is_named(self, document: _DocumentGlob) -> bool:
        name = re.escape(document.name.partition("/")[0].removesuffix(document.ending))
        # In code it must start a string or a step of a path, and end one: `docs` is a common word.
        in_code = rf"""(["'`/]|go:embed.* ){name}(["'`/.*]|$)"""
        return bool(
            re.search(in_code, self._code, re.M) or re.search(rf"(?<!\w){name}(?!\w)", self._commands)
        )

    def _is_linked(self, document: _DocumentGlob) -> bool:
        name = f"{document.name}/"
        return any(name.startswith(f"{target}/") or f"{target}/".startswith(name) for target in self._linked)


def _with_scripts(checkout: ProjectFiles, commands: str) -> str:
    """With the shell scripts that they or the tests run, in which a file's name needs no quotes."""
    words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", commands)}
    run = [name for name in checkout.files if name in words and not posixpath.splitext(name)[1]]
    run += [name for name in checkout.matching("**/*.sh", "**/*.bats") if name in words or "test" in name]
    return "\n".join([commands, *(_NOT_CODE.sub("", checkout.text(name)) for name in run)])


def _link_targets(checkout: ProjectFiles) -> Sequence[str]:
    """What symbolic links lead to, leaving out those that only show one document in another place."""
    links = (name for name in checkout.files if (checkout.folder / name).is_symlink())
    targets = (real_path(checkout.folder / name) for name in links if not name.startswith(("docs/", "doc/")))
    inside = (target for target in targets if target.is_relative_to(checkout.folder))
    return [target.relative_to(checkout.folder).as_posix() for target in inside]
