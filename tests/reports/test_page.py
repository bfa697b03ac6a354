"""The HTML report in a real browser."""

from dataclasses import replace
from itertools import pairwise

import chromium
import pytest
from playwright.sync_api import expect
from reports.decisions import HOSTILE, judged

from qagate.render import formats

pytestmark = pytest.mark.skipif(not chromium.PROGRAM, reason="Chromium is not installed")

SEARCH = "#map [type=search]"
LAPTOP, PHONE = {"width": 1280, "height": 620}, {"width": 375, "height": 620}

# The lowest ratio, as WCAG reckons it, of any text's colour to what is behind it.
LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const light = (...colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
  const texts = [...document.querySelectorAll("body *")].filter(
    (e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()));
  const ratios = texts.map((e) => light(getComputedStyle(e).color) / light(...behind(e)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as launched:
        yield launched


@pytest.fixture
def show(browser, tmp_path):
    """Opens a decision's page, and fails the test if it logs an error or asks for anything."""
    pages, trouble = [], []

    def opened(decision, fragment="", **options):
        path = tmp_path / "report.html"
        path.write_text(formats.render(decision, "html"), encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.set_default_timeout(60_000)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda asked: asked.url.startswith(path.as_uri()) or trouble.append(asked.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not trouble


def listed(page):
    return page.locator(".map tbody tr:visible th b").all_inner_texts()


def cells(page):
    return [chip.get_attribute("title") for chip in page.locator(".map button:visible").all()]


def tick(page, *names):
    for name in names:
        page.locator("#map").get_by_label(name, exact=True).check()


def test_with_scripts_off_it_shows_the_verdict_the_blockers_and_the_map(show, showcase):
    page = show(showcase, java_script_enabled=False)
    assert page.inner_text("h1").split() == ["✗", "BLOCK"]
    assert page.locator("h2").first.inner_text() == "Blockers"
    assert "src/pay/refund.py has changed since" in page.inner_text("#blockers")
    assert listed(page) == ["PAY-01", "PAY-02", "AUTH-02", "AUTH-01", "AGT-01", "CART-01", "CART-02"]
    assert page.locator("input:visible, .control:visible").count() == 0


def test_a_pass_has_no_blockers(show, folder):
    page = show(judged(folder, {}, []))
    assert page.inner_text("h1").split() == ["✓", "PASS"]
    assert page.locator("#blockers, .block").count() == 0


def test_search_and_filters(show, showcase):
    page = show(showcase)
    searches = {"REFUND": ["PAY-01"], "test_rounding": ["CART-01"], "cart windows": ["PAY-02"], "zz": []}
    for words, expected in searches.items():
        page.fill(SEARCH, words)
        assert listed(page) == expected
    page.fill(SEARCH, "")
    for name, label, expected in [
        ("Show", "Blocking", ["PAY-01", "PAY-02"]),
        ("Show", "Waived", ["AUTH-02"]),
        ("Show", "Not proven", ["PAY-01", "PAY-02", "AUTH-02", "CART-02"]),
        ("Owner", "identity", ["AUTH-02", "AUTH-01"]),
    ]:
        page.get_by_label(name, exact=True).select_option(label=label)
        assert listed(page) == expected
        page.get_by_label(name, exact=True).select_option("")


def test_the_keyboard_reaches_a_cell_and_its_path(show, showcase):
    page = show(showcase)
    page.keyboard.press("/")
    expect(page.locator(SEARCH)).to_be_focused()
    page.locator("#map [name=level]").last.focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    path = page.inner_text("dialog")
    for part in ("PAY-02@E2E[os=windows]", "qagate.yaml:10", "scenarios.yaml:5", "run.jsonl:6", "found 0"):
        assert part in path
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    assert page.get_attribute(":focus", "title") == "PAY-02@E2E[os=windows]"


def test_a_link_opens_a_path(show, showcase):
    page = show(showcase, "#PAY-02@API%5Bos=linux%5D")
    assert "test_declined_card passed" in page.inner_text("dialog[open]")


def test_a_requirement_leads_to_its_evidence(show, showcase):
    page = show(showcase)
    page.locator("#trace .criterion", has_text="AC-7.1").get_by_role("button", name="stale").click()
    assert "run.jsonl:1" in page.inner_text("dialog[open]")
    assert "not verified" in page.locator(".trace", has_text="RISK-2").inner_text()
    assert "CART-01" in page.locator(".trace", has_text="src/cart/totals.py").inner_text()


def test_changes_are_not_traced_where_there_is_no_scenario(show, showcase):
    bare = replace(showcase, scenarios=(), obligations=(), requirements=(), risks=())
    assert bare.changes
    assert show(bare).locator("#trace").count() == 0


def test_a_log_finding_shows_its_timeline(show, showcase):
    page = show(showcase)
    finding = page.locator(".finding", has_text="log-cancel")
    finding.locator("summary").first.click()
    assert finding.locator(".timeline li").count() > 2
    assert finding.locator(".fault").inner_text().startswith("line 5")
    assert "5 events" in page.inner_text("#logs")


def test_marks_stand_where_their_figures_say(show, showcase):
    page = show(showcase)

    def at(plot, mark, name):
        return float(page.locator(f"{plot} >> nth=0 >> {mark}").get_attribute(name)[:-1])

    (figures,) = showcase.evals.values()
    paired = figures["paired"]
    zero = at(".forest", ".zero", "x1")
    unit = (zero - at(".forest", ".limit", "x1")) / 0.1
    drawn = [at(".forest", *mark) for mark in ((".value", "cx"), (".span", "x1"), (".span", "x2"))]
    expected = [paired["difference"], *paired["interval"]]
    assert [(x - zero) / unit for x in drawn] == pytest.approx(expected, abs=0.001)
    assert page.locator(".forest").count() == 1 + len(paired["slices"])

    rates = figures["arms"]["candidate"]["pass_hat"].values()
    heights = [at("figure:has-text('pass^k')", f".curves .arm0 circle >> nth={k}", "cy") for k in range(5)]
    assert [1 - y / 100 for y in heights] == pytest.approx(list(rates), abs=0.001)

    (measure,) = showcase.measures
    most, allowed = (at(".gauge", f".limit >> nth={n}", "x1") for n in range(2))
    unit = (most - allowed) / (450 - 1.1 * measure["baseline"]["value"])
    assert 450 + (at(".gauge", ".value", "cx") - most) / unit == pytest.approx(measure["value"], abs=1)


def test_both_themes_are_legible(show, showcase):
    page = show(showcase, color_scheme="dark")
    backgrounds = []
    for _ in range(2):
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.click("#theme")
    assert backgrounds == ["rgb(15, 19, 24)", "rgb(245, 246, 248)"]


def test_print_is_light_opens_findings_and_owns_up_to_a_filter(show, showcase):
    page = show(showcase, color_scheme="dark")
    page.fill(SEARCH, "refund")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.querySelector('.card')).background").startswith("rgb(255")
    assert page.evaluate("document.querySelector('#warnings .steps').checkVisibility()")
    expect(page.get_by_text("2 cells in 1 of 7 scenarios, filtered by text “refund”")).to_be_visible()
    expect(page.locator("nav")).to_be_hidden()


@pytest.mark.parametrize("width", [320, 860])
@pytest.mark.parametrize("name", ["showcase", "hostile"])
def test_it_fits_a_small_screen(show, request, name, width):
    page = show(request.getfixturevalue(name), viewport={"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_evidence_stays_text(show, hostile):
    page = show(hostile)
    page.click(".map button")
    for part in ("#blockers", ".map", "dialog", "#waivers", "#defects"):
        text = page.inner_text(part)
        assert "</script><img src=x onerror=alert(1)>" in text
        assert "\u202e" not in text
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_page_runs_no_script_but_its_own(browser, showcase):
    page = browser.new_page(offline=True)
    page.set_content(formats.render(showcase, "html").replace("<main", "<script>ran = 1</script><main"))
    assert page.evaluate("[typeof ran, typeof openPath]") == ["undefined", "function"]
    page.close()


def test_five_thousand_scenarios_cost_only_their_first_page(show, flood):
    page = show(flood)
    assert page.locator(".map tbody tr").count() == 50
    assert page.locator("*").count() < 2000
    page.click("#map .more")
    assert page.locator(".map tbody tr").count() == 250
    page.select_option("#map [name=show]", "block")
    assert page.inner_text("#map output").startswith("1,250 cells in 1,250 of 5,000 scenarios")
    page.fill(SEARCH, "s-4996")
    page.click(".map .block")
    assert page.inner_text("#path-id") == "S-4996@L2"
    assert "run a test that is named or tagged S-4996" in page.inner_text("dialog")


def test_each_blocker_of_a_flood_is_found_and_linked_to(show, flood):
    page = show(flood)
    assert page.inner_text("#blockers output") == "2,255 in all"
    for name in ("broken1004", "S-4996@L2"):
        page.fill("#blockers [type=search]", name)
        assert page.locator("#blockers .finding summary b").all_inner_texts() == [name]
    page = show(flood, "#block:test-failed:broken1004")
    expect(page.locator(".finding[open]", has_text="broken1004")).to_be_in_viewport()
    assert "too many like this" in page.locator(".finding[open]").last.inner_text()


def test_with_scripts_off_and_in_print_a_list_is_whole(show, folder):
    decision = judged(folder, {f"S-{n}": {} for n in range(60)}, [])
    assert len(listed(show(decision, java_script_enabled=False))) == 60
    page = show(decision)
    page.evaluate("addEventListener('beforeprint', () => rows = document.querySelectorAll('.map td').length)")
    page.pdf()
    assert (page.evaluate("rows"), len(listed(page))) == (60, 50)


@pytest.mark.parametrize(
    ("ticked", "words", "expected"),
    [
        pytest.param(["P0", "stale", "failed", "API"], "", ["PAY-01@API"], id="state and level of one cell"),
        pytest.param(["stale", "missing"], "", ["PAY-01@API", "AUTH-02@E2E", "CART-02@E2E"], id="two states"),
        pytest.param(["stale", "E2E"], "", [], id="not those of two cells in a row"),
        pytest.param([], "unit", ["AUTH-02@Unit", "AUTH-01@Unit", "CART-01@Unit"], id="a level, typed"),
        pytest.param([], "auth-02@e2e", ["AUTH-02@E2E"], id="an obligation's id"),
    ],
)
def test_the_map_is_filtered_to_cells(show, showcase, ticked, words, expected):
    page = show(showcase)
    tick(page, *ticked)
    page.fill(SEARCH, words)
    assert cells(page) == expected
    page.click("#map .clear")
    assert len(cells(page)) == len(showcase.obligations)


def test_a_typed_level_is_that_level_and_no_other_word(show, folder):
    either = {"levels": ["L1", "L3"], "any_level": True}
    scenarios = {"A-1": {"levels": ["L1"]}, "A-2": {"levels": ["L1", "L3"]}, "A-3": either}
    page = show(judged(folder, scenarios, [{"scenario": "A-1", "level": "L1", "test": "test_ssl3"}]))
    page.fill(SEARCH, "L3")
    assert cells(page) == ["A-2@L3", "A-3@L1|L3"]


def test_the_address_follows_a_cell_and_back_closes_it(show, showcase):
    page = show(showcase, permissions=["clipboard-read", "clipboard-write"])
    tick(page, "failed")
    page.click(".map button:visible")
    page.click("dialog .copy")
    expect(page.locator("dialog .copy")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == page.url
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_forward()
    page.click("#path-close")
    expect(page.locator("dialog")).to_be_hidden()
    assert page.url.endswith("#scenarios?map.state=failed")

    page = show(showcase, link[link.index("#") :])
    assert [page.inner_text("dialog[open] h2")] == cells(page) == ["PAY-02@E2E[os=windows]"]
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    assert page.url.endswith("#?map.state=failed")


@pytest.mark.parametrize("name", ["showcase", "hostile"])
def test_the_address_follows_a_finding(show, request, name):
    decision = request.getfixturevalue(name)
    page = show(decision)
    finding = page.locator("#blockers .finding").last
    finding.locator("summary").first.click()
    link, subject = page.url[page.url.index("#") :], finding.locator("b").first.inner_text()
    finding.locator("summary").first.click()
    assert page.url.endswith("#blockers")
    assert show(decision, link).locator(".finding[open] > summary b").last.inner_text() == subject


def test_a_scenario_may_be_named_like_a_section(show, folder):
    page = show(judged(folder, {"inputs": {}}, []))
    page.click(".map button")
    page.reload()
    assert page.inner_text("dialog[open] h2") == "inputs"


def test_controls_and_list_agree_after_leaving_and_coming_back(show, showcase):
    page = show(showcase)
    tick(page, "missing")
    page.fill(SEARCH, "cart")
    page.click("nav >> text=Inputs")
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("missing", exact=True)).to_be_checked()
    assert (page.input_value(SEARCH), cells(page)) == ("cart", ["CART-02@E2E"])


FRAMES = [line for n in range(20) for line in (f'  File "a{n}.py", line {n}', f"    `step`({n})")]
TRACEBACK = "\n".join(["Traceback (most recent call last):", *FRAMES, "KeyError: 'a  b' in `<cart>`"])


def failing(folder, linked, tests=1):
    row = {"status": "failed", "message": TRACEBACK} | ({"scenario": "A-1"} if linked else {})
    rows = [row | {"test": f"tests/checkout/test_cart.py::test_total_{n}"} for n in range(tests)]
    return judged(folder, {"A-1": {"title": "Totals add up"}} if linked else {}, rows)


@pytest.mark.parametrize("linked", [True, False])
def test_a_traceback_is_whole_and_headed_by_its_error(show, folder, linked):
    page = show(failing(folder, linked, 12))
    assert "failed: KeyError: 'a  b' in `<cart>`" in page.inner_text(".said")
    assert page.inner_text(".finding pre") == TRACEBACK
    assert "monospace" in page.locator("pre").first.evaluate("(pre) => getComputedStyle(pre).fontFamily")
    if linked:
        page.click(".map button")
        assert page.locator("dialog pre:visible").all_inner_texts() == [TRACEBACK]
    else:
        page.fill("[type=search]", "keyerror a19.py")
        assert page.inner_text("output").startswith("12 of 12")


def test_a_message_too_long_to_keep_shows_its_ends_and_the_cut(show, folder):
    message = TRACEBACK.replace("\n", "\n  a frame" * 2000 + "\n", 1)
    page = show(judged(folder, {}, [{"test": "deep", "status": "failed", "message": message}]))
    start, _, end = page.inner_text(".finding pre").partition("[… cut …]")
    assert message.startswith(start.strip())
    assert end.endswith(TRACEBACK.splitlines()[-1])
    assert "KeyError" in page.inner_text(".said")


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("name", ["showcase", "traceback"])
def test_the_first_blocker_and_its_next_step_need_no_scrolling(show, showcase, folder, name, screen):
    page = show(showcase if name == "showcase" else failing(folder, False, 12), viewport=screen)
    expect(page.locator("[data-label=next]").first).to_be_in_viewport(ratio=1)
    assert page.locator("header").bounding_box()["height"] < screen["height"] / 3


def test_findings_with_one_cause_are_one_card(show, folder):
    failure = {"test": "test_all", "status": "failed", "message": "no"}
    names = ["A-1", "A-2", "A-3"]
    page = show(
        judged(folder, {name: {} for name in names}, [failure | {"scenario": name} for name in names])
    )
    assert "1 blocker\n" in page.inner_text("header")
    assert "A-2, A-3" in page.inner_text(".finding")
    page.click("#blockers .more")
    assert page.locator("#blockers .finding > summary b").all_inner_texts() == names


@pytest.mark.parametrize("width", [320, 860, 1280])
@pytest.mark.parametrize("value", [400, 90_000, 1_500_000_000])
def test_axis_labels_are_whole_and_apart(show, folder, width, value):
    rows = [{"type": "measure", "name": "size", "value": value * n / 10} for n in range(1, 11)]
    decision = judged(folder, {}, rows, {"measures": [{"name": "size", "stat": "max", "max": value}]})
    page = show(decision, viewport={"width": width, "height": 700})
    card = page.locator(".figure").bounding_box()
    boxes = [label.bounding_box() for label in page.locator(".ticks text").all()]
    assert len(boxes) >= 2
    assert card["x"] <= boxes[0]["x"] < boxes[-1]["x"] + boxes[-1]["width"] <= card["x"] + card["width"]
    assert all(a["x"] + a["width"] < b["x"] or a["y"] + a["height"] <= b["y"] for a, b in pairwise(boxes))


def test_a_wide_map_scrolls_on_a_screen_and_wraps_on_paper(show, folder):
    levels = [f"integration{n}" for n in range(14)]
    page = show(judged(folder, {"A-1": {"levels": levels}}, []), viewport={"width": 900, "height": 700})
    hidden = "(box) => box.scrollWidth - box.clientWidth"
    assert page.locator("#map .scroll").evaluate(hidden) > 0
    assert "gradient" in page.locator("#map .scroll").evaluate(
        "(box) => getComputedStyle(box).backgroundImage"
    )
    page.set_viewport_size({"width": 690, "height": 700})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 690


def test_the_comparison_lists_each_test_that_differs(show, showcase):
    none = {"count": 0, "tests": []}
    figures = dict.fromkeys(["moved", "skipped", "newly_failing", "already_failing"], none) | {
        "base": {"name": "main", "commit": "a" * 40},
        "suites": [{"suite": "unit", "commit": "b" * 40}],
        "removed": {"count": 1, "tests": [HOSTILE]},
        "fixed": {"count": 1, "tests": ["test_mended"]},
        "added": {"count": 1200, "tests": [f"test_new_{n}" for n in range(1000)]},
    }
    section = show(replace(showcase, comparison=figures)).locator("#comparison")
    for part in ("as tested at bbbbbbb", "1 removed", "first 1,000 of the 1,200 added", "</script><img"):
        assert part in section.inner_text()
    section.get_by_role("searchbox").fill("fixed")
    assert section.locator("tbody th").all_inner_texts() == ["test_mended"]


def test_a_gate_of_checks_alone_counts_no_tests(show, folder):
    rows = [{"type": "measure", "name": "size", "value": 1}] * 10
    gate = {"provenance": "optional", "measures": [{"name": "size", "stat": "max", "max": 2}]}
    folder.put({"qagate.yaml": {"version": 1, "gates": {"release": gate}}, "run.jsonl": rows})
    page = show(folder.verify(no_git=True))
    assert "PASS" in page.inner_text("header")
    assert "passed" not in page.inner_text("header")


def test_a_sign_off_takes_the_width_of_a_phone(show, folder):
    signed = {
        "scenario": "A-1",
        "status": "passed",
        "by": "tester",
        "time": "2026-12-01",
        "commit": "9be39af",
        "actual": "it stopped",
    }
    page = show(judged(folder, {"A-1": {"manual": True}}, [signed]), viewport=PHONE)
    assert page.locator("#signoff .steps").bounding_box()["width"] > PHONE["width"] * 0.75
