"""A till over stdio, whose arguments are the bugs that it has."""

import json
import os
import sys
import time

BUGS = sys.argv[1].split(",")
total = os.path.getsize("coins") if os.path.exists("coins") and "forgets" not in BUGS else 0

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "add":
        total += request["params"]["n"]
        with open("coins", "a") as file:
            file.write("o" * request["params"]["n"])
    results = {
        "add": {"receipt": 1},
        "total": {"total": total, "at": time.time()},
        "greet": "Hello" if "reworded" in BUGS else "hello",
        "version": 2 if "version" in BUGS else 1,
    }
    reply = {"result": results[request["method"]]}
    if request["method"] == "add" and request["params"]["n"] > 5 and "limit" in BUGS:
        reply = {"error": {"code": 1, "message": "too much", "data": {"type": "Limit"}}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
