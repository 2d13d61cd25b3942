"""Each driver against a real process: what is sent, and how replies and their absence become outcomes."""

import pytest
from services.lab import ECHO, body, failure, op, then, value, where


def gets(*names):
    return {name: {"send": f"GET /{name}"} for name in names}


def test_http_keeps_its_connection_until_the_server_closes_it(lab):
    script = """
        def count(request):
            connection()["requests"] = connection().get("requests", 0) + 1
            return connection()["requests"]
        def close(request): return Last(response(body=b"bye", connection="close"))
    """
    lab.plan(script, gets("count", "close"), "http")
    lab.passes(op("count", body(1)), op("count", body(2)), op("close", body("bye")), op("count", body(1)))


def test_http_framing_and_compression_are_not_differences(lab):
    script = r"""
        import gzip
        text = b'{"items": [1, 2, 3]}'
        def as_json(data, **headers): return response(body=data, content_type="application/json", **headers)
        def in_chunks(data, **headers):
            chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (data[:5], data[5:], b""))
            return as_json(chunks, content_length=None, transfer_encoding="chunked", **headers)
        def chunked(request): return in_chunks(text) if new else as_json(text)
        def zipped(request): return (in_chunks if new else as_json)(gzip.compress(text), content_encoding="gzip")
        def until_close(request): return Last(as_json(text, content_length=None)) if new else as_json(text)
        def dated(request): return as_json(text, date=token(), server=token())
    """
    names = ["chunked", "zipped", "until_close", "dated"]
    lab.plan(script, gets(*names), "http")
    lab.passes(*(op(name, body({"items": [1, 2, 3]})) for name in names))


def test_http_replies_that_have_no_body(lab):
    script = """
        def head(request): return response(content_length=500, X_Size="large")
        def empty(request): return response(204, content_length=None)
        def cached(request): return response(304, content_length=500)
        def hinted(request): return Raw(response(103, content_length=None) + response(body=b"at last"))
    """
    lab.plan(script, gets("empty", "cached", "hinted") | {"head": {"send": "HEAD /head"}}, "http")
    lab.passes(
        op("head", {"status": 200, "headers": {"x-size": "large"}, "body": ""}),
        op("empty", {"status": 204, "body": ""}),
        op("cached", {"status": 304, "body": ""}),
        op("hinted", body("at last")),
    )


def test_http_cookies_are_kept_for_each_side(lab):
    script = """
        session = token()
        def login(request): return response(set_cookie=f"session={session}; Path=/; HttpOnly")
        def logout(request): return response(set_cookie="session=; Path=/; Max-Age=0")
        def me(request): return request["headers"].get("cookie", "nobody").replace(session, "mine")
    """
    rules = [{"at": '.outcome.headers["set-cookie"]', "ignore": True}]
    lab.plan(script, gets("login", "logout", "me"), "http", compare=rules)
    nobody = op("me", body("nobody"))
    lab.passes(nobody, op("login"), op("me", body("session=mine")), op("logout"), nobody)


def test_http_cookies_do_not_outlive_their_story(lab):
    script = """
        def wipe(request): append(outside("wipes"), ".")
        def first(request): append(outside("cookies"), request["headers"].get("cookie", ""))
        def login(request): return response(set_cookie="session=1")
    """
    operations = gets("login") | {"first": {"send": "GET /first", "weight": 0}}
    lab.plan(script, operations, "http", {"wipe": {"send": "POST /wipe"}}, setup=[op("first")])
    lab.fuzz(expect=0)
    assert (lab.folder / "wipes").exists()
    assert (lab.folder / "cookies").read_text() == ""


def test_http_request_bodies(lab):
    def post(**keys):
        return {"send": {"method": "POST", "path": "/echo"} | keys}

    def sent(kind, text):
        return body({"method": "POST", "headers": {"content-type": kind}, "body": text})

    operations = {
        "json": post(body={"a": [1, None]}),
        "form": post(form={"a": "x&y", "b": 2}),
        "text": post(text="a,b", headers={"content-type": "text/csv"}),
        "query": post(query={"a": [1, 2], "b": "x=y"}),
    }
    lab.plan(ECHO, operations, "http")
    lab.passes(
        op("json", sent("application/json", '{"a":[1,null]}')),
        op("form", sent("application/x-www-form-urlencoded", "a=x%26y&b=2")),
        op("text", sent("text/csv", "a,b")),
        op("query", body({"target": "/echo?a=1&a=2&b=x%3Dy"})),
    )


def test_http_failures_are_outcomes(lab):
    script = r"""
        def garbage(request): return Raw(b"this is not HTTP\r\n\r\n")
        def hang_up(request): return Last(b"")
        def bad_zip(request): return response(body=b"not gzip", content_encoding="gzip")
        def binary(request): return response(body=b"\xff\x00")
        def die(request): os._exit(1)
    """
    lab.plan(script, gets("garbage", "hang_up", "bad_zip", "binary", "die"), "http")
    lab.passes(
        op("garbage", failure("malformed")),
        op("hang_up", failure("reset")),
        op("bad_zip", failure("malformed")),
        op("binary", body({"$base64": "/wA="})),
        op("die", failure("exited")),
        op("binary", failure("exited")),
    )


@pytest.mark.parametrize(
    ("driver", "send"), [("http", "GET /hang"), ("stdio", "hang"), ("tcp", {"text": "hang\n", "ends_with": "\n"})]
)
def test_silence_is_a_timeout(lab, driver, send):
    lab.plan("def hang(*request): forever()", {"hang": {"send": send}}, driver, {"timeout": "100ms"})
    lab.passes(op("hang", failure("timeout")))


def test_stdio_values_errors_and_notifications(lab):
    script = """
        def add(a, b):
            notify("added", total=a + b)
            return a + b
        def refuse(): raise ValueError("no")
        def coded(): return Raw(b'{"jsonrpc": "2.0", "id": ID, "error": {"code": -32601, "message": "what?"}}')
        def die(): os._exit(1)
    """
    operations = {
        "add": {"args": {"a": [1], "b": [2]}},
        "double": {"args": {"n": [1]}, "send": {"method": "add", "params": {"a": "{{arg.n}}", "b": "{{arg.n}}"}}},
    }
    lab.plan(script, operations | {"refuse": {}, "coded": {}, "die": {}})
    lab.passes(
        then(op("add", value(3), a=1, b=2), effects={"events": [{"method": "added", "params": {"total": 3}}]}),
        op("double", value(2**71), n=2**70),
        then(op("refuse", {"error": {"type": "ValueError", "message": "no"}}), effects={"events": []}),
        op("coded", {"error": {"type": -32601, "message": "what?"}}),
        op("die", failure("exited")),
    )


def test_stdio_output_that_is_not_the_protocol_is_malformed_and_explained(lab):
    lab.plan("def chat(): return Raw(b'hello there') if new else 1", "chat")
    finding = lab.diverges(op("chat"))
    assert (finding["path"], finding["new"]) == (".outcome.failure", "malformed")
    assert "print to stderr" in finding["logs"]["new"]


def test_integers_differ_in_their_last_digit(lab):
    lab.plan("def big(): return 2**70 + new", "big")
    assert where(lab.diverges(op("big"))) == (".outcome.value", 2**70, 2**70 + 1)


def test_resp_replies(lab):
    script = r"""
        def echo(*words): return list(words)
        def nothing(): return Raw(b"*-1\r\n" if new else b"$-1\r\n")
        def mixed(): return [1, None, [b"\xff"], ""]
        def wrong(): return Raw(b"-WRONGTYPE not a list\r\n")
        def garbage(): return Raw(b"?what\r\n")
    """
    operations = {name: {"send": [name]} for name in ("nothing", "mixed", "wrong", "garbage")}
    operations["echo"] = {
        "args": {"words": {"type": "array", "items": {"type": "string"}}},
        "send": ["ECHO", 1, "{{arg.words}}", "end"],
    }
    lab.plan(script, operations, "resp")
    lab.passes(
        op("echo", value(["1", "a b", "c\r\n", "end"]), words=["a b", "c\r\n"]),
        op("echo", value(["1", "end"]), words=[]),
        op("nothing", value(None)),
        op("wrong", {"error": {"type": "WRONGTYPE"}}),
        op("garbage", failure("malformed")),
        op("mixed", value([1, None, [{"$base64": "/w=="}], ""])),
    )


def test_tcp_reads_up_to_the_ending(lab):
    script = r"""
        def get(key): return f"VALUE {key}\nmore\nEND"
        def quit(): return Last(b"bye")
        def hang_up(): return Last(b"")
    """
    operations = {name: {"send": {"text": f"{name}\n", "ends_with": "\n"}} for name in ("quit", "hang_up")}
    operations["get"] = {"args": {"key": ["k"]}, "send": {"text": "get {{arg.key}}\n", "ends_with": "(END|ERROR)\n"}}
    lab.plan(script, operations, "tcp")
    get = op("get", value("VALUE k\nmore\nEND\n"), key="k")
    lab.passes(get, op("quit", value("bye")), op("hang_up", failure("reset")), get)


def test_exec_runs_a_command_for_each_operation_in_the_sides_folder(lab):
    send = {"args": ["-c", "{{arg.line}}"], "stdin": "from stdin"}
    operations = {"sh": {"args": {"line": ["true"]}, "send": send}}
    lab.write_plan(service={"driver": "exec", "run": ["sh"], "timeout": "60s"}, operations=operations)
    lab.passes(
        op("sh", {"exit": 0, "stdout": "", "stderr": ""}, line="cat > kept"),
        op("sh", {"exit": 3, "stdout": "from stdin", "stderr": "oops\n"}, line="cat kept; echo oops >&2; exit 3"),
        op("sh", {"stdout": "<dir>\n"}, line="pwd"),
        op("sh", {"stdout": {"$base64": "/w=="}}, line=r"printf '\377'"),
    )


def test_exec_appends_arguments_to_a_shell_line_unsplit(lab):
    operations = {"show": {"send": {"args": ["a b", "$HOME", "*", ""]}}}
    lab.write_plan(service={"driver": "exec", "run": "printf '[%s]'", "timeout": "60s"}, operations=operations)
    lab.passes(op("show", {"stdout": "[a b][$HOME][*][]"}))


def test_exec_gives_up_on_a_command_that_never_ends(lab):
    service = {"driver": "exec", "run": ["sleep"], "timeout": "100ms"}
    lab.write_plan(service=service, operations={"sleep": {"send": {"args": ["3600"]}}})
    lab.passes(op("sleep", failure("timeout")))


def test_the_sides_may_speak_different_protocols(lab):
    script = "def double(n): return 2 * (int(n['body']) if new else n)"
    over_http = {"send": {"method": "POST", "path": "/double", "body": "{{arg.n}}"}, "view": "{value: .body}"}
    new = {"driver": "http", "run": lab.command("http", "new", script)}
    lab.plan(script, {"double": {"args": {"n": [1]}, "new": over_http}}, new=new)
    lab.passes(op("double", value(42), n=21))


def test_the_spelling_of_json_matters_only_under_a_literal_rule(lab):
    script = """
        text = b'{"b": 1.0, "a": 2}' if new else b'{"a":2,"b":1}'
        def loose(request): return response(body=text, content_type="application/json")
        strict = loose
    """
    rules = [{"at": ".outcome.body", "in": ["strict"], "literal": True}]
    lab.plan(script, gets("loose", "strict"), "http", compare=rules)
    assert lab.diverges(op("loose"), op("strict"))["step"] == 2


def test_bytes_that_are_not_text_can_be_sent(lab):
    send = {"args": ["-An", "-tx1"], "stdin": "{{arg.data}}"}
    operations = {"dump": {"args": {"data": {"type": "string"}}, "send": send}}
    lab.write_plan(service={"driver": "exec", "run": ["od"], "timeout": "60s"}, operations=operations)
    lab.passes(op("dump", {"stdout": " ff 00\n"}, data={"$base64": "/wA="}))


def test_an_http_operation_may_have_a_connection_of_its_own(lab):
    script = "def count(request): return connection().setdefault('seen', []).append(1) or len(connection()['seen'])"
    lab.plan(script, gets("count") | {"other": {"send": "GET /count", "connection": "second"}}, "http")
    lab.passes(op("count", body(1)), op("other", body(1)), op("count", body(2)), op("other", body(2)))
