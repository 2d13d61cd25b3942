"""A puppet with one account in PostgreSQL, whose sides withdraw in the styles that a test chooses."""

from services.stacks import database_plan

SCHEMA = "CREATE TABLE account (cents int); INSERT INTO account VALUES (1); CREATE TABLE receipts (n int);"
SCRIPT = """
    import functools, threading
    mutex, cache = threading.Lock(), {}
    def transaction(work):
        @functools.wraps(work)
        def run(request):
            try:
                sql("BEGIN")
                result = work()
                sql("COMMIT")
                return result
            except psycopg2.Error:
                sql("ROLLBACK")
                return response(503)
        return run
    def take(lock=""):
        if sql("SELECT cents FROM account " + lock)[0] < 1: return response(409)
        sql("UPDATE account SET cents = cents - 1")
        sql("INSERT INTO receipts VALUES (1)")
    def locks(): return take("FOR UPDATE")
    def races(): return take()
    def races_elsewhere(): return sql("SELECT 1") and sql("SELECT count(*) FROM receipts") and take()
    def guards():
        sql("SELECT count(*) FROM receipts")
        took = sql("WITH t AS (UPDATE account SET cents = cents - 1 WHERE cents > 0 RETURNING 1) "
                   "INSERT INTO receipts SELECT 1 FROM t RETURNING 1")
        return None if took else response(409)
    def splits():
        if sql("SELECT cents FROM account FOR UPDATE")[0] < 1: return response(409)
        sql("UPDATE account SET cents = cents - 1; COMMIT; BEGIN")
        sql("INSERT INTO receipts VALUES (1)")
    def withdraw(request):
        if request["body"]: time.sleep(float(request["body"]))
        if env["STYLE"] == "mutex":
            with mutex: return transaction(races)(request)
        return transaction(globals()[env["STYLE"]])(request)
    def balance(request):
        if env["STYLE"] != "races": return sql("SELECT cents FROM account")
        if "cents" not in cache: cache["cents"] = sql("SELECT cents FROM account")
        return cache["cents"]
    def deposit(request):
        sql("UPDATE account SET cents = cents + 1")
        cache.clear()
    def wipe(request): cache.clear()
"""
WITHDRAW = {"method": "POST", "path": "/withdraw", "text": "{{arg.nap}}"}
OPERATIONS = {
    "withdraw": {"args": {"nap": {"const": 0, "optional": True}}, "send": WITHDRAW},
    "balance": {"send": "GET /balance", "weight": 0},
    "deposit": {"send": "POST /deposit"},
}


def bank(lab, old, new, script="", **keys):
    styles = {"old": {"env": {"STYLE": old}}, "new": {"env": {"STYLE": new}}}
    service = {"wipe": {"send": "POST /wipe"}}
    story = {"linger": "0s"} | keys.pop("story", {})
    database_plan(
        lab, SCHEMA, SCRIPT + script, OPERATIONS, service=service, driver="http", story=story, **styles, **keys
    )
