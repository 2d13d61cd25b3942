"""Several users and nobody; and things that are chosen by their state."""

from harness import event_names, read_json
from services.lab import body, op

NOTES = """
    owners = []
    def who(request): return request["headers"].get("authorization")
    def login(request): return response(200, request["body"].encode(), set_cookie="user=" + request["body"])
    def whoami(request):
        connection().setdefault("first", who(request))
        return [who(request), request["headers"].get("cookie"), connection()["first"] in (None, who(request))]
    def create(request):
        if not who(request): return response(401)
        owners.append(who(request))
        return {"id": len(owners)}
    def show(request):
        is_open = new and env["OPEN_TO"] == ("strangers" if who(request) else "nobody")
        return "secret" if is_open or owners[int(request["body"]) - 1] == who(request) else response(404)
    def wipe(request): owners.clear()
"""


def notes(lab, open_to="", **keys):
    login = {"method": "POST", "path": "/login", "text": "{{arg.name}}"}
    operations = {
        "login": {"args": {"name": "string"}, "send": login, "yields": {"token": ".outcome.body"}, "weight": 0},
        "whoami": {"send": "GET /whoami", "weight": 0},
        "create": {"send": "POST /create", "yields": {"note": ".outcome.body.id"}},
        "show": {"args": {"id": {"from": "note"}}, "send": {"method": "POST", "path": "/show", "body": "{{arg.id}}"}},
    }
    headers = {"Authorization": "Bearer {{last.token}}"}
    service = {"headers": headers, "env": {"OPEN_TO": open_to}, "wipe": {"send": "POST /wipe"}}
    setup = [by(name, op("login", name=name)) for name in ("ann", "bob")]
    lab.plan(NOTES, operations, "http", service, users=["ann", "bob"], setup=setup, **keys)


def by(user, event):
    return event | {"as": user}


def test_each_user_has_its_own_token_cookies_and_connection(lab):
    notes(lab)
    ann, bob = (op("whoami", body([f"Bearer {name}", f"user={name}", True])) for name in ("ann", "bob"))
    nobody = by(None, op("whoami", body([None, None, True])))
    lab.replay(ann, by("bob", bob), by(None, op("login", name="eve")), nobody, by("ann", ann), expect=0)


def test_nobody_gets_none_of_the_sides_credentials_and_all_of_the_operations_headers(lab):
    headers = {"X-Access-Key": "k", "X-User-Id": "1", "X-Version": "2"}
    get = {"send": {"path": "/names", "headers": {"X-Author": "me"}}}
    script = "def names(request): return sorted(name for name in request['headers'] if name.startswith('x-'))"
    lab.plan(script, {"get": get}, "http", {"headers": headers})
    lab.passes(by(None, op("get", body(["x-author", "x-version"]))))


def test_equal_services_pass(lab):
    notes(lab)
    assert lab.fuzz(expect=0, stories=30, length=10)["coverage"]["operations"]["show"]["worked"] > 10


def test_the_search_tries_a_thing_as_another_user(lab):
    notes(lab, "strangers")
    create, show = read_json(lab.finds(length=10)["story"])["events"]
    assert {create.get("as", "ann"), show.get("as", "ann")} == {"ann", "bob"}


def test_the_search_tries_a_thing_as_nobody(lab):
    notes(lab, "nobody")
    finding = lab.finds(length=10)
    assert event_names(finding) == ["create", "show"]
    assert [event.get("as", "ann") for event in read_json(finding["story"])["events"]] == ["ann", None]


def test_an_unknown_user_is_refused(lab):
    notes(lab)
    assert "unknown user `eve`" in lab.run("replay", lab.story(by("eve", op("create"))), expect=2).stderr


# One invoice in ten is open, and that shows only in the state.
INVOICES = """
    invoices = []
    def create():
        made = [{"id": len(invoices) + n, "status": "void" if n else "open"} for n in range(10)]
        invoices.extend(made)
        return [{"id": invoice["id"]} for invoice in made]
    def pay(id):
        append(outside("paid"), invoices[id]["status"] + " ")
        invoices[id]["status"] = "paid"
    def state(): return {"invoices": invoices}
    def wipe(): invoices.clear()
"""


def test_where_mostly_chooses_things_of_which_it_holds(lab):
    operations = {
        "create": {"yields": {"invoice": ".outcome.value[].id"}},
        "pay": {"args": {"id": {"from": "invoice", "where": '.status == "open"'}}},
    }
    lab.plan(INVOICES, operations, service={"wipe": {"send": "wipe"}}, state={"all": {"send": "state"}})
    lab.fuzz(expect=0, stories=30, length=10)
    paid = (lab.folder / "paid").read_text().split()
    assert len(paid) / 3 < paid.count("open") < len(paid)


def test_an_operation_that_seldom_succeeds_is_sent_once_a_thing_fits_its_where(lab):
    script = INVOICES + "    def look(): pass\n    def charge(id, card): return 1 / (card == 3)\n"
    open_invoice = {"from": "invoice", "where": '.status == "open"'}
    operations = {
        "create": {"yields": {"invoice": ".outcome.value[].id"}},
        "look": {},
        "charge": {"args": {"id": open_invoice, "card": [1, 2, 3, 4]}, "weight": 0.05},
    }
    lab.plan(script, operations, service={"wipe": {"send": "wipe"}}, state={"all": {"send": "state"}})
    result = lab.fuzz(expect=0, stories=30, length=10)
    assert result["coverage"]["operations"]["charge"]["tried"] > result["events"] / 10
