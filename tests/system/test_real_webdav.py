"""The WebDAV plan, on Debian's Apache and nginx."""

from harness import PLANS, event_names, ordeal


def fuzz(tmp_path, *flags, expect):
    return ordeal("fuzz", PLANS / "webdav.json", "--json", "--seed", 1, "--out", tmp_path, *flags, expect=expect)


def test_apache_agrees_with_itself(tmp_path):
    result = fuzz(tmp_path, "--self", "--stories", 20, expect=0).json
    assert [result["contracts"][name] for name in ("outcome", "state", "recovery")] == ["matched"] * 3
    assert result["coverage"]["idle"] == []


def test_nginx_calls_a_missing_folder_its_own_error(tmp_path):
    findings = fuzz(tmp_path, "--stories", 5, "--length", 15, "--attempts", 1, expect=1).findings
    assert (["put"], 409, 500) in [(event_names(finding), finding["old"], finding["new"]) for finding in findings]
