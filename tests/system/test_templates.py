"""Where in a plan a template may stand."""

from harness import read_json
from services.lab import ECHO, body, clear, fault, op, then, value

TEXT = {"type": "string"}
MAYBE = {"x": TEXT | {"optional": True}}
KEEPER = "kept = []\ndef keep(text): kept.append(text)\ndef get(): return kept"


def test_setup_reads_vars_and_leaves_other_braces_to_the_service(lab):
    operations = {"keep": {"args": {"text": TEXT}}, "get": {}}
    setup = [op("keep", text=text) for text in ("{{var.users}}", "{{plan_dir}}/{{var.name}}", "Dear {{name}}")]
    lab.plan(KEEPER, operations, setup=setup, vars={"users": 3, "name": "ann"})
    lab.passes(op("get", value([3, f"{lab.folder.resolve()}/bob", "Dear {{name}}"])), flags=["--set", "name=bob"])


def test_a_storys_arguments_are_never_templates(lab):
    lab.plan(KEEPER, {"keep": {"args": {"text": TEXT}}, "get": {}}, vars={"name": "ann"})
    texts = ["{{var.name}}", "{{env.HOME}}", "{{port}}"]
    lab.passes(*(op("keep", text=text) for text in texts), op("get", value(texts)))


def test_a_world_may_name_a_var(lab):
    service = {"env": {"BUILD": "{{var.build}}"}}
    keys = {"vars": {"root": "builds"}, "worlds": {"build": ["{{var.root}}/1"]}}
    lab.plan("def get(): return env['BUILD'] * (1 + new)", "get", service=service, **keys)
    finding = lab.finds(attempts=1)
    assert (finding["old"], read_json(finding["story"])["vars"]) == ("builds/1", {"build": "builds/1"})


def test_an_absent_argument_takes_its_field_with_it(lab):
    fields = {"a": 1, "x": "{{arg.x}}"}
    send = {"method": "POST", "path": "/echo", "query": fields, "form": fields}
    lab.plan(ECHO, {"post": {"args": MAYBE, "send": send}}, "http")
    lab.passes(op("post", body({"target": "/echo?a=1", "body": "a=1"})))


def test_an_absent_argument_takes_its_word_with_it(lab):
    lab.plan("def echo(*words): return list(words)", {"say": {"args": MAYBE, "send": ["ECHO", "{{arg.x}}", 1]}}, "resp")
    lab.passes(op("say", value(["1"])), op("say", value(["", "1"]), x=""))
    operations = {"say": {"args": MAYBE, "send": {"args": ["[%s]", "{{arg.x}}", 1]}}}
    lab.write_plan(service={"driver": "exec", "run": ["printf"], "timeout": "60s"}, operations=operations)
    lab.passes(op("say", {"stdout": "[1]"}), op("say", {"stdout": "[][1]"}, x=""))


def test_probes_and_faults_read_each_sides_latest_value(lab):
    script = """
    def login(): return {"v2": "new key"} if new else {"v1": "old key"}
    def knows(key=None): return key == ("new key" if new else "old key")
    """
    login = {"yields": {"key": ".outcome.value.v1"}, "view": "true", "new": {"yields": {"key": ".outcome.value.v2"}}}
    ask = {"send": {"method": "knows", "params": {"key": "{{last.key}}"}}}
    lab.plan(script, {"login": login}, state={"in": ask}, faults={"it": {"kind": "custom", "start": ask, "clear": ask}})
    lab.passes(
        then(fault("it"), outcome=value(False)),
        then(op("login"), state={"in": value(True)}),
        then(clear(), outcome=value(True)),
    )


def test_a_stub_sends_its_headers(lab):
    script = """
    from urllib.request import ProxyHandler, build_opener
    def get(): return build_opener(ProxyHandler({})).open("http://" + env["LINK"]).headers["x-zone"]
    """
    links = {"dep": {"stub": {"*": {"headers": {"x-zone": "{{var.zone}}"}}}}}
    lab.plan(script, "get", service={"env": {"LINK": "{{link.dep}}"}}, links=links, vars={"zone": "north"})
    lab.passes(op("get", value("north")))
