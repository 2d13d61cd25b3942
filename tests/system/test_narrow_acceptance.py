"""An acceptance covers the change that was reviewed, in its circumstances, and nothing else."""

import shutil

import pytest
from harness import read_json, write_json
from services.lab import op

NUMBER = {"type": "integer", "minimum": 1, "maximum": 500}
HELPERS = """
    bug = new and env.get("BUG")
    def wipe(*request): things.clear()
    things = []
    class Gone(Exception): pass
"""


def plan(lab, script, operations, **keys):
    lab.plan(HELPERS + script, operations, service={"wipe": {"send": "wipe"}}, story={"linger": "0s"}, **keys)


def search(lab, expect, seed=1, bug=None, stories=30):
    shutil.rmtree(lab.out, ignore_errors=True)
    return lab.fuzz(expect=expect, seed=seed, stories=stories, length=8, env={"BUG": bug} if bug else None)


def accept(lab, *names):
    done = lab.run("accept", lab.plan_file, *names, "--out", lab.out, "--why", "intended", expect=0)
    return " ".join(done.stdout.split())


def accept_all(lab, result):
    return accept(lab, *(finding["id"] for finding in result["findings"]))


CHANGES = {
    "a cent": (
        "def get(n): return {'cents': -1 if bug else (n * 100 + new) // 3}",
        {"n": NUMBER},
        "differs from old's by at most 1",
    ),
    "a fee": ("def get(n): return {'cents': n + 30 * new + (n > 100 and bool(bug))}", {"n": NUMBER}, "exactly 30 more"),
    "line ends": (
        "def get(n): return ('\\n' if new else '\\r\\n').join(['total', f'{n + bool(bug)}.00'] * (n % 4 + 1))",
        {"n": NUMBER},
        "has LF for CRLF",
    ),
    "wording": (
        "def get(n): return f'only {n + bool(bug)} ' + ('left' if new else 'available')",
        {"n": NUMBER},
        '"left" for "available"',
    ),
    "ids as text": ("def get(n): return str(n + bool(bug)) if new else n", {"n": NUMBER}, "written otherwise"),
    "an added item": (
        "def get(n): return [n] + ['admin' if bug else 'guest'] * new",
        {"n": NUMBER},
        "one more item (guest)",
    ),
    "drafts": (
        "def get(kind, form, n):\n        if new and kind == 'draft' or bug: raise Gone()",
        {"kind": ["draft", "published"], "form": ["json", "xml"], "n": NUMBER},
        'when kind is "draft"',
    ),
    "a limit": (
        "def get(n):\n        if new and n > (3 if bug else 100): raise Gone()",
        {"n": NUMBER},
        "when n is 101 or more",
    ),
    "an optional argument": (
        "def get(n=None):\n        if new and n or bug: raise Gone()",
        {"n": NUMBER | {"optional": True}},
        "when n is given",
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_change_passes_and_anything_else_there_is_a_finding_of_its_own(lab, change):
    script, args, words = CHANGES[change]
    plan(lab, "    " + script, {"get": {"args": args}, "wipe": {}})
    first = search(lab, 1)
    assert words in accept_all(lab, first)
    assert search(lab, 0, seed=2)["accepted"][0]["count"] > 0
    [later] = search(lab, 1, seed=3, bug="on")["findings"]
    assert later["id"] not in [finding["id"] for finding in first["findings"]]
    again = lab.run("replay", later["story"], "--attempts", 1, "--json", env={"BUG": "on"}, expect=1).json
    assert again["findings"][0]["id"] == again["replayed"][0]["id"] == later["id"]


RELEASES = """
    def create(kind):
        things.append(kind)
        return len(things)
    def publish(id): things[id - 1] = "published"
    def get(id):
        if new and (things[id - 1] == "draft" or bug == things[id - 1]): raise Gone()
"""
THING = {"args": {"id": {"from": "thing"}}}


@pytest.mark.parametrize("bug", ["published", "private"])
def test_the_circumstances_follow_the_thing_through_the_story(lab, bug):
    create = {"args": {"kind": ["draft", "private"]}, "yields": {"thing": ".outcome.value"}}
    plan(lab, RELEASES, {"create": create, "publish": THING, "get": THING})
    said = accept_all(lab, search(lab, 1))
    assert 'on a thing from create where kind is "draft", but not after publish' in said
    search(lab, 0, seed=2)
    [later] = search(lab, 1, seed=3, bug=bug)["findings"]
    assert later["length"] == (3 if bug == "published" else 2)


def test_another_bug_does_not_keep_the_circumstances_from_being_found(lab):
    script = RELEASES.replace("return len(things)", "return {'id': len(things), 'odd': new and kind == 'private'}")
    create = {"args": {"kind": ["draft", "private"]}, "yields": {"thing": ".outcome.value.id"}}
    plan(lab, script, {"create": create, "get": THING})
    story = lab.story(op("create", kind="draft") | {"id": 1}, op("get", id={"$ref": 1}))
    lab.run("shrink", story, "-o", "small.json", "--attempts", 1, expect=0)
    assert 'where kind is "draft"' in accept(lab, "small.json")


def test_circumstances_that_were_not_tried_are_guessed_and_the_next_run_tries_them(lab):
    plan(lab, "    " + CHANGES["drafts"][0], {"get": {"args": CHANGES["drafts"][1]}})
    [finding] = search(lab, 1)["findings"]
    story = read_json(finding["story"])
    story["mismatch"]["requires"] = None
    write_json(lab.folder / finding["story"], story)
    assert all(part in accept(lab, finding["id"]) for part in ('and form is "json"', "is guessed"))
    (lab.folder / "plan.accepted.json").unlink()
    lab.fuzz(expect=1, stories=1)
    assert "form" not in accept(lab, finding["id"])


@pytest.mark.parametrize(
    ("value", "words"), [("0 if new else n + 10", "is 0, whatever old has"), ("(n + 10) * (1 + new)", "2 times")]
)
def test_two_accepted_findings_can_make_a_constant_or_a_ratio(lab, value, words):
    plan(lab, f"    def get(n): return ({value}) + (n > 99 and bool(bug))", {"get": {"args": {"n": NUMBER}}})
    accept_all(lab, search(lab, 1))
    assert words in accept_all(lab, search(lab, 1))
    search(lab, 0, seed=2)
    search(lab, 1, seed=2, bug="on")


def test_a_group_is_accepted_by_its_id_and_a_wrong_name_accepts_nothing(lab):
    plan(lab, "    def a(): return {'version': 1 + new}\n    b = a", "a b")
    result = search(lab, 1)
    [group] = result["groups"]
    words = ("accept", lab.plan_file, group["id"], "nonsense", "--out", lab.out, "--why", "x")
    assert "`nonsense`" in lab.run(*words, expect=2).stderr
    assert not (lab.folder / "plan.accepted.json").exists()
    accept(lab, group["id"])
    assert [entry["id"] for entry in search(lab, 0)["accepted"]] == sorted(group["findings"])


def test_an_entry_of_release_0_2_keeps_its_reach_shows_what_it_took_in_and_can_be_narrowed(lab):
    plan(lab, "    def get(n): return -n if bug else n + new", {"get": {"args": {"n": [5, 6]}}})
    accept_all(lab, search(lab, 1))
    file = lab.folder / "plan.accepted.json"
    [entry] = read_json(file)["accepted"]
    write_json(file, {"ordeal": 1, "accepted": [{key: entry[key] for key in ("id", "why", "story")}]})
    assert search(lab, 0, bug="on")["accepted"][0]["wide"]
    text = lab.run("report", lab.out, expect=0).stdout
    assert all(part in text for part in ("old 5, new -5", "old 6, new -6", f"ordeal accept PLAN {entry['id']}"))
    accept(lab, entry["id"])
    search(lab, 0)
    search(lab, 1, bug="on")


def test_a_mistake_in_the_circumstances_is_named(lab):
    plan(lab, "    " + CHANGES["a limit"][0], {"get": {"args": {"n": NUMBER}}})
    accept_all(lab, search(lab, 1))
    file = lab.folder / "plan.accepted.json"
    file.write_text(file.read_text().replace('"from"', '"form"'))
    assert "plan.accepted.json:" in lab.run("fuzz", lab.plan_file, expect=2).stderr


CREATED = """
    def create(request):
        text = json.dumps({"total": 0 if bug else 100})
        return Raw(f"HTTP/1.1 {200 + new} X\\r\\nContent-Length: {len(text)}\\r\\n\\r\\n{text}".encode())
"""


@pytest.mark.parametrize("by_rule", [False, True])
def test_a_status_that_is_accepted_within_its_class_does_not_hide_the_body(lab, by_rule):
    rules = [{"at": ".outcome.status", "why": "created"}] if by_rule else []
    lab.plan(HELPERS + CREATED, {"create": {"send": "POST /create"}}, driver="http", accept=rules)
    if not by_rule:
        accept_all(lab, search(lab, 1, stories=2))
    lab.replay(op("create"), expect=0)
    assert lab.diverges(op("create"), env={"BUG": "on"})["path"].startswith(".outcome.body")


@pytest.mark.parametrize("rules", [[], [{"at": ".outcome.value", "unordered": True}]])
def test_a_length_that_is_accepted_does_not_hide_the_items(lab, rules):
    script = (
        "    def get(): return [{'name': 'all'}] * new + [{'name': n, 'size': 0 if bug and n else 7} for n in (0, 1)]"
    )
    plan(lab, script, "get", compare=rules)
    accept_all(lab, search(lab, 1))
    lab.replay(op("get"), expect=0)
    assert lab.diverges(op("get"), env={"BUG": "on"})["path"] == ".outcome.value[1].size"


def test_a_list_that_leaves_out_drafts_may_leave_out_any_number_of_them_and_nothing_else(lab):
    script = """
    def create(kind, name): things.append({"kind": kind, "name": name})
    def every():
        drafts = sum(thing["kind"] == "draft" for thing in things)
        return things[drafts:] if bug else [thing for thing in things if not new or thing["kind"] != "draft"]
    """
    plan(lab, script, {"create": {"args": {"kind": ["public", "draft"], "name": {"type": "string"}}}, "every": {}})
    story = lab.story(op("create", kind="draft", name="a"), op("every"))
    lab.run("shrink", story, "-o", "small.json", "--attempts", 1, expect=0)
    assert "one fewer item (kind=draft)" in accept(lab, "small.json")
    search(lab, 0)
    search(lab, 1, bug="on")


def test_many_accepted_differences_do_not_hide_the_one_after_them(lab):
    script = "    def get(): return {'items': [{'label': 'Bb'[new]}] * 3000, 'total': bool(bug)}"
    plan(lab, script, "get", accept=[{"at": ".outcome.value.items[].label", "why": "lower case"}])
    lab.replay(op("get"), expect=0)
    assert lab.diverges(op("get"), env={"BUG": "on"})["path"] == ".outcome.value.total"


def test_an_accepted_interface_covers_each_of_its_changes_as_it_was(lab):
    script = "    def about(): return {'a': 1 + 5 * new, 'b': 9 if bug else 1 + 3 * new}\n    def get(): return 1"
    plan(lab, script, "get", interface={"send": "about"})
    accept_all(lab, search(lab, 1, stories=1))
    search(lab, 0, stories=1)
    assert search(lab, 1, stories=1, bug="on")["findings"][0]["path"] == ".interface.value.b"
