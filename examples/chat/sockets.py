"""Just enough of a WebSocket server for the chat example: short text messages, on one thread."""

import asyncio
import base64
import hashlib
import json
import sys
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlsplit

HANDSHAKE_SUFFIX = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
TEXT, CLOSE = 0x81, 0x88


class Socket:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, query: dict[str, str]) -> None:
        self.reader, self.writer, self.query = reader, writer, query

    def send(self, message: object) -> None:
        self.write_frame(TEXT, json.dumps(message).encode())

    def write_frame(self, kind: int, payload: bytes) -> None:
        length = bytes([len(payload)]) if len(payload) < 126 else b"\x7e" + len(payload).to_bytes(2, "big")
        self.writer.write(bytes([kind]) + length + payload)

    async def receive(self) -> str | None:
        """The next message, or None once the client has gone."""
        try:
            kind, length = await self.reader.readexactly(2)
            length &= 0x7F
            if length == 126:
                length = int.from_bytes(await self.reader.readexactly(2), "big")
            mask = await self.reader.readexactly(4)
            payload = bytes(byte ^ mask[at % 4] for at, byte in enumerate(await self.reader.readexactly(length)))
        except (EOFError, OSError):
            return None
        if kind == CLOSE:
            self.write_frame(CLOSE, payload)
            return None
        return payload.decode()


def serve(talk: Callable[[Socket], Awaitable[None]]) -> None:
    """Listens on the port that the command line names."""

    async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        except (EOFError, OSError):
            return writer.close()
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        proof = base64.b64encode(hashlib.sha1(headers["sec-websocket-key"].encode() + HANDSHAKE_SUFFIX).digest())
        writer.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n")
        writer.write(b"Sec-WebSocket-Accept: " + proof + b"\r\n\r\n")
        await talk(Socket(reader, writer, dict(parse_qsl(urlsplit(first.split()[1]).query))))
        return writer.close()

    async def listen() -> None:
        await (await asyncio.start_server(accept, "127.0.0.1", int(sys.argv[1]))).serve_forever()

    asyncio.run(listen())
