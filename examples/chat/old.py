"""A chat server. Whatever somebody says goes to everybody in the same room."""

from sockets import Socket, serve

members: list[Socket] = []


async def talk(socket: Socket) -> None:
    members.append(socket)
    while (text := await socket.receive()) is not None:
        for member in members:
            if member.query["room"] == socket.query["room"]:
                member.send({"from": socket.query["name"], "text": text})
    members.remove(socket)


serve(talk)
