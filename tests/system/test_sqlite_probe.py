"""The tables of a SQLite file as state."""

import pytest
from services.lab import op, then
from services.stacks import SQL_OPERATIONS, either, sql

SCRIPT = """
    import sqlite3
    db = sqlite3.connect("shop.db", isolation_level=None)
    db.executescript('''
        PRAGMA journal_mode = WAL;
        CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, photo BLOB);
        CREATE TABLE orders (person INTEGER REFERENCES people, cents REAL);
        CREATE TABLE log (line TEXT);''')
    def sql(text): db.executescript(text)
    def either(old_text, new_text): sql(new_text if new else old_text)
"""
PEOPLE = either(
    "INSERT INTO people (name) VALUES ('ann'), ('bob')", "INSERT INTO people (id, name) VALUES (8, 'bob'), (9, 'ann')"
)


def order_of(name):
    return f"INSERT INTO orders SELECT id, 1.5 FROM people WHERE name = '{name}'"


@pytest.fixture(autouse=True)
def plan(lab):
    lab.plan(SCRIPT, SQL_OPERATIONS, state={"shop": {"sqlite": "shop.db", "except": "log"}})


def test_committed_rows_are_objects(lab):
    rows = {"shop": {"people": [{"id": 1, "name": "é", "photo": "\\x00ff"}], "orders": []}}
    lab.passes(
        then(sql("INSERT INTO people VALUES (1, 'é', x'00ff')"), state=rows),
        then(op("sql", text="BEGIN; DELETE FROM people"), state=rows),
    )


def test_ids_order_and_tables_that_are_left_out_are_no_difference(lab):
    lab.passes(PEOPLE, sql(order_of("ann")), either("INSERT INTO log VALUES ('a')", "INSERT INTO log VALUES ('b')"))


def test_a_row_that_refers_to_another_thing_is_a_difference(lab):
    assert lab.diverges(PEOPLE, either(order_of("ann"), order_of("bob")))["path"].startswith(".state.shop.orders")
