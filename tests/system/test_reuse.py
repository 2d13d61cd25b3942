"""Processes that serve many stories: what only they show is confirmed with their past, and cold starts still happen."""

from harness import event_names, read_json

WIPED = {"wipe": {"send": "wipe"}}
LEAKS = """
    handles = []
    def wipe(): pass
    def fetch():
        handles.append(1)
        if new and env.get("LEAK") and len(handles) > 10: raise OSError("too many open files")
        return "data"
"""


def test_a_leak_is_confirmed_with_the_stories_that_the_process_had_served(lab):
    lab.plan(LEAKS, "fetch", service=WIPED)
    lab.fuzz(expect=0, stories=20)
    finding = lab.finds(stories=20, env={"LEAK": "1"})
    assert finding["reproduced"] == finding["attempted"]
    assert read_json(finding["story"])["earlier"]
    lab.run("replay", finding["story"], "--attempts", 1, expect=1, env={"LEAK": "1"})
    lab.run("replay", finding["story"], "--attempts", 1, expect=0)


def test_a_bug_in_the_first_request_of_a_process_is_found(lab):
    script = """
        warm = []
        def wipe(): warm.append(1)
        def a(): return wipe() or "a"
        def b(): return wipe() or "b"
        def c(): return "cold" if new and not warm else wipe() or "c"
    """
    lab.plan(script, {"a": {}, "b": {}, "c": {"weight": 0.01}}, service=WIPED)
    assert event_names(lab.finds(stories=50)) == ["c"]
