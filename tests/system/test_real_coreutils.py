"""GNU coreutils against Debian's BusyBox, on a folder tree."""

from harness import PLANS, event_names, ordeal, write_json

PLAN = PLANS / "coreutils-vs-busybox.json"


def fuzz(tmp_path, *flags, expect):
    return ordeal("fuzz", PLAN, "--json", "--seed", 1, "--out", tmp_path, *flags, expect=expect)


def test_coreutils_agrees_with_itself(tmp_path):
    contracts = fuzz(tmp_path, "--self", "--stories", 40, expect=0).json["contracts"]
    assert (contracts["outcome"], contracts["state"]) == ("matched", "matched")


def test_fuzzing_finds_that_busybox_cannot_grow_a_file_by_an_amount(tmp_path):
    findings = fuzz(tmp_path, "--stories", 60, "--attempts", 1, expect=1).findings
    assert (["truncate"], ".outcome.exit", 0, 1) in [(event_names(f), f["path"], f["old"], f["new"]) for f in findings]


def test_the_tree_shows_a_difference_that_the_commands_keep_quiet_about(tmp_path):
    events = [{"op": "chmod", "args": {"mode": mode, "path": "d"}} for mode in ("g+s", "755")]
    story = write_json(tmp_path / "setgid.json", {"events": events})
    [finding] = ordeal("replay", story, "--plan", PLAN, "--json", expect=1).findings
    assert (finding["contract"], finding["step"]) == ("state", 2)
