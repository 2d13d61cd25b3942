"""The HTML report, in a real browser."""

import pytest
from browser import NEEDS_CHROMIUM, render, shown
from harness import ordeal, read_json, wait_until
from nightly import AWKWARD, SEVEN, awkward_run, story_for, tally_plan

pytestmark = NEEDS_CHROMIUM


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    plan = tally_plan(folder, faults={"crash": {"kind": "crash"}})
    events = ({"op": "add", "args": {"n": 1}}, {"fault": "crash"}, {"op": "read"}, {"clear": "crash"}, SEVEN)
    stories = (story_for(plan, *events), story_for(plan, {"op": "reset"}, name="other"))
    result = ordeal("replay", *stories, "--set", "new=seven,reset", "--attempts", 1, "--json", expect=1).json
    result["coverage"]["hits"] = {"met": 3, "unmet": 0}
    result["performance"] = {"within_budget": False, "slowdown": 3, "old_seconds": 1, "new_seconds": 3}
    return render(folder, result)


def test_it_opens_at_the_first_mismatch(page, report):
    page.open(report.as_uri())
    assert [entry.split(":")[0] for entry in page.each("nav .cause")] == ["1add", "2reset"]
    assert page.each(".step.first[aria-current=true] code") == ["add n=7"]
    assert [line.strip() for line in page.each("#panes .mismatch")] == ['"value": 7', '"value": 8']
    assert page.each("#command") == [f"ordeal replay {report.parent}/story.json"]
    page.click("#logs summary")
    assert "SIGKILL" in page.each("#logs .new pre", "one.innerText")[0]


def test_keys_and_mouse_step_through_events_and_findings(page, report):
    page.open(report.as_uri())
    page.press("ArrowLeft")
    assert shown(page) == "clear crash"
    page.click("#back")
    assert shown(page) == "read  (active: crash)"
    assert all('"down"' in pane for pane in page.each("#panes pre"))
    assert page.each("#panes .mismatch") == []
    page.press("ArrowRight")
    assert shown(page) == "clear crash"
    page.click(".step[title='add n=1']")
    assert shown(page) == "add n=1"
    page.press("m")
    assert shown(page) == "add n=7"
    page.press("j")
    assert shown(page) == "reset"
    page.click("nav a")
    wait_until(lambda: shown(page) == "add n=7")


def test_long_text_is_a_diff_with_the_change_marked(page, report, tmp_path):
    result = read_json(report.with_name("result.json"))
    text = "".join(f"line {n} of the <i>text</i>\n" for n in range(1, 500))
    result["findings"][0] |= {"old": text, "new": text.replace("line 250 of the", "line 250 of a")}
    page.open(render(tmp_path, result).as_uri())
    assert page.each(".diff mark") == ["the", "a"]
    assert page.each(".diff > .new") == ["+   250 line 250 of a <i>text</i>"]
    assert "line 100 " not in page.each(".diff")[0]


def test_a_link_opens_its_finding(page, report):
    second = read_json(report.with_name("result.json"))["findings"][1]["id"]
    page.open(f"{report.as_uri()}#{second}")
    assert shown(page) == "reset"
    page.click("#grid td a")
    wait_until(lambda: shown(page) == "add n=7")


def test_a_fault_spans_from_its_start_to_its_clear(page, report):
    page.open(report.as_uri())
    assert page.each(".span") == ["crash"]
    assert page.box(".span")["left"] == page.box(".step[title='enable crash']")["left"]
    assert page.box(".span")["right"] == page.box(".step[title='clear crash']")["right"]


def test_coverage_time_and_speed_have_their_places(page, report):
    page.open(report.as_uri())
    assert page.each(".goal") == ["met3 stories", "unmetnot reached"]
    assert page.each("#grid tr", "[...one.cells].map((cell) => cell.textContent)") == [
        ["", "no fault", "crash"],
        ["(the fault itself)", "–", "1"],
        ["add", "2", "1–"],
        ["read", "–", "1"],
        ["reset", "21", "–"],
    ]
    assert len(page.each("#timeline circle")) == 2
    assert page.each("#speed .tag") == ["over"]
    assert page.each(".status") == ["divergent"]


def test_it_is_light_or_dark_and_fits_a_phone(page, report):
    def background():
        return page.each("body", "getComputedStyle(one).backgroundColor")

    page.open(report.as_uri(), "light")
    light = background()
    page.open(report.as_uri(), "dark", width=390)
    assert background() != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.click("#theme")
    assert background() == light


def test_a_run_without_findings_says_why_it_is_inconclusive(page, tmp_path):
    result = {"ordeal": 1, "status": "inconclusive", "findings": [], "doubts": ["new never started"]}
    page.open(render(tmp_path, result).as_uri())
    assert page.each("#remarks pre") == ["inconclusive: new never started"]
    assert page.each("main") == []


def test_without_scripts_it_shows_the_terminal_report(page, report):
    page.call("Emulation.setScriptExecutionDisabled", value=True)
    page.open(report.as_uri())
    page.call("Emulation.setScriptExecutionDisabled", value=False)
    assert "divergence[recovery]" in page.each("#plain")[0]


def test_awkward_text_stays_text(page, tmp_path):
    page.open((awkward_run(tmp_path) / "report.html").as_uri())
    assert page.each("img") == []
    assert len(page.each("script")) == 2
    for place in ("article .difference", "#panes .new", "#logs .new", ".goal"):
        assert AWKWARD[:45] in page.each(place)[0]
    assert str(2**70) in page.each("#panes .new")[0]
