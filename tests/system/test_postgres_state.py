"""The tables behind a `postgres` link: how they are compared, and how they are put back between stories."""

import pytest
from services.lab import op, then, where
from services.stacks import database_plan, either, sql

SHOP = """
    CREATE TABLE people (id serial PRIMARY KEY, name text, joined timestamptz DEFAULT now());
    CREATE TABLE orders (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, person integer REFERENCES people,
                         number serial);
"""
TWO_PEOPLE = "INSERT INTO people (name) VALUES ('ann'), ('bob')"
NEW_COUNTS_FROM_100 = either("SELECT 1::bigint", "SELECT setval('people_id_seq', 100) / 100")


def order_of(name):
    return f"INSERT INTO orders (person) SELECT id FROM people WHERE name = '{name}'"


def tables(event, **rows):
    return then(event, state={"db": rows})


def test_every_table_is_state_with_no_sql_in_the_plan(lab):
    database_plan(lab, "CREATE TABLE a (n numeric, tags text[], data jsonb, raw bytea); CREATE SCHEMA other;")
    row = {"n": 1.5, "tags": ["é"], "data": {"k": None}, "raw": "\\x00ff"}
    lab.passes(
        tables(sql("""INSERT INTO a VALUES (1.5, '{é}', '{"k": null}', '\\x00ff')"""), a=[row]),
        tables(sql('CREATE TABLE other."Odd name" AS SELECT 1 AS t'), **{"other.Odd name": [{"t": 1}]}),
        tables(sql("ALTER TABLE a ADD COLUMN more integer DEFAULT 7"), a=[row | {"more": 7}]),
        tables(sql("TRUNCATE a"), a=[]),
    )


def test_other_statements_another_order_and_other_ids_are_no_difference(lab):
    database_plan(lab, SHOP)
    result = lab.passes(
        NEW_COUNTS_FROM_100,
        either(TWO_PEOPLE, "INSERT INTO people (name) VALUES ('bob'); INSERT INTO people (name) SELECT 'ann'"),
        sql(order_of("ann")),
        sql(order_of("bob")),
    )
    assert {entry["by"] for entry in result["excused"]} == {"built in"}


@pytest.mark.parametrize(
    ("old_text", "new_text", "path"),
    [
        (order_of("ann"), order_of("bob"), ".state.db.orders"),
        (order_of("ann"), f"{order_of('ann')}; {order_of('ann')}", ".state.db.orders"),
        (order_of("ann"), f"SELECT nextval('orders_number_seq'); {order_of('ann')}", ".state.db.orders"),
        ("UPDATE people SET joined = now()", "UPDATE people SET joined = now() + '1 hour'", ".state.db.people"),
        ("UPDATE people SET joined = now()", "UPDATE people SET joined = NULL", ".state.db.people"),
        (
            "UPDATE people SET joined = '2001-01-01'",
            "UPDATE people SET joined = '2001-01-01 0:0:1'",
            ".state.db.people",
        ),
    ],
)
def test_a_regression_behind_ids_times_or_order_is_found(lab, old_text, new_text, path):
    database_plan(lab, SHOP)
    finding = lab.diverges(NEW_COUNTS_FROM_100, sql(TWO_PEOPLE), either(old_text, new_text))
    assert finding["path"].startswith(path)


def test_a_number_from_a_sequence_is_no_id_just_because_its_table_has_none(lab):
    database_plan(lab, "CREATE TABLE bills (number serial UNIQUE);")
    insert = "INSERT INTO bills DEFAULT VALUES"
    assert where(lab.diverges(either(insert, f"SELECT nextval('bills_number_seq'); {insert}")))[1:] == (1, 2)


def test_rows_from_the_start_of_a_side_do_not_age_into_a_difference(lab):
    script = """
    sql("INSERT INTO people (name) VALUES ('admin')")
    def wait():
        while sql("SELECT now() - joined < '5s' FROM people") == [True]: time.sleep(0.1)
    """
    database_plan(lab, SHOP, script, "wait", service={"wipe": True}, story={"linger": "0s"})
    assert lab.fuzz(expect=0, stories=3, length=1)["fates"] == {}


def test_rows_lie_as_in_a_fresh_table_however_many_stories_have_run(lab):
    script = """
    def add():
        [added] = sql("INSERT INTO rows (text) VALUES (repeat('x', 300)) RETURNING id")
        if new: sql("UPDATE rows SET text = text WHERE id = %s", added)
        return sql("SELECT id FROM rows")
    """
    schema = "CREATE TABLE rows (id serial PRIMARY KEY, text text);"
    database_plan(lab, schema, script, "add", service={"wipe": True}, story={"linger": "0s"})
    assert lab.fuzz(expect=0, stories=12, length=6)["fates"] == {}


def test_a_trigger_that_always_fires_leaves_nothing_for_the_next_story(lab):
    schema = """
    CREATE TABLE a (n int); CREATE TABLE log (n int); INSERT INTO a VALUES (0);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO public.log VALUES (1); RETURN NULL; END';
    CREATE TRIGGER noting AFTER INSERT ON a EXECUTE FUNCTION note(); ALTER TABLE a ENABLE ALWAYS TRIGGER noting;
    """
    script = """
    def add():
        append(outside("seen"), str(sql("SELECT count(*) FROM log")))
        sql("INSERT INTO a VALUES (1)")
    """
    database_plan(lab, schema, script, "add", service={"wipe": True}, story={"linger": "0s"})
    lab.fuzz(expect=0, stories=2, length=1)
    assert (lab.folder / "seen").read_text() == "[0]" * 4


def test_except_leaves_out_its_tables_and_no_others(lab):
    database_plan(lab, "CREATE TABLE log_1 (n int); CREATE TABLE logins (n int);", postgres={"except": "log_*"})
    lab.passes(either("INSERT INTO log_1 VALUES (1)", "INSERT INTO log_1 VALUES (2)"))
    finding = lab.diverges(either("INSERT INTO logins VALUES (1)", "INSERT INTO logins VALUES (2)"))
    assert where(finding)[1:] == (1, 2)


def test_without_state_only_replies_count(lab):
    database_plan(lab, "CREATE TABLE a (n int);", postgres={"state": False})
    differ = either("INSERT INTO a VALUES (1)", "INSERT INTO a VALUES (2)")
    lab.passes(differ)
    assert lab.diverges(differ, sql("SELECT n FROM a"))["contract"] == "outcome"


def test_data_in_another_database_is_no_pass(lab):
    database_plan(lab)
    assert "the database `mine` is no part of .state.db" in str(lab.replay(sql("CREATE DATABASE mine"), expect=3))


def test_copy_goes_through_the_link(lab):
    script = """
    def load():
        import io
        session().cursor().copy_from(io.StringIO("1\\n2\\n"), "a")
        session().cursor().copy_to(out := io.StringIO(), "a")
        return out.getvalue()
    """
    database_plan(lab, "CREATE TABLE a (n int);", script, "load")
    lab.passes(tables(op("load", {"value": "1\n2\n"}), a=[{"n": 1}, {"n": 2}]))


@pytest.mark.parametrize(
    ("spoil", "starts"),
    [
        (f"{TWO_PEOPLE}; {order_of('ann')}; UPDATE people SET name = 'x'", 1),
        ("INSERT INTO people (name) SELECT 'x' FROM generate_series(1, 500)", 1),
        ("DELETE FROM orders; DELETE FROM people", 1),
        ("CREATE UNIQUE INDEX IF NOT EXISTS once ON people (name)", 4),
    ],
)
def test_each_story_begins_with_what_the_service_had_once_it_was_ready(lab, spoil, starts):
    script = f"""
    turn("starts " + str(new))
    sql("INSERT INTO people (name) VALUES ('seed')")
    def look():
        seen = sql("SELECT name || id FROM people") + sql("SELECT nextval('people_id_seq')")
        append(outside("seen"), str(seen + sql("SELECT count(*) FROM pg_indexes WHERE indexname = 'once'")) + "\\n")
        sql("{spoil}")
    """
    database_plan(lab, SHOP, script, "look", service={"wipe": True}, story={"linger": "0s"})
    lab.fuzz(expect=0, stories=4, length=1)
    assert set((lab.folder / "seen").read_text().splitlines()) == {"['seed1', 2, 0]"}
    # Apart from the run's own first look at the sides, only a change of definitions takes a fresh server.
    assert starts <= len((lab.folder / "starts True").read_text()) <= starts + 1
