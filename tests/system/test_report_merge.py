"""`ordeal report` over shards, moved folders and damaged ones."""

import shutil
from pathlib import Path

import pytest
from harness import ordeal, read_json, write_json
from nightly import SHORT, tally_plan

COVER = {"added": '.event.op == "add"', "never": "false"}


def run_shards(folder, *flags, expect):
    plan = tally_plan(folder, cover=COVER)
    for index in range(2):
        out = f"shards/{index}"
        ordeal("fuzz", plan, *SHORT, *flags, "--shard", f"{index}/2", "--out", out, cwd=folder, expect=expect)
    return folder / "shards"


@pytest.fixture(scope="module")
def clean_shards(tmp_path_factory):
    return run_shards(tmp_path_factory.mktemp("clean"), expect=0)


@pytest.fixture(scope="module")
def divergent(tmp_path_factory):
    return run_shards(tmp_path_factory.mktemp("divergent"), "--set", "new=seven,reset", expect=1)


@pytest.fixture
def clean(clean_shards, tmp_path):
    return shutil.copytree(clean_shards, tmp_path / "shards")


def edit(folder, **keys):
    write_json(folder / "result.json", read_json(folder / "result.json") | keys)


def report(*folders, expect):
    return ordeal("report", *folders, "--json", expect=expect).json


def test_one_result_is_read_back_whole(divergent, tmp_path):
    stored = read_json(divergent / "0/result.json")
    del stored["shard"]
    file = write_json(tmp_path / "result.json", stored)
    assert report(file, expect=1) == stored | {"command": "report"}


def test_findings_are_listed_once_and_counts_are_summed(divergent):
    parts = [read_json(divergent / f"{index}/result.json") for index in range(2)]
    merged = report(divergent / "0", divergent / "1", expect=1)
    assert merged == report(divergent, divergent / "0", expect=1)
    assert (merged["stories"], merged["seed"], merged["doubts"]) == (20, 1, [])
    assert sorted(finding["event"]["op"] for finding in merged["findings"]) == ["add", "reset"]
    for count in (
        lambda result: sum(finding["count"] for finding in result["findings"]),
        lambda result: result["events"],
        lambda result: result["coverage"]["hits"]["added"],
        lambda result: result["coverage"]["grid"]["add"][""],
        lambda result: result["coverage"]["operations"]["add"]["tried"],
    ):
        assert count(merged) == sum(map(count, parts))


def test_goals_are_judged_over_all_shards(clean):
    assert report(clean, expect=4)["coverage"]["missing"] == ["never"]
    edit(clean / "1", coverage={"hits": {"added": 0, "never": 1}})
    assert report(clean, expect=0)["coverage"]["missing"] == []


def test_a_missing_shard_is_inconclusive(clean):
    assert report(clean / "0", expect=3)["doubts"] == ["shard 1/2 of seed 1 is missing"]


def test_a_repeated_shard_counts_once_and_fills_no_gap(clean):
    shutil.copytree(clean / "0", clean / "again")
    merged = report(clean, expect=4)
    assert merged["stories"] == 20
    assert "shard 0/2 is repeated" in merged["notes"][0]
    report(clean / "0", clean / "again", expect=3)


def test_shards_of_two_seeds_do_not_add_up(clean):
    edit(clean / "1", seed=2)
    merged = report(clean, expect=3)
    assert merged["doubts"][0] == "the shards differ in seed or number: seed 1 in 2 parts; seed 2 in 2 parts"
    assert merged["seed"] is None


def test_whole_runs_with_their_own_seeds_add_up(clean):
    edit(clean / "0", shard=None)
    edit(clean / "1", shard=None, seed=2)
    assert report(clean, expect=4)["notes"] == ["merged from 2 results, with seeds 1, 2"]


def test_a_shard_that_did_not_finish_is_named(clean):
    (clean / "1/result.json").unlink()
    assert f"{clean / '1'}: the run did not finish, and left no result.json" in report(clean, expect=3)["doubts"]


def test_what_is_unconfirmed_adds_up_to_a_doubt(clean):
    for shard in clean.iterdir():
        edit(shard, unconfirmed=[{"id": shard.name, "signature": "read .x", "general_path": ".x", "count": 2}])
    assert report(clean, expect=3)["doubts"][0].startswith("4 stories showed a mismatch at .x")


def test_what_one_shard_still_finds_is_not_fixed(divergent, clean):
    still_there = read_json(divergent / "1/result.json")["findings"][0]["id"]
    edit(clean / "0", fixed=[{"id": still_there}, {"id": "gone"}])
    assert [fixed["id"] for fixed in report(clean / "0", divergent / "1", expect=1)["fixed"]] == ["gone"]


def test_a_moved_folder_names_its_stories_where_they_are(divergent, tmp_path):
    moved = shutil.copytree(divergent, tmp_path / "downloads/artifacts")
    finding = report(tmp_path, expect=1)["findings"][0]
    assert Path(finding["story"]).is_relative_to(moved)
    assert "give --plan the path of tally.json" in finding["notes"][0]
    ordeal("replay", finding["story"], "--plan", divergent.parent / "tally.json", "--attempts", 1, expect=1)


def test_findings_that_no_result_lists_are_read_from_their_stories(divergent, tmp_path):
    out = shutil.copytree(divergent / "0", tmp_path / "out")
    saved = sorted(folder.name for folder in (out / "findings").iterdir())
    edit(out, status="inconclusive", findings=[], interrupted=True, doubts=["the run did not finish"])
    assert [finding["id"] for finding in report(out, expect=1)["findings"]] == saved
    assert "+ new" in ordeal("report", out, "--html", tmp_path / "report.html").stdout


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"plan": "other"}, "make one report for each plan"),
        ({"ordeal": 2}, "reads format 1 only"),
        ({"stories": "many"}, "`stories` has the wrong type"),
        ({"stories": -1}, "`stories` is negative"),
        ({"stories": 1e300}, "`stories` is too large"),
        ({"findings": [1]}, "`findings` is not a list of objects"),
        ({"shard": {"index": 2, "count": 2}}, "`shard` is out of range"),
        ({"status": "divergent"}, "`status` contradicts the rest"),
    ],
)
def test_a_result_that_does_not_fit_is_refused(clean, keys, said):
    edit(clean / "1", **keys)
    assert said in " ".join(ordeal("report", clean, expect=2).stderr.split())


def test_bad_paths_are_refused(clean, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "there is no run in" in ordeal("report", tmp_path / "empty", expect=2).stderr
    assert "cannot read" in ordeal("report", tmp_path / "absent", expect=2).stderr
    assert "cannot write" in ordeal("report", clean, "--html", clean / "0/result.json/x", expect=2).stderr
    (clean / "0/result.json").write_text('{"ordeal": 1, "sta')
    assert "not a result" in " ".join(ordeal("report", clean, expect=2).stderr.split())
