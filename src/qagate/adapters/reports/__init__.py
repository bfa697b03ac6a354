"""Adapters for the reports of test runners, and which of them a file is offered to."""

from typing import NamedTuple

# A file's *opening* is `<root>` for XML, `{key:` for JSON, with its first key, and otherwise TEXT.
TEXT = "text"
ANY_JSON = "{"


class FormatRoute(NamedTuple):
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
    FormatRoute("reports.junit", _xml("testsuites", "testsuite")),
    FormatRoute("ledger.reader", (ANY_JSON, TEXT)),
    FormatRoute("reports.pytest_reportlog", (ANY_JSON,), mark="$report_type"),
    FormatRoute("reports.playwright", _json("config", "suites", "errors", "stats")),
    FormatRoute("reports.jest", ("{num", "{success", "{testResults", "{startTime")),
    FormatRoute("reports.go_test", (ANY_JSON, TEXT), mark='"Action"'),
    FormatRoute("reports.mochawesome", _json("stats", "results", "meta")),
    FormatRoute("reports.ctrf", (ANY_JSON,)),
    FormatRoute("reports.trx", _xml("TestRun")),
    FormatRoute("reports.allure", ()),
    FormatRoute("reports.newman", _json("collection", "run")),
    FormatRoute("reports.bruno", _json("iterationIndex", "summary", "results")),
    FormatRoute(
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
    FormatRoute("reports.jmeter", (*_xml("testResults"), TEXT)),
    FormatRoute("reports.gatling", _json("simulation", "simulationId", "path", "assertions", "actualValue")),
    FormatRoute("reports.nunit", _xml("test-run", "test-results"), defers=True),
    FormatRoute("reports.xunit", _xml("assemblies", "assembly"), defers=True),
    FormatRoute("reports.testng", _xml("testng-results"), defers=True),
    FormatRoute("reports.robot", _xml("robot"), defers=True),
    FormatRoute("reports.failsafe", _xml("failsafe-summary"), defers=True),
    FormatRoute("reports.cucumber_json", _json(*_FEATURE_KEYS), mark='"elements"', defers=True),
    FormatRoute(
        "reports.cucumber_messages", _json("meta", "source", "gherkinDocument", "testRunStarted"), defers=True
    ),
    FormatRoute(
        "reports.rspec",
        _json("version", "messages", "seed", "examples", "profile", "summary", "summary_line"),
        defers=True,
    ),
    FormatRoute("reports.mocha", _json("stats", "tests", "pending", "failures", "passes"), defers=True),
    FormatRoute("reports.libtest", (ANY_JSON, TEXT), mark='"test_count"', defers=True),
    FormatRoute("reports.tap", (ANY_JSON, TEXT)),
)
