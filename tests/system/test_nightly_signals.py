"""However a run ends, what it found is kept and what it started is gone."""

import os
import shlex
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from harness import ORDEAL, ordeal, read_json, wait_until
from nightly import SEVEN, SHORT, Watched, story_for, tally_plan
from sanitizers import signals_a_stuck_run

UNRULY = ("--set", "new=seven,forks,stubborn")


def holding(file, text):
    return {"HOLD_FILE": str(file), "HOLD_TEXT": text}


def start_fuzz(folder, env=None):
    flags = ("--seed", 1, "--time", "1h", "--attempts", 2, "--jobs", 2, "--out", folder / "out", "--json")
    return Watched(folder, "fuzz", tally_plan(folder, env), *UNRULY, *flags)


def has_saved_finding(folder):
    result = folder / "out/result.json"
    return result.exists() and any(finding["minimal"] for finding in read_json(result)["findings"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_with_a_full_report(tmp_path, number):
    with start_fuzz(tmp_path) as run:
        wait_until(lambda: has_saved_finding(tmp_path))
        run.signal(number)
        result = run.finish(expect=1).json
    assert result["interrupted"]
    assert [finding["length"] for finding in result["findings"]] == [1]
    assert read_json(tmp_path / "out/result.json")["findings"] == result["findings"]
    assert not list(run.scratch.iterdir())


def test_sigkill_leaves_no_process_and_loses_no_finding(tmp_path):
    with start_fuzz(tmp_path) as run:
        wait_until(lambda: has_saved_finding(tmp_path) and (tmp_path / "daemon").exists() and len(run.survivors()) > 4)
        run.signal()
        run.finish(expect=-signal.SIGKILL)
    report = ordeal("report", tmp_path / "out", "--json", expect=1)
    assert report.json["doubts"] == ["the run did not finish"]
    ordeal("replay", report.findings[0]["story"], "--attempts", 1, expect=1)

    draft = tmp_path / "out/.result.json.draft123"
    draft.write_text("{")
    assert list(run.scratch.iterdir())
    with Watched(tmp_path, "fuzz", tmp_path / "tally.json", *SHORT, "--out", tmp_path / "out") as later:
        later.finish(expect=0)
    assert not list(run.scratch.iterdir())
    assert not draft.exists()


def test_a_mismatch_is_on_disk_before_it_is_shrunk(tmp_path):
    with start_fuzz(tmp_path, holding(tmp_path / "out/result.json", '"divergent"')) as run:
        wait_until((tmp_path / "held").exists)
        run.signal()
        run.finish()
    (tmp_path / "released").touch()
    [finding] = ordeal("report", tmp_path / "out", "--json", expect=1).findings
    assert not finding["minimal"]
    ordeal("replay", finding["story"], "--attempts", 1, expect=1)

    flags = ("--stories", 1, "--length", 1, "--attempts", 2, "--out", tmp_path / "out", "--json")
    [finding] = ordeal("fuzz", tmp_path / "tally.json", *UNRULY, *flags, expect=1).findings
    assert finding["minimal"]
    assert not (tmp_path / "out/pending").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_shrink_keeps_its_best_story(tmp_path, number):
    small = tmp_path / "small.json"
    story = story_for(tally_plan(tmp_path, holding(small, "events")), *[{"op": "read"}] * 30, SEVEN)
    with Watched(tmp_path, "shrink", story, "--set", "new=seven", "-o", small, "--jobs", 1, "--attempts", 1) as run:
        wait_until((tmp_path / "held").exists)
        run.signal(number)
        (tmp_path / "released").touch()
        run.finish(expect=0 if number == signal.SIGINT else -number)
    assert len(read_json(small)["events"]) < 31
    ordeal("replay", small, "--attempts", 1, expect=1)


def test_a_full_disk_is_a_clear_error_and_damages_nothing(tmp_path):
    disk, out = tmp_path / "disk", tmp_path / "out"
    disk.mkdir()
    # A small disk that only this test can see.
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mount -t tmpfs -o size=1m none disk"
    if subprocess.run([*private, mount], cwd=tmp_path, check=False).returncode != 0:
        pytest.skip("this user may not make a mount namespace")
    fuzz = shlex.join(map(str, [ORDEAL, "fuzz", tally_plan(tmp_path), *SHORT, "--out", "disk/out"]))
    script = f"""{mount}
        {fuzz} --set new=seven >/dev/null || cp -r disk/out before
        cat /dev/zero >disk/filler 2>/dev/null || true
        {fuzz} --set new=seven,reset >said || echo $? >exit
        cp -r disk/out out"""
    subprocess.run([*private, script], cwd=tmp_path, check=True, timeout=600, env=os.environ | {"LC_ALL": "C"})

    def contents(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    assert (tmp_path / "exit").read_text() in ("1\n", "3\n")
    assert "No space left on device" in " ".join((tmp_path / "said").read_text().split())
    assert contents(out) == contents(tmp_path / "before")
    assert len(ordeal("report", out, "--json", expect=1).findings) == 1


def test_a_second_signal_gives_up_confirming_and_leaves_the_mismatch_for_the_next_run(tmp_path):
    with start_fuzz(tmp_path, holding(tmp_path / "out/result.json", '"general_path"')) as run:
        wait_until((tmp_path / "held").exists)
        # Two signals within 20 ms are taken for one.
        run.signal(signal.SIGINT)
        time.sleep(0.5)
        assert run.process.poll() is None
        run.signal(signal.SIGTERM)
        result = run.finish(expect=3).json
    assert "while it was confirming a mismatch" in " ".join(result["doubts"])
    assert not list(run.scratch.iterdir())
    (tmp_path / "released").touch()
    flags = ("--stories", 1, "--length", 1, "--attempts", 1, "--out", tmp_path / "out", "--json")
    assert ordeal("fuzz", tmp_path / "tally.json", *UNRULY, *flags, expect=1).findings[0]["event"] == SEVEN


@signals_a_stuck_run
def test_a_third_signal_ends_a_run_that_cannot_end_by_itself(tmp_path):
    # Nobody reads this pipe, and it is full, so the run is stuck as soon as it prints.
    unread, full = os.pipe2(os.O_NONBLOCK)
    with suppress(BlockingIOError):
        while True:
            os.write(full, b"x")
    os.set_blocking(full, True)
    words = [ORDEAL, "fuzz", tally_plan(tmp_path), "--out", tmp_path / "out"]
    with subprocess.Popen(words, stdout=full, stderr=full) as run:
        try:
            wait_until((tmp_path / "out/.lock").exists)
            sent = []
            wait_until(lambda: run.poll() is not None or sent.append(run.terminate()) or time.sleep(0.05))
            assert (run.returncode, len(sent) >= 3) == (128 + signal.SIGTERM, True)
        finally:
            run.kill()
            os.close(unread)
            os.close(full)
