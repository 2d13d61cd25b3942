"""What release 0.2.0 wrote for a service with a link, a secret and an interface. Never write those files again."""

import shutil
from pathlib import Path

import pytest
from harness import ordeal, read_json
from test_released import contents, holds

RELEASED = Path(__file__).parent / "released" / "0.2.0"
FINDINGS = {"b3c73442", "49a2ed3d", "eec2330b", "a8668e5b"}
ACCEPTED = "874341b9"
FUZZ = ("fuzz", "plan.yaml", "--seed", 1, "--attempts", 1)


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "home")


def run(home, *words, expect):
    return ordeal(*words, "--json", cwd=home, expect=expect, env={"SHOP_KEY": "open-sesame"}).json


def ids(entries):
    return {entry["id"] for entry in entries}


def test_stories_reproduce_under_their_ids(home):
    (home / "plan.accepted.json").unlink()
    result = run(home, "replay", "out/findings", "--attempts", 1, expect=1)
    assert {row["id"] for row in result["replayed"] if row["reproduced"]} == FINDINGS | {ACCEPTED}


def test_a_run_takes_up_the_output_folder_and_what_was_accepted(home):
    result = run(home, *FUZZ, "--stories", 3, "--out", "out", expect=1)
    assert {(one["id"], one["history"]) for one in result["findings"]} == {(id, "still there") for id in FINDINGS}
    assert [(one["id"], one["stale"]) for one in result["accepted"]] == [(ACCEPTED, False)]
    assert contents(home / "out/findings") == contents(RELEASED / "out/findings")


def test_a_new_search_gives_the_same_ids(home):
    assert ids(run(home, *FUZZ, "--stories", 60, "--max-findings", 4, expect=1)["findings"]) == FINDINGS


def test_a_result_is_reported_whole(home):
    stored, result = read_json(home / "out/result.json"), run(home, "report", "out", expect=1)
    # The finding after a restart lies in `state`, which that release still called matched.
    stored["contracts"]["state"] = "diverged"
    assert holds(result, stored | {"command": "report"})


@pytest.mark.parametrize("flags", [[], ["--side", "new"]])
def test_a_fixture_that_saw_no_calls_in_a_restart_still_passes_and_still_catches(home, flags):
    replay = ("replay", "fixture.json", "--attempts", 1, *flags)
    assert run(home, *replay, expect=0)["events"] == 5
    assert run(home, *replay, "--set", "bugs=forgets", expect=1)["findings"][0]["step"] == 4


def test_what_such_a_fixture_does_not_check_is_named(home):
    done = ordeal("replay", "fixture.json", "--attempts", 1, cwd=home, expect=0, env={"SHOP_KEY": "open-sesame"})
    assert "fixture.json:33" in done.stderr
    assert "restart_calls" in done.stderr


def test_a_fixture_that_is_recorded_again_holds_a_restart_to_its_calls(home):
    shop = home / "shop.py"
    shop.write_text(shop.read_text().replace('bank("/hello")', '"greets" in BUGS and bank("/hello")'))
    greeting = ("replay", "fixture.json", "--attempts", 1, "--set", "bugs=greets")
    assert run(home, *greeting, expect=1)["findings"][0]["path"] == ".effects.bank"
    run(home, "record", "fixture.json", expect=0)
    assert run(home, *greeting, "--side", "new", expect=1)["findings"][0]["path"] == ".effects.bank"
