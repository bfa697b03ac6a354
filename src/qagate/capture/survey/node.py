"""The `test` script of a package.json, and how to get a report out of it."""

import posixpath
import re
from dataclasses import replace

from qagate.capture.survey.checkout import ProjectFiles, table
from qagate.capture.survey.plan import REPORTS, PlannedSuite

_LOCKS = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_FOLDER_FLAGS = {"npm": "--workspace", "pnpm": "--dir", "yarn": "--cwd", "bun": "--cwd"}
_CALL = re.compile(r"(npm|pnpm|yarn|bun(?= run))(?: run(?:-script)?)?(?: -s| --silent)? (\w[\w:.-]*)(.*)")
_RUNNER = re.compile(
    r"""(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|cross-env|env|npx|pnpm|yarn|exec|node|c8|nyc|-\S+) )*"""
    r"(?:\S*/)?(jest|vitest|_?mocha|react-scripts test|playwright test)(?:\.m?js)?(?: |$)"
)
_PLAYWRIGHT_FLAG = "--reporter=list,json"
_MOCHA_NOTE = "Mocha takes one reporter, so it will print nothing. `qagate verify` shows what failed."
# Mocha takes one reporter, and any but these may write a file that the project needs.
_MOCHA_OWN_REPORTER = re.compile(
    r"(?:^| )(?:--reporter[ =]|-R )(?!(?:spec|dot|list|min|progress|nyan)(?: |$))"
)
# Before 9.1, its JSON could not be sent to a file.
_OLD_MOCHA = re.compile(r"[~^=v]*(?:[0-8]|9\.0)(?:\.|$)")
_WITHOUT_A_SCRIPT = {
    "vitest": ("vitest", "run"),
    "jest": ("jest",),
    "@playwright/test": ("playwright", "test"),
}


class Scripts:
    """Those of the package in `folder`, which is empty for the top one."""

    def __init__(self, checkout: ProjectFiles, folder: str = "") -> None:
        self._folder = folder
        self._manager = _manager(checkout)
        scripts = table(checkout.json(posixpath.join(folder, "package.json")), "scripts")
        self._has_old_mocha = _has_old_mocha(checkout, folder)
        self.lines = {name: " ".join(line.split()) for name, line in scripts.items() if isinstance(line, str)}

    @property
    def has_tests(self) -> bool:
        """`npm init` writes a script that only says that there are none."""
        return any(not re.match(r"(echo|exit|true)\b", step) for step in self.steps("test"))

    def steps(self, name: str) -> list[str]:
        return [step.strip() for step in re.split(r"&&|;", self.lines.get(name, "")) if step.strip()]

    def called(self, step: str) -> str | None:
        """The script that a step runs as it is."""
        call = _CALL.fullmatch(step)
        return call[2] if call and call[2] in self.lines and not call[3] else None

    def suite(self, script: str, name: str) -> PlannedSuite:
        place = (_FOLDER_FLAGS[self._manager], f"./{self._folder}") if self._folder else ()
        if self._manager == "npm":
            words = ("npm", *(("test",) if script == "test" else ("run", script)), *place)
        elif self._manager == "bun":
            words = ("bun", "run", *place, script)
        else:
            words = (self._manager, *place, "run", script)
        plain = PlannedSuite(words, name=name, inner="\n".join(self.reached(script)))
        # No linter that the script runs first takes a file with this ending for its own.
        report = f"{REPORTS}/{name}.report"
        from_package = posixpath.relpath(report, self._folder or ".")
        flags = self._flags(script, self._manager, from_package, ())
        is_mocha = any(flag.startswith("--reporter-option=") for flag in flags)
        if not flags or (is_mocha and self._has_old_mocha):
            return plain
        if _PLAYWRIGHT_FLAG in flags:
            words = ("env", f"PLAYWRIGHT_JSON_OUTPUT_FILE={from_package}", *words)
        runs = sum(bool(_RUNNER.match(step)) for step in plain.inner.splitlines())
        note = f"It starts a runner {runs} times. All must pass, but only the last one's tests are seen."
        notes = [text for text, is_so in ((note, runs > 1), (_MOCHA_NOTE, is_mocha)) if is_so]
        return replace(plain, words=words + flags, report=report, note=" ".join(notes) or None)

    def _flags(self, script: str, manager: str, report: str, callers: tuple[str, ...]) -> tuple[str, ...]:
        """Arguments land at the end of a script, so they serve only if its last step is the runner."""
        last = "".join(self.steps(script)[-1:])
        if script in callers or re.search(
            r"[|<>&#)]|--(json|output-?[fF]ile)| --( |$)", last.removesuffix(" --")
        ):
            return ()
        # After `cd`, the report would be written somewhere else.
        if any(step.startswith("cd ") for step in self.steps(script)):
            return ()
        call = _CALL.fullmatch(last)
        if call and call[2] in self.lines:
            flags = self._flags(call[2], call[1], report, (*callers, script))
            flags = flags[1:] if last.endswith(" --") and call[1] == "npm" else flags
        else:
            flags = _runner_flags(last, report)
        # npm keeps for itself whatever comes before `--`.
        return ("--", *flags) if flags and manager == "npm" else flags

    def reached(self, line: str) -> list[str]:
        """Each step of every script that a line may run: by name, as a hook, or by a glob."""
        names: list[str] = []
        lines = [line]
        for text in lines:
            words = set(re.findall(r"[\w:.-]+", text.replace("npm:", "")))
            words |= {hook + word for hook in ("pre", "post") for word in words}
            globs = tuple(re.findall(r"(?:npm:)?([\w:-]+)\*", text))
            new = [one for one in self.lines if one not in names and (one in words or one.startswith(globs))]
            names += new
            lines += [self.lines[name] for name in new]
        return [step for name in names for step in self.steps(name)]


def node_suite(checkout: ProjectFiles, name: str) -> PlannedSuite | None:
    if (scripts := Scripts(checkout)).has_tests:
        return scripts.suite("test", name)
    manifest = checkout.json("package.json")
    installed = {*table(manifest, "dependencies"), *table(manifest, "devDependencies")}
    found = (words for package, words in _WITHOUT_A_SCRIPT.items() if package in installed)
    return next((PlannedSuite(("npx", *words), name=name) for words in found), None)


def _manager(checkout: ProjectFiles) -> str:
    named = str(checkout.json("package.json").get("packageManager")).partition("@")[0]
    if named in _FOLDER_FLAGS:
        return named
    return next((manager for lock, manager in _LOCKS.items() if checkout.has(lock)), "npm")


def _has_old_mocha(checkout: ProjectFiles, folder: str) -> bool:
    manifests = (checkout.json(posixpath.join(one, "package.json")) for one in (folder, ""))
    versions = (
        table(one, key).get("mocha") for one in manifests for key in ("devDependencies", "dependencies")
    )
    return bool(_OLD_MOCHA.match(str(next(filter(None, versions), ""))))


def _runner_flags(step: str, report: str) -> tuple[str, ...]:
    runner = _RUNNER.match(step)
    if runner is None:
        return ()
    # On a terminal, Vitest and react-scripts would otherwise keep watching.
    if runner[1] == "vitest":
        once = () if {"run", "--run"} & set(step[runner.end() :].split()) else ("--run",)
        shown = () if "--reporter" in step else ("--reporter=default",)
        return (*once, *shown, "--reporter=json", f"--outputFile.json={report}")
    if runner[1] == "playwright test":
        return () if "--reporter" in step else (_PLAYWRIGHT_FLAG,)
    if runner[1].endswith("mocha"):
        has_own = _MOCHA_OWN_REPORTER.search(step[runner.end() :])
        return () if has_own else ("--reporter=json", f"--reporter-option=output={report}")
    once = () if runner[1] == "jest" else ("--watchAll=false",)
    return (*once, "--json", f"--outputFile={report}")
