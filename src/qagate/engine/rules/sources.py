"""Runs that tested something other than the candidate's own files: untracked, installed or cached."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from qagate.engine.case import Case
from qagate.engine.rules.inputs import notice_finding
from qagate.engine.run_tally import RunTally
from qagate.engine.wording import command_like
from qagate.model.finding import Finding
from qagate.model.records import End, Notice
from qagate.model.values import plural, some_of
from qagate.text.patterns import matcher

_FILES_KEPT = 100


def untracked_sources(case: Case) -> Iterator[Finding]:
    """Tests may have passed thanks to a file that was never added to git."""
    lacking: dict[RunTally, set[str]] = {}
    for tally in case.results.runs.judged:
        comparison = case.validity_rules.comparison(tally.run)
        paths = set(filter(case.freshness.matters, comparison.lacking if comparison else ()))
        if paths and (paths := paths.difference(case.results.ways_out.gone(tally))):
            lacking[tally] = paths
    if not lacking:
        return
    loaded = sorted({path for tally, paths in lacking.items() for path in paths.intersection(tally.loaded)})
    files = sorted(set().union(*lacking.values()))
    # On disk the file is still there, as a new one is until it is added. A commit will never have it.
    blocks = bool(loaded) and case.request.basis.options.commit is not None
    again = _again(case, next(iter(lacking)))
    if loaded:
        message = f"tests loaded files that are not in git: {some_of(loaded)}"
        fix = f"`git add` and commit them if the product needs them; or else delete them, then {again}"
    else:
        message = f"tests ran beside files that are not in git: {some_of(files)}"
        fix = f"`git add` them if the product needs them; or else list them in .gitignore, then {again}"
    yield Finding(
        code="source-untracked",
        effect="block" if blocks else "warn",
        subject=files[0],
        message=message,
        fix=fix,
        sources=tuple(tally.at for tally in lacking)[:10],
        files=tuple(dict.fromkeys([*loaded, *files]))[:_FILES_KEPT],
    )


def installed_sources(case: Case) -> Iterator[Finding]:
    for tally in _not_made_up_for(case, lambda end: bool(end.installed)):
        copies = sorted((path, copy) for end in tally.ends for path, copy in end.installed.items())
        (path, copy), more = copies[0], len(copies) - 1
        yield Finding(
            code="source-installed",
            effect="warn",
            subject=path,
            message=f"run {tally.run.id} loaded {copy}, which differs from {path}"
            + (f" (and {plural(more, 'other file')})" if more else ""),
            fix=f"install the project again, or as editable (`pip install -e .`), then {_again(case, tally)}",
            sources=(tally.at,),
            files=tuple(path for path, _ in copies[:_FILES_KEPT]),
        )


def cached_results(case: Case) -> Iterator[Finding]:
    for tally in _not_made_up_for(case, lambda end: bool(end.cached)):
        message = next(end.cached for end in tally.ends if end.cached)
        finding = notice_finding(
            tally.input.path, Notice("result-cached", message, tally.run.line), case.canaries
        )
        fix = f"give `go test` the flag -count=1, then {_again(case, tally)}"
        yield replace(finding, subject=tally.suite or tally.run.id, fix=fix)


def incomplete_paths(case: Case) -> Iterator[Finding]:
    outside: dict[str, dict[str, RunTally]] = defaultdict(dict)
    for tally in case.results.runs.judged:
        if tally.suite and tally.suite in case.freshness.paths:
            is_inside_paths = matcher(case.freshness.paths[tally.suite])
            for path in tally.loaded:
                if (
                    path not in tally.run.untracked
                    and not is_inside_paths(path)
                    and case.freshness.matters(path)
                ):
                    outside[tally.suite][path] = tally
    for suite, runs in outside.items():
        files = sorted(runs)
        yield Finding(
            code="paths-incomplete",
            effect="warn",
            subject=suite,
            message="it loaded files outside its `paths`, "
            f"which therefore matter to it too: {some_of(files)}",
            fix=f"add them to the suite's `paths`, then {_again(case, runs[files[0]])}",
            sources=(*case.setup.places("suites", suite, "paths"), runs[files[0]].at),
            files=tuple(files[:_FILES_KEPT]),
        )


def _not_made_up_for(case: Case, is_flawed: Callable[[End], bool]) -> Iterator[RunTally]:
    """The runs with this flaw, unless a run without it has done the same work. One for each job."""
    runs, seen = case.results.runs, set()
    for tally in runs.judged:
        sound = (other for other in runs.replacements(tally) if not any(map(is_flawed, other.ends)))
        if tally.job not in seen and any(map(is_flawed, tally.ends)) and not any(sound):
            seen.add(tally.job)
            yield tally


def _again(case: Case, tally: RunTally) -> str:
    return command_like(case, tally) or "run the same command again"
