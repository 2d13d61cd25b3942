"""The Redis plan, on Debian's redis-server under two configurations."""

import json

from harness import PLANS, event_names, ordeal


def fuzz(tmp_path, *flags, expect):
    return ordeal("fuzz", PLANS / "redis.json", "--json", "--seed", 1, "--out", tmp_path, *flags, expect=expect)


def first_finding(tmp_path, *new_args):
    flags = ["--set", f"new_args={json.dumps(new_args)}", "--stories", 2000, "--max-findings", 1]
    [finding] = fuzz(tmp_path, *flags, expect=1).findings
    return finding


def test_redis_agrees_with_itself(tmp_path):
    result = fuzz(tmp_path, "--self", "--stories", 60, expect=0).json
    assert [result["contracts"][name] for name in ("outcome", "state", "recovery")] == ["matched"] * 3


def test_a_write_is_lost_without_the_append_only_file(tmp_path):
    finding = first_finding(tmp_path, "--appendonly", "no")
    assert finding["contract"] == "recovery"
    assert finding["length"] <= 4


def test_a_strict_server_will_not_start_on_a_torn_file(tmp_path):
    finding = first_finding(tmp_path, "--aof-load-truncated", "no")
    assert finding["contract"] == "recovery"
    assert event_names(finding)[-3:] == ["fault crash", "fault torn_file", "clear crash"]


def test_another_hash_encoding_shows_only_when_asked_for(tmp_path):
    finding = first_finding(tmp_path, "--hash-max-listpack-entries", "0")
    assert event_names(finding)[-1] == "object_encoding"
    assert (finding["old"], finding["new"]) == ("listpack", "hashtable")
