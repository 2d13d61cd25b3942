"""Virtual time with real servers and links, and where it cannot work."""

import os
import shutil
import subprocess

import pytest
from harness import BUILD, ORDEAL, PLANS, SERVICES, event_names, ordeal, read_json, write_json

NGINX = """
daemon off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:{{port}};
    location / { proxy_pass http://{{link.back}}; proxy_read_timeout 1h; }
  }
}
"""
PROXY = {
    "driver": "http",
    "run": ["nginx", "-e", "stderr", "-p", "{{dir}}", "-c", "nginx.conf"],
    "files": {"nginx.conf": NGINX},
    "timeout": "3h",
    "virtual_time": True,
}
REDIS = {"driver": "resp", "cwd": "{{dir}}", "run": "redis-server --port {{port}} --bind 127.0.0.1 --save ''"}
COMMAND = {"do": {"args": {"words": [["PING"]]}, "send": ["{{arg.words}}"]}}


def replay(folder, plan, events, expect=0, **story):
    write_json(folder / "plan.json", plan)
    file = write_json(folder / "story.json", {"plan": "plan.json", "events": events} | story)
    return ordeal("replay", file, "--attempts", 1, expect=expect)


def said(run):
    return " ".join((run.stdout + run.stderr).split())


def do(words, **outcome):
    return {"op": "do", "args": {"words": words.split()}, "expect": {"outcome": outcome}}


def test_redis_expires_keys_and_sits_out_a_blocking_read(tmp_path):
    plan = {
        "service": REDIS | {"virtual_time": True, "timeout": "1h"},
        "operations": COMMAND,
        "faults": {"ahead": {"kind": "clock", "by": "2d"}},
    }
    events = [
        do("SETEX short 7200 a", value="OK"),
        do("SETEX long 86400 b", value="OK"),
        do("BLPOP nothing 1800", value=None),
        do("GET short", value="a"),
        {"wait": "2h"},
        do("MGET short long", value=[None, "b"]),
        {"fault": "ahead"},
        do("GET long", value=None),
        do("BLPOP nothing 0", failure="timeout"),
    ]
    replay(tmp_path, plan, events)


def test_nginx_times_out_exactly_when_it_would_in_real_time(tmp_path):
    plan = {
        "service": PROXY,
        "links": {"back": {"stub": {"*": {"body": "fine"}}}},
        "operations": {"get": {"send": "GET /"}},
        "faults": {
            "silent": {"kind": "timeout", "link": "back"},
            "slow": {"kind": "delay", "link": "back", "by": "59m"},
            "too_slow": {"kind": "delay", "link": "back", "by": "61m"},
        },
    }
    events = []
    for fault, status in (("silent", 504), ("slow", 200), ("too_slow", 504)):
        events += [{"fault": fault}, {"op": "get", "expect": {"outcome": {"status": status}}}]
    replay(tmp_path, plan, events)


def test_a_dependency_in_real_time_is_waited_for(tmp_path):
    slow = "import http.server as h, time\nclass H(h.SimpleHTTPRequestHandler):\n def do_GET(s): time.sleep(.3); "
    slow += "s.send_error(418)\nh.HTTPServer(('127.0.0.1', {{port}}), H).serve_forever()"
    plan = {
        "service": PROXY,
        "links": {"back": {"run": ["python3", "-c", slow]}},
        "operations": {"get": {"send": "GET /"}},
    }
    replay(tmp_path, plan, [{"op": "get", "expect": {"outcome": {"status": 418}}}])


def test_a_finding_keeps_its_day_and_is_confirmed_in_real_time(tmp_path):
    text = (PLANS / "orders.json").read_text().replace('"driver": "http",', '"driver": "http", "virtual_time": true,')
    (tmp_path / "plan.json").write_text(text)
    settings = ["--set", f"bin={BUILD}/examples", "--set", "bug=double_charge", "--out", tmp_path / "out", "--json"]
    done = ordeal("fuzz", tmp_path / "plan.json", *settings, "--seed", 1, "--time", "5m", "--max-findings", 1, expect=1)
    [finding] = done.findings
    assert event_names(finding)[-2:] == ["fault lost_reply", "pay_order"]
    assert "now" in read_json(finding["story"])
    assert "real time" in " ".join(finding["notes"])


# Sleeps for a second. Told to, it says whether the kernel's uptime, which no shim reaches, has moved as much.
NAPPER = """
import json, sys, time
uptime = lambda: float(open("/proc/uptime").read().split()[0])
for line in sys.stdin:
    before = uptime()
    time.sleep(1)
    slept = "tell" not in sys.argv or uptime() - before > 0.95
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": slept}), flush=True)
"""
NAPS = {
    "service": {"driver": "stdio", "run": ["python3", "-c", NAPPER], "timeout": "1m", "virtual_time": True},
    "operations": {"nap": {}},
}


def test_a_mismatch_that_only_virtual_time_shows_is_no_finding(tmp_path):
    done = replay(tmp_path, NAPS | {"new": {"run": ["python3", "-c", NAPPER, "tell"]}}, [{"op": "nap"}], expect=3)
    assert "shows in virtual time and not in real time" in said(done)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a service as another user")
def test_a_service_under_another_user_is_not_timed_out_in_its_sleep(tmp_path):
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "python3", "-c", NAPPER]
    write_json(tmp_path / "plan.json", NAPS | {"service": NAPS["service"] | {"run": nobody, "cwd": "/"}})
    events = [{"op": "nap", "expect": {"outcome": {"value": True}}}]
    story = write_json(tmp_path / "story.json", {"plan": "plan.json", "events": events})
    # As in a container, where root may not look into the processes of others.
    contained = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
    done = subprocess.run([*contained, ORDEAL, "replay", story, "--attempts", "1"], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout


def test_a_budget_is_measured_in_real_time(tmp_path):
    plan = NAPS | {"performance": {"max_time": "500ms", "samples": 1, "warmup": 0, "stories": ["story.json"]}}
    replay(tmp_path, plan, [{"op": "nap"}], expect=4)


@pytest.mark.parametrize("move", [{"by": "-1d"}, {"to": "1999-12-25T10:00:00Z"}])
def test_a_clock_fault_needs_no_virtual_time(move, tmp_path):
    plan = {
        "service": {"driver": "exec", "run": ["date", "-u", "+%A"]},
        "operations": {"day": {"send": {"args": []}}},
        "faults": {"back": {"kind": "clock"} | move},
    }
    days = [{"op": "day", "expect": {"outcome": {"stdout": f"{day}\n"}}} for day in ("Sunday", "Saturday")]
    replay(tmp_path, plan, [days[0], {"fault": "back"}, days[1]], now="2024-03-03T10:00:00Z")


@pytest.fixture(params=["static", "go", "scrubbed"])
def unreachable(request, tmp_path):
    """A service that the shim cannot get into, a request for it, and what ordeal must say."""
    line = {"text": "today\n", "ends_with": "\n"}
    if request.param == "static":
        source = SERVICES / "sleepers/sleeper.c"
        subprocess.run(["cc", "-static", "-pthread", "-o", tmp_path / "sleeper", source], check=True)
        return {"driver": "tcp", "run": "PORT={{port}} ./sleeper"}, line, "`sleeper` is statically linked"
    if request.param == "scrubbed":
        return REDIS | {"run": "env -u LD_PRELOAD " + REDIS["run"]}, ["PING"], "has not loaded the library"
    client, peer = "http://127.0.0.1:{{port}}", "http://127.0.0.1:{{port.peer}}"
    run = f"etcd --listen-client-urls {client} --advertise-client-urls {client} --listen-peer-urls {peer}"
    run += f" --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"
    # For a moment after it starts, etcd has not decided its cluster's version.
    ready = {"send": "GET /version", "until": '.outcome.body.etcdcluster | startswith("3")', "within": "2m"}
    service = {"driver": "http", "cwd": "{{dir}}", "run": run, "timeout": "1m", "ready": ready}
    return service, "GET /version", "`etcd` is a Go program"


def test_an_unreachable_program_runs_in_real_time_and_refuses_a_clock_fault(unreachable, tmp_path):
    service, send, reason = unreachable
    plan = {
        "service": service | {"virtual_time": True},
        "operations": {"ask": {"send": send}},
        "faults": {"ahead": {"kind": "clock", "by": "1h"}},
    }
    text = said(replay(tmp_path, plan, [{"wait": "10ms"}, {"op": "ask"}]))
    assert "old runs in real time" in text
    assert reason in text
    assert "a `clock` fault cannot move the clock" in said(replay(tmp_path, plan, [{"fault": "ahead"}], expect=3))


@pytest.mark.parametrize(
    ("service", "fault", "complaint"),
    [
        (REDIS, {}, "`by`"),
        (REDIS, {"to": "noon"}, "must be a time"),
        ({"driver": "resp", "address": "127.0.0.1:1", "wipe": {"send": ["PING"]}, "seed_random": True}, {}, "`run`"),
    ],
)
def test_bad_plans_are_refused(service, fault, complaint, tmp_path):
    plan = {"service": service, "operations": COMMAND, "faults": {"jump": {"kind": "clock"} | fault}}
    assert complaint in said(replay(tmp_path, plan, [], expect=2))


def test_the_shim_is_found_beside_a_program_that_has_been_moved(tmp_path):
    home = tmp_path / "some where"
    shutil.copytree(BUILD / "lib/ordeal", home / "lib/ordeal")
    (home / "bin").mkdir()
    shutil.copy(ORDEAL, home / "bin")
    command = "date -u +%F; grep -om1 'some where' /proc/self/maps"
    plan = {
        "service": {"driver": "exec", "run": command, "virtual_time": True},
        "operations": {"day": {"send": {"args": []}}},
    }
    write_json(tmp_path / "plan.json", plan)
    events = [{"op": "day", "expect": {"outcome": {"stdout": "2024-03-03\nsome where\n"}}}]
    story = write_json(tmp_path / "story.json", {"plan": "plan.json", "now": "2024-03-03", "events": events})
    subprocess.run([home / "bin/ordeal", "replay", story], check=True)
