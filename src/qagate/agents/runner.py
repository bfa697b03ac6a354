"""The bounded loop: observe, plan, run one suite, and observe again."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from filelock import FileLock, Timeout

from qagate.agents import approvals
from qagate.agents.bounds import Hold, LoopStatus, Spent
from qagate.agents.gaps import ASKED, Gap, gaps_in
from qagate.agents.jobs import PlannedJob, can_run, command_of
from qagate.agents.journal import Journal
from qagate.agents.observation import Observation
from qagate.agents.outcome import AutoOutcome, AutoStep, Held
from qagate.agents.planning import Plan, Planned, plan
from qagate.capture.runs import still_going
from qagate.commands.run import run_suite
from qagate.model.decision import Decision
from qagate.model.options import Options
from qagate.project.opening import Folder
from qagate.world.repo import Listing
from qagate.world.state import state_folder
from qagate.world.workspace import Workspace

Goal = Callable[[Observation], list[Gap]]
_POLL_SECONDS = 0.2


class AutoRunner:
    """Holds one set of bounds. `say` is told what is about to take time."""

    def __init__(self, options: Options, cwd: Folder, say: Callable[[str], None]) -> None:
        self._options, self._workspace, self._say = options, Workspace(cwd), say
        self._spent, self._since = Spent(), 0.0
        # What the last `close` began with, and the source on which each job has run to its end since.
        self._began: tuple[object, ...] = ()
        self._done: dict[PlannedJob, Listing] = {}

    def renew(self) -> None:
        """A new set of bounds. Retries alone carry over, or two watchers would wake each other for ever."""
        self._spent = Spent(incomplete=self._spent.incomplete)

    def preview(self) -> AutoOutcome:
        """The plan, supposing that each run closes what it is chosen for. Nothing is run or written."""
        seen = Observation(self._options, self._workspace.cwd)
        planned = plan(gaps_in(seen), seen, partial(self._hold, seen))
        steps, held = [], planned.skipped
        for step in planned.steps:
            waits = next(
                (Hold(held[job].status, f"it needs {job}") for job in step.after if job in held), None
            )
            if hold := waits or self._hold(seen, step.job):
                held[step.job] = hold
            if not hold or hold.status == "approval_required":
                self._spent.count(step.cost)
                steps.append(AutoStep(step.job.suite, dict(step.job.env), step.cost, step.closes))
        status = _status(seen.decision, held)
        return AutoOutcome("planned" if steps else status, tuple(steps), _listed(held), seen.decision)

    def close(self, journal: Journal, goal: Goal = gaps_in) -> tuple[AutoOutcome, Observation]:
        """Runs what can close the goal's gaps. Also gives the last observation."""
        steps: list[AutoStep] = []
        with self._alone(), journal.turn() as turn:
            seen = self._observe(journal, turn)
            self._begin(seen)
            gaps = goal(seen)
            while step := _next(planned := plan(gaps, seen, partial(self._hold, seen))):
                done = self._run(step, seen, journal, turn)
                seen, before = self._observe(journal, turn), gaps
                gaps = goal(seen)
                if done:
                    steps.append(done)
                    needed = any(step.job in other.after for other in planned.steps)
                    helped = _closed_any(before, gaps, step.job) or (needed and _went_well(done))
                    self._spent.idle = 0 if helped else self._spent.idle + 1
            held = _held(planned)
            status = _status(seen.decision, held)
            journal.write("other", turn=turn, event="end", status=status, held=_listed(held))
        log = self._workspace.shown(journal.path)
        return AutoOutcome(status, tuple(steps), _listed(held), seen.decision, log), seen

    def _begin(self, seen: Observation) -> None:
        self._done = {}
        began = seen.marks.source, seen.decision.basis.files
        if began != self._began:
            self._began, self._spent.idle, self._spent.incomplete = began, 0, Counter()

    def _hold(self, seen: Observation, job: PlannedJob) -> Hold | None:
        suite = seen.policy.suites[job.suite]
        if seen.has_failed(job):
            return Hold("blocked", "it failed on this source, and a failure is never run again for a pass")
        if not can_run(seen.policy, job):
            return Hold("blocked", "it has no command that this machine can run")
        if self._done.get(job) == seen.marks.source:
            return Hold("blocked", "it has already run on this source")
        if hold := self._spent.hold(seen.policy.auto, job, suite.cost):
            return hold
        if suite.approval and not approvals.find(seen.project, job, seen.marks.source):
            return Hold("approval_required", f"a person must run `{job.command_line('approve')}`")
        return None

    def _run(self, step: Planned, seen: Observation, journal: Journal, turn: str) -> AutoStep | None:
        """None if its approval has lapsed since it was planned."""
        job, project = step.job, seen.project
        command, guarded = command_of(project, job), seen.policy.suites[job.suite].approval
        approval = approvals.take(project, job) if guarded else None
        if guarded and not approval:
            return None
        self._spent.count(step.cost)
        self._say(f"running {job}")
        with journal.call(turn, job.suite, {"command": command, "env": dict(job.env)}) as (call, result):
            if approval:
                journal.write("approval", turn=turn, call=call, decision="allow", content=approval)
            left = seen.policy.auto.timeout - self._spent.seconds
            ran = run_suite(project, job.suite, env=dict(job.env), timeout=left, output_to_stderr=True)
            journal.write("effect", turn=turn, call=call, key=f"run:{ran.run_id}")
            done = AutoStep(
                job.suite, dict(job.env), step.cost, step.closes, ran.run_id, ran.exit_code, ran.error
            )
            result.update(status="ok" if _went_well(done) else "error", content=done)
        if seen.policy.suites[job.suite].produces:
            # What ran before it may have used another build.
            self._done = {one: on for one, on in self._done.items() if not seen.policy.suites[one.suite].uses}
        if ran.error:
            self._spent.incomplete[job] += 1
        else:
            self._done[job] = seen.marks.source
        return done

    def _observe(self, journal: Journal, turn: str) -> Observation:
        seen = Observation(self._options, self._workspace.cwd)
        limit = seen.policy.auto.timeout
        while self._clock() < limit and seen.is_busy:
            self._say("waiting for a run that is under way")
            while still_going(seen.ledger) and self._clock() < limit:
                time.sleep(_POLL_SECONDS)
            seen = Observation(self._options, self._workspace.cwd)
        decision = seen.decision
        about = {"gate": decision.gate, "candidate": decision.candidate, "blockers": decision.count("block")}
        journal.write("other", turn=turn, event="decision", verdict=decision.verdict, **about)
        return seen

    def _clock(self) -> float:
        now = time.monotonic()
        self._spent.seconds, self._since = self._spent.seconds + now - self._since, now
        return self._spent.seconds

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Runners take turns: suites share one working tree, and the second may find its gaps closed."""
        lock = FileLock(state_folder(self._workspace.root, "locks") / "runner.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            self._say("waiting for another runner")
            lock.acquire()
        self._since = time.monotonic()
        try:
            yield
        finally:
            lock.release()


def _next(planned: Plan) -> Planned | None:
    return next((step for step in planned.steps if not (step.hold or step.after)), None)


def _went_well(step: AutoStep) -> bool:
    return not (step.error or step.exit_code)


def _closed_any(before: list[Gap], after: list[Gap], job: PlannedJob) -> bool:
    """Whether a finding that the job was run for no longer asks for it, or it was asked for by name."""
    wanted, still = ({(gap.code, gap.subject) for gap in gaps if job in gap.jobs} for gaps in (before, after))
    return any(code == ASKED for code, _ in wanted) or bool(wanted - still)


def _held(planned: Plan) -> dict[PlannedJob, Hold]:
    return {step.job: step.hold for step in planned.steps if step.hold} | planned.skipped


def _listed(held: dict[PlannedJob, Hold]) -> tuple[Held, ...]:
    return tuple(Held(job.suite, dict(job.env), *hold) for job, hold in held.items())


def _status(decision: Decision, held: dict[PlannedJob, Hold]) -> LoopStatus:
    statuses = {hold.status for hold in held.values()}
    waits: tuple[LoopStatus, ...] = ("budget_exceeded", "approval_required")
    return next((one for one in waits if one in statuses), "satisfied" if decision.passed else "blocked")
