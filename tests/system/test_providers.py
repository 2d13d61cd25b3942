"""Stubs that stand in for a provider, and links that speak HTTPS."""

import sys

import pytest
from services.lab import clear, fault, op, then, value

CALLER = """
    def call(line, body={}):
        status, text = call_http(env["LINK"], line, json.dumps(body))
        return [status, json.loads(text or "null")]
    def pay(keys):
        ids = [call("POST /charges", {"cents": 1, "key": key})[1]["id"] for key in keys[new]]
        return len(set(ids))
"""
CHARGES = [
    {"when": ".request.body.cents <= 0", "status": 400},
    {"body": {"id": "ch_{{fresh}}", "cents": "{{request.body.cents}}"}, "once_per": ".request.body.key"},
]
ECHOED = ["{{request.params.id}}", "{{request.query.q}}", "{{request.headers.Content-Type}}", "<{{request.body.text}}>"]


def plan(lab, **link):
    stub = {"POST /charges": CHARGES, "POST /echo/{id}": {"body": ECHOED}, "GET /never": [{"when": "false"}]}
    operations = {"call": {"args": {"line": "string", "body": {"type": "object", "optional": True}}}}
    operations["pay"] = {"args": {"keys": "array"}}
    lab.plan(CALLER, operations, service={"env": {"LINK": "{{link.pay}}"}}, links={"pay": {"stub": stub} | link})


def call(line, body, *gives):
    return op("call", value(gives), line=line, body=body)


def test_an_answer_is_chosen_by_the_request_and_quotes_it(lab):
    plan(lab)
    text = '"{{fresh}}"'
    lab.passes(
        call("POST /charges", {"cents": 0}, 400, None),
        call("POST /charges", {"cents": 5, "key": "a"}, 200, {"cents": 5}),
        call("POST /charges", {"cents": 6, "key": "a"}, 200, {"cents": 5}),
        call("POST /charges", {"cents": 7}, 200, {"cents": 7}),
        call("POST /echo/a%20b?q=c", {"text": text}, 200, ["a b", "c", "application/json", f"<{text}>"]),
    )


def test_fresh_ids_are_new_for_each_answer_and_equal_on_both_sides(lab):
    plan(lab)
    lab.passes(op("pay", value(3), keys=[["a", "a", "b", None]] * 2), call("POST /charges", {"cents": 1}, 200, {}))


def test_a_second_charge_shows_although_its_answer_is_the_first(lab):
    plan(lab)
    assert lab.diverges(op("pay", keys=[["a"], ["a", "a"]]))["contract"] == "effects"


@pytest.mark.parametrize("line", ["GET /unknown", "GET /never"])
def test_a_call_that_nothing_answers_is_named(lab, line):
    plan(lab)
    assert line in " ".join(lab.passes(call(line, {}, 404, {}))["notes"])


JAVA = """class Get { public static void main(String[] words) throws Exception {
    System.out.print(new String(new java.net.URL(words[0]).openStream().readAllBytes())); } }"""
HTTPS_CLIENTS = {
    "curl": ["curl", "--silent"],
    "python": [sys.executable, "-c", "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())"],
    "node": ["node", "-e", "fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)"],
    "java": ["java", "{{plan_dir}}/Get.java"],
}


def https_plan(lab, command, link, **keys):
    (lab.folder / "Get.java").write_text(JAVA)
    get = {"send": {"args": ["{{link.pay.url}}/hello"]}, "view": '.stdout | contains("hi")'}
    service = {"driver": "exec", "run": command, "timeout": "120s"}
    lab.write_plan(service=service, operations={"get": get}, links={"pay": link | {"tls": True}}, **keys)


@pytest.mark.parametrize("client", HTTPS_CLIENTS)
def test_clients_trust_an_https_link_unasked(lab, client):
    https_plan(lab, HTTPS_CLIENTS[client], {"stub": {"GET /hello": {"body": "hi"}}})
    lab.passes(then(op("get", True), effects={"pay": [{"path": "/hello"}]}))


def test_https_in_front_of_a_real_dependency_takes_faults(lab):
    faults = {kind: {"kind": kind, "link": "pay"} for kind in ("reset", "refuse", "status", "truncate")}
    dependency = lab.dependency("http", "def hello(request): return 'and so: hi'")
    https_plan(lab, HTTPS_CLIENTS["curl"], dependency, faults=faults)
    lab.passes(*(event for kind in faults for event in (fault(kind), op("get", False), clear(), op("get", True))))


def test_a_client_that_does_not_trust_the_link_is_named(lab):
    https_plan(lab, ["env", "-i", "curl", "--silent"], {"stub": {"GET /hello": {"body": "hi"}}})
    assert "a TLS handshake failed" in " ".join(lab.passes(op("get", False))["notes"])
