"""Dependencies behind the proxy: stubs, real ones and shared ones, what is recorded, and every fault on a link."""

import pytest
from services.lab import clear, fault, op, then, value, where

CALLER = """
    def call(line, patience=60, via="LINK", **more):
        return globals()["call_" + env["PROTOCOL"]](env[via], line, patience=patience, **more)
"""
OPTIONAL = {"type": "string", "optional": True}
OPERATIONS = {"call": {"args": {"line": {"type": "string"}, "patience": OPTIONAL, "via": OPTIONAL, "body": OPTIONAL}}}
STUB = {"stub": {"POST /charge": {"status": 201, "body": "charged"}, "*": {"body": "anything"}}}
CHARGED = [201, "charged"]
ANYTHING = [200, "anything"]

# A counter in a file, which answers every protocol.
COUNTER = """
    def bump(*request):
        append("count", ".")
        return count()
    def count(*request): return f"count {len(read('count'))}"
"""
PROTOCOLS = ["http", "resp", "tcp"]


def plan(lab, link, **keys):
    env = {"LINK": "{{link.dep}}", "DIRECT": "{{link.dep.direct}}", "PROTOCOL": link.get("protocol", "http")}
    lab.plan(CALLER, OPERATIONS, service={"env": env} | keys.pop("service", {}), links={"dep": link}, **keys)


def broken(kind, **keys):
    return {"broken": {"kind": kind, "link": "dep"} | keys}


def call(line, gives, **args):
    # Only a call that is meant to time out is impatient, so a busy machine cannot fail any other.
    return op("call", value(gives), line=line, **({"patience": 0.05} if gives == "timeout" else {}), **args)


def counter(protocol, name, gives, **args):
    """A call to COUNTER, which `gives` a count or a word for trouble."""
    if isinstance(gives, int):
        gives = [200, f'"count {gives}"'] if protocol == "http" else f"count {gives}"
    return call(f"POST /{name}" if protocol == "http" else name, gives, **args)


def recording(event, *calls):
    return then(event, effects={"dep": calls})


def test_a_stub_answers_by_route_and_its_calls_are_effects(lab):
    routes = {"*": {"status": 418}, "GET /users/{id}": {"body": {"seed": "{{seed}}"}}, "GET /users/me": {"body": "me"}}
    plan(lab, {"stub": routes})
    made = {"method": "POST", "path": "/tea", "query": {"milk": "no thanks"}, "body": {"cups": 2}}
    result = lab.passes(
        recording(call("POST /tea?milk=no%20thanks", [418, ""], body='{"cups": 2}'), made),
        recording(call("GET /users/7", [200, '{"seed":5}']), {"path": "/users/7"}),
        call("GET /users/me", [200, "me"]),
        recording({"wait": "1ms"}),
        seed=5,
    )
    assert result["contracts"]["effects"] == "matched"


def test_a_second_charge_is_a_difference_in_effects(lab):
    script = "def pay(): return [call_http(env['LINK'], 'POST /charge') for _ in range(1 + new)][0]"
    lab.plan(script, "pay", service={"env": {"LINK": "{{link.dep}}"}}, links={"dep": STUB})
    finding = lab.diverges(op("pay"))
    assert (finding["contract"], finding["path"]) == ("effects", ".effects.dep")
    [made] = finding["steps"][-1]["old"]["effects"]["dep"]
    assert made["headers"] == {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("kind", "keys", "felt", "delivered"),
    [
        ("timeout", {}, "timeout", False),
        ("lose_reply", {}, "timeout", True),
        ("reset", {}, "reset", False),
        ("refuse", {}, "refused", False),
        ("delay", {"by": "1h"}, "timeout", True),
        ("delay", {"by": "20ms"}, CHARGED, True),
        ("status", {"status": 429}, [429, '{"error":"injected fault"}'], True),
        ("corrupt", {}, [201, "#ha#ged"], True),
        ("truncate", {}, "cut", True),
    ],
)
def test_a_fault_is_felt_on_a_pooled_connection_and_a_new_one_until_it_is_cleared(lab, kind, keys, felt, delivered):
    plan(lab, STUB, faults=broken(kind, **keys))
    healthy = recording(call("POST /charge", CHARGED), {"path": "/charge"})
    troubled = recording(call("POST /charge", felt), *[{"path": "/charge"}] * delivered)
    result = lab.passes(healthy, fault("broken"), troubled, troubled, clear("broken"), healthy)
    assert result["contracts"]["recovery"] == "matched"
    assert result["coverage"]["faults"]["broken"]["worked"] == 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_faults_in_front_of_a_real_dependency(lab, protocol):
    troubles = {"timeout": "timeout", "reset": "reset", "refuse": "refused", "lose_reply": "timeout", "truncate": "cut"}
    faults = {kind: {"kind": kind, "link": "dep"} for kind in troubles}
    # A call whose reply is lost may still be on its way, so this one waits for it.
    waiting = """
    def count(least="0"):
        least = int((least["body"] or 0) if isinstance(least, dict) else least)
        while len(read("count")) < least: time.sleep(0.005)
        return f"count {len(read('count'))}"
    """
    plan(lab, lab.dependency(protocol, COUNTER + waiting), faults=faults)
    events, count = [counter(protocol, "bump", 1)], 1
    for kind, felt in troubles.items():
        count += kind in ("lose_reply", "truncate")
        check = counter(protocol, "count", count, body=str(count))
        if protocol != "http":
            check = counter(protocol, f"count {count}", count)
        events += [fault(kind), counter(protocol, "bump", felt), clear(kind), check]
    lab.passes(*events)


@pytest.mark.parametrize(
    ("protocol", "damaged"), [("http", [200, '#cou#t 1"']), ("resp", "count 0"), ("tcp", "coun# #")]
)
def test_corruption_keeps_the_framing(lab, protocol, damaged):
    plan(lab, lab.dependency(protocol, COUNTER), faults=broken("corrupt"))
    lab.passes(fault("broken"), counter(protocol, "bump", damaged), clear(), counter(protocol, "count", 1))


@pytest.mark.parametrize(("kind", "felt"), [("reset", "reset"), ("timeout", "timeout"), ("truncate", "cut")])
def test_match_after_and_times_aim_a_fault(lab, kind, felt):
    plan(lab, STUB, faults=broken(kind, match="POST /charge", after=1, times=2))
    spared, hit, other = call("POST /charge", CHARGED), call("POST /charge", felt), call("GET /charge", ANYTHING)
    lab.passes(fault("broken"), other, spared, hit, other, hit, spared, clear(), fault("broken"), spared, hit)


def test_a_refusal_can_be_aimed(lab):
    plan(lab, STUB, faults=broken("refuse", match="POST /charge", times=1))
    lab.passes(fault("broken"), call("GET /", ANYTHING), call("POST /charge", "reset"), call("POST /charge", CHARGED))


@pytest.mark.parametrize("protocol", ["resp", "tcp"])
def test_match_names_a_command(lab, protocol):
    plan(lab, lab.dependency(protocol, COUNTER), faults=broken("reset", match="bump"))
    lab.passes(fault("broken"), counter(protocol, "bump", "reset"), counter(protocol, "count", 0))


def test_a_fault_takes_arguments(lab):
    plan(lab, STUB, faults=broken("status", status="{{arg.code}}", args={"code": [500, 502]}))
    lab.passes(fault("broken", code=502), call("GET /", [502, '{"error":"injected fault"}']))


def test_faults_on_one_link_replace_each_other_and_outlast_a_restart(lab):
    faults = {kind: {"kind": kind, "link": "dep"} for kind in ("refuse", "reset")} | {"crash": {"kind": "crash"}}
    plan(lab, STUB, faults=faults)
    lab.passes(
        fault("refuse"),
        fault("reset"),
        call("GET /", "reset"),
        clear("refuse"),
        fault("crash"),
        clear("crash"),
        call("GET /", "reset"),
        clear("reset"),
        call("GET /", ANYTHING),
    )


def test_one_fault_may_break_several_links(lab):
    script = "def all(): return [call_http(address, 'GET /') for address in env['LINKS'].split()]"
    env = {"LINKS": "{{link.a}} {{link.b.host}}:{{link.b.port}} {{link.c}}"}
    faults = {"both": {"kind": "reset", "link": ["a", "b"]}}
    lab.plan(script, "all", service={"env": env}, links=dict.fromkeys("abc", STUB), faults=faults)
    lab.passes(fault("both"), op("all", value(["reset", "reset", ANYTHING])), clear(), op("all", value([ANYTHING] * 3)))


@pytest.mark.parametrize("real", [False, True])
def test_direct_bypasses_faults_and_recording(lab, real):
    link = lab.dependency("http", COUNTER) if real else {"stub": {"*": {"body": '"count 0"'}}}
    plan(lab, link, faults=broken("refuse"))
    direct = recording(counter("http", "count", 0, via="DIRECT"))
    lab.passes(fault("broken"), counter("http", "count", "refused"), direct)


@pytest.mark.parametrize(
    ("protocol", "keys", "recorded"),
    [("http", {}, {"path": "/bump"}), ("resp", {}, ["bump"]), ("tcp", {"record": True}, "bump\n")],
)
def test_each_side_has_its_own_dependency_which_outlives_its_crash(lab, protocol, keys, recorded):
    plan(lab, lab.dependency(protocol, COUNTER, **keys), faults={"crash": {"kind": "crash"}})
    lab.passes(recording(counter(protocol, "bump", 1), recorded), fault("crash"), clear(), counter(protocol, "bump", 2))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_shared_dependency_is_reached_by_both_sides(lab, protocol):
    address = lab.server(protocol, "shared", COUNTER.replace("return count()", "return 'count 0'"))
    plan(lab, {"to": address, "protocol": protocol}, faults=broken("reset"))
    lab.passes(counter(protocol, "bump", 0), fault("broken"), counter(protocol, "bump", "reset"), clear())
    assert (lab.folder / "count").read_text() == ".."


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("kind", ["crash", "stop"])
def test_a_process_fault_on_a_link_takes_the_dependency_down_and_not_the_side(lab, protocol, kind):
    plan(lab, lab.dependency(protocol, COUNTER), faults=broken(kind))
    down = counter(protocol, "bump", "refused", via="DIRECT")
    lab.passes(counter(protocol, "bump", 1), fault("broken"), down, clear(), counter(protocol, "bump", 2))


def test_a_paused_dependency_does_not_answer(lab):
    plan(lab, lab.dependency("resp", COUNTER), faults=broken("pause"))
    lab.passes(fault("broken"), counter("resp", "count", "timeout"), clear(), counter("resp", "bump", 1))


def test_damage_on_a_link_is_to_the_dependencys_files(lab):
    plan(lab, lab.dependency("resp", COUNTER), faults=broken("damage", file="count", how="delete"))
    lab.passes(counter("resp", "bump", 1), fault("broken"), counter("resp", "count", 0))


def test_disconnect_on_a_link_empties_the_sides_pool(lab):
    script = "def known():\n    seen = connection().get('seen', 0)\n    connection()['seen'] = 1\n    return seen"
    plan(lab, lab.dependency("resp", script), faults=broken("disconnect"))
    lab.passes(call("known", 0), call("known", 1), fault("broken"), call("known", 0))


def test_attempts_are_recorded_even_when_they_are_not_delivered(lab):
    plan(lab, STUB | {"record": "attempts"}, faults=broken("reset"))
    lab.passes(fault("broken"), recording(call("POST /charge", "reset"), {"path": "/charge"}))


@pytest.mark.parametrize("protocol", ["http", "tcp"])
def test_a_link_that_is_not_recorded_checks_no_effects(lab, protocol):
    plan(lab, lab.dependency(protocol, COUNTER, **({"record": False} if protocol == "http" else {})))
    assert lab.passes(counter(protocol, "bump", 1))["contracts"]["effects"] == "not_checked"


def test_except_leaves_routes_out(lab):
    plan(lab, STUB | {"except": ["GET /health"]})
    lab.passes(recording(call("GET /health", ANYTHING)), recording(call("GET /other", ANYTHING), {"path": "/other"}))


def test_calls_made_for_readiness_and_probes_are_not_effects(lab):
    ask = {"send": {"method": "call", "params": {"line": "GET /asked"}}}
    plan(lab, STUB, service={"ready": ask}, state={"asked": ask}, faults={"crash": {"kind": "crash"}})
    charge = recording(call("POST /charge", CHARGED), {"path": "/charge"})
    lab.passes(charge, charge, fault("crash"), recording(clear()), charge)


def test_settle_waits_for_a_call_that_comes_after_the_reply(lab):
    script = "def pay(): later(0.02, lambda: call_http(env['LINK'], 'POST /charge'))"
    service = {"env": {"LINK": "{{link.dep}}"}}
    lab.plan("import select, socket\n" + script, "pay", service=service, links={"dep": STUB | {"settle": "1500ms"}})
    lab.passes(recording(op("pay"), {"path": "/charge"}))


def test_a_dependency_that_will_not_start_is_named(lab):
    plan(lab, lab.dependency("http", "sys.exit('no licence')"))
    [doubt] = lab.replay(call("GET /", ANYTHING), expect=3)["doubts"]
    assert "the link `dep`" in doubt
    assert "no licence" in doubt


def test_a_side_that_never_recovers_breaks_the_recovery_contract(lab):
    script = """
        gave_up = False
        def pay():
            global gave_up
            if gave_up: return "gave up"
            reply = call_http(env["LINK"], "POST /charge")
            gave_up = new and reply == "reset"
            return "failed" if reply == "reset" else "paid"
    """
    service = {"env": {"LINK": "{{link.dep}}"}}
    lab.plan(script, "pay", service=service, links={"dep": STUB}, faults=broken("reset", times=1))
    finding = lab.diverges(fault("broken"), op("pay"), clear(), op("pay"))
    assert (finding["contract"], finding["step"]) == ("recovery", 4)
    assert where(finding) == (".outcome.value", "paid", "gave up")


def test_one_process_fault_may_take_several_dependencies_down(lab):
    script = "def all(): return [call_resp(address, 'count') for address in env['LINKS'].split()]"
    service = {"env": {"LINKS": "{{link.a.direct}} {{link.b.direct}} {{link.c.direct}}"}}
    links = dict.fromkeys("abc", lab.dependency("resp", COUNTER))
    lab.plan(script, "all", service=service, links=links, faults={"both": {"kind": "crash", "link": ["a", "b"]}})
    down, up = op("all", value(["refused", "refused", "count 0"])), op("all", value(["count 0"] * 3))
    lab.passes(fault("both"), down, clear(), up)


@pytest.mark.parametrize("protocol", ["resp", "tcp"])
def test_a_delay_holds_back_the_reply_of_any_protocol(lab, protocol):
    plan(lab, lab.dependency(protocol, COUNTER), faults=broken("delay", by="1h"))
    lab.passes(fault("broken"), counter(protocol, "count", "timeout"), clear(), counter(protocol, "bump", 1))


def test_a_shared_dependency_serves_one_story_at_a_time(lab):
    plan(lab, {"to": lab.server("tcp", "shared", COUNTER), "protocol": "tcp"})
    script = """
    import fcntl
    lock = open(outside(f"lock {new}"), "w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        write(outside("overlapped"), "")
    def call(**args): time.sleep(0.02)
    """
    for role in ("old", "new"):
        lab.command("stdio", role, script)
    assert lab.fuzz(expect=0, stories=4, jobs=4)["stories"] == 4
    assert not (lab.folder / "overlapped").exists()
