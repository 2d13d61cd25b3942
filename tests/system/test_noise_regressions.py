"""Learning what is noise never hides a real difference beside it."""

import pytest
from harness import event_names, read_json
from services.lab import op, where


def rules(result):
    return [noise["rule"] for noise in result["noise"] if noise["rule"]]


def test_a_regression_beside_a_timestamp_is_caught_and_its_story_holds_the_rule(lab):
    script = """
        calls = []
        def get():
            calls.append(1)
            return {"at": time.time(), "total": 4 if new and len(calls) == 2 else 3}
    """
    lab.plan(script, "get")
    finding = lab.finds()
    assert (where(finding), finding["length"]) == ((".outcome.value.total", 3, 4), 2)
    assert [rule["at"] for rule in read_json(finding["story"])["compare"]] == [".outcome.value.at"]


def test_a_regression_in_the_same_text_as_a_timestamp_is_caught(lab):
    script = """
        def get():
            return time.strftime("%Y-%m-%dT%H:%M:%S.") + f"{time.time_ns() % 10**9:09}Z charged {11 if new else 10}"
    """
    lab.plan(script, "get")
    finding = lab.diverges(op("get"))
    assert (finding["old"][-10:], finding["new"][-10:]) == ("charged 10", "charged 11")


SHUFFLED = """
    def shuffled(items): return sorted(items, key=lambda item: token())
    def get(): return shuffled({"n": n, "price": 5} for n in range(12))
"""


def test_a_regression_inside_an_unordered_list_is_caught(lab):
    lab.plan(SHUFFLED.replace('"price": 5', '"price": 6 if new and n == 7 else 5'), "get")
    finding = lab.finds()
    assert (finding["old"], finding["new"], finding["flaky"]) == (5, 6, False)
    assert finding["path"].endswith(".price")


def test_an_order_that_old_keeps_is_not_noise(lab):
    lab.plan(SHUFFLED.replace("return shuffled(", "return (shuffled if new else list)("), "get")
    result = lab.replay(op("get"), expect=1)
    assert rules(result) == []


@pytest.mark.parametrize("make_id", ["token()", "str(__import__('uuid').UUID(token() + '0' * 8, version=4))"])
def test_a_swapped_id_is_caught_though_ids_are_random(lab, make_id):
    script = f"""
        ids = []
        def create():
            ids.append({make_id})
            return {{"id": ids[-1]}}
        def oldest(): return {{"id": ids[-1 if new else 0]}} if ids else None
        def wipe(): ids.clear()
    """
    lab.plan(script, "create oldest", service={"wipe": {"send": "wipe"}})
    finding = lab.finds(length=8)
    assert event_names(finding) == ["create", "create", "oldest"]
    assert finding["path"] == ".outcome.value.id"


@pytest.mark.parametrize("broken", ["{}", "{'at': None}", "{'at': str(time.time())}"])
def test_a_noisy_value_must_still_be_there_and_of_its_type(lab, broken):
    script = f"""
        calls = []
        def get():
            calls.append(1)
            return {broken} if new and len(calls) == 2 else {{"at": time.time()}}
    """
    lab.plan(script, "get")
    finding = lab.diverges(op("get"), op("get"))
    assert (finding["step"], finding["path"]) == (2, ".outcome.value.at")


RANDOM = "int(token()[:8], 16)"
UUID = "str(__import__('uuid').uuid4())"
FIXED = "'3f2b8c1e-5a47-4d09-9b1c-7e6f0a2d4c8%d'"
CHANGES = {
    "unit": ("int(time.time())", "int(time.time() * 1000)", "milliseconds, where old has seconds"),
    "expiry": ("time.time() + 3600", "time.time() + 86400", "23 hours later"),
    # Old's are even, or the one attempt could agree by chance.
    "stuck": (f"100 + {RANDOM} % 450 * 2", "555", "new gives 555 far more often"),
    "choice": (f"['a b', 'c'][{RANDOM} % 2]", "'d'", "is not among old's"),
    "length": ("token()", "token()[:8]", "8 characters, where old has 24"),
    "other uuid": (FIXED % 1, FIXED % 2, None),
    "stuck uuid": (UUID, FIXED % 2, None),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_within_noise_is_found_and_said_plainly(lab, case):
    old, new, said = CHANGES[case]
    lab.plan(f"def get(): return ({new}) if new else ({old})", "get")
    [finding] = lab.replay(op("get"), expect=1)["findings"]
    assert finding["path"] == ".outcome.value" and (said is None or said in finding["outside"])
    lab.plan(f"def get(): return {old}", "get")
    lab.replay(op("get"), op("get"), expect=0)


def test_one_accept_settles_a_token_that_is_meant_to_be_longer(lab):
    lab.plan("def login(): return {'token': token() + token() * new}", "login")
    finding = lab.finds()
    assert lab.run("replay", finding["story"], expect=1).stdout.count("48 characters") > 0
    lab.run("accept", lab.plan_file, finding["story"], "--why", "longer on purpose", expect=0)
    lab.fuzz(expect=0)


@pytest.mark.parametrize("wipes", [False, True])
def test_an_order_that_is_free_for_one_argument_is_kept_for_another(lab, wipes):
    script = """
        def get(sort):
            return sorted(range(9), key=lambda n: token() if sort == "none" else -n if new and env.get("BUG") else n)
        def wipe(): pass
    """
    operations = {"get": {"args": {"sort": ["none", "none", "none", "price"]}}}
    service = {"wipe": {"send": "wipe"}} if wipes else {}
    lab.plan(script, operations, service=service)
    lab.fuzz(expect=0)
    lab.plan(script, operations, service=service | {"env": {"BUG": "1"}})
    assert lab.replay(op("get", sort="none"), op("get", sort="price"), expect=1)["findings"][0]["step"] == 2
    finding = lab.finds()
    assert finding["event"]["args"] == {"sort": "price"}
    lab.run("replay", finding["story"], expect=1)


def test_a_failure_that_old_has_rarely_and_new_always_is_found(lab):
    lab.plan("def get():\n    if new or turn('calls') % 10 == 3: raise ValueError('busy')", "get")
    assert lab.replay(op("get"), expect=1)["findings"][0]["path"] == ".outcome.error"


def test_a_choice_that_old_makes_for_one_argument_is_not_allowed_for_another(lab):
    script = f"""
        def get(k):
            colours = ["red", "blue"] if k == "a" else ["green", "red" if new and env.get("BUG") else "pink"]
            return colours[{RANDOM} % 2]
        def wipe(): pass
    """
    operations = {"get": {"args": {"k": ["a", "b"]}}}
    lab.plan(script, operations, service={"wipe": {"send": "wipe"}})
    lab.fuzz(expect=0)
    lab.plan(script, operations, service={"wipe": {"send": "wipe"}, "env": {"BUG": "1"}})
    finding = lab.finds(stories=60)
    assert (finding["event"]["args"], finding["new"]) == ({"k": "b"}, "red")


@pytest.mark.parametrize(("secret", "said"), [("98765432", "int(env['KEY'])"), ("q7z", "'pin is ' + env['KEY']")])
def test_no_envelope_holds_a_secret(lab, secret, said):
    lab.plan(f"def get(): return [{said}, 5][{RANDOM} % 2]", "get", service={"env": {"KEY": "{{env.KEY}}"}})
    assert rules(lab.fuzz(expect=0, env={"KEY": secret}))
    assert not [file for file in lab.out.rglob("*.json") if secret in file.read_text()]


@pytest.mark.parametrize("drops_one", [False, True])
def test_a_list_that_is_sorted_by_random_ids_is_noise_and_its_items_are_not(lab, drops_one):
    script = f"""
        import uuid
        ids = []
        def add(): ids.append(str(uuid.uuid4())); return ids[-1]
        def show(): return sorted(ids[:1] + ids[:-1] if new and {drops_one} and len(ids) > 2 else ids)
    """
    lab.plan(script, "add show")
    result = lab.fuzz(expect=int(drops_one), stories=8, length=10)
    assert drops_one or result["unconfirmed"] == []
