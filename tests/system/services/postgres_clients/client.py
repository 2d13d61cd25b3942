"""usage: client.py psycopg2|extended|pipeline|batch STATEMENT...

Runs the statements in one session at $DB. For each it prints the first value, `ok`, or the error's code; after `lost`
it stops. All but psycopg2 call libpq. `pipeline` sends them all before it reads, and `batch` with only one Sync.
"""

import ctypes
import os
import sys

import psycopg2


def with_psycopg2(statements):
    link = psycopg2.connect(os.environ["DB"])
    link.autocommit = True
    cursor = link.cursor()
    for statement in statements:
        try:
            cursor.execute(statement)
            yield cursor.fetchone()[0] if cursor.description else "ok"
        except psycopg2.Error as error:
            yield error.pgcode or "lost"


def with_libpq(mode, statements):
    pq = ctypes.CDLL("libpq.so.5")
    pq.PQconnectdb.restype = pq.PQgetResult.restype = type("Handle", (ctypes.c_void_p,), {})
    pq.PQgetvalue.restype = pq.PQresultErrorField.restype = ctypes.c_char_p
    link = pq.PQconnectdb(os.environ["DB"].encode())

    def send(statement):
        pq.PQsendQueryParams(link, statement.encode(), 0, None, None, None, None, 0)

    def receive():
        result = pq.PQgetResult(link)
        pq.PQgetResult(link)
        status = pq.PQresultStatus(result)
        if status == 2:
            return pq.PQgetvalue(result, 0, 0).decode()
        return {1: "ok", 11: "skipped"}.get(status) or (pq.PQresultErrorField(result, ord("C")) or b"lost").decode()

    if mode != "extended":
        pq.PQenterPipelineMode(link)
        for number, statement in enumerate(statements, start=1):
            send(statement)
            if mode == "pipeline" or number == len(statements):
                pq.PQpipelineSync(link)
    for number, statement in enumerate(statements, start=1):
        if mode == "extended":
            send(statement)
        yield receive()
        if mode == "pipeline" or (mode == "batch" and number == len(statements)):
            pq.PQgetResult(link)


mode, *statements = sys.argv[1:]
for answer in with_psycopg2(statements) if mode == "psycopg2" else with_libpq(mode, statements):
    print(answer, end=" ")
    if answer == "lost":
        break
