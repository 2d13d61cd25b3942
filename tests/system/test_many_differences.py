"""Sides that differ in many places at once, as after a change of framework."""

import json
import re

from services.lab import op

HEADERS = [f"x-{letter}" for letter in "abcdefgh"]
FRAMEWORKS = f"""
    count = [0]
    def reply(text, status=200):
        extra = "".join(name + ": 1\\r\\n" for name in {HEADERS} if new)
        return Raw(f"HTTP/1.1 {{status}} X\\r\\n{{extra}}Content-Length: {{len(text)}}\\r\\n\\r\\n{{text}}".encode())
    def add(request):
        count[0] += 1
        return reply("wrong" if new and count[0] == 3 else "right")
    def total(request): return reply(str(count[0]))
    def refuse(request):
        count[0] += new
        return reply("", 500 if new else 409)
"""


def frameworks(lab, operation):
    state = {"total": {"send": "GET /total"}}
    lab.plan(FRAMEWORKS, {operation: {"send": f"POST /{operation}"}}, driver="http", state=state)


def fuzz(lab, expect=1):
    return lab.fuzz(expect=expect, length=8, attempts=1)


def test_headers_are_one_finding_and_hide_nothing_behind_them(lab):
    frameworks(lab, "add")
    for _ in ("found", "found again in the output folder"):
        paths = {finding["path"] for finding in fuzz(lab)["findings"]}
        assert paths == {'.outcome.headers["x-a"]', ".outcome.body"}


def test_accepting_one_header_does_not_accept_the_others(lab):
    frameworks(lab, "add")
    first = lab.finds(attempts=1)
    lab.run("accept", lab.plan_file, first["id"], "--out", lab.out, "--why", "intended", expect=0)
    assert lab.finds(attempts=1)["path"] == '.outcome.headers["x-b"]'


def test_the_report_names_every_place(lab):
    frameworks(lab, "add")
    text = lab.run("replay", lab.story(op("add")), "--attempts", 1, expect=1).stdout
    assert "add: the header x-a is added" in text
    assert all(f'.outcome.headers["{name}"]' in text for name in HEADERS)


def test_state_that_differs_beside_a_status_is_not_called_matched(lab):
    frameworks(lab, "refuse")
    text = lab.run("replay", lab.story(op("refuse")), "--attempts", 1, expect=1).stdout
    assert "refuse: new fails where old refuses (409, now 500)" in text
    assert "diverged:    outcome, state" in text


def test_a_story_that_was_not_shrunk_says_so(lab):
    lab.plan("calls = []\ndef get(): return calls.append(1) or (new and len(calls) == 2)", "get")
    text = lab.run("fuzz", lab.plan_file, "--no-shrink", "--stories", 3, "--attempts", 1, expect=1).stdout
    assert "not shrunk" in text


def test_check_does_not_blame_the_plan_alone_for_what_it_never_chose(lab):
    lab.plan("def get(): return 1", {"get": {}, "never": {"when": "false"}})
    text = " ".join(lab.run("check", lab.plan_file, expect=0).stdout.split())
    assert "the operation never was never tried: it was not possible, or time ran out first" in text


def test_stories_go_on_past_ids_of_another_type_in_state(lab):
    script = "ids = []\ndef create(): ids.append('a' if new else 1)\ndef every(): return ids"
    keys = {"state": {"ids": {"send": "every"}}}
    lab.plan(script, "create", accept=[{"at": ".state.ids", "why": "ids are text now"}], **keys)
    accepting = fuzz(lab, expect=0)
    lab.plan(script, "create", compare=[{"at": ".state.ids", "alias": True}], **keys)
    assert (accepting["notes"], accepting["events"]) == ([], fuzz(lab, expect=0)["events"])


def test_the_rule_that_is_suggested_for_error_pages_settles_them(lab):
    script = """
        def page(request):
            return Raw(b"HTTP/1.1 404 X\\r\\nContent-Length: 3\\r\\n\\r\\n" + (b"new" if new else b"old"))
        def total(request): return 0
    """
    operations = {name: {"send": "GET /page", "refused": True} for name in "abcd"} | {"total": {"send": "GET /total"}}
    lab.plan(script, operations, driver="http")
    flags = ("fuzz", lab.plan_file, "--seed", 1, "--stories", 10, "--attempts", 1, "--no-shrink", "--length", 10)
    rule = re.search(r"hint: 4 findings .*?(\{.*?\})", lab.run(*flags, expect=1).stdout, re.DOTALL)[1]
    lab.plan(script, operations, driver="http", compare=[json.loads(rule)])
    lab.run(*flags, expect=0)
