"""What each test framework's own format says, for every status that the framework can write."""

import pytest
from adapters.framework_samples import (
    FRAMEWORK_REPORTS,
    SECONDS,
    cucumber,
    example,
    failsafe,
    failure,
    keyword,
    libtest,
    messages,
    mocha,
    mocha_test,
    ng,
    ng_method,
    nunit,
    nunit2,
    nunit_case,
    robot,
    robot_test,
    rspec,
    scenario,
    xunit,
    xunit_test,
)
from adapters.samples import items, results, told, write

from qagate.model.errors import Unreadable

RETRIED = ng_method("SKIP", more='retried="true"', thrown="AssertionError")
MERGED = '*HTML* <span class="old-status">Old status:</span> <span class="{}">…</span><br>timed out'
BROKEN_HOOK = {"result": {"status": "failed", "error_message": "locked"}}
RUN_HOOK = {"testRunHookFinished": {"result": {"status": "FAILED", "message": "locked"}}}
TWICE = mocha_test(err={"message": "done() called multiple times"})
HOOK = mocha_test('"before each" hook: open for "a"', err={"message": "locked"})
NOT_TIMED = {key: value for key, value in mocha_test(speed="fast").items() if key != "duration"}


def ruby(*statuses, **more):
    return scenario(*statuses, glue="features/steps.rb:1", **more)


def each(name, build, **words):
    """A case for each word of a format, from lists of them by the status that they give."""
    return {f"{name}: {word}": (build(word), status) for status in words for word in words[status].split(",")}


# A report, its statuses and notices in order, and perhaps a cause that one of them must give.
OUTCOMES = {
    **each(
        "nunit",
        lambda word: nunit(nunit_case(word)),
        passed="Passed,Warning",
        failed="Failed,Failed(Error),Odd",
        skipped="Skipped,Skipped:Ignored,Inconclusive",
    ),
    **each(
        "nunit 2",
        lambda word: nunit2(f'result="{word}"'),
        passed="Success",
        failed="Failure,Error,NotRunnable,Cancelled",
        skipped="Ignored,Skipped,Inconclusive",
    ),
    "nunit: skipped as invalid": (nunit(nunit_case("Skipped", more='label="Invalid"')), "failed"),
    "nunit: Unity's retry": (nunit(nunit_case(body='<property name="retryIteration" value="1"/>')), "flaky"),
    "nunit: a suite fails for its child": (
        nunit(nunit_case("Failed"), suite='result="Failed" site="Child"', run='result="Failed" failed="1"'),
        "failed",
    ),
    "nunit: teardown beside a failed test": (
        nunit(failure("locked"), nunit_case("Failed"), suite='result="Failed" site="TearDown"'),
        "failed failed",
        "locked",
    ),
    "nunit: did not load": (
        nunit(failure("no such file"), suite='result="Failed" label="Invalid"'),
        "failed",
        "no such file",
    ),
    "nunit: cancelled": (
        nunit(nunit_case(), run='result="Failed" label="Cancelled"'),
        "passed run-incomplete",
    ),
    "nunit: only the run failed": (nunit(nunit_case(), run='result="Failed(Child)"'), "passed run-failed"),
    "nunit: totals claim more": (nunit(nunit_case(), run='failed="1"'), "passed run-failed"),
    "nunit 2: teardown, with no message": (nunit2(suite='result="Failure"'), "passed failed"),
    "nunit 2: set-up's cause": (
        nunit2(
            'result="Failure"',
            failure("TestFixtureSetUp failed in Pay"),
            suite='result="Error"',
            before=failure("locked"),
        ),
        "failed",
        "locked",
    ),
    "nunit 2.4: failed": (nunit2('executed="True" success="False"'), "failed"),
    "nunit 2.4: not run": (nunit2('executed="False"'), "skipped"),
    **each(
        "xunit", lambda word: xunit(xunit_test(word)), passed="Pass", failed="Fail,Odd", skipped="Skip,NotRun"
    ),
    "xunit: cleanup": (
        xunit(
            xunit_test(),
            errors=f'<error type="fatal">{failure("locked")}</error>',
            totals='total="1" errors="1"',
        ),
        "failed passed",
        "locked",
    ),
    "xunit: totals claim more": (xunit(xunit_test(), totals='total="1" errors="1"'), "passed run-failed"),
    "xunit: an assembly never ended": (xunit(xunit_test(), totals=""), "passed run-incomplete", "Shop.dll"),
    "xunit 1: a fixture": (
        f'<assembly total="1"><class name="Pay">{failure("locked")}{xunit_test()}</class></assembly>',
        "failed passed",
        "locked",
    ),
    **each(
        "testng",
        lambda word: ng(ng_method(word)),
        passed="PASS",
        failed="FAIL,SUCCESS_PERCENTAGE_FAILURE,Odd",
        skipped="SKIP",
    ),
    "testng: an expected exception": (ng(ng_method(thrown="IOException")), "passed"),
    "testng: set-up passed": (ng(ng_method(name="open", more='is-config="true"'), ng_method()), "passed"),
    "testng: set-up failed": (
        ng(ng_method("FAIL", name="open", more='is-config="true"', thrown="Locked"), ng_method("SKIP")),
        "failed skipped",
        "Locked: no",
    ),
    "testng: retried and passed": (ng(RETRIED, RETRIED, ng_method()), "flaky", "AssertionError"),
    "testng: retried within a millisecond": (ng(ng_method(), RETRIED), "flaky"),
    "testng: retried and failed": (ng(RETRIED, ng_method("FAIL"), failed=1), "failed"),
    "testng: retried and skipped": (ng(RETRIED, ng_method("SKIP")), "failed"),
    "testng: retried and no more": (ng(RETRIED), "failed"),
    "testng 6: retried": (ng(ng_method("SKIP", thrown="AssertionError"), ng_method()), "flaky"),
    "testng: one row failed": (ng(ng_method("FAIL", 1), ng_method("PASS", 2)), "failed passed"),
    "testng: one row skipped": (
        ng(ng_method("SKIP", "Card@1a2b3c", thrown="SkipException"), ng_method("PASS", "Card@4d5e6f")),
        "skipped passed",
    ),
    "testng: within its success percentage": (
        ng(ng_method(), ng_method("SUCCESS_PERCENTAGE_FAILURE")),
        "flaky",
    ),
    "testng: its data provider threw": (
        ng(ng_method("SKIP", thrown="IOException", trace="at Helper.invokeDataProvider")),
        "failed",
    ),
    "testng: totals claim more": (ng(ng_method(), failed=1), "passed run-failed"),
    **each("robot", lambda word: robot(robot_test(word)), passed="PASS", failed="FAIL,Odd", skipped="SKIP"),
    "robot: a failure that was caught": (robot(robot_test(body=keyword(body=keyword("FAIL")))), "passed"),
    "robot: a branch not taken": (
        robot(robot_test(body=f"<if><branch>{keyword('NOT RUN')}</branch></if>")),
        "passed",
    ),
    "robot: dry run": (
        robot(robot_test(name="B"), robot_test(body=keyword(body=keyword("NOT RUN")))),
        "skipped skipped",
    ),
    "robot: suite teardown failed": (
        robot(robot_test(), robot_test("SKIP"), keyword("FAIL", 'type="TEARDOWN"', "locked"), failed=1),
        "failed skipped",
        "locked",
    ),
    "robot: suite teardown skipped": (robot(robot_test(), keyword("SKIP", 'type="TEARDOWN"')), "skipped"),
    "robot: a failure caught in the teardown": (
        robot(robot_test(), keyword(more='type="TEARDOWN"', body=keyword("FAIL"))),
        "passed",
    ),
    "robot: rebot has applied the teardown": (
        robot(robot_test(), keyword("FAIL", 'type="TEARDOWN"'), generator="Rebot 7.1"),
        "passed",
    ),
    "robot: merged with a failure": (robot(robot_test(text=MERGED.format("fail"))), "flaky", "…\ntimed out"),
    "robot: merged with a pass": (robot(robot_test(text=MERGED.format("pass"))), "passed"),
    "robot: a file did not load": (
        robot(robot_test(), errors="<msg>Error in file '/ci/b.robot' on line 1: no</msg>"),
        "failed passed",
    ),
    "robot: a test logged an error": (robot(robot_test(), errors='<msg level="ERROR">no</msg>'), "passed"),
    "robot: totals claim more": (robot(robot_test(), failed=1), "passed run-failed"),
    "robot 3: not critical": (robot(robot_test("FAIL", more='critical="no"')), "skipped"),
    "failsafe: timed out": (failsafe(more='timeout="true"'), "run-incomplete"),
    "failsafe: the JVM died": (failsafe(text="the fork exited"), "run-failed", "the fork exited"),
    "failsafe: only a code": (failsafe(more='result="255"'), "run-failed"),
    "failsafe: failures": (failsafe(2), "run-incomplete", "2 failures"),
    "failsafe: no tests": (failsafe(more='result="254"'), ""),
    **each(
        "cucumber",
        lambda word: cucumber(scenario("passed", word)),
        passed="passed",
        failed="failed,undefined,ambiguous,error,hook_error,unknown",
        skipped="skipped,pending,pending_warn,untested",
    ),
    "cucumber: undefined after pending": (
        cucumber(scenario("pending", "undefined")),
        "failed",
        "`it works` has the status `undefined`",
    ),
    "cucumber: a step with no result": (cucumber(scenario("passed", None)), "failed"),
    "cucumber: no steps": (cucumber(scenario()), "skipped"),
    "cucumber: after hook": (
        cucumber(scenario("passed", after=[BROKEN_HOOK])),
        "failed",
        "a hook failed: locked",
    ),
    "cucumber: a background is the next scenario's": (
        cucumber(scenario("failed", type="background"), scenario("skipped"), scenario("passed", line=9)),
        "failed passed",
    ),
    "cucumber: ends in a failed background": (cucumber(scenario("failed", type="background")), "failed"),
    "cucumber: Ruby retried": (cucumber(ruby("failed"), ruby("passed")), "flaky"),
    "cucumber: Ruby retried in vain": (cucumber(ruby("failed"), ruby("failed")), "failed"),
    "cucumber: namesakes are no retry": (cucumber(ruby("failed"), ruby("passed", line=9)), "failed passed"),
    "cucumber: a second browser is no retry": (
        cucumber(scenario("failed"), scenario("passed")),
        "failed passed",
    ),
    "behave: not run": (cucumber(scenario(None, status="skipped")), "skipped"),
    "behave: a scenario's hook": (cucumber(scenario("passed", status="hook_error")), "failed"),
    "behave: that, before a rule": (
        cucumber(
            scenario("passed"),
            scenario(None, type="background", status="hook_error"),
            scenario("passed", line=9),
        ),
        "failed passed",
    ),
    "behave: a feature's hook": (cucumber(scenario("passed"), status="hook_error"), "passed failed"),
    "behave: a feature fails for its scenario": (cucumber(scenario("failed"), status="failed"), "failed"),
    **each(
        "messages",
        lambda word: messages(f"PASSED {word}"),
        passed="PASSED",
        failed="FAILED,UNDEFINED,AMBIGUOUS,UNKNOWN",
        skipped="SKIPPED,PENDING",
    ),
    "messages: a hook": (messages("FAILED SKIPPED"), "failed", "a hook failed"),
    "messages: a step never ended": (messages("PASSED"), "failed", "`it works`"),
    "messages: steps with no words": (
        messages("PASSED FAILED").replace('"steps"', '"lost"'),
        "failed",
        "step 1 failed",
    ),
    "messages: retried": (messages("PASSED FAILED", "PASSED PASSED"), "flaky"),
    "messages: retried unannounced": (messages("PASSED FAILED", "PASSED PASSED", says_retry=False), "flaky"),
    "messages: retried in vain": (messages("PASSED FAILED", "PASSED FAILED"), "failed"),
    "messages: retried and skipped": (messages("PASSED FAILED", "SKIPPED SKIPPED"), "failed"),
    "messages: never started": (messages(), "run-incomplete", "pay.feature::Cards::a"),
    "messages: a run's hook": (
        messages("PASSED PASSED", last=[RUN_HOOK], end={"success": False}),
        "passed failed",
        "locked",
    ),
    "messages: a file did not parse": (
        messages("PASSED PASSED", last=[{"parseError": {"message": "odd"}}]),
        "passed failed",
        "odd",
    ),
    "messages: strict": (messages("PASSED PENDING", end={"success": False}), "skipped run-failed", "pending"),
    "messages: the run threw": (
        messages("PASSED PASSED", end={"success": False, "exception": {"message": "locked"}}),
        "passed run-failed",
        "locked",
    ),
    "messages: a killed run, and then a whole one": (
        messages("PASSED PASSED").rpartition('{"testRunF')[0] + messages("PASSED PASSED"),
        "passed run-incomplete passed",
    ),
    **each(
        "rspec", lambda word: rspec(example(word)), passed="passed", failed="failed,odd", skipped="pending"
    ),
    "rspec: expected to fail": (
        rspec(example("pending", exception={"class": "E", "message": "no"})),
        "skipped",
        "E: no",
    ),
    "rspec: exit in an example": (rspec(example("")), "failed", "never finished"),
    "rspec: did not load": (
        rspec(said=["Run options: x", "\nAn error occurred while loading a.rb.\nlocked"], errors=1),
        "failed",
        "locked",
    ),
    "rspec: an error in other words": (
        rspec(example(), said=["locked"], errors=1),
        "passed failed",
        "locked",
    ),
    "rspec: totals claim more": (rspec(example(), failures=1), "passed run-failed"),
    "mocha: pending": (mocha(pending=[mocha_test()]), "skipped"),
    "mocha: retried": (mocha([mocha_test(currentRetry=1)]), "flaky"),
    "mocha: retried in vain": (mocha(failures=[mocha_test(currentRetry=1)]), "failed"),
    "mocha: passed and then failed": (mocha([TWICE], [TWICE, TWICE], tests=[TWICE]), "failed", "multiple"),
    "mocha: namesakes": (mocha([mocha_test()], [TWICE], [mocha_test(duration=0)]), "passed failed skipped"),
    "mocha: a hook": (mocha([mocha_test()], [HOOK], tests=[mocha_test()]), "passed failed", "locked"),
    "mocha: a list says more": (mocha([mocha_test(speed="fast")], tests=[mocha_test()]), "passed"),
    "mocha: in no list": (mocha(tests=[mocha_test()]), "failed"),
    "mocha: dry run": (mocha([NOT_TIMED]), "skipped"),
    **each(
        "libtest",
        lambda word: libtest((word, "a")),
        passed="ok",
        failed="failed,odd",
        skipped="ignored,allowed_failure",
    ),
    "libtest: slow": (libtest(("timeout", "a"), ("ok", "a")), "passed"),
    "libtest: over its limit": (
        libtest(("failed", "a", {"reason": "time limit"}), end="failed"),
        "failed",
        "time limit",
    ),
    "libtest: a benchmark": (libtest(("started", "a"), {"type": "bench", "name": "a"}), "passed"),
    "libtest: output among the events": (
        "  Running tests\n" + libtest("{ odd", 'hi{"type": "test", "event": "failed"}', {"type": "report"}),
        "failed",
    ),
    "libtest: aborted": (
        libtest(("ok", "a"), ("started", "imports"), end=None),
        "passed run-incomplete",
        "imports",
    ),
    "libtest: aborted, and then another binary": (
        libtest(("started", "a"), end=None) + libtest(("ok", "a")),
        "passed run-incomplete",
    ),
    "libtest: only the suite failed": (libtest(("ok", "a"), end="failed"), "passed run-failed"),
    "libtest: nextest retried": (libtest(("started", "shop::pay$a"), ("ok", "shop::pay$a#2")), "flaky"),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_outcomes(tmp_path, name):
    report, expected, *causes = OUTCOMES[name]
    path = write(tmp_path, report)
    assert told(path) == expected
    for cause in causes:
        assert any(cause in (item.message or "") for item in items(path))


def doc_test(word, line):
    return word, f"src\\lib.rs - total (line {line})"


IDS = {
    "nunit": (
        nunit(nunit_case(name="A(1.5)"), nunit_case(name="A(1.5)")),
        ["Shop.Pay::A(1.5)", "Shop.Pay::A(1.5)[#2]"],
    ),
    "nunit 2": (nunit2(name="A(1.5)"), ["Shop.Pay::A(1.5)"]),
    "xunit": (
        xunit(xunit_test(), xunit_test(name="pays"), xunit_test(name="pays", method="B")),
        ["Shop.Pay::A", "Shop.Pay::A::pays", "Shop.Pay::B::pays"],
    ),
    "testng rows": (
        ng(
            ng_method("PASS", 1, "a@decade.example"),
            ng_method("PASS", "Card@1a2b3c"),
            ng_method("PASS", "Card@4d5e6f"),
        ),
        ["shop.Pay::a[1, a@decade.example]", "shop.Pay::a[Card]", "shop.Pay::a[Card][#2]"],
    ),
    "testng repeats and a factory": (
        ng(ng_method(), ng_method(), ng_method(instance="4d5e6f")),
        ["shop.Pay::a", "shop.Pay::a", "shop.Pay::a[#2]"],
    ),
    "robot": (robot(robot_test(), robot_test()), ["Shop::Pay::A", "Shop::Pay::A[#2]"]),
    "cucumber": (
        cucumber(scenario("passed"), scenario("passed", line=9)),
        ["features/pay.feature::a", "features/pay.feature::a[#2]"],
    ),
    "messages": (
        messages("PASSED PASSED", rows=("1", "2")),
        ["pay.feature::Cards::a[1]", "pay.feature::Cards::a[2]"],
    ),
    "rspec": (
        rspec(example(name="Pay is #<Card:0x00007f12ab34cd56>"), example(name="Pay example at ./a.rb:7")),
        ["spec/pay_spec.rb::Pay is #<Card>", "spec/pay_spec.rb::Pay"],
    ),
    "mocha": (
        mocha([mocha_test()] * 2, [HOOK]),
        ["pay.js::Pay::a", "pay.js::Pay::a[#2]", 'pay.js::Pay::"before each" hook: open'],
    ),
    "libtest": (
        libtest(("ok", "a")) + libtest(("ok", "a"), doc_test("ok", 7)),
        ["a", "a[#2]", "src/lib.rs - total"],
    ),
}


@pytest.mark.parametrize(("report", "expected"), IDS.values(), ids=IDS)
def test_ids(tmp_path, report, expected):
    assert [result.test for result in results(write(tmp_path, report))] == expected


def row(status, step, line, name="a"):
    return scenario(status, name=name, step=step, step_line=4, line=line)


MOVED = {
    "cucumber rows": (
        cucumber(row("passed", "pay 1", 7), row("failed", "pay 2", 8)),
        cucumber(row("failed", "pay 2", 17), row("passed", "pay 1", 18)),
    ),
    "behave rows": (
        cucumber(row("passed", "pay 1", 7, "a -- @1.1 "), row("failed", "pay 2", 8, "a -- @1.2 ")),
        cucumber(row("failed", "pay 2", 7, "a -- @1.1 "), row("passed", "pay 1", 8, "a -- @1.2 ")),
    ),
    "rspec in random order": (
        rspec(example(position="1:2"), example("failed", position="1:10")),
        rspec(example("failed", position="2:10"), example(position="2:2")),
    ),
    "doc tests": (
        libtest(doc_test("ok", 9), doc_test("failed", 10)),
        libtest(doc_test("failed", 31), doc_test("ok", 30)),
    ),
}


@pytest.mark.parametrize("reports", MOVED.values(), ids=MOVED)
def test_a_test_that_moves_keeps_its_id(tmp_path, reports):
    before, after = ({one.test: one.status for one in results(write(tmp_path, text))} for text in reports)
    assert before == after
    assert len(before) == 2


TAGS = ("A-1", "scenario:A-2", "level:L2")
NAMED = (("Category", "A-1"), ("scenario", "A-2"), ("level", "L2"))
PROPERTIES = [f'<property name="{name}" value="{value}"/>' for name, value in NAMED]
LABELLED = {
    "nunit": nunit(*PROPERTIES[:2], nunit_case(body=PROPERTIES[2])),
    "nunit 2": nunit2(before='<category name="A-1"/>', body="".join(PROPERTIES[1:])),
    "xunit": xunit(xunit_test(body="".join(PROPERTIES).replace("property", "trait"))),
    "testng": ng(ng_method(), groups=TAGS),
    "robot": robot(
        robot_test(body=keyword(body="<tag>A-9</tag>") + "".join(f"<tag>{tag}</tag>" for tag in TAGS))
    ),
    "robot 3": robot(robot_test(body=f"<tags>{''.join(f'<tag>{tag}</tag>' for tag in TAGS)}</tags>")),
    "cucumber": cucumber(scenario("passed", tags=[{"name": f"@{tag}"} for tag in TAGS])),
    "behave": cucumber(scenario("passed", tags=TAGS[1:]), tags=TAGS[:1]),
    "messages": messages("PASSED PASSED", tags=[f"@{tag}" for tag in TAGS]),
}


@pytest.mark.parametrize("report", LABELLED.values(), ids=LABELLED)
def test_labels(tmp_path, report):
    (result,) = results(write(tmp_path, report))
    assert (result.tags, result.scenarios, result.level) == (("A-1",), ("A-2",), "L2")


@pytest.mark.parametrize(
    "name", ["nunit 3", "nunit 2", "xunit", "testng", "robot", "cucumber-messages", "mocha"]
)
def test_dates(tmp_path, name):
    assert [result.time for result in results(write(tmp_path, FRAMEWORK_REPORTS[name][0]))] == [SECONDS]


@pytest.mark.parametrize(
    "report", [xunit(xunit_test()), nunit2('result="Success" time="0,5"')], ids=["xunit", "nunit"]
)
def test_a_decimal_comma(tmp_path, report):
    assert [result.duration for result in results(write(tmp_path, report))] == [0.5]


def test_a_testng_row_answers_to_its_methods_id(tmp_path):
    report = ng(ng_method("PASS", 1), ng_method(name="b"))
    assert [one.former_id for one in results(write(tmp_path, report))] == ["shop.Pay::a", None]


def test_a_long_testng_parameter_leaves_no_part_of_a_secret_in_the_id(tmp_path):
    rows = (ng_method("PASS", start * 190 + "tweety-is-yellow") for start in "ab")
    first, second = (one.test for one in results(write(tmp_path, ng(*rows))))
    assert "tweety" not in first + second
    assert first.partition("]")[0] != second.partition("]")[0]


def test_each_named_test_of_a_testng_suite_is_an_env(tmp_path):
    report = ng(ng_method(), tests=("Surefire test", "chrome", "firefox"))
    assert [one.env for one in results(write(tmp_path, report))] == [
        {},
        {"test": "chrome"},
        {"test": "firefox"},
    ]


REFUSED = {
    "testng in fragments": ('<testng-results><suite url="a.xml"/></testng-results>', "other files"),
    "libtest cut as a binary starts": (libtest(("ok", "a")) + '{ "ty', "not whole"),
    "messages with a line lost": (
        messages("PASSED PASSED").replace('testCaseStarted"', 'lost"'),
        "names nothing",
    ),
}


@pytest.mark.parametrize(("report", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals(tmp_path, report, cause):
    with pytest.raises(Unreadable, match=cause):
        items(write(tmp_path, report))
