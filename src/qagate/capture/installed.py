"""Finds the tracked module that an installed file is a copy of. In doubt it finds none: this can block."""

import os
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

_SITE = re.compile(r"(.*[/\\](?:site|dist)-packages)[/\\](.+)", re.DOTALL)
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
# Where a project keeps its packages. Under the last two, others keep their dependencies.
_USUAL_ROOTS, _OTHER_ROOTS = ("", "src"), ("lib", "python")
# A project under such a folder is somebody else's, or a sample.
_FOREIGN = re.compile(
    r"(^|/)(_?vendor(ed)?|(third|3rd)[-_]?party|extern(al)?|tests?|testdata|fixtures|examples?)/",
    re.IGNORECASE,
)
_STATED_NAME = {
    "setup.cfg": re.compile(r"^name *[=:] *([\w.-]+)", re.MULTILINE),
    "setup.py": re.compile(r"""\bname *= *["']([\w.-]+)["']"""),
}
# A build writes the version into these files and lines.
_VERSION_FILES = ("_version.py", "__version__.py")
_VERSION_LINE = re.compile(rb"__version\w*__\b.*=")


def site_of(file: str) -> tuple[str, str] | None:
    """For an installed file: the folder that it is installed in, and its path from there."""
    found = _SITE.fullmatch(file) if "-packages" in file else None
    return (found[1], found[2].replace(os.sep, "/")) if found else None


class InstalledCopies:
    """`folder` is the policy's, which may hold a project that has no packaging files."""

    def __init__(self, top: Path, tracked: Collection[str], folder: str | None) -> None:
        self._top, self._tracked, self._folder = top, tracked, folder
        self._names, self._owners = cache(_stated_names), cache(_owners)
        self._checkout_of = cache(_checkout_of)

    def differing_source(self, site: str, module: str) -> str | None:
        """The tracked file that is imported by the same dotted path, if its content is another."""
        if not _is_written_by_hand(module):
            return None
        own = [
            root + module
            for root, project, is_usual in self._roots
            if root + module in self._tracked and self._is_own(site, module, project, is_usual)
        ]
        # Packages that share a namespace each have its `__init__.py`, and any of them may be the one.
        if own and all(_differs(Path(site, module), self._top / path) for path in own):
            return own[0]
        return None

    def differing_twin(self, file: str) -> str | None:
        """For a file in another checkout of this project: the tracked one in its place, if it differs.

        Worktrees and clones that share an environment all import the one that was installed as editable.
        """
        other = self._checkout_of(os.path.dirname(file)) if _is_written_by_hand(file) else None
        if other is None or other == self._top:
            return None
        path = Path(file).relative_to(other).as_posix()
        is_twin = path in self._tracked and any(
            self._names(project) & self._names(other / project.relative_to(self._top))
            for root, project, _ in self._roots
            if path.startswith(root)
        )
        return path if is_twin and _differs(Path(file), self._top / path) else None

    @cached_property
    def _roots(self) -> list[tuple[str, Path, bool]]:
        """Each folder that imports start from, with its project's, and whether it is a usual place."""
        files = [PurePosixPath(path) for path in self._tracked if path.endswith(_PROJECT_FILES)]
        folders = {
            one.parent for one in files if one.name in _PROJECT_FILES and not _FOREIGN.search(str(one))
        }
        roots = []
        for folder in sorted({*folders, PurePosixPath(), PurePosixPath(self._folder or "")}):
            for inner in (*_USUAL_ROOTS, *_OTHER_ROOTS):
                root = f"{folder / inner}/".removeprefix("./")
                # A `setup.py` inside a package is one of its modules.
                if f"{folder}/__init__.py" not in self._tracked:
                    roots.append((root, self._top / folder, inner in _USUAL_ROOTS))
        return roots

    def _is_own(self, site: str, module: str, project: Path, is_usual: bool) -> bool:
        """Whether it was installed from this project, and not with a dependency that uses the same name."""
        first = plain_name(module.partition("/")[0].removesuffix(".py"))
        stated, owner = self._names(project), self._owners(site).get(module)
        if stated and owner:
            return owner in stated
        is_package = is_usual and "/" in module and first not in ("test", "tests")
        return (is_package or first in stated) and owner in (None, first)


def _is_written_by_hand(module: str) -> bool:
    return module.endswith(".py") and os.path.basename(module) not in _VERSION_FILES


def _checkout_of(folder: str) -> Path | None:
    return next((one for one in (Path(folder), *Path(folder).parents) if os.path.exists(one / ".git")), None)


def _stated_names(project: Path) -> set[str]:
    """What the project's packaging files call it."""
    names: list[object] = []
    with suppress(OSError, ValueError, AttributeError):
        table = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))
        names += [table.get("project", {}).get("name"), table.get("tool", {}).get("poetry", {}).get("name")]
    for file, pattern in _STATED_NAME.items():
        with suppress(OSError):
            names += pattern.findall((project / file).read_text(encoding="utf-8", errors="replace"))
    return {plain_name(name) for name in names if isinstance(name, str)}


def _owners(site: str) -> dict[str, str]:
    """The name of the distribution that installed each file."""
    owners: dict[str, str] = {}
    for record in sorted(Path(site).glob("*.dist-info/RECORD")):
        with suppress(OSError):
            lines = record.read_text(encoding="utf-8", errors="replace").splitlines()
            name = plain_name(record.parent.name.partition("-")[0])
            owners |= dict.fromkeys((line.partition(",")[0] for line in lines), name)
    return owners


def plain_name(name: str) -> str:
    """A Python package's name, spelled so that all its spellings are equal."""
    return re.sub(r"[-_.]+", "_", name).lower()


def _differs(copy: Path, source: Path) -> bool:
    try:
        installed, tracked = _lines(copy), _lines(source)
    except OSError:
        return False
    is_generated = copy.name == "version.py" and b"generated" in b" ".join(installed[:5]).lower()
    return installed != tracked and not is_generated


def _lines(file: Path) -> list[bytes]:
    return [line for line in file.read_bytes().splitlines() if not _VERSION_LINE.match(line)]
