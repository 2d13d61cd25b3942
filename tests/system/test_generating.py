"""What a plan says about stories is what the service then sees."""

import json
from itertools import product

import pytest
from harness import read_json

# Old writes down each call, and a `wipe` between stories, for which a cold start may stand in.
DIARY = """
def note(name, args):
    if not new: append(outside("diary"), json.dumps([name, args]) + "\\n")
    return args
def a(**args): return note("a", args)
def b(**args): return note("b", args)
def wipe(): note("wipe", {})
wipe()
"""
WIPE = {"wipe": {"send": "wipe"}}
BLIP = {"kind": "custom", "start": {"send": "b"}, "clear": {"send": "b"}}


def stories(lab):
    played = [[]]
    for name, args in map(json.loads, (lab.folder / "diary").read_text().splitlines()):
        played.append([]) if name == "wipe" else played[-1].append((name, args))
    (lab.folder / "diary").unlink()
    return played[1:]


def arguments(lab, name="a"):
    return [args for story in stories(lab) for called, args in story if called == name]


def test_a_run_has_200_stories_of_up_to_40_events_and_a_seed_of_its_own(lab):
    lab.plan(DIARY, "a", service=WIPE)
    result = lab.run("fuzz", "plan.json", "--json", expect=0).json
    assert (result["stories"], max(map(len, stories(lab)))) == (200, 40)
    assert lab.run("fuzz", "plan.json", "--json", "--stories", 1, expect=0).json["seed"] != result["seed"]


@pytest.mark.parametrize(("flags", "longest"), [([], 3), (["--length", 5], 5)])
def test_length_is_the_flags_or_else_the_plans(lab, flags, longest):
    lab.plan(DIARY, "a", service=WIPE, story={"length": 3})
    lab.run("fuzz", "plan.json", "--seed", 1, "--stories", 30, *flags, expect=0)
    assert max(map(len, stories(lab))) == longest


def test_stories_sweep_every_combination_of_worlds(lab):
    worlds = {"size": ["S", "M", "L"], "gift": [True, False]}
    send = {"params": {"size": "{{var.size}}", "gift": "{{var.gift}}"}}
    lab.plan(DIARY, {"a": {"send": send}}, service=WIPE, worlds=worlds)
    lab.fuzz(expect=0, stories=6)
    assert {(args["size"], args["gift"]) for args in arguments(lab)} == set(product(*worlds.values()))


def test_waits_are_drawn_from_the_plans_durations(lab):
    cover = {wait: f'.event.wait == "{wait}"' for wait in ("1ms", "2ms")}
    cover["other"] = '.event.wait | . != null and . != "1ms" and . != "2ms"'
    lab.plan(DIARY, "a", service=WIPE, story={"waits": ["1ms", "2ms"]}, cover=cover)
    assert lab.fuzz(expect=4, stories=30, length=20)["coverage"]["missing"] == ["other"]


def test_weight_shifts_the_draw(lab):
    lab.plan(DIARY, {"a": {"weight": 20}, "b": {}, "wipe": {"weight": 0}}, service=WIPE)
    tried = lab.fuzz("--without", "feedback", "--without", "swarm", expect=0, stories=20, length=20)["coverage"]
    assert set(tried["operations"]) == {"a", "b"}
    assert tried["operations"]["a"]["tried"] > 4 * tried["operations"]["b"]["tried"]


def test_every_choice_that_a_schema_offers_is_sent(lab):
    schemas = {
        "enum": {"enum": [1, "two"]},
        "any": {"anyOf": [{"const": "x"}, {"type": "null"}]},
        "text": {"type": "string", "examples": ["Ada Lovelace"]},
    }
    lab.plan(DIARY, {"a": {"args": schemas}}, service=WIPE)
    lab.fuzz(expect=0, stories=30, length=20)
    sent = arguments(lab)
    enum, any_of, text = ({args[name] for args in sent} for name in schemas)
    assert (enum, any_of) == ({1, "two"}, {"x", None})
    assert text > {"Ada Lovelace"}


def test_or_sometimes_replaces_a_yielded_value(lab):
    operations = {
        "b": {"args": {"id": ["real"]}, "yields": {"thing": ".outcome.value.id"}},
        "a": {"args": {"id": {"from": "thing", "or": ["made up"]}}},
    }
    lab.plan(DIARY, operations, service=WIPE)
    lab.fuzz(expect=0, stories=30, length=20)
    assert {args["id"] for args in arguments(lab)} == {"real", "made up"}


def test_pick_takes_from_what_old_now_offers(lab):
    script = DIARY + "def offer(n): return note('offer', [n, n + 100])"
    operations = {
        "offer": {"args": {"n": {"type": "integer", "minimum": 0, "maximum": 50}}},
        "a": {"args": {"n": {"pick": ".outcome.value | arrays"}}},
    }
    lab.plan(script, operations, service=WIPE)
    lab.fuzz(expect=0, stories=10, length=10)
    pairs = [
        pair for story in stories(lab) for pair in zip([("", []), *story], story, strict=False) if pair[1][0] == "a"
    ]
    assert pairs and all(before == "offer" and args["n"] in offered for (before, offered), (_, args) in pairs)


def test_conditions_see_the_event_the_active_faults_and_the_vars(lab):
    operations = {"b": {}, "a": {"when": '.faults == ["blip"] and .var.mode == "on"'}}
    faults = {"blip": BLIP | {"when": '.event.op == "b"'}, "never": BLIP | {"when": "false"}}
    lab.plan(DIARY, operations, service=WIPE, faults=faults, vars={"mode": "on"})
    coverage = lab.fuzz(expect=0, stories=40, length=20)["coverage"]
    assert (list(coverage["grid"]["a"]), coverage["idle"]) == (["blip"], ["never"])


def test_a_type_that_names_itself_stays_shallow(lab):
    tree = {"type": "object", "required": ["kids"], "properties": {"kids": {"type": "array", "items": "tree"}}}
    lab.plan(DIARY, {"a": {"args": {"tree": "tree"}}}, service=WIPE, types={"tree": tree})
    lab.fuzz(expect=0, stories=20, length=10)

    def depth(tree):
        return 1 + max(map(depth, tree["kids"]), default=0)

    assert 2 < max(depth(args["tree"]) for args in arguments(lab)) < 12


def test_shards_are_disjoint_and_add_up_to_the_whole_run(lab):
    lab.plan(DIARY, {"a": {"send": {"params": {"seed": "{{seed}}"}}}}, service=WIPE)

    def seeds(*flags):
        lab.fuzz(*flags, expect=0, stories=9)
        return sorted({args["seed"] for args in arguments(lab)})

    assert sorted(seed for index in range(3) for seed in seeds("--shard", f"{index}/3")) == seeds()


def test_self_is_stored_in_the_stories_that_are_written(lab):
    lab.plan("def get(): return 1", "get", story={"until": "false"})
    lab.fuzz("--self", expect=3, stories=1)
    [story] = lab.out.glob("unconfirmed/*/story.json")
    assert read_json(story)["self"] is True
    lab.plan("def get(): return new", "get")
    lab.run("replay", story, "--attempts", 1, expect=0)
