"""An HTTP server that notes its port, and answers with its owner's name or in the way that HABIT names."""

import os
import socket
import time
import zlib
from contextlib import suppress

HABIT, OWNER, PORT = os.environ["HABIT"], os.environ["OWNER"], os.environ["PORT"]
OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"


def reply(client):
    if HABIT == "huge":
        client.sendall(OK + b"Content-Length: 1000000000000\r\n\r\n")
    elif HABIT == "headers":
        client.sendall(OK)
    elif HABIT == "compressed":
        packer = zlib.compressobj(1, wbits=31)
        body = b"".join(packer.compress(bytes(1 << 20)) for _ in range(300)) + packer.flush()
        return client.sendall(OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(body) + body)
    else:
        client.sendall(OK + b"\r\n" + OWNER.encode())
    while HABIT in ("huge", "endless", "headers"):
        client.sendall(b"X-More: and more\r\n" * 4000)
    while HABIT == "drips":
        client.sendall(b".")
        time.sleep(0.05)


server = socket.create_server(("127.0.0.1", int(PORT)))
with open(f"{os.environ['MARKS']}/{OWNER}.ports", "a") as ports:
    ports.write(PORT + "\n")
while True:
    with server.accept()[0] as connection, suppress(OSError):
        if connection.recv(65536):
            reply(connection)
