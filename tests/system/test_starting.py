"""What spares a story its start-up: copies of a prepared folder, and processes that are started ahead."""

import pytest
from harness import ordeal, write_json

STORIES = 6


def fuzz(folder, prepare, *flags):
    """How often `prepare` ran."""
    plan = {
        "service": {
            "driver": "exec",
            "files": {"home": "{{dir}}"},
            "prepare": f"echo >> {{{{plan_dir}}}}/count; {prepare}",
            "run": 'test "$(cat home)" = "$PWD" && test ! -e used && touch used && cat data',
        },
        "operations": {"use": {"send": {"args": []}}},
        "cover": {"reads": '.outcome.stdout | endswith("ready\\n")'},
    }
    file = write_json(folder / "plan.json", plan)
    done = ordeal(
        "fuzz", file, "--stories", STORIES, "--length", 2, "--out", folder / "out", "--json", *flags, expect=0
    )
    assert done.json["stories"] == STORIES
    return len((folder / "count").read_text())


def test_a_prepared_folder_is_copied(tmp_path):
    assert fuzz(tmp_path, "echo ready > data", "--jobs", 1) == 2


@pytest.mark.parametrize(
    "prepare",
    [
        "echo $PWD ready > data",
        "echo ready > real; ln -s $PWD/real data",
        "echo {{seed}} ready > data",
        "echo {{port}} > port; echo ready > data",
        "echo ready > data; sleep 600 >/dev/null 2>&1 &",
    ],
)
def test_a_folder_that_is_tied_to_its_story_is_prepared_every_time(prepare, tmp_path):
    assert fuzz(tmp_path, prepare, "--jobs", 1) == 2 * STORIES


def test_fresh_takes_no_copies_and_one_job_starts_nothing_ahead(tmp_path):
    assert fuzz(tmp_path, "echo ready > data", "--jobs", 1, "--fresh") == 2 * STORIES


def test_processes_are_started_ahead_of_their_story(tmp_path):
    assert fuzz(tmp_path, "echo ready > data", "--jobs", 2, "--fresh") > 2 * STORIES
