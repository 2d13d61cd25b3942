"""Workers beside a service, and waiting until they are quiet."""

import sys
from textwrap import dedent

import pytest
from services.lab import clear, fault, op, then, value, where

SERVICE = """
    os.makedirs("jobs", exist_ok=True)
    def order(name): write("next", name); os.rename("next", "jobs/" + name)
    def call(): return call_http(env["LINK"], "GET /poll")
    def jobs(): return sorted(os.listdir("jobs"))
"""
WORKER = """
    import os, sys, time, urllib.request
    new = sys.argv[1] == "new"
    def call(path): urllib.request.urlopen(f"http://{os.environ['LINK']}/{path}").read()
    while True:
        if os.environ.get("POLLS"):
            try: call("poll")
            except OSError: pass
        for job in os.listdir("jobs"):
            time.sleep(0.2 if new else 0)
            if job == "stuck" or (new and job == "stuck-on-new"): continue
            if job in ("fatal-on-new", "fatal-and-lost-on-new") and new:
                if "lost" not in job: call(job)
                os.remove("jobs/" + job)
                os._exit(int(os.environ.get("STATUS", 1)))
            if not (new and job == "dropped-on-new"): call(job)
            os.remove("jobs/" + job)
        time.sleep(0.02)
"""
FAULTS = {
    "crash": {"kind": "crash"},
    "crash_mailer": {"kind": "crash", "worker": "mailer"},
    "pause_mailer": {"kind": "pause", "worker": "mailer"},
    "once": {"kind": "status", "link": "dep", "match": "/poll", "times": 1},
}


def plan(lab, env=None, quiet=None, worker=WORKER):
    (lab.folder / "worker.py").write_text(dedent(worker))
    sides = {
        role: {
            "workers": {"mailer": {"run": [sys.executable, "-IS", "{{plan_dir}}/worker.py", role], "env": env or {}}}
        }
        for role in ("old", "new")
    }
    lab.plan(
        SERVICE,
        {"order": {"args": {"name": "string"}}, "call": {}},
        service={"env": {"LINK": "{{link.dep}}"}},
        links={"dep": {"stub": {"*": {"body": "fine"}}, "except": "/poll"}},
        state={"jobs": {"send": "jobs", "view": ".value"}},
        quiet={"until": '(.state.jobs | length == 0) or (.faults | any(endswith("mailer")))', "within": "60s"}
        | (quiet or {}),
        faults=FAULTS,
        **sides,
    )


def calling(event, *paths):
    return then(event, effects={"dep": [{"path": f"/{path}"} for path in paths]})


def order(name, *paths):
    return calling(op("order", name=name), *paths)


def test_a_workers_call_belongs_to_the_event_that_caused_it_however_slow_it_is(lab):
    plan(lab)
    lab.passes(order("a", "a"), calling(op("call")), order("b", "b"))


def test_a_job_that_is_dropped_is_a_difference_in_that_event(lab):
    plan(lab)
    finding = lab.diverges(op("order", name="dropped-on-new"), op("call"))
    assert (finding["path"], finding["steps"][-1]["step"]) == (".effects.dep", 1)


def test_a_side_that_never_gets_quiet_is_a_difference(lab):
    plan(lab, quiet={"until": '.state.jobs | length == 0 or . == ["x"]', "within": "3s"})
    finding = lab.diverges(op("order", name="stuck-on-new"))
    assert finding["steps"][-1]["new"]["state"]["quiet"] is False


def test_a_condition_that_never_holds_is_no_pass(lab):
    plan(lab, quiet={"until": ".state.jbos == []", "within": "50ms"})
    assert "quiet" in str(lab.fuzz("--no-faults", "--self", expect=3, stories=1, length=1)["doubts"])


@pytest.mark.parametrize("name", ["crash_mailer", "pause_mailer"])
def test_a_fault_can_hit_one_worker_and_leave_the_service_up(lab, name):
    plan(lab)
    lab.passes(fault(name), then(order("a"), outcome=value(None), state={"jobs": ["a"]}), calling(clear(), "a"))


def test_a_crash_takes_the_workers_along_and_brings_them_back(lab):
    plan(lab)
    lab.passes(fault("crash_mailer"), order("a"), fault("crash"), calling(clear("crash_mailer")), calling(clear(), "a"))


def test_a_worker_that_polls_does_not_use_up_an_aim(lab):
    plan(lab, env={"POLLS": "yes"})
    hit = op("call", value([503, '{"error":"injected fault"}']))
    lab.passes(fault("once"), order("a", "a"), hit, op("call", value([200, "fine"])))


@pytest.mark.parametrize("status", ["0", "1"])
def test_a_worker_that_exits_is_a_difference(lab, status):
    plan(lab, env={"STATUS": status})
    finding = lab.diverges(op("order", name="fatal-on-new"), order("a", "a"))
    assert where(finding) == (".effects.exited_workers", [], ["mailer"])


def test_after_a_link_fault_a_worker_may_die_but_not_lose_its_job(lab):
    plan(lab)
    result = lab.passes(fault("once"), clear(), op("order", name="fatal-on-new"), order("a", "a"))
    assert "the worker `mailer` of new exited after a fault on a link" in " ".join(result["notes"])
    assert lab.diverges(fault("once"), clear(), op("order", name="fatal-and-lost-on-new"))["path"] == ".effects.dep"


def test_a_worker_that_cannot_start_fails_the_start(lab):
    plan(lab, worker="raise SystemExit('no queue')")
    result = str(lab.replay(op("call"), expect=3))
    assert "its worker `mailer` failed" in result and "no queue" in result


SLOW_BOOT = """
    if os.path.exists("jobs"): os.rmdir("jobs")
    while time.process_time() < 0.2: pass
    if "BROKEN" in env: raise SystemExit("no settings")
    if "LINK" in env: call_http(env["LINK"], "GET /settings")
    os.mkdir("jobs")
    def call(): pass
"""
LISTER = {"workers": {"lister": {"run": "ls jobs && exec sleep 3600"}}}


def test_workers_wait_for_a_service_without_ready_at_every_start(lab):
    lab.plan(SLOW_BOOT, "call", service=LISTER, faults={"crash": {"kind": "crash"}})
    lab.passes(fault("crash"), then(clear(), effects={"exited_workers": []}), op("call", value(None)))


def test_a_call_while_booting_is_no_effect_on_a_side_without_workers_either(lab):
    service = {"env": {"LINK": "{{link.dep}}"}}
    lab.plan(SLOW_BOOT, "call", service=service, new=LISTER, links={"dep": {"stub": {"*": {}}}})
    lab.passes(calling(op("call")))


def test_a_service_that_dies_while_booting_is_blamed_and_not_its_worker(lab):
    lab.plan(SLOW_BOOT, "call", service=LISTER | {"env": {"BROKEN": "1"}})
    doubts = str(lab.replay(op("call"), expect=3)["doubts"])
    assert "no settings" in doubts and "its worker" not in doubts
