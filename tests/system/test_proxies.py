"""Debian's HAProxy against Debian's nginx: fuzzing finds how their handling of a slow upstream differs."""

import pytest
from harness import PLANS, event_names, ordeal

PLAN = PLANS / "nginx-vs-haproxy.json"


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    flags = ["--stories", 20, "--attempts", 1]
    return ordeal("fuzz", PLAN, "--json", "--seed", 1, "--out", out, *flags, expect=1).findings


def test_nginx_still_fails_after_the_timeouts_are_over(findings):
    stuck = [f for f in findings if (f["contract"], f["old"], f["new"]) == ("recovery", 200, 502)]
    minimal = [[f"fault {name}", "request", f"clear {name}", "request"] for name in ("timeout", "lost_reply")]
    assert any(event_names(finding) in minimal for finding in stuck)


def test_nginx_delivers_a_timed_out_put_twice(findings):
    [repeat] = [f for f in findings if event_names(f) == ["fault lost_reply", "request"]]
    assert (repeat["contract"], repeat["path"], repeat["old"]) == ("effects", ".effects.second", [])
    assert [call["method"] for call in repeat["new"]] == ["PUT"]


def test_they_agree_while_the_upstreams_are_healthy(tmp_path):
    flags = ["--no-faults", "--set", "patience=5s", "--stories", 10]
    ordeal("fuzz", PLAN, "--seed", 1, "--out", tmp_path, *flags, expect=0)
