"""A web service with a login that keeps accounts in PostgreSQL.

It reads PORT, DATABASE_PORT and BUG: `all`, `none`, or these names with commas between them.

half_transfer     A transfer to a missing account is refused, yet its debit is committed.
stale_connection  A broken database connection is never replaced.
"""

import json
import os
import secrets
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from database import Connection, QueryError

BUGS = {"half_transfer", "stale_connection"}
DATABASE_TIMEOUT = 0.5

Json = dict[str, Any]
Reply = tuple[int, Json]


def log_in(db: Connection, body: Json) -> Reply:
    known = "SELECT 1 FROM users WHERE name = $1 AND password_hash = sha256(convert_to($2, 'UTF8'))"
    if not db.query(known, body["name"], body["password"]):
        return 401, {"error": "wrong name or password"}
    token = secrets.token_hex(16)
    db.query("INSERT INTO sessions VALUES ($1, $2)", token, body["name"])
    return 200, {"token": token}


def open_account(db: Connection, user: str, body: Json) -> Reply:
    if body["cents"] < 0:
        return 400, {"error": "negative amount"}
    insert = "INSERT INTO accounts SELECT coalesce(max(id), 0) + 1, $1, $2 FROM accounts RETURNING id"
    return 201, {"id": int(db.query(insert, user, body["cents"])[0][0])}


def list_accounts(db: Connection, user: str) -> Reply:
    rows = db.query("SELECT id, cents FROM accounts WHERE owner = $1 ORDER BY id", user)
    return 200, {"accounts": [{"id": int(number), "cents": int(cents)} for number, cents in rows]}


def transfer(db: Connection, user: str, body: Json) -> Reply:
    if body["cents"] < 1:
        return 400, {"error": "nothing to transfer"}
    debit = "UPDATE accounts SET cents = cents - $1 WHERE id = $2 AND owner = $3 AND cents >= $1 RETURNING cents"
    left = db.query(debit, body["cents"], body["source"], user)
    if not left:
        return 409, {"error": "not your account, or not enough in it"}
    if not db.query("UPDATE accounts SET cents = cents + $1 WHERE id = $2 RETURNING id", body["cents"], body["target"]):
        return 404, {"error": "no such account"}
    return 200, {"left": int(left[0][0])}


def dispatch(db: Connection, route: str, token: str, body: Json) -> Reply:
    if route == "POST /login":
        return log_in(db, body)
    session = db.query("SELECT owner FROM sessions WHERE token = $1", token)
    if not session:
        return 401, {"error": "log in first"}
    user = session[0][0]
    if route == "POST /accounts":
        return open_account(db, user, body)
    if route == "GET /accounts":
        return list_accounts(db, user)
    if route == "POST /transfers":
        return transfer(db, user, body)
    return 404, {"error": "no such route"}


class Wallet:
    """Runs each request as one transaction, over one kept database connection."""

    def __init__(self, database_port: int, bugs: set[str]) -> None:
        self._database_port = database_port
        self._bugs = bugs
        self._lock = threading.Lock()
        self._db: Connection | None = None

    def handle(self, route: str, token: str, body: bytes) -> Reply:
        if route == "GET /health":
            return 200, {}
        with self._lock:
            try:
                return self._transact(route, token, body)
            except OSError:
                self._discard_connection()
                return 503, {"error": "the database is unavailable"}

    def _transact(self, route: str, token: str, body: bytes) -> Reply:
        db = self._begin()
        try:
            status, reply = dispatch(db, route, token, json.loads(body or b"{}"))
        except (KeyError, TypeError, ValueError, QueryError):
            status, reply = 400, {"error": "bad request"}
        keep = status < 400 or (status == 404 and "half_transfer" in self._bugs)
        db.query("COMMIT" if keep else "ROLLBACK")
        return status, reply

    def _begin(self) -> Connection:
        if self._db:
            try:
                self._db.query("BEGIN")
                return self._db
            except ConnectionError:  # It broke while idle, which is no reason to fail this request.
                self._discard_connection()
        self._db = self._db or Connection(self._database_port, DATABASE_TIMEOUT)
        self._db.query("BEGIN")
        return self._db

    def _discard_connection(self) -> None:
        if self._db and "stale_connection" not in self._bugs:
            self._db.close()
            self._db = None


def serve(port: int, wallet: Wallet) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            status, reply = wallet.handle(f"{self.command} {self.path}", token, body)
            text = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = answer

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


def main() -> None:
    names = set(os.environ.get("BUG", "none").split(",")) - {"none", ""}
    if unknown := names - BUGS - {"all"}:
        sys.exit(f"no planted bug is called {min(unknown)}")
    serve(int(os.environ["PORT"]), Wallet(int(os.environ["DATABASE_PORT"]), BUGS if "all" in names else names))


if __name__ == "__main__":
    main()
