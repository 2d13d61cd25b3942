"""One night after another, and two runs at once."""

import signal

from harness import ordeal, read_json, wait_until
from nightly import SHORT, Watched, http_plan, tally_plan


def histories(run):
    return {finding["event"]["op"]: finding["history"] for finding in run.findings}


def test_findings_are_counted_then_labelled_new_still_there_or_fixed(tmp_path):
    fuzz = ("fuzz", tally_plan(tmp_path), *SHORT, "--out", tmp_path / "out", "--json")
    first = ordeal(*fuzz, "--set", "new=seven", expect=1)
    assert histories(first) == {"add": "new"}
    assert first.json["stories"] == 20
    assert first.findings[0]["count"] > 1

    assert histories(ordeal(*fuzz, "--set", "new=seven,reset", expect=1)) == {"add": "still there", "reset": "new"}

    third = ordeal(*fuzz, "--set", "new=reset", expect=1)
    assert histories(third) == {"reset": "still there"}
    assert [fixed["id"] for fixed in third.json["fixed"]] == [first.findings[0]["id"]]
    assert read_json(tmp_path / "out/result.json")["fixed"] == third.json["fixed"]


def test_a_later_run_keeps_the_corpus(tmp_path):
    fuzz = ("fuzz", tally_plan(tmp_path), "--out", tmp_path / "out")

    def features():
        return {entry["feature"] for entry in read_json(tmp_path / "out/corpus.json")["entries"]}

    ordeal(*fuzz, *SHORT, expect=0)
    earlier = features()
    ordeal(*fuzz, "--stories", 1, "--length", 1, expect=0)
    assert len(earlier) > 1
    assert features() >= earlier


def test_time_ends_a_run_whose_service_would_hang_for_minutes(tmp_path):
    plan = tally_plan(tmp_path, timeout="1h", operations={"read": {}})
    hung = ("--set", "old=hangs", "--set", "new=hangs")
    with Watched(tmp_path, "fuzz", plan, *hung, "--time", "1s", "--out", tmp_path / "out", "--json") as run:
        assert run.finish(expect=3).json["status"] == "inconclusive"


def test_a_second_run_on_one_folder_is_refused(tmp_path):
    fuzz = ("fuzz", tally_plan(tmp_path), "--out", tmp_path / "out", "--jobs", 1)
    with Watched(tmp_path, *fuzz, "--time", "1h") as first:
        wait_until((tmp_path / "out/corpus.json").exists)
        assert "another run is using" in ordeal(*fuzz, expect=2).stderr
        first.signal(signal.SIGTERM)
        first.finish(expect=0)
    ordeal(*fuzz, "--stories", 1, expect=0)


def test_two_runs_at_once_share_no_port(tmp_path):
    plan = http_plan(tmp_path)

    def start(owner):
        (tmp_path / owner).mkdir()
        flags = ("--set", f"owner={owner}", "--length", 2, "--time", "1h", "--jobs", 2)
        return Watched(tmp_path / owner, "fuzz", plan, *flags, "--out", tmp_path / owner / "out")

    def ports(owner):
        file = tmp_path / f"{owner}.ports"
        return set(file.read_text().split()) if file.exists() else set()

    with start("one") as one, start("two") as two:
        wait_until(lambda: min(len(ports("one")), len(ports("two"))) >= 30)
        assert not ports("one") & ports("two")
        for run in (one, two):
            run.signal(signal.SIGTERM)
            run.finish(expect=0)
