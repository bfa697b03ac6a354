"""A Harbor job's folder. Its dataset is the eval, its agent the arm, and each folder in it a trial."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Required, TypeVar

import orjson
from typing_extensions import TypedDict

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import iso_time
from qagate.checks.evals.formats.common import amount, label, shaped, tokens, whole
from qagate.checks.evals.records import Control, Origin, Tokens, Trial, TrialStatus
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice
from qagate.model.values import plural, some_of

T = TypeVar("T")
_RESULT, _CONFIG, _LOG = "result.json", "config.json", "job.log"

manifest = Manifest(
    name="harbor",
    version="1",
    tells=("trials by task and attempt", "errors, retries and limits", "tokens, cost and time"),
    needs="a job's whole folder, such as jobs/NAME",
    folder=_RESULT,
    members=(_RESULT, _CONFIG, "lock.json", _LOG, f"*/{_RESULT}", f"*/{_CONFIG}"),
)

# The agent ran out of its budget. What it had done by then is graded, and the grade stands.
_LIMITS = frozenset(
    {"AgentTimeoutError", "ContextWindowExceededError", "ContextLengthExceededError"}
    | {"OutputTokenExceededError", "OutputLengthExceededError"}
)
# The agent crashed or refused, which is its own failure and not the infrastructure's.
_AGENT_FAULTS = frozenset(
    {"NonZeroAgentExitCodeError", "AgentSafetyRefusalError", "ContentPolicyViolationError"}
)
# The agents that hand in the known solution, and nothing at all.
_CONTROLS: dict[str, tuple[Origin, Control]] = {
    "oracle": ("oracle", "positive"),
    "nop": ("fixture", "negative"),
}
_REAL: tuple[Origin, None] = "real", None
_RETRY = re.compile(r"Trial (.+) failed with exception (.+)\. Retrying in ")
_SECRET_NAME = re.compile(r"key|secret|password|auth|credential|url|base|token(?!s)", re.IGNORECASE)


class _HarborJob(TypedDict, total=False):
    n_total_trials: Required[int]
    finished_at: str | None
    stats: Required[dict[str, Any]]


class _Config(TypedDict, total=False):
    task: Required[dict[str, Any]]
    agent: dict[str, Any]
    timeout_multiplier: Any


class _Rewards(TypedDict, total=False):
    rewards: dict[str, float | None] | None


class _HarborStep(TypedDict, total=False):
    agent_result: dict[str, Any] | None
    verifier_result: _Rewards | None
    exception_info: dict[str, Any] | None


class _HarborResult(_HarborStep, total=False):
    task_name: Required[str]
    source: str | None
    config: _Config
    agent_info: Required[dict[str, Any]]
    started_at: str | None
    finished_at: str | None
    step_results: list[_HarborStep] | None
    reward_valid: bool


class _TrialFolder(NamedTuple):
    folder: str
    config: _Config
    trial: Trial


def recognises(head: str) -> bool:
    """A job's own result.json. It lists no trials, so it is the folder around it that is read."""
    return bool(re.match(r'\s*\{[^{]*"n_total_trials"\s*:', head))


def read(document: Document) -> Iterator[Item]:
    top = document.path
    if not top.is_dir():
        raise Unreadable("it is only the summary of a Harbor job", fix="give the job's whole folder")
    job = _file(_HarborJob, top / _RESULT, "a Harbor job's result")
    folders = sorted({path.parent for name in (_RESULT, _CONFIG) for path in top.glob(f"*/{name}")})
    ended = [_ended(folder) for folder in folders if (folder / _RESULT).exists()]
    cut_off = list(_cut_off([folder for folder in folders if not (folder / _RESULT).exists()], ended))
    trials = _numbered(ended + cut_off)
    yield from _retried(top, whole(job["stats"].get("n_retries")), trials)
    yield from trials.values()
    if not job.get("finished_at") or len(ended) < job["n_total_trials"] or cut_off:
        planned = plural(job["n_total_trials"], "trial")
        cause = f"the job is not whole: {len(ended):,} of its {planned} have a result"
        if cut_off:
            cause += f"; cut off: {some_of([label(one.folder) or '' for one in cut_off])}"
        yield Notice("run-incomplete", cause, fix="run it to the end with `harbor job resume`")


def _file(shape: type[T], path: Path, what: str) -> T:
    try:
        return shaped(shape, Document(path).json(), what)
    except Unreadable as fault:
        raise Unreadable(f"{label(path.parent.name)}/{path.name}: {fault.cause}", fix=fault.fix) from None


def _ended(folder: Path) -> _TrialFolder:
    result = _file(_HarborResult, folder / _RESULT, "a Harbor trial's result")
    config, agent = result.get("config") or _Config(task={}), result["agent_info"]
    steps: list[_HarborStep] = [result, *(result.get("step_results") or ())]
    faults = [str(info.get("exception_type")) for step in steps if (info := step.get("exception_info"))]
    spent = [context for step in steps if (context := step.get("agent_result"))]
    # A trial of several steps states what was spent on each, and not on the whole.
    spent = spent[:1] if result.get("agent_result") else spent
    start, end = iso_time(result.get("started_at")), iso_time(result.get("finished_at"))
    costs = [cost for context in spent if (cost := amount(context.get("cost_usd"))) is not None]
    model = (agent.get("model_info") or {}).get("name")
    status = _status(result, faults)
    trial = replace(
        _planned(config, result.get("source"), agent.get("name"), model, result["task_name"]),
        status=status,
        time=start,
        tokens=_tokens(spent),
        cost_usd=amount(sum(costs)) if costs and len(costs) == len(spent) else None,
        duration=amount(end - start) if start and end else None,
        truncated=not _LIMITS.isdisjoint(faults),
        failure=label(faults[0]) if faults and status != "passed" else None,
    )
    if version := label(agent.get("version")):
        trial.config = {**trial.config, "agent_version": version}
    return _TrialFolder(folder.name, config, trial)


def _planned(config: _Config, source: object, agent: object, model: object, task: object) -> Trial:
    """A trial of which nothing is known but what was to be run."""
    name, model = label(agent) or "agent", label(model)
    origin, control = _CONTROLS.get(name, _REAL)
    given = config.get("agent", {}).get("kwargs") or {}
    settings = {key: value for key, value in given.items() if not _SECRET_NAME.search(key)}
    settings |= {"agent": name, "model": model, "timeout_multiplier": config.get("timeout_multiplier")}
    if not (task := label(task)):
        raise Unreadable("a trial names no task")
    return Trial(
        eval=label(source) or "harbor",
        arm=f"{name} / {model}" if model else name,
        task=task,
        status="error",
        origin=origin,
        control=control,
        config={key: value for key, value in settings.items() if isinstance(value, str | int | float)},
    )


def _status(result: _HarborResult, faults: list[str]) -> TrialStatus:
    rewards = (result.get("verifier_result") or {}).get("rewards") or {}
    # Beside the one called `reward`, a verifier may report any other figure.
    marks = [rewards["reward"]] if "reward" in rewards else [*rewards.values()]
    is_graded = marks and None not in marks and result.get("reward_valid", True)
    if not is_graded or not _LIMITS.union(_AGENT_FAULTS).issuperset(faults):
        return "error"
    if odd := [mark for mark in marks if mark is not None and not 0 <= mark <= 1]:
        raise Unreadable(
            f"`{label(result['task_name'])}` has the reward {odd[0]:g}, which says neither pass nor fail",
            fix="have the verifier write a `reward` from 0 to 1, or write the trials to a ledger",
        )
    return "passed" if set(marks) == {1} and _AGENT_FAULTS.isdisjoint(faults) else "failed"


def _tokens(spent: list[dict[str, Any]]) -> Tokens | None:
    """Its input includes what was cached. If any step's tokens are unknown, so are the trial's."""
    counts = [[whole(one.get(f"n_{kind}_tokens")) for kind in ("input", "output", "cache")] for one in spent]
    if not counts or not all(sent or received for sent, received, _ in counts):
        return None
    sent, received, cached = map(sum, zip(*counts, strict=True))
    return tokens(sent, received, cached, 0)


def _cut_off(folders: list[Path], ended: list[_TrialFolder]) -> Iterator[_TrialFolder]:
    """Trials that were killed. Only a result has the true names, so a like trial's are used."""
    tasks = {orjson.dumps(one.config["task"]): one.trial.task for one in ended}
    for folder in folders:
        config = _file(_Config, folder / _CONFIG, "a Harbor trial's configuration")
        task, agent = config["task"], config.get("agent", {})
        last = re.split(r"[\\/]", str(task.get("path") or ""))[-1]
        name = tasks.get(orjson.dumps(task)) or task.get("name") or last
        # A result has the model's name without its provider's.
        model = str(agent.get("model_name") or "").split("/", 1)[-1]
        trial = _planned(
            config, task.get("source"), agent.get("name") or agent.get("import_path"), model, name
        )
        trial.arm = next((one.trial.arm for one in ended if one.config.get("agent") == agent), trial.arm)
        yield _TrialFolder(folder.name, config, trial)


def _numbered(attempts: list[_TrialFolder]) -> dict[str, Trial]:
    """By folder. Harbor does not number a task's attempts, so they take the order in which they began."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for _, _, trial in sorted(attempts, key=lambda one: (one.trial.time is None, one.trial.time, one.folder)):
        counts[trial.eval, trial.arm, trial.task] += 1
        trial.trial = counts[trial.eval, trial.arm, trial.task]
    return {one.folder: one.trial for one in attempts}


def _retried(top: Path, count: int, trials: dict[str, Trial]) -> Iterator[Item]:
    """Harbor deletes an attempt that it makes again. The job still counts it, and its log names it."""
    if not count:
        return
    lines = Document(top / _LOG).lines() if (top / _LOG).exists() else ()
    logged = (_RETRY.search(line[:2000].decode(errors="replace")) for _, line in lines)
    found = [match for match in logged if match and match[1] in trials]
    for match in found:
        unpaid = replace(trials[match[1]], tokens=None, cost_usd=None, duration=None)
        yield replace(unpaid, status="error", failure=label(match[2]), truncated=False)
    if len(found) < count:
        cause = f"the job retried {plural(count, 'attempt')}, and its {_LOG} names {len(found):,} of them"
        yield Notice("run-incomplete", cause, fix=f"keep {_LOG} with the job, or run it with no retries")
