"""Finding, starting, crashing and removing the server behind a `postgres` link."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ORDEAL, wait_until
from services.lab import clear, fault, op, then, where
from services.stacks import database_plan, either, sql

NOTES = "CREATE TABLE notes (n int);"
ONE_NOTE = {"db": {"notes": [{"n": 1}]}}
SYSTEM_BIN = max(Path("/usr/lib/postgresql").glob("*/bin"))


def test_data_survives_crashes_and_a_crash_of_the_service_leaves_the_server_running(lab):
    faults = {"crash": {"kind": "crash"}} | {
        f"db_{kind}": {"kind": kind, "link": "db"} for kind in ("crash", "stop", "pause")
    }
    script = """
    def same_server():
        started = str(sql("SELECT pg_postmaster_start_time()"))
        write("started", read("started", started))
        return read("started") == started
    """
    operations = {"sql": {"args": {"text": "string"}}, "same_server": {}}
    database_plan(lab, NOTES, script, operations, faults=faults)
    events = [sql("INSERT INTO notes VALUES (1)"), op("same_server")]
    for name in faults:
        is_same = op("same_server", {"value": name == "crash"})
        events += [fault(name), then(clear(name), state=ONE_NOTE), is_same]
    lab.passes(*events)


@pytest.mark.parametrize(("default", "expect"), [("0", 0), ("NULL", 1)])
def test_an_upgrade_migrates_the_rows_that_old_wrote(lab, default, expect):
    script = f"""
    if new: sql("ALTER TABLE notes ADD COLUMN IF NOT EXISTS stars int DEFAULT {default}")
    def stars(): return sql("SELECT stars FROM notes" if new else "SELECT 0 FROM notes")
    """
    operations = {"sql": {"args": {"text": "string"}}, "stars": {}}
    added = [{"at": ".state.db.notes[]", "additive": True}]
    database_plan(lab, NOTES, script, operations, faults={"upgrade": {"kind": "upgrade"}}, compare=added)
    lab.replay(sql("INSERT INTO notes VALUES (1)"), fault("upgrade"), clear(), op("stars"), expect=expect)


def test_each_side_can_have_its_own_server(lab):
    other = lab.folder / "bin"
    other.mkdir()
    for name in ("initdb", "postgres", "psql"):
        (other / name).symlink_to(SYSTEM_BIN / name)
    mine = {"postgres": {"bin": "bin", "settings": {"work_mem": "1MB"}}}
    seed = "CREATE TABLE seeds AS SELECT gen_random_uuid() AS id, now() AS sown;"
    database_plan(lab, seed, postgres={"user": "shop", "database": "shop-test"}, link={"new": mine})
    lab.replay(sql("SELECT user || ' ' || current_database()", "shop shop-test"), expect=0)
    finding = lab.diverges(sql("SHOW work_mem"))
    assert where(finding)[1:] == ("4MB", "1MB")


def test_a_missing_server_says_what_to_install(lab):
    database_plan(lab, postgres={"bin": "nowhere"})
    assert "apt-get install postgresql" in str(lab.replay(sql("SELECT 1"), expect=3))


def test_a_mistake_in_init_is_named_by_file_and_line(lab):
    database_plan(lab, NOTES + "\nCREATE TABLE broken (;\n")
    assert "schema.sql:2: ERROR:  syntax error" in str(lab.replay(sql("SELECT 1"), expect=3))


def test_a_service_that_is_not_told_of_its_database_is_refused(lab):
    database_plan(lab, service={"env": {}})
    assert "nothing is told where this server is" in lab.run("check", lab.plan_file, expect=2).stderr


def test_the_users_own_settings_lead_nowhere_else(lab):
    database_plan(lab, NOTES, service={"env": {"DB": "{{link.db.url}}", "PGOPTIONS": "", "PGSSLMODE": "prefer"}})
    own = lab.folder / "own"
    own.mkdir()
    theirs = {"PGDATA": own, "PGHOST": own, "PGPORT": 1, "PGUSER": "me", "PGDATABASE": "mine", "PGSSLMODE": "require"}
    theirs["PGOPTIONS"] = "-c default_transaction_read_only=on"
    env = {name: str(setting) for name, setting in theirs.items()}
    lab.passes(then(sql("INSERT INTO notes VALUES (1)"), state=ONE_NOTE), env=env)
    assert os.listdir(own) == []


def segments_of(servers):
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[4] in servers]


def test_nothing_is_left_of_a_killed_run_once_the_next_has_started(lab):
    script = """
    def hang():
        write(outside(f"hanging {new}"), "")
        forever()
    """
    database_plan(lab, NOTES, script, "hang", service={"timeout": "1h"})
    scratch = lab.folder / "scratch"
    scratch.mkdir()
    env = {"TMPDIR": str(scratch)}
    words = [ORDEAL, "replay", lab.story(op("hang")), "--jobs", "1"]
    with subprocess.Popen(words, cwd=lab.folder, env=os.environ | env, stdout=subprocess.DEVNULL) as run:
        try:
            wait_until(lambda: len(list(lab.folder.glob("hanging *"))) == 2)
            servers = [file.read_text().split()[0] for file in scratch.rglob("postmaster.pid")]
            assert len(servers) == 2
        finally:
            run.kill()
    wait_until(lambda: not any(Path("/proc", server).exists() for server in servers))

    database_plan(lab, NOTES)
    lab.passes(either("SELECT 1", "SELECT 1"), env=env)

    assert (os.listdir(scratch), segments_of(servers)) == ([], [])


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="only root needs another user")
def test_root_runs_the_server_as_nobody(lab):
    database_plan(lab)
    lab.passes(sql("CREATE TEMP TABLE me (name text); COPY me FROM PROGRAM 'id -un'; SELECT name FROM me", "nobody"))
