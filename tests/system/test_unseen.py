"""What happens outside an operation's reply is compared too: restarts, stops, late effects and stray calls."""

import shlex

import pytest
from harness import event_names
from services.lab import clear, failure, fault, op, then, value, where

STUB = {"dep": {"stub": {"*": {"body": "ok"}}}}
CRASH = {"crash": {"kind": "crash"}}
LINKED = {"env": {"DEP": "{{link.dep}}", "BUG": "{{var.bug}}"}}
PRELUDE = """
    import signal, socket
    bug = new and env["BUG"] == "on"
    def charge(*request): return call_http(env["DEP"], "POST /charge")
"""


def plan(lab, script, operations, driver="stdio", service=None, **keys):
    keys = {"links": STUB, "vars": {"bug": "on"}} | keys
    lab.plan(PRELUDE + script, operations, driver, service=LINKED | (service or {}), **keys)


def found_only_with_the_bug(lab, *events, **options):
    lab.passes(*events, vars={"bug": "off"}, **options)
    return lab.diverges(*events, **options)


PAYS_AGAIN = """
    call_http(env["DEP"], "GET /settings")
    if bug and read("paid"): charge()
    def paid(*request): return read("paid")
    def pay(*request):
        write("paid", "yes")
        return charge()
"""


@pytest.mark.parametrize("driver", ["http", "stdio"])
def test_calls_that_a_side_makes_while_it_restarts_are_compared(lab, driver):
    send = "POST /pay" if driver == "http" else "pay"
    probe = {"send": "GET /paid" if driver == "http" else "paid"}
    plan(lab, PAYS_AGAIN, {"pay": {"send": send}}, driver, faults=CRASH, state={"paid": probe})
    finding = found_only_with_the_bug(lab, op("pay"), fault("crash"), clear("crash"))
    assert (finding["step"], finding["path"]) == (3, ".effects.dep")


def test_notifications_that_a_side_sends_while_it_restarts_are_compared(lab):
    script = """
    if bug and read("seen"): notify("paid")
    write("seen", "yes")
    """
    plan(lab, script, "token", service={"ready": {"send": "token"}}, faults=CRASH)
    assert found_only_with_the_bug(lab, fault("crash"), clear("crash"))["path"] == ".effects.events"


@pytest.mark.parametrize("ping", ["'GET /api?do=ping'", "f'GET /api?do=ping&id={token()}'"])
def test_calls_that_answer_ready_are_not_compared_but_others_are(lab, ping):
    # New needs more polls to get ready, and each poll makes a call.
    script = f"""
    polls = []
    if bug and read("seen"): call_http(env["DEP"], "GET /api?do=charge&id=1")
    write("seen", "yes")
    def health(request):
        polls.append(call_http(env["DEP"], {ping}))
        return response(200 if len(polls) > 3 * new else 503)
    """
    plan(lab, script, {"charge": {"send": "POST /charge"}}, "http", {"ready": {"send": "GET /health"}}, faults=CRASH)
    finding = found_only_with_the_bug(lab, fault("crash"), clear("crash"))
    assert [call["query"]["do"] for call in finding["new"]] == ["charge"]


@pytest.mark.parametrize(
    ("on_sigterm", "outcome"),
    [
        ("os._exit(0)", {}),
        ("os._exit(3)", {"exit": 3}),
        ("os.kill(os.getpid(), signal.SIGKILL)", {"exit": 137}),
        ("forever()", failure("timeout")),
    ],
)
def test_how_a_side_stops_is_compared(lab, on_sigterm, outcome):
    # Old just dies of the signal.
    script = f"""
    if new: signal.signal(signal.SIGTERM, lambda *_: {on_sigterm})
    """
    service = {"timeout": "5s"} if "failure" in outcome else {}
    plan(lab, script, "token", service=service, faults={"stop": {"kind": "stop"}})
    result = lab.replay(fault("stop"), clear(), expect=1 if outcome else 0)
    assert [finding["new"] for finding in result["findings"]] == list(outcome.values())


def test_a_stop_is_clean_whatever_a_helper_exits_with(lab):
    script = """
    import subprocess
    helper = subprocess.Popen(["sh", "-c", "trap 'exit 1' TERM; echo; sleep 1000 & wait"], stdout=subprocess.PIPE)
    helper.stdout.readline()
    if new: signal.signal(signal.SIGTERM, lambda *_: os._exit(3 if bug else 0))
    """
    plan(lab, script, "token", faults={"stop": {"kind": "stop"}})
    assert found_only_with_the_bug(lab, fault("stop"))["new"] == 3


def test_a_service_under_a_shell_is_judged_by_its_own_end(lab):
    script = "\n    if bug: signal.signal(signal.SIGTERM, lambda *_: os._exit(3))"
    sides = {role: {"run": shlex.join(lab.command("stdio", role, PRELUDE + script)) + "; :"} for role in ("old", "new")}
    plan(lab, script, "token", faults={"stop": {"kind": "stop"}}, **sides)
    assert found_only_with_the_bug(lab, fault("stop"))["new"] == 3


def test_of_two_pauses_the_last_clear_resumes(lab):
    lab.plan("def get(): return 1", "get", faults={"a": {"kind": "pause"}, "b": {"kind": "pause"}})
    paused, running = op("get", failure("timeout")), op("get", value(1))
    lab.passes(running, fault("a"), fault("b"), clear("a"), paused, clear("b"), running)


LATE_CALL = """
    def pay():
        if bug: later(0.1, charge)
        return "paid"
"""


def test_a_call_that_comes_after_the_story_is_found(lab):
    plan(lab, LATE_CALL, "pay", story={"linger": "2s"})
    lab.fuzz("--set", "bug=off", expect=0, stories=1, length=1)
    finding = lab.finds("--no-shrink", stories=1, length=1)
    assert (finding["path"], event_names(finding)) == (".effects.dep", ["pay", "wait 2s"])
    lab.run("replay", finding["story"], "--attempts", 1, expect=1)


JOBS = """
    done = []
    def submit():
        if not bug: later(0.2 + 0.2 * new, lambda: done.append(1))
        return "queued"
    def jobs(): return len(done)
"""


def test_a_probe_that_agrees_before_either_side_has_acted_is_asked_again(lab):
    plan(lab, JOBS, "submit", state={"jobs": {"send": "jobs", "settle": "2s"}})
    assert where(found_only_with_the_bug(lab, op("submit"))) == (".state.jobs.value", 1, 0)


WORKER = """
    done = []
    def work():
        for _ in range(1 + bug): charge()
        time.sleep(0.3)
        done.append(1)
    def submit(): later(0.3, work) if new else (charge(), done.append(1))
    def jobs(): return len(done)
"""


def test_calls_that_come_while_a_probe_settles_belong_to_the_event(lab):
    plan(lab, WORKER, "submit", state={"jobs": {"send": "jobs", "settle": "3s"}}, story={"linger": "0s"})
    finding = found_only_with_the_bug(lab, op("submit"))
    assert (finding["path"], len(finding["old"]), len(finding["new"])) == (".effects.dep", 1, 2)


def test_the_calls_of_a_probe_that_settles_are_no_effects(lab):
    script = """
    done = []
    def submit(): later(0.3, lambda: done.append(1)) if new else done.append(1)
    def jobs(): return [charge() for _ in done] and len(done) + bug
    """
    plan(lab, script, "submit", state={"jobs": {"send": "jobs", "settle": "2s"}}, story={"linger": "0s"})
    assert found_only_with_the_bug(lab, op("submit"))["path"] == ".state.jobs.value"


def test_a_route_that_is_left_out_does_not_keep_a_link_from_settling(lab):
    script = """
    def poll():
        while True: call_http(env["DEP"], "GET /poll") and time.sleep(0.01)
    later(0, poll)
    def pay():
        import urllib.request
        return urllib.request.urlopen(f"http://{env['DEP']}/charge?twice={bug}").status
    def age(): return time.monotonic() - float(read("began")) < 18
    def begin(): write("began", str(time.monotonic()))
    """
    links = {"dep": STUB["dep"] | {"except": ["GET /poll"], "settle": "2s"}}
    plan(lab, script, "pay begin age", links=links, story={"linger": "0s"})
    lab.passes(op("begin"), op("age", value(True)), vars={"bug": "off"})
    assert lab.diverges(op("pay"))["path"] == ".effects.dep[0].query.twice"


def test_a_call_that_a_link_cannot_read_is_recorded(lab):
    script = """
    def stray():
        host, port = env["DEP"].split(":")
        with socket.create_connection((host, int(port))) as link:
            link.sendall(b"GET /a %s HTTP/1.1\\r\\n\\r\\n" % (b"c" if bug else b"b"))
            link.recv(100)
    """
    plan(lab, script, "stray")
    lab.passes(then(op("stray"), effects={"dep": [{"malformed": "GET /a b HTTP/1.1"}]}), vars={"bug": "off"})
    assert lab.diverges(op("stray"))["new"] == "GET /a c HTTP/1.1"


def test_a_call_that_is_never_finished_is_recorded(lab):
    script = """
    def stray():
        host, port = env["DEP"].split(":")
        with socket.create_connection((host, int(port))) as link:
            if bug: link.sendall(b"POST /a HTTP/1.1\\r\\nContent-Length: 9\\r\\n\\r\\nshort")
            link.shutdown(socket.SHUT_WR)
            link.recv(100)
    """
    plan(lab, script, "stray")
    assert found_only_with_the_bug(lab, op("stray"))["new"] == [{"malformed": "POST /a HTTP/1.1"}]


def test_an_inherited_proxy_does_not_lead_calls_past_a_link(lab):
    script = """
    def pay():
        import urllib.request
        return urllib.request.urlopen(f"http://{env['DEP']}/charge?twice={bug}").status
    """
    plan(lab, script, "pay")
    proxy = lab.server("http", "proxy", "")
    env = {"http_proxy": f"http://{proxy}", "no_proxy": "", "NO_PROXY": ""}
    assert found_only_with_the_bug(lab, op("pay", value(200)), env=env)["path"] == ".effects.dep[0].query.twice"


def test_a_secret_that_loses_its_encoding_is_found_and_not_shown(lab):
    script = """
    def login():
        from urllib.parse import quote
        return {"next": "/in?key=" + (env["KEY"] if bug else quote(env["KEY"], safe=""))}
    """
    plan(lab, script, "login", service={"env": LINKED["env"] | {"KEY": "{{env.KEY}}"}})
    finding = found_only_with_the_bug(lab, op("login"), env={"KEY": "swordfish&x=1/2"})
    assert finding["old"] != finding["new"]
    assert "swordfish" not in str(finding)


def test_a_uuid_in_a_secret_is_compared_as_it_is_and_never_shown(lab):
    script = """
    def whoami():
        import uuid
        return [env["KEY"].split()[1].lower(), f"Bearer {uuid.uuid4()}" if bug else env["KEY"]]
    """
    plan(lab, script, "whoami", service={"env": LINKED["env"] | {"KEY": "{{env.KEY}}"}})
    finding = found_only_with_the_bug(lab, op("whoami"), env={"KEY": "Bearer ABCDEF12-0000-4000-8000-000000000000"})
    assert finding["path"] == ".outcome.value[1]"
    assert "abcdef12" not in str(finding).lower()


def test_a_short_secret_makes_no_difference_between_ids(lab):
    script = """
    def make():
        import uuid
        return {"id": "1" + str(uuid.uuid4())[1:], "count": 1 + bug}
    """
    plan(lab, script, "make", service={"env": LINKED["env"] | {"DEBUG": "{{env.DEBUG}}"}})
    assert found_only_with_the_bug(lab, op("make"), op("make"), env={"DEBUG": "1"})["path"] == ".outcome.value.count"


@pytest.mark.parametrize("path", ['.["state"].last.value', '.outcome.value["x.state"]', ".outcome.value.state"])
def test_a_yield_reads_what_it_names_however_it_is_spelled(lab, path):
    script = """
    def make(): return {"state": 7, "x.state": 7}
    def last(): return 7
    def use(id): return id
    """
    operations = {"make": {"yields": {"thing": path}}, "use": {"args": {"id": {"from": "thing"}}}}
    plan(lab, script, operations, state={"last": {"send": "last"}})
    lab.passes(op("make") | {"id": 1}, op("use", value(7), id={"$ref": 1}))
