"""The wallet service, with a login and one of Debian's PostgreSQL servers for each side."""

import pytest
from harness import PLANS, event_names, ordeal


@pytest.fixture
def fuzz(tmp_path):
    def run(bug, *flags, expect):
        settings = ["--set", f"bug={bug}", "--seed", 1, "--out", tmp_path]
        return ordeal("fuzz", PLANS / "postgres-web.json", "--json", *settings, *flags, expect=expect)

    return run


def test_the_correct_service_passes(fuzz):
    contracts = fuzz("none", "--stories", 6, expect=0).json["contracts"]
    assert [contracts[name] for name in ("outcome", "state", "recovery")] == ["matched"] * 3


def test_the_tables_show_half_a_transfer(fuzz):
    flags = ["--no-faults", "--stories", 100, "--max-findings", 1, "--attempts", 1, "--length", 6]
    [finding] = fuzz("half_transfer", *flags, expect=1).findings
    assert finding["contract"] == "state"
    assert finding["path"].endswith(".cents")
    assert event_names(finding)[-1] == "transfer"


def test_a_fault_on_the_database_link_exposes_a_stale_connection(fuzz):
    flags = ["--stories", 100, "--max-findings", 1, "--attempts", 1, "--length", 6]
    [finding] = fuzz("stale_connection", *flags, expect=1).findings
    assert (finding["contract"], finding["new"]) == ("recovery", 503)
    assert event_names(finding)[0].startswith("fault db_")
