"""The packages of a workspace, and which of them each one depends on."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from qagate.capture.installed import plain_name
from qagate.capture.survey.checkout import ProjectFiles, strings, table
from qagate.config.yaml_tree import parse_yaml
from qagate.model.errors import InputError

Ecosystem = Literal["node", "python", "go", "rust"]

_MANIFESTS: dict[Ecosystem, str] = {
    "python": "pyproject.toml",
    "go": "go.mod",
    "node": "package.json",
    "rust": "Cargo.toml",
}
ECOSYSTEMS = tuple(_MANIFESTS)
# Source can import a sibling that its manifest does not name: go.work and hoisting both allow it.
_IMPORT = re.compile(
    r"""(?m)(?:from|import|require|mock)\s*\(?\s*["']([^"'\n]+)|^[ \t]*(?:from|import)\s+(\w+)"""
    r"""|^[ \t]*(?:import\s+)?(?:[\w.]+\s+)?"([^"\s]+)"\s*(?://.*)?$"""
)
_UPWARD_PATH = re.compile(r"(?:\.\./)+[\w@./-]+")
_SETTINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", "go.mod")


class Package(NamedTuple):
    ecosystem: Ecosystem
    # Empty for a package at the top.
    folder: str
    name: str


def packages_of(checkout: ProjectFiles) -> list[Package]:
    """Each workspace's top comes before its packages."""
    packages = []
    for ecosystem, manifest in _MANIFESTS.items():
        globs = [glob.rstrip("/") for glob in _listed(checkout, ecosystem)]
        found = (
            checkout.matching(*(f"{glob}/{manifest}" for glob in globs if glob.strip("!."))) if globs else []
        )
        if folders := [folder for folder in map(posixpath.dirname, found) if folder]:
            packages += [Package(ecosystem, one, _name(checkout, ecosystem, one)) for one in ("", *folders)]
    return packages


def inputs_of(checkout: ProjectFiles, packages: Sequence[Package]) -> dict[str, list[str]]:
    """For each package's folder: itself, and those of all that it depends on, however indirectly."""
    uses: dict[str, set[str]] = {package.folder: set() for package in packages}
    named: dict[str, set[str]] = {}
    for package in packages:
        for name in _known_as(checkout, package):
            named.setdefault(name, set()).add(package.folder)
        uses[package.folder] |= {one.folder for one in packages if _is_inside(one.folder, package.folder)}
    for package in packages:
        uses[package.folder].update(*(named.get(name, ()) for name in _declared(checkout, package)))
    for file in (*checkout.code, *(name for name in checkout.files if name.endswith(_SETTINGS))):
        text, own = checkout.text(file), uses[owner(file, uses)]
        for imported in map("".join, _IMPORT.findall(text)):
            own |= named.get(owner(imported, named), set())
        reached = (posixpath.join(posixpath.dirname(file), path) for path in _UPWARD_PATH.findall(text))
        # Files at the top are in no suite's `paths`, so they matter to all as it is.
        own |= {owner(posixpath.normpath(path), uses) for path in reached} - {""}
    # What the top package.json installs, such as a shared lint configuration, serves every package.
    shared = {name for one in packages if one[:2] == ("node", "") for name in _declared(checkout, one)}
    common = {folder for name in shared for folder in named.get(name, ())}
    return {folder: _closure([folder, *sorted(common)], uses) for folder in uses}


def owner(path: str, folders: Mapping[str, object]) -> str:
    """The deepest of the folders that is the path or holds it; empty if there is none."""
    while path.strip("/") and path not in folders:
        path = posixpath.dirname(path)
    return path.strip("/")


def _is_inside(inner: str, outer: str) -> bool:
    return inner.startswith(f"{outer}/")


def _closure(start: Iterable[str], uses: Mapping[str, set[str]]) -> list[str]:
    found = list(dict.fromkeys(start))
    for folder in found:
        found += sorted(uses[folder].difference(found))
    return [folder for folder in found if folder]


def _listed(checkout: ProjectFiles, ecosystem: Ecosystem) -> list[str]:
    """Globs for the packages' folders. One that starts with `!` takes some out."""
    if ecosystem == "go":
        text = re.sub(r"//.*", "", checkout.text("go.work"))
        uses = re.findall(r"(?m)^\s*use\s*(\([^)]*\)|.+)", text)
        return re.findall(r'[^\s()"]+', " ".join(uses))
    if ecosystem == "node":
        with suppress(InputError):
            name = "pnpm-workspace.yaml"
            if globs := strings(table(parse_yaml(checkout.text(name), name).data).get("packages")):
                return globs
        listed = checkout.json("package.json").get("workspaces")
        return strings(table(listed).get("packages", listed))
    keys = ("tool", "uv", "workspace") if ecosystem == "python" else ("workspace",)
    workspace = table(checkout.toml(_MANIFESTS[ecosystem]), *keys)
    return [*strings(workspace.get("members")), *(f"!{glob}" for glob in strings(workspace.get("exclude")))]


def _name(checkout: ProjectFiles, ecosystem: Ecosystem, folder: str) -> str:
    manifest = posixpath.join(folder, _MANIFESTS[ecosystem])
    if ecosystem == "go":
        return "".join(re.findall(r'(?m)^module\s+"?([^\s"]+)', checkout.text(manifest))[:1])
    if ecosystem == "node":
        return str(checkout.json(manifest).get("name", ""))
    return str(
        table(checkout.toml(manifest), "project" if ecosystem == "python" else "package").get("name", "")
    )


def _known_as(checkout: ProjectFiles, package: Package) -> set[str]:
    """The names by which another package may depend on it, or import it."""
    if package.ecosystem != "python":
        return {package.name} - {""}
    top = checkout.folder / package.folder
    modules = {path.parent.name for glob in ("*/__init__.py", "src/*/__init__.py") for path in top.glob(glob)}
    return {plain_name(package.name), *modules} - {"", "test", "tests"}


def _declared(checkout: ProjectFiles, package: Package) -> Iterator[str]:
    manifest = posixpath.join(package.folder, _MANIFESTS[package.ecosystem])
    if package.ecosystem == "node":
        for key, listed in checkout.json(manifest).items():
            if key.lower().endswith("dependencies"):
                yield from table(listed)
                # An alias, as in `"money": "workspace:@shop/core@*"`.
                yield from re.findall(r"(?:workspace|npm):(@?[\w./-]+)", " ".join(strings(listed)))
    elif package.ecosystem == "python":
        settings = checkout.toml(manifest)
        project, uv = table(settings, "project"), table(settings, "tool", "uv")
        lists = [
            project.get("dependencies"),
            project.get("optional-dependencies"),
            uv.get("dev-dependencies"),
        ]
        for requirement in strings([*lists, settings.get("dependency-groups"), settings.get("build-system")]):
            yield plain_name(re.split(r"[^\w.-]", requirement.strip())[0])
    elif package.ecosystem == "rust":
        inherited = table(checkout.toml("Cargo.toml"), "workspace", "dependencies")
        settings = checkout.toml(manifest)
        for section in (settings, *map(table, table(settings, "target").values())):
            for key in ("dependencies", "dev-dependencies", "build-dependencies"):
                for name, own in table(section, key).items():
                    yield str(table(own).get("package") or table(inherited, name).get("package") or name)
    else:
        yield from checkout.text(manifest).split()
