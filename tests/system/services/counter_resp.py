"""A RESP counter that logs how many commands each read held. Its quirks show only when that is more than one."""

import socket
import sys
import threading

port, log, quirk = sys.argv[1:]
total = 0


def answer(words, in_batch):
    global total
    if words[0] == b"ADD":
        total += int(words[1])
    elif words[0] == b"RESET":
        total = 0
    is_wrong = (quirk == "confused" and in_batch) or (quirk == "overflow" and total > 30)
    return b":%d\r\n" % (-1 if is_wrong else total)


def serve(caller):
    # A batch is short, and sent in one write over loopback, so one read holds it whole.
    while data := caller.recv(65536):
        commands = [text.split(b"\r\n")[2::2] for text in data.split(b"*")[1:]]
        with open(log, "a") as file:
            print(*(b" ".join(words).decode() for words in commands), sep=",", file=file)
        if quirk == "hangs_up" and len(commands) > 1:
            break
        caller.sendall(b"".join(answer(words, len(commands) > 1) for words in commands))
    caller.close()


with socket.create_server(("127.0.0.1", int(port))) as server:
    while True:
        threading.Thread(target=serve, args=server.accept()[:1], daemon=True).start()
