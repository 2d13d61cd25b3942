"""Plans and stories around puppet.py, in one test's own folder."""

import subprocess
import sys
from textwrap import dedent

from harness import SERVICES, ordeal, write_json

ECHO = "def echo(request): return request"

# New's total is wrong once it holds an amount of 10 or more.
LEDGER = """
    amounts = []
    def add(n): amounts.append(n)
    def total(): return sum(amounts) + (new and env["BUG"] == "on" and max(amounts, default=0) >= 10)
    def idle(): pass
    def wipe(): amounts.clear()
"""
LEDGER_OPERATIONS = {
    "add": {"args": {"n": {"type": "integer", "minimum": 0, "maximum": 1000}}},
    "total": {},
    "idle": {},
}


def op(name, gives=None, /, **args):
    """An operation; `gives` is the outcome that both sides must have."""
    return {"op": name, "args": args} | ({} if gives is None else {"expect": {"outcome": gives}})


def fault(name, /, **args):
    return {"fault": name, "args": args}


def clear(name=True):
    return {"clear": name}


def overlap(first, second, **hold):
    return {"overlap": [first, second]} | ({"hold": hold} if hold else {})


def then(event, **observation):
    """The event, expecting an `outcome`, `state` or `effects` as well."""
    return event | {"expect": event.get("expect", {}) | observation}


def value(result):
    return {"value": result}


def body(content):
    return {"status": 200, "body": content}


def failure(kind):
    return {"failure": kind}


def where(finding):
    return finding["path"], finding["old"], finding["new"]


def ledger(lab, script=LEDGER, **keys):
    service = {"env": {"BUG": "{{var.bug}}"}, "wipe": {"send": "wipe"}}
    lab.plan(script, LEDGER_OPERATIONS, service=service, **({"vars": {"bug": "on"}} | keys))


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.plan_file = folder / "plan.json"
        self.servers = []

    def command(self, driver, role, script, port="{{port}}"):
        file = self.folder / f"{role}.py"
        file.write_text(dedent(script))
        words = [sys.executable, "-IS", str(SERVICES / "puppet.py"), driver, role, str(file)]
        return words if driver == "stdio" else [*words, port]

    def plan(self, script, operations, driver="stdio", service=None, **keys):
        """Both sides run `script` in their own folder. Over stdio, `operations` may be just names."""
        if isinstance(operations, str):
            operations = {name: {} for name in operations.split()}
        for role in ("old", "new"):
            keys[role] = {"run": self.command(driver, role, script)} | keys.get(role, {})
        service = {"driver": driver, "cwd": "{{dir}}", "timeout": "60s"} | (service or {})
        return self.write_plan(service=service, operations=operations, **keys)

    def write_plan(self, **keys):
        return write_json(self.plan_file, keys)

    def dependency(self, protocol, script, **keys):
        run = self.command(protocol, "dependency", script)
        return {"protocol": protocol, "run": run, "cwd": "{{dir}}", "timeout": "60s"} | keys

    def server(self, driver, role, script):
        """The address of a server that ordeal did not start."""
        server = subprocess.Popen(self.command(driver, role, script, "0"), stdout=subprocess.PIPE, cwd=self.folder)
        self.servers.append(server)
        return f"127.0.0.1:{int(server.stdout.readline())}"

    def close(self):
        for server in self.servers:
            server.kill()
            server.communicate()

    def story(self, *events, name="story.json", **keys):
        return write_json(self.folder / name, {"plan": self.plan_file.name, "events": events} | keys)

    def run(self, *words, expect, env=None):
        return ordeal(*words, expect=expect, env=env, cwd=self.folder)

    def replay(self, *events, expect, attempts=1, flags=(), env=None, **keys):
        story = self.story(*events, **keys)
        return self.run("replay", story, "--json", "--attempts", attempts, *flags, expect=expect, env=env).json

    def passes(self, *events, **options):
        """The whole story is played, the sides agree, and every `expect` is met, with nothing excused."""
        result = self.replay(*events, expect=0, **options)
        assert (result["noise"], result["unconfirmed"]) == ([], [])
        assert (result["events"], result["coverage"]["skipped"]) == (len(events), 0)
        return result

    def diverges(self, *events, **options):
        [finding] = self.replay(*events, expect=1, **options)["findings"]
        return finding

    def fuzz(self, *flags, expect, stories=3, length=4, attempts=2, seed=1, jobs=1, env=None):
        effort = ["--stories", stories, "--length", length, "--attempts", attempts, "--seed", seed, "--jobs", jobs]
        return self.run(
            "fuzz", self.plan_file, "--json", "--out", self.out, *effort, *flags, expect=expect, env=env
        ).json

    def finds(self, *flags, stories=100, **options):
        [finding] = self.fuzz("--max-findings", 1, *flags, expect=1, stories=stories, **options)["findings"]
        return finding
