"""A real Redis behind a link."""

from services.lab import clear, fault, op, then, value

SCRIPT = """
    def call(line): return call_resp(env["CACHE"].removeprefix("redis://"), line)
    def cache(): return call(f"SET page {int(new)}")
    def look():
        append(outside("seen"), f"{call('GET seed')} {call('INCR visits')} {call('DEL seed')}\\n")
    call("SET seed sown")
"""
OPERATIONS = {"call": {"args": {"line": "string"}, "weight": 0}, "cache": {"weight": 0}, "look": {}}


def plan(lab, redis, **keys):
    service = {"env": {"CACHE": "{{link.cache.url}}"}, "wipe": True}
    lab.plan(SCRIPT, OPERATIONS, service=service, links={"cache": {"redis": redis}}, **keys)


def call(line, gives):
    return op("call", value(gives), line=line)


def test_what_is_cached_counts_only_where_it_shows(lab):
    plan(lab, {})
    lab.passes(op("cache"))
    assert lab.diverges(op("cache"), op("call", line="GET page"))["contract"] == "outcome"


def test_the_keyspace_and_the_commands_can_be_compared(lab):
    plan(lab, {"state": True})
    assert lab.diverges(op("cache"))["path"] == ".state.cache.page.value"
    plan(lab, {"record": True})
    lab.passes(then(call("GET seed", "sown"), effects={"cache": [["GET", "seed"]]}))


def test_it_takes_link_and_process_faults(lab):
    faults = {"cut": {"kind": "reset", "link": "cache", "match": "GET"}, "crash": {"kind": "crash", "link": "cache"}}
    plan(lab, {}, faults=faults)
    cut = fault("cut"), call("GET seed", "reset"), call("EXISTS seed", 1), clear()
    lab.passes(*cut, fault("crash"), clear(), call("EXISTS seed", 0))


def test_it_is_put_back_between_stories(lab):
    plan(lab, {}, story={"linger": "0s"})
    lab.fuzz(expect=0, stories=4, length=1)
    assert set((lab.folder / "seen").read_text().splitlines()) == {"sown 1 1"}


def test_a_missing_server_says_what_to_install(lab):
    plan(lab, {"program": "no-such-server"})
    assert "apt-get install redis-server" in str(lab.replay(op("look"), expect=3))
