"""How a side is set up, started, reused and spoken to."""

import json

import pytest
from harness import read_json
from services.lab import ECHO, body, clear, failure, fault, op, value

CRASH = {"crash": {"kind": "crash"}}
TEXT = {"type": "string"}
AWKWARD = "a b&c=/?#%'\"$(echo x)`\\é{{port}}"


def test_files_are_written_before_the_start(lab):
    (lab.folder / "settings.in").write_text("level {{var.level}}")
    (lab.folder / "assets" / "deep").mkdir(parents=True)
    (lab.folder / "assets" / "deep" / "raw").write_text("{{var.level}}")
    files = {
        "a/inline": "in {{dir}}",
        "settings": {"template": "settings.in"},
        "copy": {"copy": "settings.in"},
        "tree": {"copy": "assets"},
    }
    script = "seen = [read(name) for name in ('a/inline', 'settings', 'copy', 'tree/deep/raw')]\ndef get(): return seen"
    lab.plan(script, "get", service={"files": files}, vars={"level": 3})
    lab.passes(op("get", value(["in <dir>", "level 3", "level {{var.level}}", "{{var.level}}"])))


def test_a_side_runs_in_the_plans_folder_with_the_callers_environment(lab):
    script = "def get(): return [os.getcwd(), env['INHERITED'], env['ADDED'], env['PLAN'], os.listdir(env['DIR'])]"
    env = {"ADDED": 1, "PLAN": "{{plan_dir}}", "DIR": "{{dir}}"}
    lab.write_plan(
        service={"driver": "stdio", "run": lab.command("stdio", "old", script), "env": env}, operations={"get": {}}
    )
    folder = str(lab.folder.resolve())
    lab.passes(op("get", value([folder, "yes", "1", folder, []])), env={"INHERITED": "yes"})


def test_prepare_runs_once_after_the_links_and_before_the_first_start(lab):
    link = lab.dependency("tcp", "write(os.path.join(outside('.'), env['NAME']), 'link ')", env={"NAME": "{{port}}"})
    service = {"prepare": "cat {{plan_dir}}/{{link.dep.direct.port}} given >> order", "files": {"given": "files "}}
    script = "append('order', 'start ')\ndef get(): return read('order')"
    lab.plan(script, "get", service=service, links={"dep": link}, faults=CRASH)
    lab.passes(op("get"), fault("crash"), clear(), op("get", value("link files start start ")))


def test_a_failed_prepare_is_inconclusive(lab):
    lab.plan("", "get", service={"prepare": "echo no schema >&2; exit 7"})
    [doubt] = lab.replay(op("get"), expect=3)["doubts"]
    assert all(part in doubt for part in ("prepare", "7", "no schema"))


def test_ready_asks_until_its_condition_holds_after_a_restart_too(lab):
    script = "asked = []\ndef health(request): return asked.append(1) or len(asked)"
    service = {"ready": {"send": "GET /health", "until": ".outcome.body == 3"}}
    lab.plan(script, {"health": {"send": "GET /health"}}, "http", service, faults=CRASH)
    lab.passes(op("health", body(4)), fault("crash"), clear(), op("health", body(4)))


def test_ready_waits_for_a_line_that_this_start_printed(lab):
    script = """
        warm = []
        later(0.1, lambda: (warm.append(1), print("warmed 12 caches", file=sys.stderr, flush=True)))
        def get(): return warm
    """
    lab.plan(script, "get", service={"ready": {"log": r"warmed \d+"}}, faults=CRASH)
    lab.passes(op("get", value([1])), fault("crash"), clear(), op("get", value([1])))


def test_a_resp_server_is_ready_when_it_answers_ping(lab):
    script = r"""
        pings = []
        def ping(): return pings.append(1) or Raw(b"+PONG\r\n" if len(pings) > 2 else b"-LOADING wait\r\n")
        def get(): return len(pings)
    """
    lab.plan(script, {"get": {"send": ["GET"]}}, "resp")
    lab.passes(op("get", value(3)))


@pytest.mark.parametrize(
    ("ready", "reason"), [({"log": "never"}, "ready.log"), ({}, "nothing listened"), ({"send": "GET /"}, "nothing")]
)
def test_a_side_that_is_never_ready_is_inconclusive(lab, ready, reason):
    lab.plan("forever()", {"get": {"send": "GET /"}}, "http", {"ready": ready | {"within": "100ms"}})
    [doubt] = lab.replay(op("get"), expect=3)["doubts"]
    assert reason in doubt


COUNTER = """
    append(outside("starts"), ".")
    count = 0
    def bump(*request):
        global count
        count += 1
        append(outside("counts"), f"{count} ")
        return count
    def wipe(*request):
        global count
        count = 0
"""


@pytest.mark.parametrize(
    ("service", "flags", "starts"),
    [({}, [], 8), ({"wipe": {"send": "wipe"}}, [], 2), ({"wipe": {"send": "wipe"}}, ["--fresh"], 8)],
)
def test_processes_are_reused_only_with_wipe(lab, service, flags, starts):
    lab.plan(COUNTER, "bump", service=service)
    assert lab.fuzz(*flags, expect=0, stories=4)["stories"] == 4
    assert len((lab.folder / "starts").read_text()) == starts
    assert (lab.folder / "counts").read_text().split().count("1") == 8


def test_wipe_may_be_a_command(lab):
    script = """
        append(outside("starts"), ".")
        def bump():
            append("n", ".")
            append(outside("counts"), f"{len(read('n'))} ")
    """
    lab.plan(script, "bump", service={"wipe": {"run": "rm -f {{dir}}/n"}})
    lab.fuzz(expect=0, stories=4)
    assert (lab.folder / "starts").read_text() == ".."
    assert (lab.folder / "counts").read_text().split().count("1") == 8


def test_servers_at_an_address_are_wiped_for_every_story_and_left_running(lab):
    script = COUNTER.replace("return count", "return 0 if new and count == 3 else count")
    sides = {role: {"address": lab.server("http", role, script)} for role in ("old", "new")}
    service = {"driver": "http", "wipe": {"send": "POST /wipe"}, "timeout": "60s"}
    lab.write_plan(service=service, operations={"bump": {"send": "POST /bump"}}, **sides)
    finding = lab.finds(jobs=4, length=8)
    assert (finding["length"], finding["reproduced"]) == (3, 2)
    assert [server.poll() for server in lab.servers] == [None, None]


def test_setup_runs_first_and_is_never_part_of_the_story(lab):
    script = """
        secret = token()
        def login(): return secret
        def get(key): return "denied" if key != secret else "new" if new else "old"
    """
    operations = {
        "login": {"yields": {"key": ".outcome.value"}, "view": "true", "weight": 0},
        "get": {"args": {"key": {"from": "key"}}},
    }
    lab.plan(script, operations, setup=[{"id": "session", "op": "login"}])
    finding = lab.finds()
    assert (finding["step"], finding["old"], finding["new"]) == (1, "old", "new")
    assert read_json(finding["story"])["events"] == [{"op": "get", "args": {"key": {"$ref": "session"}}}]


def test_values_are_escaped_for_urls_and_headers(lab):
    args = {"x": TEXT}
    operations = {
        "line": {"args": args, "send": "GET /echo/{{arg.x}}?q={{arg.x}}"},
        "raw": {"args": args, "send": "GET /echo/{{raw.arg.x}}"},
        "header": {"args": args, "send": {"path": "/echo", "headers": {"x-name": "is {{arg.x}}"}}},
    }
    lab.plan(ECHO, operations, "http")
    lab.passes(
        op("line", body({"target": "/echo/..%2Fa%20%C3%A9%3F%26%25?q=..%2Fa%20%C3%A9%3F%26%25"}), x="../a é?&%"),
        op("raw", body({"target": "/echo/a/b?c=%20"}), x="a/b?c=%20"),
        op("header", body({"headers": {"x-name": "is a%0D%0Ab: c"}}), x="a\r\nb: c"),
    )


@pytest.mark.parametrize("word", ["{{arg.x}}", "'{{arg.x}}'", '"{{arg.x}}"'])
def test_values_are_escaped_for_the_shell_and_expanded_once(lab, word):
    note = {
        "kind": "custom",
        "args": {"x": TEXT},
        "start": {"run": f"printf %s {word} > note"},
        "clear": {"run": "true"},
    }
    lab.plan("def get(): return read('note')", "get", faults={"note": note})
    lab.passes(fault("note", x=AWKWARD), op("get", value(AWKWARD)))


def test_a_lone_template_keeps_its_type_and_an_absent_one_is_left_out(lab):
    params = {
        "lone": "{{arg.n}}",
        "text": "n={{arg.n}}",
        "list": ["{{arg.n}}", "{{arg.maybe}}"],
        "maybe": "{{arg.maybe}}",
    }
    args = {"n": [1], "maybe": TEXT | {"optional": True}}
    operations = {"show": {"args": args, "send": {"params": params | {"var": "{{var.limits}}"}}}}
    lab.plan("def show(**params): return json.dumps(params, sort_keys=True)", operations, vars={"limits": [1]})
    shown = {"list": [7], "lone": 7, "text": "n=7", "var": [2, 3]}
    lab.passes(op("show", value(json.dumps(shown)), n=7), flags=["--set", "limits=[2, 3]"])


def test_both_sides_get_the_storys_seed_and_ports_of_their_own(lab):
    script = "def get(request): return [env['SEED'], env['ADMIN'], request['headers']['host']]"
    service = {"env": {"SEED": "{{seed}}", "ADMIN": "127.0.0.1:{{port.admin}}"}}
    lab.plan(script, {"get": {"send": "GET /get"}}, "http", service)
    lab.passes(op("get", body(["99", "<address admin>", "<address>"])), seed=99)


def test_a_header_waits_for_the_value_that_it_needs(lab):
    script = """
        secret = token()
        def login(request): return {"token": secret}
        def me(request): return request["headers"].get("authorization", "nobody").replace(secret, "mine")
    """
    login = {"send": "POST /login", "yields": {"token": ".outcome.body.token"}, "view": "{status}"}
    service = {"headers": {"Authorization": "Bearer {{last.token}}"}}
    lab.plan(script, {"login": login, "me": {"send": "GET /me"}}, "http", service)
    lab.passes(op("me", body("nobody")), op("login"), op("me", body("Bearer mine")))


def test_secrets_from_the_environment_reach_the_service_and_nothing_that_is_written(lab):
    secret = "made-up-for-this-test"
    script = """
        def get():
            print("the key is", env["KEY"], file=sys.stderr, flush=True)
            return f"{env['KEY']} has {len(env['KEY']) + new} letters"
    """
    lab.plan(script, "get", service={"env": {"KEY": "{{env.TEST_KEY}}"}})
    finding = lab.finds(env={"TEST_KEY": secret})
    assert finding["old"].endswith(" has 21 letters")
    assert "the key is" in finding["logs"]["new"]
    written = [file.read_text() for file in lab.out.rglob("*") if file.is_file()]
    assert secret not in "".join([json.dumps(finding), *written])


REFERENCES = """
    things = {}
    def create(name):
        if name == "nameless" or new and name == "old only": return None
        things[key := f"{new}-{len(things)}"] = name
        return key
    def get(key): return things[key]
"""
CREATE_AND_GET = {
    "create": {"args": {"name": TEXT}, "yields": {"thing": ".outcome.value"}, "view": "true"},
    "get": {"args": {"key": {"from": "thing"}}},
}


def test_each_side_resolves_a_reference_from_its_own_replies(lab):
    lab.plan(REFERENCES, CREATE_AND_GET)
    creations = [op("create", name=name) | {"id": name} for name in ("a", "b")]
    lab.passes(*creations, op("get", value("a"), key={"$ref": "a"}), op("get", value("b"), key={"$ref": "b"}))


def test_a_reference_without_a_value_is_skipped_unless_one_side_has_it(lab):
    lab.plan(REFERENCES, CREATE_AND_GET)
    get = op("get", key={"$ref": 1})
    assert lab.replay(op("create", name="nameless") | {"id": 1}, get, expect=0)["coverage"]["skipped"] == 1
    assert lab.diverges(op("create", name="old only") | {"id": 1}, get)["step"] == 2


def test_named_connections_are_separate_and_kept(lab):
    script = "def name(to): return [connection().get('name'), connection().update(name=to)][0]"
    rename = {"args": {"to": TEXT}, "send": ["NAME", "{{arg.to}}"]}
    lab.plan(script, {"main": rename, "other": rename | {"connection": "second"}}, "resp")
    lab.passes(
        op("main", value(None), to="a"),
        op("other", value(None), to="b"),
        op("main", value("a"), to=""),
        op("other", value("b"), to=""),
    )


JOB = """
    left = 0
    def start():
        global left
        left = 5 if new else 2
        return "started"
    def advance():
        global left
        left -= 1
        return left
    def remaining(): return left
"""


def test_await_waits_for_the_work_and_keeps_the_operations_outcome(lab):
    start = {"await": {"send": "advance", "until": ".outcome.value == 0"}}
    lab.plan(JOB, {"start": start, "remaining": {}})
    lab.passes(op("start", value("started")), op("remaining", value(0)))


def test_await_that_is_never_met_is_a_timeout(lab):
    lab.plan(JOB, {"start": {"await": {"send": "remaining", "until": ".outcome.value == 0", "within": "50ms"}}})
    lab.passes(op("start", failure("timeout")))


def test_steps_repeat_while_their_condition_holds_and_the_last_reply_is_the_outcome(lab):
    never = {"send": "start", "while": "false"}
    steps = [{"send": "start"}, {"send": "advance", "while": ".outcome.value != 0"}, never]
    lab.plan(JOB, {"finish": {"steps": steps}})
    lab.passes(op("finish", value(0)))


def test_an_operation_can_be_translated_for_one_side(lab):
    translated = {"steps": [{"send": "start"}, {"send": "advance"}], "view": '{value: "started"}'}
    lab.plan(JOB.replace("5 if", "3 if"), {"start": {"new": translated}, "remaining": {}})
    lab.passes(op("start", value("started")), op("remaining", value(2)))
