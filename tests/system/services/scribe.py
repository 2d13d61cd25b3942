"""A stdio service that runs the Python it is sent, in its data folder, so that a test can make any system call."""

import ctypes
import errno
import json
import mmap
import os
import subprocess
import sys


def put(name, data, flags=0, sync=False):
    file = os.open(name, os.O_RDWR | os.O_CREAT | flags, 0o600)
    os.write(file, data)
    if sync:
        os.fsync(file)
    return file


def attempt(call, *args):
    try:
        call(*args)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "ok"


libc = ctypes.CDLL(None, use_errno=True)
names = {"os": os, "mmap": mmap, "subprocess": subprocess, "ctypes": ctypes, "libc": libc}
names |= {"put": put, "attempt": attempt, "side": os.environ.get("SIDE")}

for line in sys.stdin:
    request = json.loads(line)
    names["result"] = None
    exec(request["params"]["code"], names)
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": names["result"]}), flush=True)
