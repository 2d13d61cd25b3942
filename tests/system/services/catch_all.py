"""Answers any request with 200, a new id and the request itself. With LOG, appends each request there as JSON."""

import itertools
import json
import os
import socketserver

ids = itertools.count(1)


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while line := self.rfile.readline().decode():
            method, target, _ = line.split(" ")
            headers = dict(
                header.decode().rstrip("\r\n").split(": ", 1) for header in iter(self.rfile.readline, b"\r\n")
            )
            body = self.rfile.read(int(headers.get("Content-Length", 0))).decode()
            request = {"method": method, "target": target, "headers": headers, "body": body}
            if "LOG" in os.environ:
                with open(os.environ["LOG"], "a") as log:
                    log.write(json.dumps(request) + "\n")
            reply = json.dumps({"id": next(ids), "target": target}).encode()
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(reply)}\r\n\r\n"
            self.wfile.write(head.encode() + (b"" if method == "HEAD" else reply))


socketserver.ThreadingTCPServer.allow_reuse_address = True
socketserver.ThreadingTCPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
