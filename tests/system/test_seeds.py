"""A seed decides the stories, as the service itself sees them."""

import shutil

import pytest

# Each story is written down under its own seed, restarts included.
SCRIPT = """
    def note(text):
        if not new: append(outside("stories/" + env["SEED"]), f"{text}\\n")
    things = []
    def create(**args):
        note(["create", args])
        things.append(args)
        return len(things)
    def get(key):
        note(["get", key, env["WORLD"]])
        return things[key - 1]
    note("start")
"""
ARGS = {"name": {"type": "string", "maxLength": 5}, "n": {"type": "integer", "optional": True}}
OPERATIONS = {
    "create": {"args": ARGS, "yields": {"thing": ".outcome.value"}},
    "get": {"args": {"key": {"from": "thing"}}},
}


@pytest.fixture
def stories(lab):
    service = {"env": {"SEED": "{{seed}}", "WORLD": "{{var.size}}"}, "ready": {"send": {"method": "create"}}}
    lab.plan(SCRIPT, OPERATIONS, service=service, faults={"crash": {"kind": "crash"}}, worlds={"size": ["S", "L"]})

    def play(*flags, count=10, **options):
        folder = lab.folder / "stories"
        for old in (folder, lab.out):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        lab.fuzz(*flags, expect=0, stories=count, length=10, **options)
        played = {file.name: file.read_text() for file in folder.iterdir()}
        assert len(played) == count
        return played

    return play


def test_one_job_and_an_empty_folder_repeat_exactly(stories):
    first = stories(seed=5, count=12)
    assert stories(seed=5, count=12) == first
    assert len(set(first.values())) > 6
    assert all(world in "".join(first.values()) for world in ("'S'", "'L'"))
    assert set(stories(seed=6).values()) - set(first.values())


def test_without_feedback_the_number_of_jobs_changes_nothing(stories):
    assert stories("--without", "feedback", jobs=1) == stories("--without", "feedback", jobs=4)
