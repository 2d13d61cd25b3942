"""Just enough of PostgreSQL's wire protocol for the wallet service, so that the example needs no driver."""

import socket
import struct

Row = list[str]
PROTOCOL_3 = 3 << 16


class QueryError(Exception):
    """The server refused a statement."""


class Connection:
    """One session with a server that trusts us. A lost or silent server raises OSError."""

    def __init__(self, port: int, timeout: float) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout)
        self._reader = self._socket.makefile("rb")
        try:
            self._socket.sendall(_message(b"", struct.pack("!i", PROTOCOL_3) + b"user\0wallet\0database\0postgres\0\0"))
            self._read_rows()
        except OSError:
            self.close()
            raise

    def query(self, sql: str, *parameters: object) -> list[Row]:
        """Run one statement with `$1`, `$2`, ... bound. Values come back as text."""
        values = [str(parameter).encode() for parameter in parameters]
        bound = struct.pack("!hh", 0, len(values)) + b"".join(struct.pack("!i", len(v)) + v for v in values)
        parse = _message(b"P", b"\0" + sql.encode() + b"\0\0\0")
        bind = _message(b"B", b"\0\0" + bound + b"\0\0")
        execute = _message(b"E", b"\0\0\0\0\0")
        self._socket.sendall(parse + bind + execute + _message(b"S", b""))
        return self._read_rows()

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _read_rows(self) -> list[Row]:
        rows = []
        error = None
        while True:
            kind, length = struct.unpack("!ci", self._read(5))
            body = self._read(length - 4)
            if kind == b"D":
                rows.append(_row(body))
            elif kind == b"E":
                error = next(field[1:].decode() for field in body.split(b"\0") if field.startswith(b"M"))
            elif kind == b"Z":
                if error:
                    raise QueryError(error)
                return rows

    def _read(self, count: int) -> bytes:
        data = self._reader.read(count)
        if len(data) < count:
            raise ConnectionResetError("the database closed the connection")
        return data


def _message(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("!i", len(body) + 4) + body


def _row(body: bytes) -> Row:
    row = []
    rest = body[2:]
    while rest:
        length = max(struct.unpack_from("!i", rest)[0], 0)
        row.append(rest[4 : 4 + length].decode())
        rest = rest[4 + length :]
    return row
