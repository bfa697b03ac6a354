"""The plugin behind `pytest --qagate FILE`, which records the session as an observed run."""

import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from qagate.capture.destination import command_in
from qagate.capture.observing import ObservedRun, RunSpec, observed
from qagate.capture.pytest_reporter import Reporter, is_worker
from qagate.capture.runners import env_flags_for
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project import canaries
from qagate.project.opening import open_project
from qagate.text.lines import line, plain
from qagate.text.runner_flags import PYTEST
from qagate.text.secrets import redact

_SLIPS = (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Reporter(config, None) if is_worker(config) else _Recorder(config))


class _Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._open = config, ExitStack()
        self._scratch = Path(self._open.enter_context(TemporaryDirectory(prefix="qagate-")))
        self._begun: tuple[pytest.Session, ObservedRun] | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:

        try:
            self._begun = session, self._begin()
        except InputError as error:
            raise pytest.UsageError(redact(f"--qagate: {error}", canaries.known())) from None
        reporter = Reporter(self._config, self._scratch / "log.jsonl")
        reporter.pytest_sessionstart(session)
        self._config.pluginmanager.register(reporter)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        with self._open:
            if self._begun:
                _finish(*self._begun)

    def _begin(self) -> "ObservedRun":

        folder, args = self._config.invocation_params.dir, self._config.invocation_params.args
        project = open_project(Options(), folder)
        command = command_in(project, project.workspace.cwd, shlex.join(["pytest", *map(str, args)]))
        outputs = [self._config.getoption(name, None) for name in ("xmlpath", "report_log")]
        job = RunSpec(
            ledger=folder / self._config.getoption("qagate"),
            suite=command,
            command=command,
            env={"python": f"{sys.version_info.major}.{sys.version_info.minor}"},
            reports=[(self._scratch, "log.jsonl")],
            other_outputs=[folder / name for name in outputs if name],
            scratch=self._scratch,
            runner=PYTEST,
            env_flags=env_flags_for(["pytest"]),
            is_slip=lambda code, _has_report: code in _SLIPS,
        )
        return self._open.enter_context(observed(project, job))


def _finish(session: pytest.Session, observation: "ObservedRun") -> None:

    try:
        outcome = observation.finish(int(session.exitstatus))
        said, status = outcome.summary, outcome.status
    except InputError as error:
        said, status = [str(error)], 1
    # pytest reads it only after this hook.
    session.exitstatus = session.exitstatus or status
    sys.stderr.write(plain(line(f"qagate: {redact(text, canaries.known())}") for text in said))
