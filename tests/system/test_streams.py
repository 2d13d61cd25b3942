"""Connections that stay open: to a side, and through a link."""

import shutil

import pytest
from harness import PLANS, ROOT, event_names, ordeal, write_json
from services.lab import clear, fault, op, then, value, where

# `post` goes to everybody who listens. New cuts its chunks differently, and with BUG says something else.
FEED = r"""
    ears = []
    def chunk(text): return b"%x\r\n%s\r\n" % (len(text), text.encode())
    def listen(request):
        ears.append(connection()["socket"])
        return response(content_type=env["TYPE"], transfer_encoding="chunked", content_length=None)
    def post(request):
        line = json.dumps({"n": 2 if new and env.get("BUG") == "value" else 1})
        text = f"data: {line}\n\n" if "event" in env["TYPE"] else f"{line}\n"
        pieces = [text[:3], text[3:]] if new else [text]
        if new and "event" in env["TYPE"]: pieces.insert(0, ": still here\n\n")
        for ear in ears * (not (new and env.get("BUG") == "silent")):
            later(0.03 * new, lambda ear=ear: ear.sendall(b"".join(map(chunk, pieces))))
    def end(request):
        for ear in ears: ear.sendall(chunk(""))
"""
OPERATIONS = {name: {"send": f"GET /{name}"} for name in ("listen", "post", "end")}
OPERATIONS["listen"]["stream"] = "news"
TYPES = ["text/event-stream", "application/json"]
PATIENT = {"news": {"stream": "news", "settle": "30s"}}


def feed(lab, kind=TYPES[0], bug="", **keys):
    lab.plan(FEED, OPERATIONS, driver="http", service={"env": {"TYPE": kind, "BUG": bug}}, **keys)


def hearing(event, *messages):
    return then(event, effects={"news": messages})


@pytest.mark.parametrize("kind", TYPES)
def test_messages_are_effects_of_the_event_that_caused_them(lab, kind):
    feed(lab, kind, effects=PATIENT)
    posted = hearing(op("post"), {"data": {"n": 1}})
    opened = hearing(op("listen", {"status": 200}))
    lab.passes(hearing(op("post")), opened, posted, posted, hearing(op("end"), {"closed": "end"}))


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(("bug", "path"), [("value", ".effects.news[0].data.n"), ("silent", ".effects.news")])
def test_a_changed_or_lost_message_is_found_with_no_probe_written(lab, kind, bug, path):
    feed(lab, kind, bug)
    assert lab.diverges(op("listen"), op("post"))["path"] == path


def test_a_crash_cuts_a_stream(lab):
    feed(lab, effects=PATIENT, faults={"crash": {"kind": "crash"}})
    lab.passes(op("listen"), fault("crash"), hearing(clear(), {"closed": "cut"}), hearing(op("post")))


def test_a_refused_stream_is_an_ordinary_reply_and_takes_no_message(lab):
    operations = {
        "open": {"stream": "s", "send": {"path": "/nowhere", "websocket": True}},
        "say": {"stream": "s", "send": {"message": "hi"}},
        "post": {"send": "GET /post"},
    }
    lab.plan(FEED, operations, driver="http", service={"env": {"TYPE": ""}})
    refused = op("open", {"status": 404, "body": "no such route"})
    lab.passes(refused, op("say", {"error": {"type": "closed"}}), op("post"))


def test_operations_send_on_a_duplex_stream(lab):
    script = r"""
        def echo(request):
            caller, stream = connection()["socket"], connection()["stream"]
            caller.sendall(response(transfer_encoding="chunked", content_length=None))
            while True:
                line = stream.readline()
                caller.sendall(line + stream.read(int(line, 16) + 2))
                if not int(line, 16): return Last()
    """
    operations = {
        "open": {"stream": "news", "send": {"method": "POST", "path": "/echo", "duplex": True, "body": [1]}},
        "say": {"stream": "news", "send": {"message": {"a": 2}}},
        "close": {"stream": "news", "send": {"close": True}},
    }
    lab.plan(script, operations, driver="http", effects=PATIENT)
    said = hearing(op("say", value("sent")), {"data": {"a": 2}})
    lab.passes(hearing(op("open"), {"data": [1]}), said, hearing(op("close"), {"closed": "end"}))


@pytest.mark.parametrize(
    ("operation", "complaint"),
    [
        ({"send": {"message": "hi"}}, "`message` is for an operation that has a `stream`"),
        ({"stream": "nwes", "send": {"message": "hi"}}, "no operation opens the stream `nwes`"),
        ({"stream": "news", "send": {"path": "/", "close": True}}, "stand alone"),
    ],
)
def test_a_mistake_about_a_stream_is_named(lab, operation, complaint):
    lab.plan(FEED, OPERATIONS | {"other": operation}, driver="http")
    assert complaint in lab.run("check", lab.plan_file, expect=2).stderr


OPEN = r"""
    def get(request):
        status, text, ticks = json.loads(env["REPLY"])
        caller = connection()["socket"]
        caller.sendall(response(status, text.encode(), content_length=None))
        for tick in range(ticks):
            time.sleep(0.01 + 0.01 * new)
            caller.sendall(b"tick %d\n" % tick)
        forever()
    def fine(request): pass
"""


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ('[200, "a", 0]', '[500, "a", 0]', (".outcome.status", 200, 500)),
        ('[200, "ab", 0]', '[200, "a", 0]', (".outcome.body", "ab", "a")),
        ('[200, "a", 0]', '[200, "a", 0]', None),
        ('[200, "a", 9999]', '[200, "a", 9999]', None),
        ('[200, "a", 9999]', '[200, "b", 9999]', ...),
    ],
)
def test_two_timeouts_do_not_hide_what_has_come(lab, old, new, found):
    operations = {"get": {"send": "GET /get"}, "fine": {"send": "GET /fine"}}
    sides = {"old": {"env": {"REPLY": old}}, "new": {"env": {"REPLY": new}}}
    lab.plan(OPEN, operations, driver="http", service={"timeout": "1s"}, **sides)
    if found is None:
        lab.passes(op("fine"), op("get", {"failure": "timeout", "status": 200}))
    else:
        finding = lab.diverges(op("fine"), op("get"))
        assert finding["path"] == ".outcome.body" if found is ... else where(finding) == found


def held_open(lab, old, new, operation=None, service=None, **keys):
    """Each side writes the bytes of its Python expression, then `BEAT` every 20 ms, and never ends."""
    script = f"""
        def get(request):
            caller = connection()["socket"]
            caller.sendall(({new}) if new else ({old}))
            for _ in range(3000):
                time.sleep(0.02)
                caller.sendall(env.get("BEAT", "").encode())
        def fine(request): pass
    """
    operations = {"get": {"send": "GET /get"} | (operation or {}), "fine": {"send": "GET /fine"}}
    lab.plan(script, operations, driver="http", service={"timeout": "1s"} | (service or {}), **keys)


def events_reply(text, more=""):
    return f"response(200, {text!r}, content_type='text/event-stream', content_length=None, {more})"


def test_a_comment_as_heartbeat_hides_no_missing_event(lab):
    beating = {"env": {"BEAT": ": ping\n\n"}}
    one, two = events_reply(b"data: 1\n\n"), events_reply(b"data: 1\n\ndata: 2\n\n")
    held_open(lab, two, one, service=beating)
    assert lab.diverges(op("fine"), op("get"))["path"] == ".outcome.document"
    held_open(lab, two, two, service=beating)
    lab.passes(op("fine"), op("get"))


def test_a_view_applies_to_a_reply_that_stays_open(lab):
    held_open(lab, events_reply(b"data: 1\n\n", "x='a'"), events_reply(b"data: 1\n\n"), {"view": "{body}"})
    lab.passes(op("fine"), op("get", {"failure": "timeout", "status": 200}))
    held_open(lab, events_reply(b"data: 1\n\n"), events_reply(b"data: 2\n\n"), {"view": "{body}"})
    assert lab.diverges(op("fine"), op("get"))["path"] == ".outcome.document[0].data"


SWITCH = "response(101, {!r}, content_length=None, upgrade={!r}, connection={!r})".format
SOCKET = {"stream": "news", "send": {"path": "/get", "websocket": True}}
LINES = "response(200, {!r}, content_length=None)".format
ZIPPED = "response(200, {!r}, content_length=None, content_encoding='gzip')".format
BROKEN_STREAMS = {
    "no upgrade": (
        SOCKET,
        SWITCH(b"", "websocket", "Upgrade"),
        SWITCH(b"", "WebSocket", "x"),
        ".outcome.headers.connection",
    ),
    "half a message": (
        SOCKET,
        SWITCH(b"", "websocket", "Upgrade"),
        SWITCH(b"\x01\x01a", "WebSocket", "upgrade"),
        ".effects.news",
    ),
    "bad coding": ({"stream": "news"}, ZIPPED(b""), ZIPPED(b"\xff" * 20), ".effects.news"),
    "line end": ({"stream": "news"}, LINES(b"a\n"), LINES(b"a\r\n"), ".effects.news[0].line_end"),
    "mark": ({"stream": "news"}, LINES(b"a\n"), LINES("\ufeffa\n".encode()), ".effects.news"),
}


@pytest.mark.parametrize("case", BROKEN_STREAMS)
def test_what_a_client_would_trip_over_in_a_stream_is_found(lab, case):
    operation, old, new, path = BROKEN_STREAMS[case]
    held_open(lab, old, new, operation, {"timeout": "30s"})
    assert lab.diverges(op("get"))["path"] == path
    held_open(lab, new, new, operation, {"timeout": "30s"})
    lab.passes(op("fine"), op("get"))


def test_a_crash_cuts_a_stream_however_it_is_framed(lab):
    chunked = "response(200, content_length=None, transfer_encoding='chunked')"
    held_open(
        lab,
        LINES(b""),
        chunked,
        {"stream": "news"},
        {"timeout": "30s"},
        effects=PATIENT,
        faults={"crash": {"kind": "crash"}},
    )
    lab.passes(op("get"), fault("crash"), hearing(clear(), {"closed": "cut"}))


def test_the_chat_example_loses_a_room_and_passes_without_its_bug(tmp_path):
    flags = ("--out", tmp_path, "--seed", 1, "--attempts", 1, "--json")
    [finding] = ordeal("fuzz", PLANS / "chat.json", "--stories", 200, "--max-findings", 1, *flags, expect=1).findings
    assert finding["contract"] == "effects" and event_names(finding)[-1].endswith("_says")
    ordeal("fuzz", PLANS / "chat.json", "--set", "bug=none", "--stories", 6, *flags, expect=0)


@pytest.mark.skipif(not shutil.which("etcd"), reason="needs etcd")
def test_etcds_watch_reports_each_change_after_its_own_event(tmp_path):
    def change(event, *seen):
        return then(event, effects={"changes": [{"data": {"result": {"events": [one]}}} for one in seen]})

    events = [
        change(op("put", key="YQ==", value="MQ=="), {"kv": {"value": "MQ=="}}),
        change(op("put", key="Yw==", value="MQ==")),
        change(op("delete", key="YQ=="), {"type": "DELETE", "prev_kv": {"value": "MQ=="}}),
    ]
    story = write_json(tmp_path / "story.json", {"plan": str(PLANS / "etcd-watch.json"), "events": events})
    ordeal("replay", story, "--attempts", 1, expect=0)


CALLER = r"""
    import socket
    def dial(head):
        global link, stream
        host, port = env["LINK"].split(":")
        link = socket.create_connection((host, int(port)))
        link.sendall(head.encode() + b"\r\n\r\n")
        stream = link.makefile("rb")
        status = stream.readline().split()[1]
        while stream.readline().strip(): pass
        return int(status)
    def watch(): return [dial("GET /get HTTP/1.1"), stream.readline().decode()]
    def join(): return dial("GET /?name=a&room=b HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: " + token())
    def say():
        text = b"bye" if new and env.get("BUG") else b"hey"
        in_two_frames = b"\x01\x81\0\0\0\0" + text[:1] + b"\x80\x82\0\0\0\0" + text[1:]
        link.sendall(in_two_frames if new else b"\x81\x83\0\0\0\0" + text)
        return len(stream.read(stream.read(2)[1]))
"""


def test_a_link_passes_a_stream_on_as_it_comes_and_faults_still_hit_it(lab):
    dependency = lab.dependency("http", OPEN, env={"REPLY": '[200, "first\\n", 0]'})
    faults = {"outage": {"kind": "status", "link": "dep"}}
    script = CALLER + "    def status(): return dial('GET /get HTTP/1.1')"
    lab.plan(
        script, "watch status", service={"env": {"LINK": "{{link.dep}}"}}, links={"dep": dependency}, faults=faults
    )
    lab.passes(op("watch", value([200, "first\n"])), fault("outage"), op("status", value(503)))


def test_a_timeout_on_a_link_stalls_a_stream_that_is_open(lab):
    script = (
        CALLER
        + """
    def stalls():
        link.settimeout(1)
        try:
            for _ in range(300): stream.readline()
        except TimeoutError: return True
    """
    )
    links = {"dep": lab.dependency("http", OPEN, env={"REPLY": '[200, "first\\n", 9999]'})}
    service = {"env": {"LINK": "{{link.dep}}"}, "timeout": "30s"}
    lab.plan(script, "watch stalls", service=service, links=links, faults={"hole": {"kind": "timeout", "link": "dep"}})
    lab.passes(op("watch"), fault("hole"), op("stalls", value(True)))


def test_a_link_carries_a_websocket_and_records_its_messages(lab):
    links = {"dep": {"run": ["python3", "-B", str(ROOT / "examples/chat/old.py"), "{{port}}"]}}
    lab.plan(CALLER, "join say", service={"env": {"LINK": "{{link.dep}}"}}, links=links)
    lab.passes(op("join", value(101)), then(op("say", value(28)), effects={"dep": [{"data": "hey"}]}))
    lab.plan(CALLER, "join say", service={"env": {"LINK": "{{link.dep}}", "BUG": "1"}}, links=links)
    assert where(lab.diverges(op("join"), op("say"))) == (".effects.dep[0].data", "hey", "bye")
