"""What the search reaches with literals, focus, repeats and seeds, and what it says of refusals."""

import pytest
from harness import event_names, read_json, write_json
from services.lab import op
from services.stacks import database_plan

WIPE = {"wipe": {"send": "wipe"}}
GUARDS = {
    "text": ({"type": "string"}, 'value == "platinum"'),
    "prefix and length": (
        {"type": "string", "pattern": "^[A-Z0-9]{3,20}$"},
        'value.startswith("QX") and len(value) == 17',
    ),
    "domain": ({"type": "string", "format": "email"}, 'value.endswith("@staff.example.org")'),
    "constant": ({"type": "integer", "minimum": 0, "maximum": 10**7}, "value - 1 == MOST_CENTS"),
    "pattern": ({"type": "string"}, r're.match(r"^zq-\d{4}-k$", value)'),
    "date": ({"type": "string", "format": "date"}, 'value == "2031-07-19"'),
}


def guarded(lab, schema, condition, **service):
    script = (
        f"import re\nMOST_CENTS = 4_817_263\ndef wipe(): pass\ndef put(value):\n    return new and bool({condition})"
    )
    lab.plan(script, {"put": {"args": {"value": schema}}}, service=WIPE | service)


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guard_is_passed_with_its_source_and_not_without(lab, guard):
    guarded(lab, *GUARDS[guard], source="old.py")
    lab.fuzz("--without", "literals", expect=0, stories=30, length=20)
    assert lab.finds(stories=30, length=20)["length"] == 1


def test_the_literals_of_the_diff_come_first(lab):
    many = "".join(f'    if value == "word{number}": return {number}\n' for number in range(3000))
    lab.plan(
        "def wipe(): pass\ndef put(value):\n" + many,
        {"put": {"args": {"value": "string"}}},
        service=WIPE,
        old={"source": "old.py"},
        new={"source": "new.py"},
    )
    with open(lab.folder / "new.py", "a") as script:
        script.writelines(['    if value == "fresh": return 1\n'])
    assert lab.finds(stories=600, length=3)["found_after"]["stories"] < 300


def test_no_literal_leads_a_service_elsewhere(lab):
    script = """
        def wipe(): pass
        def put(value, url):
            places = value in ("https://pay.test/x", "/etc/hosts", "../up", "10.1.2.3") or url == "host.test"
            return new and places
    """
    lab.plan(
        script,
        {"put": {"args": {"value": "string", "url": {"type": "string", "format": "hostname"}}}},
        service=WIPE | {"source": "old.py"},
    )
    lab.fuzz(expect=0, stories=30, length=20)


def test_the_limit_in_a_refusal_is_tried(lab):
    script = """
        def wipe(): pass
        def put(amount):
            if amount > 73519 - new: raise ValueError("the amount may be 73519 at most")
    """
    lab.plan(script, {"put": {"args": {"amount": {"type": "integer", "minimum": 0, "maximum": 10**6}}}}, service=WIPE)
    assert read_json(lab.finds(stories=30, length=20)["story"])["events"][0]["args"] == {"amount": 73519}


def test_the_limit_in_a_constraint_is_tried(lab):
    script = "def put(weight): return new and weight == 61873"
    operations = {"put": {"args": {"weight": {"type": "integer", "minimum": 0, "maximum": 10**6}}}}
    database_plan(
        lab, "CREATE TABLE parcels (weight int CHECK (weight <= 61873))", script, operations, service={"wipe": True}
    )
    lab.finds("--no-shrink", stories=30, length=20, attempts=1)


def test_a_leap_day_and_another_spelling_are_tried(lab):
    guarded(lab, {"type": "string", "format": "date-time"}, 'value.startswith("2100-02-28")')
    lab.finds(stories=30, length=20)
    script = """
        seen = set()
        def wipe(): seen.clear()
        def put(value):
            key = value if new else value.lower()
            return key in seen or seen.add(key)
    """
    lab.plan(script, {"put": {"args": {"value": {"type": "string", "format": "email"}}}}, service=WIPE)
    assert lab.finds(stories=30, length=20)["length"] == 2


BOXES = """
    import json
    boxes = json.loads(read("boxes", "[]"))
    added = {}
    def save(): write("boxes", json.dumps(boxes))
    def wipe(): boxes.clear(); added.clear(); save()
    def make(): boxes.append(0); save(); return len(boxes) - 1
    def add(box):
        boxes[box] += 1; save()
        added[box] = added.get(box, 0) + 1
        return (added if new and env["BUG"] == "memory" else boxes)[box] >= 12
    def has_more(box): return boxes[box] > 50 and not (new and env["BUG"] == "page")
    def other(n): pass
    def state(): return sum(boxes) + len(boxes)
"""


def boxes(lab, bug):
    on_box = {"args": {"box": {"from": "box"}}}
    operations = {
        "make": {"yields": {"box": ".outcome.value"}},
        "add": on_box,
        "has_more": on_box,
        "other": {"args": {"n": "integer"}},
    }
    lab.plan(
        BOXES,
        operations,
        service=WIPE | {"env": {"BUG": bug}},
        state={"sum": {"send": "state"}},
        faults={"crash": {"kind": "crash"}},
        story={"length": 12},
    )


def search_at_any_length(lab, *flags, expect):
    effort = (
        "--stories",
        150,
        "--time",
        "1h",
        "--attempts",
        1,
        "--seed",
        1,
        "--max-findings",
        1,
        "--out",
        lab.out,
        "--json",
    )
    return lab.run("fuzz", lab.plan_file, *effort, *flags, expect=expect).json


def test_a_page_is_filled_by_a_story_that_is_longer_than_the_plans(lab):
    boxes(lab, "page")
    assert search_at_any_length(lab, "--no-faults", "--length", 12, expect=0)["events"] <= 150 * 12
    [finding] = search_at_any_length(lab, "--no-faults", expect=1)["findings"]
    assert event_names(finding) == ["make", *["add"] * 51, "has_more"]


def test_a_count_that_a_restart_loses_is_found(lab):
    boxes(lab, "memory")
    [finding] = search_at_any_length(lab, "--no-shrink", expect=1)["findings"]
    assert "fault crash" in event_names(finding)


VAULT = """
    is_open = []
    def wipe(): is_open.clear()
    def unlock(word):
        if word[::-1] != "emases nepo": raise ValueError("no")
        is_open.append(True)
    def take(n):
        if not is_open: raise KeyError("locked")
        return n % 2 if new else 0
"""


def vault(lab):
    lab.plan(VAULT, {"unlock": {"args": {"word": "string"}}, "take": {"args": {"n": "integer"}}}, service=WIPE)


def test_the_search_builds_on_a_seed(lab):
    vault(lab)
    lab.fuzz(expect=3, stories=20, length=10)
    # Neither a plan of its own nor an `expect` that is out of date stands in its way.
    write_json(
        lab.folder / "seeds/open.json",
        {"plan": "gone.json", "events": [op("unlock", {"value": 1}, word="open sesame")]},
    )
    assert event_names(lab.finds("--seeds", "seeds", stories=20, length=10)) == ["unlock", "take"]


def test_a_later_run_builds_on_what_an_earlier_one_reached(lab):
    vault(lab)
    seed = lab.story(op("unlock", word="open sesame"))
    lab.fuzz("--self", "--seeds", seed, expect=0, stories=20, length=10)
    lab.fuzz("--without", "corpus", expect=3, stories=20, length=10)
    assert event_names(lab.finds(stories=100, length=10)) == ["unlock", "take"]


def test_a_seed_runs_first_and_its_mismatch_is_a_finding(lab):
    vault(lab)
    seed = lab.story(op("unlock", word="open sesame"), op("take", n=7))
    assert lab.finds("--seeds", seed, stories=1)["found_after"]["stories"] == 1


def test_a_bad_seed_is_named_before_anything_runs(lab):
    vault(lab)
    flags = ("fuzz", lab.plan_file, "--seeds", "seeds")
    (lab.folder / "seeds").mkdir()
    assert "there is no story in seeds" in lab.run(*flags, expect=2).stderr
    lab.story(op("unlok"), name="seeds/a.json")
    assert "seeds/a.json:" in lab.run(*flags, expect=2).stderr


def test_each_operation_has_its_statuses_and_a_refusal_of_each(lab):
    script = """
        def put(request):
            n = int(request["body"])
            return response(*{0: (201,), 1: (404, b"no such thing")}.get(n, (409, b"not open yet")))
    """
    operations = {
        "put": {"args": {"n": [0, 1, 2, 3, 4, 5]}, "send": {"method": "POST", "path": "/put", "body": "{{arg.n}}"}}
    }
    lab.plan(script, operations, "http")
    use = lab.fuzz(expect=0, length=40)["coverage"]["operations"]["put"]
    assert (set(use["statuses"]), sum(use["statuses"].values())) == ({"201", "404", "409"}, use["tried"])
    assert {status: one["body"] for status, one in use["refusals"].items()} == {
        "404": "no such thing",
        "409": "not open yet",
    }
    text = lab.run("report", lab.out, "--markdown", "r.md", expect=0).stdout
    assert "mostly refused: put: 409 (" in text
    assert '409 gave "not open yet"' in text
    assert '409 gave "not open yet"' in (lab.folder / "r.md").read_text()


def test_a_seed_may_use_an_operation_that_the_search_never_draws(lab):
    lab.plan(
        VAULT, {"unlock": {"args": {"word": "string"}, "weight": 0}, "take": {"args": {"n": "integer"}}}, service=WIPE
    )
    seed = lab.story(op("unlock", word="open sesame"))
    assert event_names(lab.finds("--seeds", seed, stories=60, length=10)) == ["unlock", "take"]


def test_a_seed_that_time_did_not_allow_is_no_pass(lab):
    lab.plan("def idle(): pass", "idle")
    lab.story(op("idle"), name="seeds/a.json")
    lab.story(op("idle"), {"wait": "1h"}, name="seeds/b.json")
    assert "of 2 seeds ran to the end" in " ".join(lab.fuzz("--seeds", "seeds", "--time", "3s", expect=3)["doubts"])


def test_a_page_is_made_small_enough_to_have_a_next_one(lab):
    script = """
        notes = []
        def wipe(): notes.clear()
        def count(): return len(notes)
        def write():
            notes.append(len(notes) + 1)
            return notes[-1]
        def page(limit=500, word=None, cursor=0):
            rest = [] if word is not None else notes[cursor - (new and cursor > 0) :]
            return {"notes": rest[:limit], "next": cursor + limit if len(rest) > limit else None}
    """
    args = {
        "limit": {"type": "integer", "minimum": 1, "maximum": 500, "optional": True},
        "word": {"type": "string", "optional": True},
        "cursor": {"from": "cursor", "optional": True},
    }
    operations = {
        "write": {"yields": {"note": ".outcome.value"}},
        "page": {"args": args, "yields": {"cursor": ".outcome.value.next"}, "weight": 0.01},
    }
    lab.plan(script, operations, service=WIPE, state={"count": {"send": "count"}})
    assert event_names(lab.finds(stories=5, length=20)) == ["write", "write", "page", "page"]


def test_the_next_page_is_asked_for(lab):
    script = """
        def wipe(): pass
        def page(word, cursor=None):
            if cursor not in (None, word + "1", word + "2", word + "3"): raise KeyError("no such page")
            number = int(cursor[-1]) if cursor else 0
            return {"next": f"{word}{number + 1}" if number < 3 else None, "last": number == 3 and new}
    """
    args = {"word": {"type": "string", "pattern": "^[a-z]{12}$"}, "cursor": {"from": "cursor", "optional": True}}
    operations = {"page": {"args": args, "yields": {"cursor": ".outcome.value.next"}}}
    lab.plan(script, operations, service=WIPE, state={"nothing": {"send": "wipe"}})
    assert event_names(lab.finds(stories=3, length=20)) == ["page"] * 4
