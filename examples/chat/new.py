"""The rewrite keeps a table of rooms. With BUG=forgets_room, the first to leave takes the room along."""

import os

from sockets import Socket, serve

rooms: dict[str, list[Socket]] = {}


async def talk(socket: Socket) -> None:
    name, room = socket.query["name"], socket.query["room"]
    rooms.setdefault(room, []).append(socket)
    while (text := await socket.receive()) is not None:
        for member in rooms.get(room, []):
            member.send({"text": text, "from": name})
    rooms[room] = [] if os.environ["BUG"] == "forgets_room" else [one for one in rooms[room] if one is not socket]


serve(talk)
