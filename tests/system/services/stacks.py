"""Plans for a puppet that has a PostgreSQL behind the link `db`."""

from textwrap import dedent

from services.lab import op, value

# `sql` gives the first value of each row. It connects again once its connection has broken.
USES_SQL = """
import site; site.main()
import psycopg2
sessions = {}
def session():
    import select, threading
    link = sessions.get(threading.get_ident())
    if link is None or link.closed or select.select([link], [], [], 0)[0]:
        link = sessions[threading.get_ident()] = psycopg2.connect(env["DB"])
        link.autocommit = True
    return link
def sql(text, *values):
    cursor = session().cursor()
    cursor.execute(text, values or None)
    return [row[0] for row in cursor.fetchall()] if cursor.description else None
def either(old_text, new_text): return sql(new_text if new else old_text)
"""
SQL_OPERATIONS = {
    "sql": {"args": {"text": "string"}},
    "either": {"args": {"old_text": "string", "new_text": "string"}},
}


def database_plan(lab, schema="", script="", operations=None, postgres=None, link=None, service=None, **keys):
    (lab.folder / "schema.sql").write_text(schema)
    link = {"postgres": {"init": "schema.sql"} | (postgres or {})} | (link or {})
    service = {"env": {"DB": "{{link.db.url}}"}} | (service or {})
    links = {"db": link} | keys.pop("links", {})
    lab.plan(USES_SQL + dedent(script), operations or SQL_OPERATIONS, service=service, links=links, **keys)


def sql(text, *gives):
    return op("sql", value(list(gives)) if gives else None, text=text)


def either(old_text, new_text):
    return op("either", old_text=old_text, new_text=new_text)
