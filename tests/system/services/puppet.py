"""A service whose behaviour is a script that the test supplies.

usage: puppet.py PROTOCOL ROLE SCRIPT [PORT]

A request is answered by the script's function of that name: the method for stdio, the first word for resp and tcp,
the path's first segment for http. The script sees this file's public names, and `new`, which is true when ROLE is
`new`. With PORT 0 the chosen port is printed. Imports are few and late, because tests start thousands of these.
"""

import _thread
import json
import os
import sys
import time

_connections = {}
_pool = {}


class Raw(bytes):
    """A reply that goes out exactly as it is."""


class Last(Raw):
    """The same, after which the connection is closed."""


def read(name, default=""):
    if not os.path.exists(name):
        return default
    with open(name) as file:
        return file.read()


def write(name, text, mode="w"):
    with open(name, mode) as file:
        file.write(text)


def append(name, text):
    write(name, text, "a")


def outside(name):
    """A path that outlives the side's own folder, and that the test can read."""
    return os.path.join(os.path.dirname(sys.argv[3]), name)


def turn(name):
    """1, 2, 3 and so on, counted over every process of the test: chance that a test can rely on."""
    with open(outside(name), "ab", buffering=0) as file:
        file.write(b".")
        return file.tell()


def token():
    return os.urandom(12).hex()


def later(seconds, work):
    _thread.start_new_thread(lambda: (time.sleep(seconds), work()), ())


def forever():
    time.sleep(3600)


def connection():
    """A dictionary that belongs to the caller's connection. It starts with its `socket` and its `stream`."""
    return _connections.setdefault(_thread.get_ident(), {})


def notify(method, **params):
    print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}), flush=True)


def _exact(stream, size):
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def _line(stream):
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return line.decode().rstrip("\r\n")


def _read_http(stream):
    first = _line(stream).split(" ")
    headers = {}
    while line := _line(stream):
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return first, headers, _exact(stream, int(headers.get("content-length", 0))).decode()


def _read_resp(stream):
    line = _line(stream)
    if line[0] == "*":
        return [_read_resp(stream) for _ in range(int(line[1:]))]
    if line[0] == "$":
        return None if line == "$-1" else _exact(stream, int(line[1:]) + 2)[:-2].decode()
    return int(line[1:]) if line[0] == ":" else line[1:]


def _resp(value):
    if isinstance(value, list):
        return b"*%d\r\n" % len(value) + b"".join(map(_resp, value))
    if value is None:
        return b"$-1\r\n"
    if isinstance(value, int):
        return b":%d\r\n" % value
    data = value.encode() if isinstance(value, str) else value
    return b"$%d\r\n%s\r\n" % (len(data), data)


def _exchange(address, request, read_reply, patience):
    """Over a pooled connection. Trouble comes back as one word."""
    import select
    import socket

    try:
        if address not in _pool or select.select([_pool[address]], [], [], 0)[0]:
            host, port = address.split(":")
            _pool[address] = socket.socket()
            _pool[address].connect((host.encode(), int(port)))
        _pool[address].settimeout(patience)
        _pool[address].sendall(request)
        return read_reply(_pool[address].makefile("rb"))
    except (OSError, EOFError) as error:
        _pool.pop(address).close()
        words = {TimeoutError: "timeout", ConnectionRefusedError: "refused", EOFError: "cut"}
        return words.get(type(error), "reset")


def call_http(address, line, body="", patience=60):
    def read_reply(stream):
        first, _, text = _read_http(stream)
        return [int(first[1]), text]

    head = f"{line} HTTP/1.1\r\nHost: {address}\r\nUser-Agent: puppet\r\nContent-Length: {len(body)}\r\n"
    return _exchange(address, f"{head}Content-Type: application/json\r\n\r\n{body}".encode(), read_reply, patience)


def call_resp(address, line, patience=60):
    return _exchange(address, _resp(line.split()), _read_resp, patience)


def call_tcp(address, line, patience=60):
    return _exchange(address, f"{line}\n".encode(), _line, patience)


def response(status=200, body=b"", **headers):
    headers.setdefault("content_length", len(body))
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items() if value is not None)
    return Raw(f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + body)


def _answer_http(script, stream):
    (method, target, _), headers, body = _read_http(stream)
    handler = script.get(target.split("?")[0].split("/")[1])
    if handler is None:
        return response(404, b"no such route")
    value = handler({"method": method, "target": target, "headers": headers, "body": body})
    if isinstance(value, Raw):
        return value
    return response(200, json.dumps(value).encode(), content_type="application/json")


def _answer_resp(script, stream):
    name, *words = _read_resp(stream)
    if name.lower() not in script:
        return b"+PONG\r\n" if name == "PING" else b"-ERR unknown command\r\n"
    value = script[name.lower()](*words)
    return value if isinstance(value, Raw) else _resp(value)


def _answer_tcp(script, stream):
    name, *words = _line(stream).split()
    value = script[name](*words)
    return value if isinstance(value, Raw) else f"{value}\n".encode()


def _serve_stdio(script):
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = {"result": script[request["method"]](**request["params"])}
        except Exception as error:
            reply = {"error": {"code": -32000, "message": str(error), "data": {"type": type(error).__name__}}}
        if isinstance(reply.get("result"), Raw):
            print(reply["result"].decode().replace("ID", str(request["id"])), flush=True)
        else:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)


def _serve_socket(script, answer, port):
    import socket

    def serve(caller):
        connection().clear()
        with caller, caller.makefile("rb") as stream:
            connection().update(socket=caller, stream=stream)
            try:
                reply = None
                while not isinstance(reply, Last):
                    caller.sendall(reply := answer(script, stream))
            except (OSError, EOFError):
                pass

    listener = socket.create_server(("127.0.0.1", port))
    if port == 0:
        print(listener.getsockname()[1], flush=True)
    while True:
        _thread.start_new_thread(serve, (listener.accept()[0],))


def _main(protocol, role, script_file, port=None):
    script = {name: value for name, value in globals().items() if not name.startswith("_")}
    script |= {"new": role == "new", "env": os.environ}
    exec(compile(read(script_file), script_file, "exec"), script)
    if protocol == "stdio":
        _serve_stdio(script)
    else:
        _serve_socket(script, {"http": _answer_http, "resp": _answer_resp, "tcp": _answer_tcp}[protocol], int(port))


if __name__ == "__main__":
    _main(*sys.argv[1:])
