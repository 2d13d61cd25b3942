"""HTTP, RESP and JSON-RPC as their specifications have them, between ordeal and a side, and through links."""

import shutil

import pytest
from services.lab import body, clear, failure, fault, op, then, value, where

HI = {
    "gzip": "1f8b0800000000000003cbc80400ac2a93d802000000",
    "br": "8f0080686903",
    "zstd": "28b52ffd20021100006869",
    # The first, inside a frame of zstd.
    "gzip, zstd": "28b52ffd2016b100001f8b0800000000000003cbc80400ac2a93d802000000",
}


def serve(lab, script, send="GET /get", **keys):
    lab.plan(script, {"get": {"send": send}}, driver="http", **keys)


def answer(lab, old, new, send="GET /get", **keys):
    """Each side gives the reply that its Python expression makes."""
    serve(lab, f"def get(request): return ({new}) if new else ({old})", send, **keys)


@pytest.mark.parametrize("coding", HI)
def test_a_body_is_compared_without_its_coding(lab, coding):
    whole, cut = (
        f"response(200, bytes.fromhex('{text}'), content_encoding='{coding}')" for text in (HI[coding], HI[coding][:-2])
    )
    answer(lab, whole, whole)
    lab.passes(op("get", body("hi")))
    answer(lab, whole, cut)
    assert where(lab.diverges(op("get"))) == (".outcome.failure", None, "malformed")


def test_a_range_of_compressed_bytes_is_compared_as_bytes(lab):
    part = "response(206, bytes.fromhex('1f8b0{}'), content_encoding='gzip')"
    answer(lab, part.format(8), part.format(8))
    lab.passes(op("get", {"status": 206}))
    answer(lab, part.format(8), part.format(9))
    assert lab.diverges(op("get"))["path"] == ".outcome.body"


CHUNKED = r"Raw(b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n{}\r\n0\r\n{}\r\n')"
REPLIES = {
    "trailer": ("GET", CHUNKED.format(r"X: 1\r\n", ""), CHUNKED.format("", r"X: 1\r\n"), ".trailers"),
    "size": ("HEAD", "response(content_length=9)", "response(content_length=0)", '.headers["content-length"]'),
    "body after HEAD": ("HEAD", "response(content_length=2)", "response(200, b'hi')", ".quirks.stray_body"),
    "body after 204": ("GET", "response(204)", "response(204, b'x', content_length=None)", ".quirks.stray_body"),
    "bare status": ("GET", r"Last(b'HTTP/1.1 200\r\n\r\n')", r"Last(b'HTTP/1.1 500\r\n\r\n')", ".status"),
    "line feeds": (
        "GET",
        r"Last(b'HTTP/1.1 200 A\r\n\r\n')",
        r"Last(b'HTTP/1.1 200 A\n\n')",
        ".quirks.bare_line_feeds",
    ),
    "cut": ("GET", "Last(response(200, content_length=5))", "Last(response(500, content_length=5))", ".status"),
}


@pytest.mark.parametrize("case", REPLIES)
def test_what_framing_could_hide_is_found(lab, case):
    method, old, new, path = REPLIES[case]
    answer(lab, old, new, f"{method} /get")
    assert lab.diverges(op("get"))["path"] == ".outcome" + path
    answer(lab, new, new, f"{method} /get")
    lab.passes(op("get"), op("get"))


# It drops each kept connection at its second request, and counts the requests that it has seen.
DROPS = """
    def get(request):
        seen = turn("new" if new else "old")
        if connection().setdefault("first", seen) != seen or (new and env.get("ALWAYS") and seen > 1): return Last()
        return "fine"
"""


def test_a_get_goes_again_when_a_kept_connection_closes_but_only_once(lab):
    serve(lab, DROPS)
    lab.passes(op("get", body("fine")), op("get", body("fine")))
    serve(lab, DROPS, service={"env": {"ALWAYS": "1"}})
    assert lab.diverges(op("get"), op("get"))["new"] == "reset"


def test_a_post_that_was_read_never_goes_again(lab):
    serve(lab, DROPS, "POST /get")
    lab.passes(op("get", body("fine")), op("get", failure("reset")))
    assert (lab.folder / "old").read_text() == ".."


def test_cookies_go_longest_path_first_and_expire_by_the_storys_clock(lab):
    script = r"""
        def login(request):
            cookies = ["a=1; Path=/; Expires=Mon, 04 Mar 2024 10:00:00 GMT", "a=2; Path=/get; Max-Age=60"]
            return response(set_cookie="\r\nset-cookie: ".join(cookies))
        def get(request): return request["headers"].get("cookie")
    """
    operations = {"login": {"send": "GET /login"}, "get": {"send": "GET /get"}}
    lab.plan(script, operations, driver="http", service={"virtual_time": True, "timeout": "1h"})
    first, second = op("get", body("a=2; a=1")), op("get", body("a=1"))
    events = (op("login"), first, {"wait": "2m"}, second, {"wait": "1d"}, op("get", body(None)))
    lab.passes(*events, now="2024-03-03T10:00:00Z")


def test_a_files_times_are_on_the_services_clock(lab):
    script = """
        def touch(): write("a", "")
        def date(): os.utime("a", (time.time() - 7200,) * 2)
        def hours(): return round((time.time() - os.stat("a").st_mtime) / 3600)
    """
    lab.plan(script, "touch date hours", service={"virtual_time": True, "timeout": "1h"})
    for now in ({"now": "2024-03-03T10:00:00Z"}, {}):
        ages = (op("hours", value(0)), {"wait": "5h"}, op("hours", value(5)), op("date"), op("hours", value(2)))
        lab.passes(op("touch"), *ages, op("touch"), op("hours", value(0)), **now)


def test_c11_sleeps_are_skipped_to_their_end_and_no_further(lab):
    script = """
        import ctypes
        def nap():
            began = time.monotonic()
            ctypes.CDLL(None).thrd_sleep((ctypes.c_long * 2)(3600, 0), None)
            return round((time.monotonic() - began) / 3600)
    """
    lab.plan(script, "nap", service={"virtual_time": True, "timeout": "9h"})
    lab.passes(op("nap", value(1)))


def test_what_a_hook_leaves_behind_may_go_on_writing(lab):
    start = "(until [ -e go ]; do sleep 0.01; done; head -c 300000 /dev/zero && echo >&2 && touch alive) &"
    end = "touch go; for try in $(seq 2000); do [ -e alive ] && exit; sleep 0.01; done; exit 1"
    lab.plan("def get(): pass", "get", faults={"f": {"kind": "custom", "start": {"run": start}, "clear": {"run": end}}})
    lab.passes(fault("f"), then(clear(), outcome={"exit": 0}), op("get"))


def test_json_rpc_errors_without_an_id_are_compared(lab):
    reply = """Raw(b'{"id": null, "error": {"code": %d, "message": "m"}}' % (-32700 if new else -32600))"""
    lab.plan(f"def get(): return {reply}\ndef fine(): pass", "get fine")
    assert where(lab.diverges(op("fine"), op("get"))) == (".outcome.error.type", -32600, -32700)


def test_a_request_from_the_service_is_refused_and_is_an_effect(lab):
    script = """
        def get():
            print('{"id": 1, "method": "ask"}', flush=True)
            return json.loads(sys.stdin.readline())["error"]["code"]
    """
    lab.plan(script, "get")
    lab.passes(then(op("get", value(-32601)), effects={"events": [{"method": "ask"}]}))


def test_yields_see_this_sides_value_of_a_reference(lab):
    operations = {
        "make": {"yields": {"thing": ".outcome.value"}},
        "wrap": {"args": {"thing": {"from": "thing"}}, "yields": {"box": "[.event.args.thing]"}},
        "open": {"args": {"box": {"from": "box"}}, "send": {"method": "unwrap"}},
    }
    lab.plan("def make(): return 7\ndef wrap(thing): pass\ndef unwrap(box): return box", operations)
    lab.passes(
        op("make") | {"id": 1}, op("wrap", thing={"$ref": 1}) | {"id": 2}, op("open", value([7]), box={"$ref": 2})
    )


def test_resp_pushes_are_effects_and_attributes_stand_beside_the_value(lab):
    script = r"""
        def get(): return Raw(b">2\r\n+invalidate\r\n+%s\r\n|1\r\n+ttl\r\n:3\r\n+v\r\n" % (env["KEY"].encode()))
    """
    operations = {"get": {"send": ["GET"]}}
    lab.plan(script, operations, driver="resp", service={"env": {"KEY": "k"}})
    event = then(op("get", {"value": "v", "attributes": ["ttl", 3]}), effects={"events": [value(["invalidate", "k"])]})
    lab.passes(event, event)
    lab.plan(script, operations, driver="resp", service={"env": {"KEY": "k"}}, new={"env": {"KEY": "j"}})
    assert where(lab.diverges(op("get"))) == (".effects.events[0].value[1]", "k", "j")


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis")
def test_a_message_from_real_redis_belongs_to_its_publish(lab):
    operations = {
        "hello": {"send": ["HELLO", 3], "connection": "ear", "view": "true"},
        "listen": {"send": ["SUBSCRIBE", "a"], "connection": "ear"},
        "say": {"send": ["PUBLISH", "a", "hi"]},
    }
    run = "redis-server --port {{port}} --bind 127.0.0.1 --save ''"
    lab.write_plan(service={"driver": "resp", "run": run, "cwd": "{{dir}}", "timeout": "60s"}, operations=operations)
    said = then(op("say", value(1)), effects={"events": [value(["message", "a", "hi"])]})
    lab.passes(op("hello"), op("listen", value(["subscribe", "a", 1])), *[said] * 50)


KEYSPACE = r"""
    def keys(*words): return ["k"]
    def info(*words): return "db0:keys=1,subexpiry=%d" % (env["TYPE"] == "hash")
    def type(key): return env["TYPE"]
    def pttl(key): return -1
    def hgetall(key): return ["f", "1"]
    def hpttl(*words): return [-1 if env["DATA"] == "b" else 900 + new]
    def dump(key): return env["DATA"].encode() + bytes([11 + new] * 10)
"""


@pytest.mark.parametrize(("kind", "path"), [("module", ".value"), ("hash", ".expiring_fields")])
def test_the_keyspace_holds_a_keys_data_and_not_the_servers_version(lab, kind, path):
    keys = {"driver": "resp", "service": {"env": {"TYPE": kind, "DATA": "a"}}, "state": {"all": {"keyspace": True}}}
    lab.plan(KEYSPACE, {"ping": {"send": ["PING"]}}, **keys)
    lab.passes(op("ping"))
    lab.plan(KEYSPACE, {"ping": {"send": ["PING"]}}, new={"env": {"DATA": "b"}}, **keys)
    assert lab.diverges(op("ping"))["path"] == ".state.all.k" + path


# Each side sends its own bytes to the link, and gives what comes back up to the expected ending.
SENDS = """
    import socket
    def send(old_text, new_text, until):
        host, port = env["LINK"].split(":")
        with socket.create_connection((host, int(port))) as link:
            link.sendall((new_text if new else old_text).encode())
            got = b""
            while not got.endswith(until.encode()) and (more := link.recv(9999)): got += more
            return got.decode() if env.get("TELL") else None
"""
TEXTS = {name: {"type": "string"} for name in ("old_text", "new_text", "until")}
STUB = {"stub": {"*": {"body": "."}}}


def link(lab, dependency, tell=False, **keys):
    env = {"LINK": "{{link.dep}}"} | ({"TELL": "1"} if tell else {})
    lab.plan(SENDS, {"send": {"args": TEXTS}}, service={"env": env}, links={"dep": dependency}, **keys)


def send(old, new=None, until=".", gives=None):
    return op("send", gives and value(gives), old_text=old, new_text=new or old, until=until)


def request(*headers, line="GET /", text=""):
    return "\r\n".join([f"{line} HTTP/1.1", *headers, f"Content-Length: {len(text)}", "", text])


def test_what_names_the_client_library_is_no_difference_unless_asked_for(lab):
    plain, fetch = request(), request("Accept: */*", "Accept-Encoding: br", "Sec-Fetch-Mode: cors")
    link(lab, STUB)
    lab.passes(send(plain, fetch))
    assert lab.diverges(send(request("Accept: text/csv"), fetch))["path"] == ".effects.dep[0].headers.accept"
    link(lab, STUB, compare=[{"at": '.effects.dep[].headers["accept-encoding"]', "literal": True}])
    assert lab.diverges(send(plain, fetch))["new"] == "br"


def test_a_recorded_form_is_compared_by_its_fields(lab):
    def form(text):
        return request("Content-Type: application/x-www-form-urlencoded", line="POST /", text=text)

    link(lab, STUB)
    lab.passes(send(form("a=1+2&b=3"), form("b=3&a=1%202")))
    assert where(lab.diverges(send(form("a=1&b=3"), form("b=4&a=1")))) == (".effects.dep[0].document.b", "3", "4")


def test_a_whole_url_is_routed_by_its_path_and_its_host_is_compared(lab):
    link(lab, {"stub": {"GET /a": {"body": "by path."}, "GET http://b.test/b": {"body": "by URL."}}})
    for url, ending in (("http://a.test/a?q=1", "by path."), ("http://b.test/b", "by URL.")):
        lab.passes(then(send(request(line=f"GET {url}"), until=ending), effects={"dep": [{"host": url[7:13]}]}))
    finding = lab.diverges(send(request(line="GET http://a.test/a"), request(line="GET http://c.test/a")))
    assert where(finding) == (".effects.dep[0].host", "a.test", "c.test")


def test_a_stub_says_the_size_of_a_thing_after_head(lab):
    link(lab, {"stub": {"*": {"headers": {"content-length": 1234}}}}, tell=True)
    head = "HTTP/1.1 200 OK\r\ncontent-length: 1234\r\nconnection: keep-alive\r\n\r\n"
    lab.passes(send(request(line="HEAD /"), until="\r\n\r\n", gives=head))


def words(line):
    return f"*{len(line.split())}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in line.split())


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis")
def test_the_spelling_of_a_redis_command_is_no_difference_but_that_of_its_data_is(lab):
    link(lab, {"protocol": "resp", "run": "redis-server --port {{port}} --bind 127.0.0.1 --save ''", "cwd": "{{dir}}"})
    end = {"until": "end\r\n"}
    old = words("SET k v EX 9") + "PING\r\n" + words("ECHO end")
    lab.passes(send(old, words("CLIENT SETINFO lib-name x") + old.replace("SET", "set").replace("EX", "ex"), **end))
    lab.passes(send(old, old.replace("PING\r\n", words("ping")), **end))
    changed = send(*(words(f"SET k {text}") + words("ECHO end") for text in ("ex", "EX")), **end)
    assert where(lab.diverges(changed)) == (".effects.dep[0][2]", "ex", "EX")


def test_a_fault_hits_the_reply_and_not_a_push_before_it(lab):
    dependency = lab.dependency("resp", r'def get(): return Raw(b">1\r\n+push\r\n:10\r\n")')
    link(lab, dependency, tell=True, faults={"bad": {"kind": "corrupt", "link": "dep", "match": "GET"}})
    lab.passes(fault("bad"), send(words("GET"), until=":11\r\n", gives=">1\r\n+push\r\n:11\r\n"))


def test_a_tcp_route_is_found_after_a_zero_byte(lab):
    dependency = lab.dependency("tcp", "def q(*words): return 'done'")
    link(lab, dependency, tell=True, faults={"bad": {"kind": "corrupt", "link": "dep", "match": "COMMIT"}})
    lab.passes(
        fault("bad"),
        send("q \0 BEGIN\n", until="\n", gives="done\n"),
        send("q \0 COMMIT\n", until="\n", gives="do##\n"),
    )


def test_a_link_named_events_keeps_its_calls_beside_the_pushes(lab):
    script = "def hook(): return call_http(env['LINK'], f'GET /{new}')[0]"
    keys = {"service": {"env": {"LINK": "{{link.events}}"}}, "links": {"events": {"stub": {"*": {}}}}}
    lab.plan(script, {"hook": {"send": ["hook"]}}, driver="resp", **keys)
    assert lab.diverges(op("hook"))["path"] == ".effects.events[0].path"


def test_a_flood_of_interim_replies_ends_in_a_timeout(lab):
    script = r"""
        def get(request):
            for _ in range(10**5): connection()["socket"].sendall(b"HTTP/1.1 102 Processing\r\n\r\n" * 10**4)
        def fine(request): pass
    """
    lab.plan(
        script, {name: {"send": f"GET /{name}"} for name in ("get", "fine")}, driver="http", service={"timeout": "1s"}
    )
    lab.passes(op("fine"), op("get", failure("timeout")))
