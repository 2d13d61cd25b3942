"""What both versions of the courses service share: HTTP, logins in Redis, a pool, and the payment provider."""

import json
import os
import re
import secrets
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from select import select
from typing import Any
from urllib.parse import urlsplit

import psycopg2
import redis
from psycopg2.extensions import connection
from psycopg2.extras import RealDictCursor

Json = dict[str, Any]


@dataclass
class Refusal(Exception):
    status: int
    reason: str


class Session:
    """The database connection of one request. What it has done is committed if the request succeeds."""

    def __init__(self, link: connection) -> None:
        self.link = link

    def rows(self, sql: str, *values: object) -> list[Json]:
        with self.link.cursor(cursor_factory=RealDictCursor) as cursor:
            cursor.execute(sql, values)
            return list(cursor.fetchall()) if cursor.description else []

    def one(self, sql: str, *values: object) -> Json:
        rows = self.rows(sql, *values)
        if not rows:
            raise Refusal(404, "not found")
        return rows[0]


@dataclass
class Request:
    db: Session
    person: int
    id: int  # the number in the path
    body: Json


Routes = dict[str, Callable[[Request], Json]]

idle_connections: list[connection] = []
logins = redis.Redis.from_url(os.environ["REDIS_URL"])
trusted = ssl.create_default_context()


def take_connection() -> connection:
    while True:
        try:
            link = idle_connections.pop()
        except IndexError:
            return psycopg2.connect(os.environ["DATABASE_URL"])
        # An idle connection has nothing to say, unless it has been closed.
        if not select([link], [], [], 0)[0]:
            return link
        link.close()


@contextmanager
def transaction() -> Iterator[Session]:
    link = take_connection()
    try:
        with link:
            yield Session(link)
    finally:
        if not link.closed:
            idle_connections.append(link)


def charge(cents: int, key: str) -> str:
    """Gives the charge's id. The provider takes the money only once for each key."""
    headers = {"Authorization": os.environ["PAYMENTS_KEY"], "Idempotency-Key": key, "Content-Type": "application/json"}
    provider = HTTPSConnection(urlsplit(os.environ["PAYMENTS_URL"]).netloc, timeout=30, context=trusted)
    try:
        provider.request("POST", "/charges", json.dumps({"cents": cents}), headers)
        reply = provider.getresponse()
        if reply.status != 200:
            raise Refusal(402 if reply.status == 402 else 502, "the payment failed")
        return str(json.load(reply)["id"])
    except (OSError, HTTPException) as error:
        raise Refusal(502, "the payment failed") from error
    finally:
        provider.close()


def log_in(body: Json) -> Json:
    with transaction() as db:
        db.rows("INSERT INTO people (email) VALUES (%s) ON CONFLICT DO NOTHING", body["email"])
        person = db.one("SELECT id FROM people WHERE email = %s", body["email"])["id"]
    token = secrets.token_hex(16)
    logins.set(token, person)
    return {"token": token}


def dispatch(routes: Routes, line: str, token: str, body: Json) -> Json:
    if line == "GET /health":
        return {}
    if line == "POST /login":
        return log_in(body)
    person = logins.get(token)
    if person is None:
        raise Refusal(401, "log in first")
    handler = routes.get(re.sub(r"\d+", "{id}", line))
    if handler is None:
        raise Refusal(404, "not found")
    with transaction() as db:
        return handler(Request(db, int(person), int(re.sub(r"\D", "", line) or 0), body))


def serve(routes: Routes) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            try:
                status, reply = 200, dispatch(routes, f"{self.command} {self.path}", token, body)
            except Refusal as refusal:
                status, reply = refusal.status, {"error": refusal.reason}
            except (psycopg2.Error, redis.RedisError):
                status, reply = 503, {"error": "try again later"}
            text = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = answer

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
