"""Faults on a side's own process and files, and upgrades."""

import pytest
from harness import event_names, read_json
from services.lab import body, clear, failure, fault, op, value, where

# `saved` survives a restart, `held` does not.
STORE = """
    import signal
    signal.signal(signal.SIGTERM, lambda *_: (append("saved", "T"), os._exit(0)))
    held = ""
    def put(*request):
        global held
        held += "x"
        append("saved", "x")
        return get()
    def get(*request): return f"held {held}, saved {read('saved')}"
"""
SENDS = {"stdio": "{}", "http": "POST /{}"}


def plan(lab, faults, driver="stdio", script=STORE, **keys):
    operations = {name: {"send": SENDS[driver].format(name)} for name in ("put", "get")}
    lab.plan(script, operations, driver, faults=faults, **keys)


def kinds(*names):
    return {name: {"kind": name} for name in names}


@pytest.mark.parametrize(("driver", "gives"), [("stdio", value), ("http", body)])
@pytest.mark.parametrize(("kind", "saved"), [("crash", "x"), ("stop", "xT")])
def test_a_side_is_down_until_it_restarts_on_its_folder(lab, driver, gives, kind, saved):
    plan(lab, kinds(kind), driver)
    lab.passes(
        op("put"), fault(kind), op("put", failure("down")), clear(kind), op("get", gives(f"held , saved {saved}"))
    )


def test_probes_are_skipped_while_a_side_is_down(lab):
    probe = {"run": ["sh", "-c", f"printf . >> {lab.folder}/asked"]}
    plan(lab, kinds("crash"), state={"mark": probe}, story={"linger": "0s"})
    lab.passes(op("put"))
    before = len((lab.folder / "asked").read_text())
    lab.passes(op("put"), fault("crash"), op("get"), op("get"))
    assert len((lab.folder / "asked").read_text()) == 2 * before


def test_a_crash_takes_the_sides_children_too(lab):
    script = """
        import fcntl
        lock = open("lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fork() == 0:
            os.setsid()
            forever()
        def get(): return "locked"
    """
    plan(lab, kinds("crash"), script=script)
    lab.passes(op("get"), fault("crash"), clear(), op("get", value("locked")))


@pytest.mark.parametrize(("driver", "gives"), [("stdio", value), ("http", body)])
def test_a_paused_side_keeps_its_memory_and_serves_what_came_meanwhile(lab, driver, gives):
    plan(lab, kinds("pause"), driver)
    lab.passes(op("put"), fault("pause"), op("put", failure("timeout")), clear(), op("get", gives("held xx, saved xx")))


def test_a_side_comes_back_only_when_every_fault_that_holds_it_is_cleared(lab):
    plan(lab, kinds("crash", "stop", "pause"))
    lab.passes(
        clear("crash"),
        op("put"),
        fault("pause"),
        fault("crash"),
        fault("crash"),
        fault("stop"),
        clear("crash"),
        op("get", failure("down")),
        clear(),
        op("get", value("held , saved x")),
    )


def test_a_restart_revives_a_side_that_exited_by_itself(lab):
    plan(lab, kinds("crash"), script="def put(): os._exit(1)\ndef get(): return 'alive'")
    lab.passes(op("put", failure("exited")), fault("crash"), clear(), op("get", value("alive")))


@pytest.mark.parametrize("driver", ["http", "stdio"])
def test_failing_to_restart_is_an_outcome(lab, driver):
    script = STORE + "    if new and read('saved'): sys.exit('cannot read my own file')"
    plan(lab, kinds("crash"), driver, script, service={"ready": {"send": SENDS[driver].format("get")}})
    finding = lab.diverges(op("put"), fault("crash"), clear())
    assert (finding["contract"], finding["step"], finding["new"]) == ("recovery", 3, "start")
    assert "cannot read my own file" in finding["logs"]["new"]


def test_a_mismatch_under_an_active_fault_is_not_about_recovery(lab):
    faults = {name: {"kind": "custom", "start": {"run": "touch on"}, "clear": {"run": "rm on"}} for name in "ab"}
    plan(lab, faults, script="def get(): return new and os.path.exists('on')")
    finding = lab.diverges(fault("a"), clear("a"), fault("b"), op("get"))
    assert finding["contract"] == "outcome"


def test_custom_faults_send_or_run(lab):
    script = "def get(): return read('mode')\ndef mode(to): write('mode', to)"
    faults = {
        "sent": {
            "kind": "custom",
            "args": {"to": ["slow"]},
            "start": {"send": {"method": "mode", "params": {"to": "{{arg.to}}"}}},
            "clear": {"send": {"method": "mode", "params": {"to": "not {{arg.to}}"}}},
        },
        "ran": {"kind": "custom", "start": {"run": "printf full > {{dir}}/mode"}, "clear": {"run": ["rm", "mode"]}},
    }
    plan(lab, faults, script=script)
    lab.passes(
        *(fault("sent", to="slow"), op("get", value("slow")), clear("sent"), op("get", value("not slow"))),
        *(fault("ran"), op("get", value("full")), clear("ran"), op("get", value(""))),
    )


def test_disconnect_closes_every_connection(lab):
    script = "def put(): connection()['name'] = 'kept'\ndef get(): return connection().get('name')"
    operations = {"put": {"send": ["put"]}, "get": {"send": ["get"]}}
    lab.plan(script, operations, "resp", faults=kinds("disconnect"))
    lab.passes(op("put"), op("get", value("kept")), fault("disconnect"), op("get", value(None)))


@pytest.mark.parametrize(
    ("keys", "left"),
    [
        ({"how": "truncate", "bytes": 2}, "abc"),
        ({"how": "truncate", "bytes": 99}, ""),
        ({"how": "flip", "bytes": 2}, "abc\x9be"),
        ({"how": "append", "data": "!?"}, "abcde!?"),
        ({"how": "delete"}, None),
    ],
)
def test_damage(lab, keys, left):
    script = """
        def content(name): return open(name, encoding="latin-1").read() if os.path.exists(name) else None
        def get(): return [content(name) for name in ("data/a.log", "b.db", "data/c.txt")]
    """
    files = dict.fromkeys(["data/a.log", "b.db", "data/c.txt"], "abcde")
    faults = {"torn": {"kind": "damage", "file": ["data/*.log", "b.db"]} | keys}
    plan(lab, faults, script=script, service={"files": files})
    lab.passes(fault("torn"), op("get", value([left, left, "abcde"])))


def test_damage_does_not_follow_a_link_out_of_the_folder(lab):
    precious = lab.folder / "precious" / "a.log"
    precious.parent.mkdir()
    precious.write_text("intact")
    service = {"prepare": f"ln -s {precious} a.log && ln -s {precious.parent} folder"}
    plan(lab, {"torn": {"kind": "damage", "file": ["*.log", "folder/*"], "how": "truncate"}}, service=service)
    lab.passes(fault("torn"), op("get"))
    assert precious.read_text() == "intact"


# New reads old's file, but writes one that old cannot read.
FORMATS = """
    def put(): write("data", "v2:x" if new else "x")
    def get(): return read("data").removeprefix("v2:") if new else read("data")
"""


def test_the_new_side_runs_as_old_until_the_upgrade(lab):
    script = """
        append("starts", "new " if new else "old ")
        def put(): write("seeded", "changed")
        def get(): return [read("starts"), read("settings"), read("seeded")]
    """
    service = {"files": {"seeded": "as given"}, "ready": {"send": "get"}}
    sides = {role: {"files": {"settings": role + " {{seed}}"}} for role in ("old", "new")}
    plan(lab, kinds("upgrade"), script=script, service=service, **sides)
    finding = lab.diverges(op("put"), op("get"), fault("upgrade"), op("get"), clear(), op("get"), seed=4)
    *_, before, _, during, _, after = finding["steps"]
    assert before["new"]["outcome"] == value(["old ", "old 4", "changed"])
    assert during["old"]["outcome"] == during["new"]["outcome"] == failure("down")
    assert after["old"]["outcome"] == value(["old old ", "old 4", "changed"])
    assert after["new"]["outcome"] == value(["old new ", "new 4", "changed"])


def test_an_upgrade_happens_at_most_once(lab):
    plan(lab, kinds("upgrade"), script=FORMATS)
    lab.passes(op("put"), fault("upgrade"), clear(), fault("upgrade"), op("get", value("x")))


def test_swap_turns_a_safe_upgrade_into_a_rollback_that_loses_data(lab):
    plan(lab, {"upgrade": {"kind": "upgrade", "weight": 3}}, script=FORMATS)
    lab.passes(op("put"), fault("upgrade"), clear(), op("get", value("x")))

    finding = lab.finds("--swap", length=8)
    assert event_names(finding) == ["put", "fault upgrade", "clear upgrade", "get"]
    assert (finding["contract"], where(finding)) == ("recovery", (".outcome.value", "x", "v2:x"))
    assert read_json(finding["story"])["swap"] is True
    lab.run("replay", finding["story"], "--attempts", 1, expect=1)


def test_stop_waits_for_a_slow_shutdown(lab):
    plan(lab, kinds("stop"), script=STORE.replace("(append(", "(time.sleep(0.3), append("))
    lab.passes(op("put"), fault("stop"), clear(), op("get", value("held , saved xT")))


@pytest.mark.parametrize("glob", ["../*", "/etc/none", "data/../../*"])
def test_damage_outside_the_folder_is_refused(lab, glob):
    plan(lab, {"torn": {"kind": "damage", "file": glob, "how": "delete"}})
    assert "stay under it" in lab.run("replay", lab.story(op("get")), expect=2).stderr
