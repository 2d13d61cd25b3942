"""Faults on a `postgres` link, as real client libraries meet them."""

import subprocess
import sys

import pytest
from harness import SERVICES
from services.lab import clear, fault, op, then

CLIENTS = SERVICES / "postgres_clients"
FAULTS = {
    "conflict": {"kind": "sql_error", "match": "INSERT notes", "code": "40001"},
    "second_insert": {"kind": "sql_error", "match": "INSERT", "after": 1, "times": 1},
    "failed_commit": {"kind": "sql_error", "match": "COMMIT"},
    "unsent_commit": {"kind": "reset", "match": "COMMIT"},
    "unanswered_commit": {"kind": "lose_reply", "match": "COMMIT", "close": True},
    "garbled": {"kind": "corrupt", "match": "SELECT notes"},
    "cut_short": {"kind": "truncate", "match": "SELECT notes"},
    "slow": {"kind": "delay", "by": "20ms"},
}
INSERT = "INSERT INTO notes VALUES ('note')"
COUNT = "SELECT count(*) FROM notes"


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-d", classes, CLIENTS / "Client.java"], check=True)
    of_python = ("psycopg2", "extended", "pipeline", "batch")
    return {mode: [sys.executable, "-B", str(CLIENTS / "client.py"), mode] for mode in of_python} | {
        "node-postgres": ["node", str(CLIENTS / "client.mjs")],
        "jdbc": ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{classes}:/usr/share/java/postgresql.jar", "Client"],
    }


def plan(lab, command):
    (lab.folder / "schema.sql").write_text("CREATE TABLE notes (text text); CREATE TABLE others (text text);")
    env = {"DB": "{{link.db.url}}", "ADDRESS": "{{link.db}}"}
    run = {"args": {"sql": {"type": "array", "items": "string"}}, "send": {"args": "{{arg.sql}}"}}
    lab.write_plan(
        service={"driver": "exec", "run": command, "env": env, "timeout": "120s"},
        links={"db": {"postgres": {"init": "schema.sql"}}},
        operations={"run": run},
        faults={name: keys | {"link": "db"} for name, keys in FAULTS.items()},
    )


def run(*statements, gives, notes):
    event = op("run", {"exit": 0, "stdout": gives + " "}, sql=statements)
    return then(event, state={"db": {"notes": [{"text": "note"}] * notes}})


def under(name, event):
    return fault(name), event, clear(name)


@pytest.mark.parametrize("client", ["psycopg2", "extended", "pipeline", "node-postgres", "jdbc"])
def test_faults_hit_statements_and_errors_come_from_the_server(lab, commands, client):
    plan(lab, commands[client])
    elsewhere = "INSERT INTO others VALUES ('notes')"
    lab.passes(
        run("BEGIN", INSERT, "COMMIT", COUNT, gives="ok ok ok 1", notes=1),
        # 25P02 says that the transaction has failed, which only the server can know.
        *under(
            "conflict",
            run("BEGIN", elsewhere, INSERT, COUNT, "ROLLBACK", COUNT, gives="ok ok 40001 25P02 ok 1", notes=1),
        ),
        *under("second_insert", run(INSERT, INSERT, INSERT, gives="ok XX000 ok", notes=3)),
        *under("failed_commit", run("BEGIN", INSERT, "COMMIT", COUNT, gives="ok ok XX000 3", notes=3)),
        *under("unsent_commit", run("BEGIN", INSERT, "COMMIT", gives="ok ok lost", notes=3)),
        *under("unanswered_commit", run("BEGIN", INSERT, "COMMIT", gives="ok ok lost", notes=4)),
    )


def test_an_error_in_a_batch_undoes_what_came_before_it_and_skips_the_rest(lab, commands):
    plan(lab, commands["batch"])
    lab.passes(
        *under("second_insert", run(INSERT, INSERT, INSERT, gives="ok XX000 skipped", notes=0)),
        run(INSERT, INSERT, COUNT, gives="ok ok 2", notes=2),
    )


def test_a_fault_finds_its_statement_among_several_in_one_query(lab, commands):
    plan(lab, commands["psycopg2"])
    lab.passes(
        *under("second_insert", run(f"BEGIN; {INSERT}; COMMIT; /* ; */ {INSERT}", gives="XX000", notes=1)),
        *under("failed_commit", run(f"BEGIN; {INSERT}; END", COUNT, gives="XX000 1", notes=1)),
    )


def test_replies_can_be_damaged_cut_and_late(lab, commands):
    plan(lab, commands["psycopg2"])
    lab.passes(
        *under("slow", run(INSERT, COUNT, gives="ok 1", notes=1)),
        *under("garbled", run("SELECT text FROM notes", "SELECT 'fine'", gives="#o#e fine", notes=1)),
        *under("cut_short", run("SELECT 'fine'", COUNT, gives="fine lost", notes=1)),
    )
