"""`pytest --qagate FILE` and `@pytest.mark.scenario`. Without the flag, no more of qagate is imported."""

import pytest

from qagate.capture.pytest_reporter import add_marker


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("qagate").addoption(
        "--qagate", metavar="FILE", help="append this session to a qagate ledger, as an observed run"
    )


def pytest_configure(config: pytest.Config) -> None:
    add_marker(config)
    # With the flag in `addopts`, an editor that lists the tests must not write a run.
    if config.getoption("qagate") and not config.getoption("collectonly"):
        config.pluginmanager.import_plugin("qagate.capture.pytest_recorder")
