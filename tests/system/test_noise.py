"""What old does not repeat is never a finding: an envelope is learned for it, or its place is not judged."""

import pytest
from harness import read_json, write_json
from services.lab import op, where


def rules(result):
    return [noise["rule"] for noise in result["noise"] if noise["rule"]]


def kinds(result):
    return {rule["varies"]["as"] for rule in rules(result)}


def given_up(result):
    return sum(noise["given_up"] for noise in result["noise"])


def test_the_narrowest_rules_are_learned_and_can_be_pasted_into_the_plan(lab):
    script = """
        def get():
            return {"at": time.time(), "token": token(), "text": f"made at {time.time_ns()}", "total": 3}
        def other(): return {"at": 1}
    """
    lab.plan(script, "get other")
    result = lab.fuzz(expect=0, stories=6)
    assert {rule["at"] for rule in rules(result)} == {f".outcome.value.{key}" for key in ("at", "token", "text")}
    assert all(rule["in"] == ["get"] for rule in rules(result))
    assert (given_up(result), result["unconfirmed"]) == (0, [])

    lab.plan(script, "get other", compare=rules(result))
    lab.passes(op("get"), op("other"), op("get"))


def test_a_clock_that_ticks_once_a_second_is_noise(lab):
    # New's is set ahead, so the sides always differ, while two runs of old in one second do not.
    lab.plan("def get(): return {'at': int(time.time()) + new}", "get")
    assert [rule["at"] for rule in rules(lab.replay(op("get"), expect=0))] == [".outcome.value.at"]


def test_an_order_that_old_does_not_keep_is_learned(lab):
    lab.plan('def get(): return sorted(({"n": n, "price": 5} for n in range(12)), key=lambda item: token())', "get")
    assert rules(lab.fuzz(expect=0)) == [{"at": ".outcome.value", "in": ["get"], "varies": {"as": "order"}}]


def test_new_may_always_make_one_of_olds_choices(lab):
    # Old fails on every other call, counted over all its runs.
    lab.plan('def toss():\n    if not new and turn("tosses") % 2: raise ValueError("tails")', "toss")
    assert kinds(lab.replay(op("toss"), expect=0)) == {"kinds"}


def test_a_value_that_old_gives_only_now_and_then_is_no_finding_when_new_gives_it_first(lab):
    lab.plan("def get(): return 6 if turn(str(new)) % 40 == (1 if new else 7) else 5", "get")
    result = lab.replay(op("get"), op("get"), expect=0)
    assert (result["findings"], len(rules(result))) == ([], 1)


SHEDDING = """
    items = []
    def add():
        # By chance alone the sides would now and then shed the same requests, and leave nothing to learn.
        is_first = turn(f"add {new}") == 1
        if new if is_first else int(token()[:4], 16) % 4 == 0: raise ValueError("busy")
        items.append(1)
    def count(): return {"items": len(items), "version": 2 if new and env.get("BUG") else 1}
"""


def test_what_follows_from_a_shed_request_is_no_finding_and_hides_nothing_beside_it(lab):
    story = [op("add")] * 6 + [op("count")]
    lab.plan(SHEDDING, "add count")
    # The default of five attempts: a single one may shed the same request again by chance, and then looks steady.
    assert kinds(lab.replay(*story, expect=0, attempts=5)) == {"kinds", "consequence"}
    lab.plan(SHEDDING, "add count", service={"env": {"BUG": "1"}})
    assert lab.diverges(*story, attempts=5)["path"] == ".outcome.value.version"


LENDING = """
    def lend():
        if turn(f"lend {new}") % (11 if new else 7) == (3 if new else 1): raise ValueError("busy")
        return {"loan": 7}
    def repay(loan): return loan + bool(new and env.get("BUG"))
"""


def test_an_operation_on_what_one_side_shed_is_skipped_and_listed_and_the_others_are_compared(lab):
    operations = {"lend": {"yields": {"loan": ".outcome.value.loan"}}, "repay": {"args": {"loan": {"from": "loan"}}}}
    story = [event for n in range(1, 31) for event in (op("lend") | {"id": n}, op("repay", loan={"$ref": n}))]
    lab.plan(LENDING, operations)
    excused = lab.replay(*story, expect=0)["excused"]
    assert [one["examples"][0]["event"] for one in excused if one["by"] == "built in"] == ["repay"]
    lab.plan(LENDING, operations, service={"env": {"BUG": "1"}})
    assert where(lab.diverges(*story)) == (".outcome.value", 7, 8)


BEATING = """
    def beat():
        for _ in range(2000):
            time.sleep(0.02 + int(token()[:2], 16) / 8000)
            call_http(env["LINK"], "POST /beat")
    if not (new and env["BUG"] == "silent"): later(0, beat)
    def pay():
        time.sleep(0.01)
        for _ in range(2 if new and env["BUG"] == "twice" else 1): call_http(env["OWN"], "POST /charge")
"""


@pytest.mark.parametrize(("bug", "expect"), [("none", 0), ("twice", 1), ("silent", 1)])
def test_a_heartbeat_is_noise_but_must_be_there_and_hides_no_other_call(lab, bug, expect):
    # The second name gives the operation a connection of its own.
    env = {"LINK": "{{link.dep}}", "OWN": "localhost:{{link.dep.port}}", "BUG": bug}
    lab.plan(BEATING, "pay", service={"env": env}, links={"dep": {"stub": {"*": {}}}})
    result = lab.replay(*[op("pay")] * 10, expect=expect)
    assert [finding["contract"] for finding in result["findings"]] == ["effects"] * expect
    assert expect or "background" in kinds(result)


RAMBLING = """
    def chat():
        return {"text": " ".join([token()] * (1 + turn("words") % 50)), "price": 0 if new and env.get("BUG") else 9}
    def later_on(): return bool(new and env.get("LATE"))
"""


def test_a_place_that_no_envelope_describes_is_no_pass_and_all_else_is_still_compared(lab):
    lab.plan(RAMBLING, "chat later_on")
    result = lab.replay(op("chat"), op("later_on"), expect=3)
    assert (result["findings"], result["events"], given_up(result)) == ([], 2, 1)
    assert ".outcome.value.text" in result["doubts"][0]
    for name, path in (("BUG", ".outcome.value.price"), ("LATE", ".outcome.value")):
        lab.plan(RAMBLING, "chat later_on", service={"env": {name: "1"}})
        assert lab.diverges(op("chat"), op("later_on"))["path"] == path


@pytest.mark.parametrize(
    "own", ["os.getpid()", "int(env['PORT'])", "os.path.basename(os.getcwd())", "env['LINK'].replace(':', '%3A')"]
)
def test_what_is_a_sides_own_in_a_spelling_that_is_not_masked_is_no_finding(lab, own):
    service = {"env": {"PORT": "{{port}}", "LINK": "{{link.dep}}"}, "wipe": {"send": "get"}}
    lab.plan(f"def get(): return {own}", "get", service=service, links={"dep": {"stub": {"*": {}}}})
    assert {rule["at"] for rule in rules(lab.fuzz(expect=0))} == {".outcome.value"}


CODE = "def get(): return {'code': 100 + int(token()[:8], 16) % 900}"


def test_envelopes_are_kept_for_the_next_run_and_excuse_nothing_that_old_no_longer_does(lab):
    lab.plan(CODE, "get")
    learned = rules(lab.fuzz(expect=0))
    assert read_json(lab.out / "envelopes.json") == {"ordeal": 1, "compare": learned}
    lab.fuzz(expect=0)
    lab.plan("def get(): return {'code': 500 + new}", "get")
    assert lab.fuzz(expect=1)["findings"][0]["path"] == ".outcome.value.code"


def test_a_kept_envelope_that_is_far_wider_than_old_is_not_used(lab):
    lab.plan(CODE + " if not new else {'code': 10**6}", "get")
    wide = {"at": ".outcome.value.code", "in": ["get"], "varies": {"as": "number", "range": [0, 10**9]}}
    write_json(lab.out / "envelopes.json", {"ordeal": 1, "compare": [wide]})
    assert "outside old's range" in lab.fuzz(expect=1)["findings"][0]["outside"]
    (lab.out / "envelopes.json").write_text("{")
    assert "envelopes.json cannot be read" in lab.run("fuzz", lab.plan_file, "--out", lab.out, expect=2).stderr


def test_every_report_says_what_each_rule_envelope_and_acceptance_hid(lab):
    script = "def get(): return {'token': token(), 'fee': 3 + new, 'name': '<b>' * (1 + new), 'same': 1}"
    fee, same = ({"at": f".outcome.value.{key}", "ignore": True} for key in ("fee", "same"))
    lab.plan(script, "get", compare=[fee, same], accept=[{"at": ".outcome.value.name", "why": "renamed"}])
    excused = lab.fuzz(expect=0)["excused"]
    by_rule = {one["rule"]["at"]: one for one in excused if one["by"] == "rule"}
    assert by_rule[fee["at"]]["examples"] == [{"event": "get", "path": fee["at"], "old": 3, "new": 4}]
    assert (by_rule[fee["at"]]["count"] > 1, by_rule[same["at"]]["count"]) == (True, 0)
    [envelope], [acceptance] = ([one for one in excused if one["by"] == by] for by in ("envelope", "acceptance"))
    assert (len(envelope["examples"]), acceptance["examples"][0]["new"]) == (3, "<b><b>")
    for flag in ("--markdown", "--html", "--junit"):
        lab.run("report", lab.out, flag, lab.folder / "report", expect=0)
        text = (lab.folder / "report").read_text()
        assert all(part in text for part in ("Excused", ".outcome.value.fee: old 3, new 4", "(renamed)"))
