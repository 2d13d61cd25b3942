"""A crash inside an operation: new must come back as before it or as after it, wherever old always does."""

import pytest
from disk_stories import CLEAR, do, replay

MIDWAY = {"kind": "crash_during"}
OUTAGE = MIDWAY | {"power_loss": True}

ATOMIC = "put('draft', b'next', os.O_TRUNC, sync=True); os.rename('draft', 'f')"
BYTEWISE = "d = put('draft', b'n'); [os.write(d, b) for b in (b'e', b'x', b't')]; os.fsync(d); os.rename('draft', 'f')"
UNSYNCED = "put('draft', b'next', os.O_TRUNC); os.rename('draft', 'f')"
IN_PLACE = "put('f', b'next', os.O_TRUNC, sync=True)"
TORN_LATE = "put('log', b'x', sync=True); put('log', b'y', sync=True);" + IN_PLACE


def crash(folder, fault, old, new, at, expect):
    save = {"op": "do", "args": {"code": f"exec({old!r} if side == 'old' else {new!r})"}}
    events = [do("put('f', b'last', sync=True)"), {"fault": "it", "args": {"at": at}}, save, CLEAR]
    return replay(folder, fault, events, expect=expect).findings


@pytest.mark.parametrize("at", range(1, 8))
def test_other_calls_that_are_as_safe_are_no_finding(tmp_path, at):
    crash(tmp_path, OUTAGE, ATOMIC, BYTEWISE, at, expect=0)


def test_a_state_between_the_two_is_a_finding(tmp_path):
    [finding] = crash(tmp_path, MIDWAY, ATOMIC, IN_PLACE, 1, expect=1)
    assert (finding["contract"], finding["path"], finding["old"], finding["new"]) == (
        "recovery",
        ".state.f",
        "next",
        "",
    )
    assert "any of its crash points (4)" in finding["notes"][0]


def test_it_is_none_if_old_can_be_torn_at_some_other_point(tmp_path):
    crash(tmp_path, MIDWAY, TORN_LATE, IN_PLACE, 1, expect=0)


def test_it_is_none_if_only_old_is_torn(tmp_path):
    crash(tmp_path, OUTAGE, UNSYNCED, ATOMIC, 9, expect=0)


def test_a_missing_sync_shows_only_with_power_loss_after_the_last_call(tmp_path):
    crash(tmp_path, MIDWAY, ATOMIC, UNSYNCED, 3, expect=0)
    crash(tmp_path, OUTAGE, ATOMIC, UNSYNCED, 2, expect=0)
    crash(tmp_path, OUTAGE, ATOMIC, UNSYNCED, 3, expect=1)


def test_match_chooses_the_calls_that_count(tmp_path):
    crash(tmp_path, MIDWAY, ATOMIC, TORN_LATE, 1, expect=0)
    crash(tmp_path, MIDWAY | {"match": "f"}, ATOMIC, TORN_LATE, 1, expect=1)


def test_a_child_can_reach_the_crash_point(tmp_path):
    crash(
        tmp_path, MIDWAY, ATOMIC, "subprocess.run('printf next > f', shell=True, start_new_session=True)", 1, expect=1
    )


def test_a_clear_with_no_operation_before_it_kills_nothing(tmp_path):
    replay(tmp_path, MIDWAY, [do("kept = 1"), {"fault": "it", "args": {"at": 1}}, CLEAR, do("result = kept", 1)])
