"""A fault at each call of an operation in turn: what new leaves must be something that old can leave."""

import pytest
from harness import event_names, read_json
from services.bank import bank
from services.lab import fault, op, then

WITHDRAW, DEPOSIT = op("withdraw"), op("deposit")
FAULTS = {
    "error": {"kind": "sql_error", "link": "db", "sweep": True},
    "lost": {"kind": "lose_reply", "link": "db", "close": True, "sweep": True},
}


def status(event, code, cents):
    return then(event, outcome={"status": code}, state={"db": {"account": [{"cents": cents}]}})


def test_it_hits_one_call_spares_the_probes_and_ends_with_its_operation(lab):
    bank(lab, "locks", "locks", faults=FAULTS, state={"balance": {"send": "GET /balance"}})
    result = lab.passes(fault("error", match="SELECT", after=0), status(WITHDRAW, 503, 1), status(WITHDRAW, 200, 0))
    assert result["contracts"]["recovery"] == "matched"
    lab.passes(fault("error", match="UPDATE", after=1), status(WITHDRAW, 200, 0), status(DEPOSIT, 200, 1))


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize("match", ["SELECT receipts", "SELECT account", "INSERT", "COMMIT"])
def test_another_number_of_statements_is_no_difference(lab, name, match):
    bank(lab, "locks", "guards", faults=FAULTS)
    lab.passes(fault(name, match=match), WITHDRAW, WITHDRAW, DEPOSIT)


def test_half_done_work_is_a_finding_in_state(lab):
    bank(lab, "locks", "splits", faults=FAULTS)
    finding = lab.diverges(fault("error", match="INSERT receipts"), WITHDRAW)
    assert (finding["contract"], finding["path"], finding["new"]) == ("state", ".state.db.account[0].cents", 0)


def test_half_done_work_that_old_can_leave_at_another_call_is_none(lab):
    script = """
    if new:
        def splits(plain=splits):
            sql("SELECT 1")
            return plain()
    """
    bank(lab, "splits", "splits", script, faults=FAULTS)
    lab.passes(fault("error", after=6), WITHDRAW, DEPOSIT)


def test_a_retry_that_does_the_work_twice_is_a_finding(lab):
    script = """
    def deposit(request):
        add = transaction(lambda: sql("UPDATE account SET cents = cents + 1"))
        return (add(request) and add(request)) if new else add(request)
    """
    bank(lab, "locks", "locks", script, faults=FAULTS)
    lab.passes(fault("error", match="COMMIT"), DEPOSIT)
    assert lab.diverges(fault("lost", match="COMMIT"), DEPOSIT)["faults"] == ["lost"]


def test_a_connection_that_stays_broken_shows_in_what_follows(lab):
    script = """
    healthy = session
    def session():
        if not new: return healthy()
        return sessions.get("kept") or sessions.setdefault("kept", healthy())
    def deposit(request):
        try: sql("UPDATE account SET cents = cents + 1")
        except psycopg2.Error: return response(503)
    """
    bank(lab, "locks", "locks", script, faults=FAULTS)
    assert lab.diverges(fault("lost"), DEPOSIT, DEPOSIT)["contract"] == "recovery"


def test_the_search_sweeps_every_call_of_a_correct_rewrite(lab):
    bank(lab, "locks", "guards", faults={"error": FAULTS["error"]})
    calls = lab.fuzz(expect=0, stories=25, length=10)["coverage"]["swept_calls"]["withdraw"]
    assert set(calls) == {f"error: db {call}" for call in ("BEGIN", "SELECT receipts", "INSERT receipts", "COMMIT")}
    assert all(calls.values())


def test_the_search_writes_its_aim_in_the_event(lab):
    bank(lab, "locks", "splits", faults={"error": FAULTS["error"]})
    finding = lab.finds(length=8)
    assert event_names(finding) == ["fault error", "withdraw"]
    assert set(read_json(finding["story"])["events"][0]["args"]) == {"match", "after"}


def test_a_sweep_takes_no_count_of_its_own(lab):
    bank(lab, "locks", "locks", faults={"error": FAULTS["error"] | {"times": 2}})
    assert "`times` cannot go with `sweep`" in lab.run("check", lab.plan_file, expect=2).stderr


def test_a_fault_that_never_touched_new_excuses_nothing(lab):
    bank(lab, "locks", "locks", "    if new: withdraw = lambda request: response(503)", faults=FAULTS)
    assert lab.diverges(fault("error", match="DELETE"), WITHDRAW)["new"] == 503
