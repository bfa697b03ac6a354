"""What ten times the tests cost `qagate verify`, whole process, in each report format."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import format_inputs as inputs
from measure import Cost, once


class Format(NamedTuple):
    name: str
    # One report's text, or the text of each file in a folder.
    generate: Callable[[list[inputs.Test]], str | dict[str, str]]
    tests: int = 5000


FORMATS = (
    Format("JUnit", inputs.junit),
    Format("pytest-reportlog", inputs.pytest_reportlog),
    Format("Playwright", inputs.playwright),
    Format("Jest", inputs.jest),
    Format("`go test`", inputs.go_test),
    Format("mochawesome", inputs.mochawesome),
    Format("CTRF", inputs.ctrf),
    Format("TAP", inputs.tap),
    Format("TRX", inputs.trx),
    Format("Newman", inputs.newman),
    Format("Bruno", inputs.bruno),
    Format("k6", inputs.k6),
    Format("JMeter, CSV", inputs.jmeter_csv),
    Format("JMeter, XML", inputs.jmeter_xml),
    Format("Gatling", inputs.gatling),
    Format("NUnit", inputs.nunit),
    Format("xUnit.net", inputs.xunit),
    Format("TestNG", inputs.testng),
    Format("Robot Framework", inputs.robot),
    Format("Cucumber JSON", inputs.cucumber_json),
    Format("Cucumber messages", inputs.cucumber_messages),
    Format("RSpec", inputs.rspec),
    Format("Mocha", inputs.mocha),
    Format("libtest", inputs.libtest),
    Format("Allure, a file a test", inputs.allure, 1000),
    Format("JUnit, 10 cases a file", inputs.junit_by_suite, 10_000),
)


def _cost(format: Format, tests: int, folder: Path) -> Cost:
    content = format.generate(inputs.green_tests(tests))
    if isinstance(content, str):
        folder.mkdir(parents=True)
        (folder / "report").write_text(content, encoding="utf-8")
    else:
        (folder / "report").mkdir(parents=True)
        for name, text in content.items():
            (folder / "report" / name).write_text(text, encoding="utf-8")
    cost = once(["qagate", "verify", "report"], folder)
    if cost.status:
        raise SystemExit(f"{format.name}, {tests:,} tests: qagate exited with {cost.status}")
    return cost


def growth_rows(scratch: Path) -> Iterator[list[str]]:
    yield ["Format", "Tests", "CPU", "Memory", "CPU at 10×", "Memory at 10×", "CPU ratio"]
    for number, format in enumerate(FORMATS):
        folder = scratch / f"growth-{number}"
        # The first run compiles the format's modules, which would flatter the ratio.
        _, small, large = (_cost(format, n, folder / str(n)) for n in (10, format.tests, 10 * format.tests))
        costs = (cell for c in (small, large) for cell in (f"{c.seconds:.2f} s", f"{c.mib:.0f} MiB"))
        yield [format.name, f"{format.tests:,}", *costs, f"{large.seconds / small.seconds:.1f}×"]
