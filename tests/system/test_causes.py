"""Findings with one cause are one entry, and are told as a user would tell them."""

from services.lab import op

# `marker`: a key that old drops shows in a reply, a count and a list. `sum` and `crash` have nothing to do with it.
STORE = """
    keys = []
    def has(bug): return new and bug in env.get("BUGS", "")
    def wipe(): keys.clear()
    def put(key):
        is_stored = key != "dir" or has("marker")
        if is_stored and key not in keys: keys.append(key)
        return {"etag": "e"} if is_stored else {}
    def listing(): return {"count": len(keys), **({"contents": keys} if keys else {})}
    def add(n): return {"sum": n + 7 * has("sum")}
    def first():
        if has("crash"): print("out of luck", file=sys.stderr, flush=True) or os._exit(1)
    second = first
"""


def store(lab, *operations, **keys):
    every = {"put": {"args": {"key": ["a", "dir"]}}, "add": {"args": {"n": [1, 2]}}, "first": {}, "second": {}}
    keys |= {"service": {"wipe": {"send": "wipe"}}, "state": {"all": {"send": "listing"}}, "story": {"linger": "0s"}}
    lab.plan(STORE, {name: every[name] for name in operations}, **keys)


def search(lab, bugs, expect=1):
    return lab.fuzz(expect=expect, stories=15, length=5, attempts=1, env={"BUGS": bugs})


def events_by_group(result):
    by_id = {finding["id"]: finding for finding in result["findings"]}
    return sorted(sorted({by_id[id]["event"]["op"] for id in group["findings"]}) for group in result["groups"])


def test_one_cause_is_one_entry_and_every_finding_stays_reachable(lab):
    store(lab, "put", "add")
    result = search(lab, "marker sum")
    assert events_by_group(result) == [["add"], ["put"]]
    marker = [finding for finding in result["findings"] if finding["event"]["op"] == "put"]
    assert len(marker) >= 3
    assert marker[0]["length"] == 1 and {finding["group"] for finding in marker} == {"g" + marker[0]["id"]}
    text = lab.run("report", lab.out, expect=1).stdout
    assert text.count("divergence[") == 2
    assert all(f"ordeal replay {finding['story']}" in text for finding in result["findings"])


def test_two_operations_that_only_fail_alike_are_two_causes(lab):
    store(lab, "first", "second")
    assert events_by_group(search(lab, "crash")) == [["first"], ["second"]]


def test_a_later_run_says_which_findings_a_fix_took_away_together(lab):
    store(lab, "put", "add")
    before = search(lab, "marker sum")
    marker = {finding["id"]: finding["group"] for finding in before["findings"] if finding["event"]["op"] == "put"}
    assert {row["id"]: row["group"] for row in search(lab, "sum")["fixed"]} == marker
    assert "fixed together: " in lab.run("report", lab.out, expect=1).stdout


def shown(lab, *events, bugs):
    done = lab.run("replay", lab.story(*events), "--attempts", 1, expect=1, env={"BUGS": bugs})
    return " ".join(done.stdout.split())


def test_a_list_shows_its_extra_item_and_set_up_folds_to_a_line(lab):
    store(lab, "put", setup=[op("put", key="a")] * 3)
    text = shown(lab, op("put", key="dir"), bugs="marker")
    assert 'new has one more item: 2, where old has 1) + 2 "dir"' in text
    assert "(setup: 3 events)" in text and "key=a" not in text


def test_an_exit_shows_the_end_of_the_log(lab):
    store(lab, "first")
    text = shown(lab, op("first"), bugs="crash")
    assert "first: new exits (ok, now exited)" in text
    assert "out of luck" in text.partition("the end of new's log")[2]


def test_a_headline_says_what_new_does(lab):
    script = (
        'def file(request): return Raw(b"HTTP/1.1 %d X\\r\\nContent-Length: 0\\r\\n\\r\\n" % (200 if new else 403))'
    )
    lab.plan(script, {"download": {"send": "GET /file"}}, driver="http")
    assert lab.diverges(op("download"))["headline"] == "download: new allows what old refuses (403, now 200)"


def test_the_fields_of_a_wrong_row_are_one_cause_and_a_field_beside_it_is_another(lab):
    script = """
        import uuid
        rows = []
        def wipe(): rows.clear()
        def add(name, colour):
            rows.append({"id": str(uuid.uuid4()), "name": name, "colour": colour})
            return rows[-1]["id"]
        def latest():
            has_more = new and [row["name"] for row in rows[:2]] == ["b", "b"]
            return {"row": rows[0 if new else -1] if rows else None, "more": has_more}
    """
    operations = {"add": {"args": {"name": ["a", "b"], "colour": ["red", "blue"]}}, "latest": {}}
    lab.plan(script, operations, service={"wipe": {"send": "wipe"}}, story={"linger": "0s"})
    result = lab.fuzz(expect=1, stories=40, length=6, attempts=1)
    by_id = {finding["id"]: finding["path"].rpartition(".")[2] for finding in result["findings"]}
    groups = sorted(sorted(by_id[id] for id in group["findings"]) for group in result["groups"])
    assert groups == [["colour", "id", "name"], ["more"]]
    assert any("another thing" in (finding.get("grouped_by") or "") for finding in result["findings"])
