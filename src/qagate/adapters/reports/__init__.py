"""Adapters for the reports of test runners, and which of them a file is offered to."""

from typing import NamedTuple

# A file's *opening* is `<root>` for XML, `{key:` for JSON, with its first key, and otherwise TEXT.
TEXT = "text"
ANY_JSON = "{"


class Route(NamedTuple):
    """What a file must have before an adapter is imported and asked about it."""

    # Under `qagate.adapters`.
    module: str
    # How the file's opening may start.
    openings: tuple[str, ...]
    # Text that its head must hold, for a format that the opening does not tell.
    mark: str = ""
    # It was added when another package could already be reading the format, and gives way to that package.
    defers: bool = False


def _xml(*roots: str) -> tuple[str, ...]:
    return tuple(f"<{root}>" for root in roots)


def _json(*first_keys: str) -> tuple[str, ...]:
    return tuple(f"{{{key}:" for key in first_keys)


_FEATURE_KEYS = (
    *("uri", "id", "keyword", "name", "description", "line", "location", "status"),
    *("elements", "tags", "comments", "metadata", "type"),
)

# In the order in which they are asked. TAP is last, as any text may hold its lines.
ROUTES = (
    Route("reports.junit", _xml("testsuites", "testsuite")),
    Route("ledger.reader", (ANY_JSON, TEXT)),
    Route("reports.pytest_reportlog", (ANY_JSON,), mark="$report_type"),
    Route("reports.playwright", _json("config", "suites", "errors", "stats")),
    Route("reports.jest", ("{num", "{success", "{testResults", "{startTime")),
    Route("reports.go_test", (ANY_JSON, TEXT), mark='"Action"'),
    Route("reports.mochawesome", _json("stats", "results", "meta")),
    Route("reports.ctrf", (ANY_JSON,)),
    Route("reports.trx", _xml("TestRun")),
    Route("reports.allure", ()),
    Route("reports.newman", _json("collection", "run")),
    Route("reports.bruno", _json("iterationIndex", "summary", "results")),
    Route(
        "reports.k6",
        _json(
            "root_group",
            "metrics",
            "options",
            "state",
            "setup_data",
            "config",
            "metadata",
            "results",
            "version",
        ),
    ),
    Route("reports.jmeter", (*_xml("testResults"), TEXT)),
    Route("reports.gatling", _json("simulation", "simulationId", "path", "assertions", "actualValue")),
    Route("reports.nunit", _xml("test-run", "test-results"), defers=True),
    Route("reports.xunit", _xml("assemblies", "assembly"), defers=True),
    Route("reports.testng", _xml("testng-results"), defers=True),
    Route("reports.robot", _xml("robot"), defers=True),
    Route("reports.failsafe", _xml("failsafe-summary"), defers=True),
    Route("reports.cucumber_json", _json(*_FEATURE_KEYS), mark='"elements"', defers=True),
    Route(
        "reports.cucumber_messages", _json("meta", "source", "gherkinDocument", "testRunStarted"), defers=True
    ),
    Route(
        "reports.rspec",
        _json("version", "messages", "seed", "examples", "profile", "summary", "summary_line"),
        defers=True,
    ),
    Route("reports.mocha", _json("stats", "tests", "pending", "failures", "passes"), defers=True),
    Route("reports.libtest", (ANY_JSON, TEXT), mark='"test_count"', defers=True),
    Route("reports.tap", (ANY_JSON, TEXT)),
)
