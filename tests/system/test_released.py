"""Files that a released build wrote still open, and files of a later format are refused and left alone.

released/1 holds a plan, its service, and what release 0.1.0 wrote for them. Never write those files again.
test_released_0_2.py does the same for release 0.2.0.
"""

import shutil
from pathlib import Path

import pytest
from harness import ordeal, read_json, write_json

RELEASED = Path(__file__).parent / "released" / "1"
FORGETS, LIMIT, REWORDED = "ec2c3045", "65fa88a0", "4c9c2d3e"
FUZZ = ("fuzz", "plan.json", "--seed", 1, "--stories", 10, "--length", 4, "--attempts", 1, "--no-faults")


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "home")


def run(home, *words, expect):
    return ordeal(*words, "--json", cwd=home, expect=expect).json


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def holds(whole, part):
    """Later releases may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_stories_reproduce_under_their_ids(home):
    result = run(home, "replay", "story.json", "out", "--attempts", 1, expect=1)
    assert [(row["id"], row["reproduced"]) for row in result["replayed"]] == [(FORGETS, 1), (LIMIT, 1)]
    assert result["noise"] == []


def test_a_story_shrinks_to_itself(home):
    assert run(home, "shrink", "story.json", "--attempts", 1, expect=0)["findings"][0]["id"] == FORGETS
    assert holds(read_json(home / "story.min.json"), read_json(home / "story.json"))


def test_a_fixture_passes_and_is_recorded_as_it_was(home):
    for flags in ([], ["--side", "new"]):
        assert run(home, "replay", "fixture.json", "--attempts", 1, *flags, expect=0)["events"] == 3
    run(home, "record", "fixture.json", expect=0)
    assert holds(read_json(home / "fixture.json"), read_json(RELEASED / "fixture.json"))


def test_a_corpus_may_be_larger_than_a_story(home):
    corpus = home / "out/corpus.json"
    entries = len(read_json(corpus)["entries"])
    corpus.write_text(" " * (33 << 20) + corpus.read_text())
    run(home, *FUZZ, "--out", "out", expect=1)
    assert len(read_json(corpus)["entries"]) >= entries > 0


def test_a_result_is_reported_whole(home):
    reports = ("--html", "report.html", "--markdown", "report.md", "--junit", "report.xml")
    stored = read_json(home / "out/result.json")
    assert holds(run(home, "report", "out", *reports, expect=1), stored | {"command": "report"})
    assert all(LIMIT in (home / name).read_text() for name in reports[1::2])


def test_a_run_adds_to_the_output_folder_and_honours_what_was_accepted(home):
    result = run(home, *FUZZ, "--out", "out", "--set", "bugs=limit,reworded,version", expect=1)
    earlier, new = result["findings"]
    assert (earlier["id"], earlier["history"], new["event"]) == (LIMIT, "still there", {"op": "version"})
    assert [(one["id"], one["stale"], one["count"] > 0) for one in result["accepted"]] == [(REWORDED, False, True)]
    assert contents(home / "out/findings").items() > contents(RELEASED / "out/findings").items()
    before, after = (read_json(folder / "out/corpus.json")["entries"] for folder in (RELEASED, home))
    assert {entry["feature"] for entry in before} <= {entry["feature"] for entry in after}


def test_a_new_search_gives_the_same_ids(home):
    (home / "plan.accepted.json").unlink()
    assert {finding["id"] for finding in run(home, *FUZZ, expect=1)["findings"]} == {LIMIT, REWORDED}


def test_accepting_keeps_what_was_accepted_and_all_that_is_stored_has_a_version(home):
    run(home, *FUZZ, "--out", "today", expect=1)
    run(home, "accept", "plan.json", LIMIT, "--out", "out", "--why", "a new limit", expect=0)
    kept, added = read_json(home / "plan.accepted.json")["accepted"]
    assert ([kept], added["id"]) == (read_json(RELEASED / "plan.accepted.json")["accepted"], LIMIT)
    stored = [name for name in contents(home) if not name.endswith((".log", ".py"))]
    assert {"today/result.json", "today/corpus.json", f"today/findings/{LIMIT}/original.json"} < set(stored)
    assert {name: read_json(home / name)["ordeal"] for name in stored} == dict.fromkeys(stored, 1)


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("plan.json", "check plan.json"),
        ("story.json", "replay story.json"),
        ("story.json", "shrink story.json"),
        ("fixture.json", "record fixture.json"),
        ("plan.accepted.json", "replay story.json"),
        ("plan.accepted.json", "accept plan.json story.json --why x"),
        ("out/result.json", "report out"),
        ("out/result.json", "fuzz plan.json --out out --stories 1"),
        ("out/corpus.json", "fuzz plan.json --out out --stories 1"),
        (f"out/findings/{LIMIT}/story.json", "fuzz plan.json --out out --stories 1"),
    ],
)
def test_a_later_format_is_refused_by_name_and_nothing_is_changed(home, file, line):
    write_json(home / file, read_json(home / file) | {"ordeal": 2, "new_key": True})
    before = contents(home)
    said = " ".join(ordeal(*line.split(), cwd=home, expect=2).stderr.split())
    assert file in said and "this release reads" in said
    assert contents(home) == before
