"""Every kind of probe, and the contracts that they check."""

import shutil

import pytest
from harness import event_names
from services.lab import failure, op, then, value, where

NOTES = """
    def put(text): append("notes", text)
    def get(): return read("notes")
"""
PUT = {"put": {"args": {"text": {"type": "string"}}}}


def test_send_run_and_file_probes(lab):
    state = {
        "sent": {"send": "get"},
        "viewed": {"send": "get", "view": ".value | length"},
        "ran": {"run": "cat {{dir}}/notes"},
        "file": {"file": "notes"},
        "missing": {"file": "{{dir}}/missing"},
        "failed": {"run": ["false"], "view": '"a view never sees a failure"'},
    }
    lab.plan(NOTES, PUT, state=state)
    as_text = {"sent": value("[1,"), "viewed": 3, "ran": "[1,", "file": "[1,", "missing": None}
    lab.passes(
        then(op("put", text="[1,"), state=as_text | {"failed": failure("exited")}),
        then(op("put", text=" 2]"), state={"ran": [1, 2], "file": [1, 2]}),
    )


def test_tail_gives_the_whole_lines_gained_in_each_event(lab):
    lab.plan(NOTES, PUT, effects={"log": {"tail": "notes"}}, service={"files": {"notes": "from the start\n"}})
    result = lab.passes(
        then(op("put", text="a\nb\nhalf"), effects={"log": ["a", "b"]}),
        then(op("put", text=""), effects={"log": []}),
        then(op("put", text=' done\n{"n": 1}\n'), effects={"log": ["half done", {"n": 1}]}),
    )
    assert result["contracts"]["effects"] == "matched"


def test_tree_sees_names_contents_links_and_modes(lab):
    script = """
        def make():
            os.mkdir("sub")
            write("sub/file", "text")
            os.symlink("nowhere", "link")
        def protect(): os.chmod("sub/file", 0o640 if new else 0o600)
    """
    lab.plan(script, "make protect", state={"files": {"tree": "{{dir}}"}})
    tree = {"sub": {"type": "folder"}, "sub/file": {"content": "text"}, "link": {"target": "nowhere"}}
    finding = lab.diverges(then(op("make"), state={"files": tree}), op("protect"))
    assert (finding["contract"], finding["step"]) == ("state", 2)
    assert where(finding) == ('.state.files["sub/file"].mode', "600", "640")


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server")
def test_keyspace_reads_every_type_and_database_without_disturbing_a_transaction(lab):
    run = ["redis-server", "--bind", "127.0.0.1", "--port", "{{port}}", "--dir", "{{dir}}", "--save", ""]
    operations = {"do": {"args": {"words": {"type": "array", "items": {"type": "string"}}}, "send": ["{{arg.words}}"]}}
    service = {"driver": "resp", "run": run, "timeout": "60s"}
    lab.write_plan(service=service, operations=operations, state={"keys": {"keyspace": True}})

    def do(line, gives=None):
        return op("do", gives, words=line.split())

    keys = {
        "text": {"type": "string", "value": "x", "expires": True},
        "list": {"value": ["b", "a"], "expires": False},
        "set": {"value": ["a", "b"]},
        "hash": {"value": {"f": "1"}},
        "sorted": {"value": {"m": 1.5}},
        "stream": {"value": [["1-1", ["f", "v"]]]},
        "db3/far": {"value": "y"},
    }
    lab.passes(
        *map(do, ["SET text x EX 9999", "RPUSH list b a", "SADD set b a", "HSET hash f 1", "ZADD sorted 1.5 m"]),
        *map(do, ["XADD stream 1-1 f v", "SELECT 3", "MULTI", "SET far y"]),
        then(do("EXEC", value(["OK"])), state={"keys": keys}),
    )


# New applies a write only once it has been asked about it three times.
LAGGING = """
    notes, asked = "", 0
    def put(text):
        global notes, asked
        notes, asked = notes + text, 0
    def get():
        global asked
        asked += 1
        return notes[:-1] if new and asked <= 3 else notes
"""


def test_settle_keeps_asking_until_the_sides_agree(lab):
    lab.plan(LAGGING, PUT, state={"notes": {"send": "get", "settle": "60s"}})
    assert lab.passes(op("put", text="a"), op("put", text="b"))["contracts"]["state"] == "matched"


def test_a_difference_that_outlasts_settle_counts(lab):
    lab.plan(LAGGING.replace("asked <= 3", "True"), PUT, state={"notes": {"send": "get", "settle": "50ms"}})
    assert where(lab.diverges(op("put", text="a"))) == (".state.notes.value", "a", "")


def test_a_settling_tail_loses_no_line(lab):
    script = """
        def put(text):
            append("notes", "first\\n")
            later(0.05, lambda: append("notes", "second\\n")) if new else append("notes", "second\\n")
    """
    lab.plan(script, PUT, effects={"log": {"tail": "notes", "settle": "60s"}})
    lab.passes(*[then(op("put", text=""), effects={"log": ["first", "second"]})] * 2)


def test_each_side_may_be_probed_in_its_own_way(lab):
    lab.plan(NOTES, PUT, state={"notes": {"old": {"file": "notes"}, "new": {"send": "get", "view": ".value"}}})
    assert lab.passes(then(op("put", text="a"), state={"notes": "a"}))["contracts"]["state"] == "matched"


def test_a_probe_on_one_side_is_recorded_and_not_compared(lab):
    cover = {"seen": '.new.state.notes == "a"'}
    lab.plan(NOTES, PUT, state={"notes": {"new": {"file": "notes"}}}, cover=cover)
    result = lab.passes(op("put", text="a"))
    assert (result["contracts"]["state"], result["coverage"]["hits"]) == ("not_checked", {"seen": 1})


def test_outcome_comes_before_state_and_state_before_effects(lab):
    script = "def put(text): write('notes', f'{new}\\n')"
    lab.plan(script, PUT, state={"z": {"file": "notes"}}, effects={"a": {"tail": "notes"}})
    finding = lab.diverges(op("put", text=""))
    assert finding["path"] == ".state.z"
    assert [other["path"] for other in finding["also"]] == [".effects.a[0]"]


def test_an_interface_mismatch_is_reported_once_and_stories_still_run(lab):
    script = "def names(): return {'get': 1} | ({} if new else {'put': 1})\ndef get(): return new"
    lab.plan(script, "get", interface={"send": "names"})
    result = lab.fuzz(expect=1, attempts=1)
    interface, outcome = result["findings"]
    assert (interface["contract"], interface["step"], event_names(interface)) == ("interface", 0, [])
    assert interface["path"] == ".interface.value.put"
    assert (outcome["contract"], result["stories"]) == ("outcome", 3)


BOTH_LAG = LAGGING.replace("new and asked <= 3", "asked <= 3")


def test_a_write_that_never_lands_is_caught_though_old_needs_time_too(lab):
    script = LAGGING.replace("new and asked <= 3", "new or asked <= 1").replace("notes[:-1]", "'lost' if new else ''")
    lab.plan(script, PUT, state={"notes": {"send": "get", "settle": "500ms"}})
    assert where(lab.diverges(op("put", text="a"))) == (".state.notes.value", "a", "lost")


@pytest.mark.parametrize("flags", [[], ["--side", "new"]])
def test_settle_also_waits_for_what_is_expected(lab, flags):
    lab.plan(BOTH_LAG, PUT, state={"notes": {"send": "get", "settle": "60s"}})
    lab.passes(then(op("put", text="a"), state={"notes": value("a")}), flags=flags)
