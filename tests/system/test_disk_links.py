"""A disk fault with `link` is felt by that dependency, and not by the side."""

import pytest
from services.lab import clear, fault, op, value

STORE = """
import errno
def keep(text, sync=""):
    file = os.open("data", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    try:
        os.write(file, text.encode())
        sync and os.fsync(file)
    except OSError as error:
        return errno.errorcode[error.errno]
    return read("data")
def call(line): return [keep("."), call_resp(env["LINK"], line)]
"""


def plan(lab, kind, link=None):
    faults = {"it": {"kind": kind, "link": "db"}}
    links = {"db": link or lab.dependency("resp", STORE)}
    operations = {"call": {"args": {"line": ["keep a"]}}}
    lab.plan(STORE, operations, service={"env": {"LINK": "{{link.db}}"}}, links=links, faults=faults)


def call(line, own, answer):
    return op("call", value([own, answer]), line=line)


@pytest.mark.parametrize(("kind", "error"), [("disk_full", "ENOSPC"), ("io_error", "EIO")])
def test_only_the_dependencys_writes_fail(lab, kind, error):
    plan(lab, kind)
    result = lab.passes(
        call("keep a", ".", "a"), fault("it"), call("keep b", "..", error), clear(), call("keep c", "...", "ac")
    )
    assert result["coverage"]["faults"]["it"]["worked"] == 1


def test_only_the_dependency_loses_power(lab):
    plan(lab, "power_loss")
    lab.passes(
        call("keep a sync", ".", "a"), call("keep b", "..", "ab"), fault("it"), clear(), call("keep c", "...", "ac")
    )


def test_a_stub_has_no_disk(lab):
    plan(lab, "disk_full", {"stub": {"*": {}}})
    assert "`run`" in lab.run("check", lab.plan_file, expect=2).stderr
