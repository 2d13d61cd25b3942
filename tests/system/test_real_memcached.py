"""The memcached plan, on Debian's memcached under two configurations."""

from harness import PLANS, event_names, ordeal


def fuzz(tmp_path, *flags, expect):
    return ordeal("fuzz", PLANS / "memcached.json", "--json", "--seed", 1, "--out", tmp_path, *flags, expect=expect)


def test_memcached_agrees_with_itself(tmp_path):
    result = fuzz(tmp_path, "--self", "--stories", 40, expect=0).json
    assert [result["contracts"][name] for name in ("outcome", "state", "recovery")] == ["matched"] * 3
    assert result["coverage"]["idle"] == []


def test_a_disabled_command_is_found(tmp_path):
    flags = ["--set", 'new_args=["--disable-flush-all"]', "--stories", 500, "--max-findings", 1]
    [finding] = fuzz(tmp_path, *flags, expect=1).findings
    assert event_names(finding) == ["flush_all"]
    assert finding["old"] == "OK\r\n"
    assert finding["new"].startswith("CLIENT_ERROR")
