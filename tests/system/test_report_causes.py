"""The HTML report of a run with several causes, and of runs with none, in a real browser."""

import pytest
from browser import NEEDS_CHROMIUM, render, shown
from harness import read_json, wait_until
from services.lab import Lab

pytestmark = NEEDS_CHROMIUM

# `header` differs in two operations, `mail` sends one too many after a long reply, and `loses` forgets in a crash.
SHOP = """
    def has(bug): return new and bug in env.get("BUGS", "")
    def buy():
        append("bought", "x")
        return {"version": 1 + 4 * has("header")}
    def look(): return {"version": 1 + 4 * has("header")}
    def send_the_monthly_newsletter(to):
        for kind in ["letter"] * 30 + ["copy"] * (has("mail") and read("bought") != ""): notify(kind, to=to)
        return {f"line {n}": n for n in range(60)}
    def closed(): raise PermissionError("closed")
    def rare(n):
        if n < 9: raise ValueError()
    def bought(): return len(read("bought"))
    def wipe(): write("bought", "")
    if has("loses"): wipe()
"""
OPERATIONS = {"buy": {}, "look": {}, "send_the_monthly_newsletter": {"args": {"to": ["somebody@example.com"]}}}


def shop(folder, bugs, expect, operations=None):
    lab = Lab(folder)
    keys = {"faults": {"crash": {"kind": "crash"}}, "state": {"bought": {"send": "bought"}}, "story": {"linger": "0s"}}
    lab.plan(
        SHOP, OPERATIONS | (operations or {}), service={"wipe": {"send": "wipe"}}, setup=[{"op": "bought"}], **keys
    )
    return lab.fuzz(expect=expect, stories=25, length=10, attempts=1, env={"BUGS": bugs})


@pytest.fixture(scope="module")
def red(tmp_path_factory):
    folder = tmp_path_factory.mktemp("red")
    return render(folder, shop(folder, "header mail loses", 1, {"bought": {"weight": 0}}))


def finding_at(report, path):
    return next(one for one in read_json(report.with_name("result.json"))["findings"] if one["path"].startswith(path))


def open_finding(page, report, path, **options):
    page.open(f"{report.as_uri()}#{finding_at(report, path)['id']}", **options)


def title(page):
    return page.each("article h2")[0]


def is_inside(inner, outer):
    return outer["top"] <= inner["top"] and inner["bottom"] <= outer["bottom"]


def test_a_red_run_leads_with_its_causes_gravest_first(page, red):
    page.open(red.as_uri())
    assert page.each("nav h2") == ["3 causes"] and "Read from the top" in page.each("nav p")[0]
    entries = page.each("nav .cause")
    assert "one more call (copy)" in entries[0] and "effects" in entries[0]
    assert all("seen in " in entry for entry in entries) and sum("2 findings" in entry for entry in entries) == 1
    assert "new" not in page.each(".tag")
    assert page.box("nav")["top"] < 150


def test_a_finding_after_a_crash_is_in_the_grid_under_crash(page, red):
    page.open(red.as_uri())
    rows = page.each("#grid tr", "[...one.cells].map((cell) => cell.querySelector('a')?.hash ?? cell.textContent)")
    assert (rows[0][2], rows[1][0]) == ("crash", "(the fault itself)")
    assert rows[1][2] == "#" + finding_at(red, ".state")["id"]


def test_the_extra_call_is_marked_and_in_view(page, red):
    open_finding(page, red, ".effects")
    marked = "".join(page.each("#panes .new .mismatch"))
    assert "copy" in marked and "letter" not in marked
    assert [line.strip() for line in page.each("#panes .old .mismatch")] == ["(no such item)"]
    for side in ("old", "new"):
        assert is_inside(page.box(f"#panes .{side} .mismatch"), page.box(f"#panes .{side} pre"))


def test_an_event_with_a_known_difference_says_why_that_does_not_count(page, red):
    open_finding(page, red, ".effects")
    page.click(".step.passed")
    assert shown(page) == "buy"
    assert page.each("#passed p")[0].startswith(".outcome.value.version differs, and does not count here: it is ")
    assert [line.strip() for line in page.each("#panes .known")] == ['"version": 1', '"version": 5']


def test_set_up_events_are_folded_until_they_are_asked_for(page, red):
    page.open(red.as_uri())
    assert "bought" not in page.each(".step code")
    page.click("#setup")
    assert "bought" in page.each(".step code")


def test_an_unknown_id_is_no_finding(page, red):
    page.open(f"{red.as_uri()}#deadbeef")
    assert (title(page), page.each("nav [aria-current=true]")) == ("No such finding", [])


def test_back_returns_to_the_finding_before(page, red):
    page.open(red.as_uri())
    titles = [title(page)]
    for choose in (lambda: page.click("li:nth-child(2) .cause"), lambda: page.press("j")):
        choose()
        titles.append(wait_until(lambda: title(page) not in titles and title(page)))
    for earlier in reversed(titles[:-1]):
        page.evaluate("history.back()")
        wait_until(lambda earlier=earlier: title(page) == earlier)
        assert earlier in page.each("nav [aria-current=true]")[0]


def test_a_narrow_window_wraps_words_and_not_letters(page, red):
    page.open(red.as_uri(), width=400)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert min(page.each(".grow", "one.offsetWidth")) > 150


def test_a_double_click_chooses_the_event_under_the_pointer(page, red):
    open_finding(page, red, ".state", width=400)
    page.evaluate("document.querySelector('.track').scrollIntoView({block: 'center'})")
    point = page.middle(".step.first")
    point["x"] -= page.box(".step.first")["width"]
    for count in (1, 2):
        page.click_at(point, count)
        assert shown(page).startswith("enable crash")


def test_the_keyboard_alone_gets_to_each_finding_and_copies_its_command(page, red):
    page.open(red.as_uri())
    for key in "jjk":
        page.press(key)
        assert page.each("nav [aria-current=true]", "one === document.activeElement") == [True]
    page.press("Tab", windowsVirtualKeyCode=9)
    assert page.evaluate("document.activeElement.id") == "copy"
    page.press("Enter", text="\r")
    assert page.each("#copy") == ["Copied"]


def test_headings_stay_tiles_keep_their_words_and_dots_can_be_hit(page, red):
    open_finding(page, red, ".effects", height=150)
    assert (
        page.each(".step code", "one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight").count(
            False
        )
        == 0
    )
    page.evaluate("document.querySelector('#grid .scroll').scrollTop = 60")
    assert page.evaluate("document.querySelector('#grid .scroll').scrollTop") > 0
    assert is_inside(page.box("#grid th[scope=col]"), page.box("#grid .scroll"))
    dots = page.each("#grid a, #timeline circle", "one.getBoundingClientRect().toJSON()")
    assert min(dot["width"] for dot in dots) >= 24
    for at, one in enumerate(dots):
        assert all(abs(one["x"] - other["x"]) >= 24 or abs(one["y"] - other["y"]) >= 24 for other in dots[:at])


def test_the_choice_of_dark_is_kept(page, red):
    page.open(red.as_uri(), "light")
    page.click("#theme")
    page.open(red.as_uri(), "light")
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_a_green_run_begins_with_what_worked_least(page, tmp_path):
    more = {"bought": {"weight": 0}, "closed": {}, "rare": {"args": {"n": list(range(10))}}}
    result = shop(tmp_path, "", 0, more)
    result["coverage"]["operations"]["rare"] |= {"tried": 335, "worked": 56}
    page.open(render(tmp_path, result).as_uri())
    assert page.box("#exercised")["top"] < 150
    idle, weak = page.each(".use.warn")
    assert idle.startswith("closed") and "Never worked" in idle and "PermissionError" in idle
    assert "56 of 335" in weak and "only 16%" in weak
    crashes = result["coverage"]["faults"]["crash"]["worked"]
    assert crashes > 0 and f"crash fault{crashes} of {crashes}" in page.each(".use")


def test_flaky_and_fixed_findings_are_called_so(page, red, tmp_path):
    result = read_json(red.with_name("result.json"))
    for finding in result["findings"]:
        finding |= {"flaky": True, "attempted": 5, "reproduced": 2, "history": "still there"}
    result["fixed"] = [{"id": id, "attempted": 5, "group": "g1111aaaa"} for id in ("1111aaaa", "2222bbbb")]
    page.open(render(tmp_path, result).as_uri())
    assert {"flaky", "still there"} <= set(page.each("article .tag"))
    assert "attempted 5 / reproduced 2" in page.each("article")[0]
    assert "fixed together: 1111aaaa, 2222bbbb" in page.each("#remarks")[0]
    page.open(f"{(tmp_path / 'report.html').as_uri()}#2222bbbb")
    assert "has been fixed" in page.each("#missing")[0]
