"""The three adapters answer alike, so that a class can be compared with its port to another language."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import ROOT
from stdio_client import ADAPTERS, NODE_ADAPTER, PYTHON_ADAPTER, Client

AWKWARD = Path(__file__).parent / "awkward"
SCRIPTED = {"python": (PYTHON_ADAPTER, "awkward.py"), "javascript": (NODE_ADAPTER, "awkward.cjs")}
SEARCH_PATHS = {"PYTHONPATH": str(ADAPTERS), "NODE_PATH": str(ADAPTERS)}


def scripted(language, log, *hooks):
    adapter, file = SCRIPTED[language]
    flags = [word for hook in hooks for word in (f"--{hook}", f"{file}:{hook}")]
    return Client([*adapter, f"{file}:Awkward", *flags], log, AWKWARD, SEARCH_PATHS)


@pytest.fixture(scope="module", params=["python", "javascript", "c++"])
def served(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    if request.param in SCRIPTED:
        client = scripted(request.param, folder / "log", "fault")
    else:
        # Compiled here to show that the header needs only C++17 and no library.
        compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
        subprocess.run([*compiler, AWKWARD / "awkward.cpp", "-o", folder / "awkward"], check=True)
        client = Client([folder / "awkward"], folder / "log")
    with client:
        yield client


@pytest.fixture
def client(served):
    served.value("ordeal.reset")
    return served


def test_the_interface_is_public_names_and_signatures(client):
    assert client.value("ordeal.interface") == {
        "add": "(amount, times=1)",
        "big": "()",
        "chatter": "()",
        "echo": "(value)",
        "emit_unholdable": "()",
        "total": "attribute",
        "unholdable": "(kind)",
    }


def test_arguments_go_by_name_or_by_position(client):
    assert client.value("add", {"times": 3, "amount": 2}) == 6
    assert client.value("add", {"amount": 1}) == 7
    assert client.value("add", [1, 2]) == 9
    assert client.value("total") == 9


def test_values_survive_the_round_trip(client):
    value = {"text": 'é€😀\u2028"\\\n\0\x1f', "numbers": [0, -1, 0.1, 1e300], "empty": [{}, [], "", None], "no": False}
    assert client.value("echo", {"value": value}) == value
    assert client.value("echo", ["é" * 300_000]) == "é" * 300_000
    assert client.value("big") == 2**64 - 1


def test_events_come_ahead_of_the_reply(client):
    client.value("add", [2])
    assert client.events == [{"method": "added", "params": [2, 2]}]


def test_reset_makes_a_new_object_from_its_arguments(client):
    client.value("ordeal.reset", {"start": 5})
    assert client.value("ordeal.state") == {"total": 5}
    client.value("ordeal.reset")
    assert client.value("ordeal.state") == {"total": 0}


def test_a_fault_lasts_until_it_is_cleared(client):
    client.value("ordeal.fault", {"name": "jam", "value": True})
    assert client.error("add", [1]) == ("Refused", "jammed")
    client.value("ordeal.fault", {"name": "jam", "value": False})
    assert client.value("add", [1]) == 1


def test_stray_prints_go_to_the_log(client):
    assert client.value("chatter") is None
    for stray in ("at load", "print", "write", "child"):
        assert f"stray {stray}" in client.log.read_text()


def test_a_call_that_does_not_fit_is_an_outcome(client):
    assert client.error("missing") == (-32601, "no public method missing")
    assert client.error("_jammed")[0] == -32601
    assert client.error("add", {"amount": 1, "typo": 1}) == (-32602, "the arguments do not fit (amount, times=1)")


@pytest.mark.parametrize(("line", "code"), [("{", -32700), ('{"method": "\\', -32700), ("[]", -32600)])
def test_a_broken_request_is_answered(client, line, code):
    assert client.exchange(line)["error"]["code"] == code


@pytest.mark.parametrize("kind", ["nan", "text", "set", "keys", "cycle", "object"])
def test_what_json_cannot_hold_is_an_adapter_error(client, kind):
    error, message = client.error("unholdable", [kind])
    assert error == "ordeal.adapter"
    assert message.startswith("JSON cannot hold unholdable()" + ("" if kind == "cycle" else ".inside[0]: "))


def test_the_code_under_test_cannot_swallow_a_bad_event(client):
    error, message = client.error("emit_unholdable")
    assert error == "ordeal.adapter" and "event measured[0]" in message
    assert client.value("total") == 0


@pytest.mark.parametrize(
    ("method", "params", "words"),
    [
        ("ordeal.fault", {"name": "flood", "value": True}, "no such fault"),
        ("ordeal.fault", {"name": "jam"}, "takes {name, value}"),
        ("ordeal.reset", {"typo": 1}, "cannot make the object"),
        ("ordeal.stat", {}, "no method ordeal.stat"),
    ],
)
def test_a_misused_adapter_says_so(client, method, params, words):
    error, message = client.error(method, params)
    assert error == "ordeal.adapter" and words in message


@pytest.mark.parametrize("language", SCRIPTED)
def test_state_and_encode_hooks(language, tmp_path):
    with scripted(language, tmp_path / "log", "state", "encode") as client:
        assert client.value("ordeal.state") == {"jammed": False}
        assert client.value("unholdable", ["set"]) == {"inside": [[1]]}
        assert client.error("unholdable", ["object"])[0] == "ordeal.adapter"
        assert client.error("ordeal.fault", {"name": "jam", "value": True})[0] == "ordeal.adapter"


@pytest.mark.parametrize(
    "command",
    [
        ["python3", "-c", "import ordeal_adapter, types; ordeal_adapter.serve(types.SimpleNamespace(one=lambda: 1))"],
        ["node", "-e", "require('ordeal-adapter.cjs').serve({one: () => 1})"],
        ["node", "--input-type=module", "-e", "import {serve} from './ordeal-adapter.cjs'; serve({one: () => 1})"],
    ],
    ids=["python", "commonjs", "es-module"],
)
def test_a_library_call_serves_a_given_object(command, tmp_path):
    with Client(command, tmp_path / "log", ADAPTERS, SEARCH_PATHS) as client:
        assert client.value("one") == 1
        assert client.error("ordeal.reset")[0] == "ordeal.adapter"


def test_a_cancelled_task_is_an_outcome_and_the_adapter_lives_on(tmp_path):
    methods = "    async def run(self): raise asyncio.CancelledError\n    def idle(self): return 1\n"
    (tmp_path / "job.py").write_text("import asyncio\nclass Job:\n" + methods)
    with Client([*PYTHON_ADAPTER, "job.py:Job"], tmp_path / "log", tmp_path, SEARCH_PATHS) as client:
        assert client.error("run")[0] == "CancelledError"
        assert client.value("idle") == 1
