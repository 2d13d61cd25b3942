"""Lends books, and describes itself in OpenAPI. With the argument `sloppy`, a returned book stays lent."""

import json
import os
import sys
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer


def holding(schema):
    return {"content": {"application/json": {"schema": schema}}}


BOOK = {"$ref": "#/components/schemas/Book"}
DOCUMENT = {
    "openapi": "3.0.3",
    "servers": [{"url": "https://library.invalid/v1"}],
    "security": [{"card": []}],
    "paths": {
        "/books": {
            "get": {"responses": {"200": holding({"type": "array", "items": BOOK})}},
            "post": {"requestBody": holding(BOOK), "responses": {"201": holding(BOOK)}},
        },
        "/books/{id}/lend": {"post": {"operationId": "lend"}},
        "/books/{id}/return": {"post": {"operationId": "giveBack"}},
    },
    "components": {
        "securitySchemes": {"card": {"type": "http", "scheme": "bearer"}},
        "schemas": {"Book": {"required": ["title"], "properties": {"id": {"readOnly": True}, "title": {}}}},
    },
}
books = {}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != "Bearer valid":
            return 401, {}
        match self.command, self.path.split("/")[1:]:
            case "GET", ["v1", "books"]:
                return 200, list(books.values())
            case "POST", ["v1", "books"]:
                book = {"id": str(uuid.uuid4()), "title": json.loads(body)["title"], "lent": False}
                books[book["id"]] = book
                return 201, book
            case "POST", ["v1", "books", key, action] if key in books:
                books[key]["lent"] = action == "lend" or ("sloppy" in sys.argv and books[key]["lent"])
                return 200, {}
        return 404, {}

    def do_GET(self):
        status, value = self.answer()
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_POST(self):
        self.do_GET()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
