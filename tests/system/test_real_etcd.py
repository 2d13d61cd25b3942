"""etcd is a Go program, which makes its system calls without libc."""

import shutil

import pytest
from harness import ordeal, write_json

pytestmark = pytest.mark.skipif(not shutil.which("etcd"), reason="needs etcd")

CLIENTS, PEERS = "http://127.0.0.1:{{port}}", "http://127.0.0.1:{{port.peer}}"
FLAGS = {
    "data-dir": "{{dir}}/data",
    "listen-client-urls": CLIENTS,
    "advertise-client-urls": CLIENTS,
    "listen-peer-urls": PEERS,
    "initial-advertise-peer-urls": PEERS,
    "initial-cluster": f"default={PEERS}",
    "heartbeat-interval": 10,
    "election-timeout": 100,
}
READ = {"method": "POST", "path": "/v3/kv/range", "body": {"key": "YQ=="}}
PLAN = {
    "service": {
        "driver": "http",
        "run": ["etcd", *(f"--{name}={value}" for name, value in FLAGS.items())],
        "ready": {"send": READ, "within": "120s"},
        "timeout": "60s",
    },
    "operations": {
        "put": {
            "args": {"value": ["MQ==", "Mg=="]},
            "send": {"method": "POST", "path": "/v3/kv/put", "body": {"key": "YQ==", "value": "{{arg.value}}"}},
        },
        "get": {"send": READ, "view": "{value: .body.kvs[0].value}"},
    },
    "faults": {"full": {"kind": "disk_full", "match": "**/*.wal"}, "outage": {"kind": "power_loss"}},
}


def test_etcd_feels_a_full_disk_and_keeps_what_it_acknowledged(tmp_path):
    write_json(tmp_path / "plan.json", PLAN)
    events = [
        {"op": "put", "args": {"value": "MQ=="}, "expect": {"outcome": {"status": 200}}},
        {"fault": "full"},
        {"op": "put", "args": {"value": "Mg=="}, "expect": {"outcome": {"failure": "exited"}}},
        {"fault": "outage"},
        {"clear": "full"},
        {"clear": "outage"},
        {"op": "get", "expect": {"outcome": {"value": "MQ=="}}},
    ]
    story = write_json(tmp_path / "story.json", {"plan": "plan.json", "events": events})
    ordeal("replay", story, "--side", "old", "--attempts", 1, expect=0)
