"""Bodies that are compared by their structure: what is found, at which path, and what passes."""

import json

import pytest
from harness import read_json
from services.lab import op, then, where

SERVER = """
    def get(request):
        kind, _, body = open(outside("new" if new else "old"), "rb").read().partition(b"\\n")
        return response(200, body, content_type=kind.decode())
"""
XML, HTML, CSV, LINES = "application/xml", "text/html", "text/csv", "application/x-ndjson"
FORM, JSON, EVENTS = "application/x-www-form-urlencoded", "application/json", "text/event-stream"
LISTING = '<L xmlns="urn:a"><N>b</N><I a="1" b="2"><K>x &amp; y</K><S>5</S></I><I a="2"><K>z</K><S>6</S></I></L>'
PAGE = '<!DOCTYPE html><title>T</title><ul class="a b"><li>one <b>two</b><li><input checked name=x></ul>'


def parts(boundary, *fields):
    body = "".join(f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n{text}\r\n" for head, text in fields)
    return f"multipart/form-data; boundary={boundary}", f"{body}--{boundary}--\r\n"


def serve(lab, old, new, operation=None, **keys):
    """Each side answers with its own (content type, body)."""
    for name, (kind, body) in {"old": old, "new": new}.items():
        (lab.folder / name).write_bytes(f"{kind}\n".encode() + (body if isinstance(body, bytes) else body.encode()))
    lab.plan(SERVER, {"get": {"send": "GET /get"} | (operation or {})}, driver="http", **keys)


def pair(kind, old, new):
    return (kind, old), (kind, new)


EQUAL = {
    "xml": pair(
        XML,
        LISTING,
        "<?xml version='1.0'?>\r\n<p:L xmlns:p='urn:a'>\r\n  <!-- c --><p:N>&#98;</p:N>\n  <p:I b='2' a='1'>"
        "<p:K><![CDATA[x & y]]></p:K><p:S>5</p:S></p:I><p:I a='2'><p:K>z</p:K><p:S>6</p:S></p:I>\n</p:L>",
    ),
    "html": pair(
        HTML,
        PAGE,
        "<!doctype html>\n<html><head>\n<title>T</title></head>\n<body><UL class='b  a'>\n <li> one\n <b>two</b> </li>"
        '<!-- c --><li><input name="x" checked="checked" /></li>\n</UL></body></html>\n',
    ),
    "html indented": pair(HTML, "<p><a>\n x\n</a>\n<script></script>\n</p>", "<p><a>x</a><script></script></p>"),
    "html out of place": pair(
        HTML, "<div><td>1</td></div><script>a<b>c</script>", "<div> <td>1</td> </div><script>a<b>c</script>"
    ),
    "xml called html": pair(HTML, "<?xml version='1.0'?><a>1</a>", "<?xml version='1.0'?><a><![CDATA[1]]></a>"),
    "xml in latin-1": pair(
        f"{XML}; charset=iso-8859-1",
        *(b"<?xml version='1.0' encoding='ISO-8859-1'?><a>%s</a>" % e for e in (b"\xe9", b"&#233;")),
    ),
    "xml prefix in a value": pair(XML, "<a xmlns:s='urn:a'><b>s:X</b></a>", "<a xmlns:t='urn:a'><b>t:X</b></a>"),
    "no parts": (parts("A"), parts("BB")),
    "data that looks like a message": pair(JSON, *['{"$read_as":"json","body":' * 60 + "1" + "}" * 60] * 2),
    "csv": pair(CSV, 'a,b\n1,"x,""y"\n', '"a","b"\n"1","x,""y"'),
    "csv of one line": pair(CSV, "a,b\r\n", "a,b"),
    "json lines": pair(LINES, '{"a":1,"b":2}\n{"a":3}\n', '{"b": 2, "a": 1}\n{"a": 3.0}'),
    "events": pair(EVENTS, 'data: {"a":1}\n\n', ': hi\r\n\r\nevent: message\r\ndata:{"a": 1}\r\n\r\n'),
    "form": pair(FORM, "a=x+y&b=%7E", "b=~&a=x%20y"),
    "multipart": (parts("A", ("name=a", "1"), ("name=b", "2")), parts("BB", ('name="b"', "2"), ('name="a"', "1"))),
    "long numbers": pair(JSON, "[1.000000000000000000010, 1e22]", "[1.00000000000000000001, 10000000000000000000000]"),
    "media type": ((f'{JSON}; Charset="UTF-8"', "{}"), (f"{JSON};charset=utf-8", "{}")),
    "quirks on both": pair(JSON, '\ufeff{"a":1,"a":2}', '\ufeff{"a": 1, "a": 2}'),
}

CHANGED = {
    "xml text": (*pair(XML, LISTING, LISTING.replace(">6<", ">7<")), ".document.L.I[1].S"),
    "xml attribute": (*pair(XML, LISTING, LISTING.replace(' b="2"', "")), '.document.L.I[0]["@b"]'),
    "xml namespace": (*pair(XML, LISTING, LISTING.replace(' xmlns="urn:a"', "")), '.document.L["#namespace"]'),
    "xml order": (*pair(XML, "<a><b/><c/></a>", "<a><c/><b/></a>"), '.document.a["#order"]'),
    "xml element": (*pair(XML, "<a><b/><c/><d/></a>", "<a><b/><d/></a>"), ".document.a.c"),
    "xml space": (*pair(XML, "<a><b>x</b></a>", "<a><b>x </b></a>"), ".document.a.b"),
    "xml broken": (*pair(XML, LISTING, LISTING[:-1]), ".body"),
    "xml mark": (*pair(XML, LISTING, "\ufeff" + LISTING), ".quirks.byte_order_mark"),
    "html text": (*pair(HTML, PAGE, PAGE.replace("two", "2")), ".document.html.body[0].ul[0].li[0].b"),
    "html space": (*pair(HTML, "<p>a <b>b</b></p>", "<p>a<b>b</b></p>"), '.document.p[0]["#text"]'),
    "html pre": (*pair(HTML, "<pre>a  b</pre>", "<pre>a b</pre>"), ".document.pre"),
    "html row": (*pair(HTML, "<tr><td>1</td></tr>", "<tr><td>2</td></tr>"), ".document.tr[0].td"),
    "html cut": (*pair(HTML, "<p>a</p>", "<p>a</p"), ".quirks.ends_inside_tag"),
    "html cut in a comment": (*pair(HTML, "<p>a</p>", "<p>a</p><!-- <b>"), ".quirks.ends_inside_tag"),
    "html space at a meta": (*pair(HTML, "<p>a <meta>b</p>", "<p>a<meta>b</p>"), '.document.p[0]["#text"][0]'),
    "html dropped": (*pair(HTML, "<col><p>A</p>", "<col><p>B</p>"), ".quirks.ignored_markup[0]"),
    "cdata called html": (*pair(HTML, "<r><![CDATA[yes]]></r>", "<r><![CDATA[no]]></r>"), ".quirks.ignored_markup[0]"),
    "xml prefix lost": (*pair(XML, "<a xmlns:s='urn:a'><b>s:X</b></a>", "<a><b>s:X</b></a>"), ".document.a.b"),
    "data with a format": (*pair(JSON, '{"$read_as":"csv"}', '{"$read_as":"xml"}'), '.body["$read_as"]'),
    "byte order": (*pair("text/plain; charset=utf-16", b"\xff\xfea\0", b"\xfe\xff\0a"), ".quirks.byte_order"),
    "text called html": (*pair(HTML, "a  b", "a b"), ".body"),
    "csv cell": (*pair(CSV, "a,b\n1,2\n3,4\n", "a,b\n1,2\n3,5\n"), ".document.rows[1].b"),
    "csv line ends": (*pair(CSV, "a,b\r\n1,2\r\n", "a,b\n1,2\n"), ".quirks.line_ends"),
    "csv bare quote": (*pair(CSV, 'a\n"x""y"\n', 'a\nx"y\n'), ".body"),
    "json lines": (*pair(LINES, '{"a":1}\n{"a":{"b":2}}\n', '{"a":1}\n{"a":{"b":3}}\n'), ".document[1].a.b"),
    "events": (*pair(EVENTS, "id: 1\ndata: a\n\n", "id: 2\ndata: a\n\n"), ".document[0].id"),
    "form": (*pair(FORM, "a=1&b=x%2By", "a=1&b=x+y"), ".document.b"),
    "multipart": (
        parts("A", ("name=f; filename=a.txt", "one")),
        parts("B", ("name=f; filename=a.txt", "two")),
        ".document.f.body",
    ),
    "wrong boundary": (
        parts("A", ("name=a", "1")),
        (parts("B")[0], parts("A", ("name=a", "1"))[1]),
        ".quirks.invalid_multipart",
    ),
    "last digit": (*pair(JSON, '{"a": 0.10000000000000000001}', '{"a": 0.1}'), ".body.a"),
    "duplicate key": (*pair(JSON, '{"a":2}', '{"a":1,"a":2}'), ".quirks.duplicate_keys"),
    "json mark": (*pair(JSON, "{}", "\ufeff{}"), ".quirks.byte_order_mark"),
    "invalid json": (*pair(JSON, '"ok"', "ok"), ".quirks.invalid_json"),
    "charset": ((f"{JSON}; charset=utf-8", "{}"), (f"{JSON}; charset=latin1", "{}"), '.headers["content-type"]'),
    "wrong charset": (*pair("text/plain; charset=iso-8859-1", b"\xe9", "é"), ".quirks.not_in_its_charset"),
}


@pytest.mark.parametrize("case", EQUAL)
def test_another_spelling_passes(lab, case):
    serve(lab, *EQUAL[case])
    lab.passes(op("get"))


@pytest.mark.parametrize("case", CHANGED)
def test_a_change_is_found_once_at_its_path(lab, case):
    old, new, path = CHANGED[case]
    serve(lab, old, new)
    finding = lab.diverges(op("get"))
    assert (finding["path"], finding["also"]) == (".outcome" + path, [])


def test_an_entity_reads_no_file(lab):
    (lab.folder / "private").write_text("not for ordeal")
    document = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{lab.folder}/private">]><a>&e;%s</a>'
    serve(lab, *pair(XML, document % 1, document % 2))
    finding = lab.diverges(op("get"))
    assert finding["path"] == ".outcome.body" and "not for ordeal" not in json.dumps(finding)


@pytest.mark.parametrize("kind", [XML, HTML])
def test_what_nests_past_the_limit_is_compared_as_text(lab, kind):
    serve(lab, *pair(kind, *("<div>" * 2000 + text + "</div>" * 2000 for text in "ab")))
    assert lab.diverges(op("get"))["path"] == ".outcome.body"


def test_rules_yields_and_views_have_paths_into_a_document(lab):
    operation = {"yields": {"key": ".outcome.document.L.I[].K"}, "view": "[.document.L.I[].S]"}
    rule = {"at": ".outcome[1]", "tolerance": {"abs": 1}}
    serve(lab, *pair(XML, LISTING, LISTING.replace(">6<", ">7<")), operation, compare=[rule])
    plan = read_json(lab.plan_file)
    plan["operations"]["use"] = {"args": {"key": {"from": "key"}}, "send": "GET /{{arg.key}}"}
    lab.write_plan(**plan)
    lab.passes(op("get", ["5", "6"]) | {"id": 1}, op("use", key={"$ref": 1, "index": 1}))
    serve(lab, *pair(XML, LISTING, LISTING.replace(">6<", ">8<")), operation, compare=[rule])
    assert where(lab.diverges(op("get"))) == (".outcome[1]", "6", "8")


STAMPED = "<a><id>{}</id><n>{}</n></a>"
TEXT_PLANS = {
    "replace": {"compare": [{"at": ".outcome.body", "replace": ["<id>.*</id>", "<id/>"]}]},
    "replace by a label": {"compare": [{"at": ".outcome.body", "replace": ["r\\d", "<request>"]}]},
    "view": {"operation": {"view": '.body |= sub("r[0-9]"; "")'}},
}


@pytest.mark.parametrize("case", TEXT_PLANS)
def test_a_plan_that_edits_the_text_excuses_that_and_no_more(lab, case):
    serve(lab, *pair(XML, STAMPED.format("r1", 1), STAMPED.format("r2", 1)), **TEXT_PLANS[case])
    lab.passes(op("get"))
    serve(lab, *pair(XML, STAMPED.format("r1", 1), STAMPED.format("r2", 2)), **TEXT_PLANS[case])
    assert where(lab.diverges(op("get"))) == (".outcome.document.a.n", "1", "2")


def test_a_view_keeps_what_it_does_not_take_out(lab):
    serve(lab, *pair(XML, "<a>1</a>", "<a>2</a>"), {"view": 'del(.body, .headers["x-document-id"])'})
    lab.passes(op("get"))
    serve(lab, *pair(JSON, '{"t":1}', '\ufeff{"t":2}'), {"view": "del(.body.t)"})
    assert lab.diverges(op("get"))["path"] == ".outcome.quirks.byte_order_mark"
    serve(lab, *pair(HTML, "<pre>a  b</pre>", "<pre>a b</pre>"), {"view": ".body |= .[5:-6]"})
    assert lab.diverges(op("get"))["path"] == ".outcome.body"


def test_a_view_rounds_and_sorts_long_numbers(lab):
    serve(lab, *pair(JSON, "[0.10000000000000001]", "[0.1]"), {"view": ".body[0] * 100 | round / 100"})
    lab.passes(op("get", 0.1))
    ids = [10**19 + 2, 10**19 + 1, 10**19 + 3]
    serve(lab, *pair(JSON, str(ids), str(ids[::-1])), {"view": ".body | sort"})
    lab.passes(op("get", sorted(ids)))


def test_ignore_and_literal_take_the_body_as_a_whole(lab):
    serve(lab, *pair(XML, "<a>1</a>", "\ufeff<b/>"), compare=[{"at": ".outcome.body", "ignore": True}])
    lab.passes(op("get"))
    serve(lab, *pair(XML, "<a></a>", "<a/>"), compare=[{"at": ".outcome.body", "literal": True}])
    assert where(lab.diverges(op("get"))) == (".outcome.body", "<a></a>", "<a/>")


def test_accepting_the_body_covers_its_document_but_not_its_headers(lab):
    accept = [{"at": ".outcome.body", "why": "reworded"}]
    serve(lab, *pair(XML, "<a>1</a>", "<a>2</a>"), accept=accept)
    lab.replay(op("get"), expect=0)
    serve(lab, (XML, "<a>1</a>"), ("text/xml", "<a>2</a>"), accept=accept)
    assert lab.diverges(op("get"))["path"] == '.outcome.headers["content-type"]'


def test_a_finding_that_was_stored_at_the_body_keeps_its_id(lab):
    bodies = pair(XML, "<a><b>1</b></a>", "<a><b>2</b></a>")
    serve(lab, *bodies, compare=[{"at": ".outcome.body", "literal": True}])
    stored = lab.finds()
    serve(lab, *bodies)
    [again] = lab.run("replay", stored["story"], "--json", expect=1).findings
    assert (again["id"], again["path"]) == (stored["id"], ".outcome.body")
    assert [one["id"] for one in lab.fuzz(expect=1)["findings"]] == [stored["id"]]
    lab.run("accept", lab.plan_file, stored["story"], "--why", "meant", expect=0)
    lab.fuzz(expect=0)


def test_a_fixture_fits_any_spelling_and_no_added_element(lab):
    serve(lab, *pair(XML, '<a x="1" y="2"><b/></a>', '<a y="2" x="1"><b></b></a>'))
    story = lab.story(op("get"))
    lab.run("record", story, expect=0)
    lab.run("replay", story, expect=0)
    serve(lab, *pair(XML, *['<a x="1" y="2"><b/><c/></a>'] * 2))
    assert lab.run("replay", story, "--json", expect=1).findings[0]["path"] == ".outcome.document.a.c"


def test_a_fixture_with_bytes_or_a_rounded_number_still_fits(lab):
    serve(lab, *pair("text/plain; charset=iso-8859-1", b"\xe9", b"\xe9"))
    lab.passes(op("get", {"body": {"$base64": "6Q=="}}), op("get", {"body": "é"}))
    lab.diverges(op("get", {"body": {"$base64": "6A=="}}))
    serve(lab, *pair(JSON, *["[0.10000000000000000001]"] * 2))
    lab.passes(op("get", {"body": [0.1]}))
    lab.diverges(op("get", {"body": [0.2]}))


@pytest.mark.parametrize(
    ("old", "new", "agree"),
    [("600", "599", True), ("600", "598", False), ("007", "008", False), (2**62, 2**62 + 2, False)],
)
def test_tolerance_reads_numbers_in_text_to_their_last_digit(lab, old, new, agree):
    serve(lab, *pair(JSON, f'["{old}"]', f'["{new}"]'), compare=[{"at": ".outcome.body", "tolerance": {"abs": 1}}])
    (lab.passes if agree else lab.diverges)(op("get"))


def files(lab, name, old, new, **probe):
    script = f"write({name!r}, {new!r} if new else {old!r})\ndef get(): pass"
    lab.plan(script, "get", service={"ready": {"send": "get"}}, state={"f": {"file": name} | probe})


def test_a_file_is_compared_by_the_format_that_its_name_says(lab):
    files(lab, "a.csv", "a,b\n1,2\n", '"a",b\n1,"2"\n')
    lab.passes(op("get"))
    files(lab, "a.csv", "a,b\n1,2\n", "a,b\n1,3\n")
    assert where(lab.diverges(op("get"))) == (".state.f.document.rows[0].b", "2", "3")


def test_a_probe_with_a_format_has_a_document(lab):
    files(lab, "data", "<a>1</a>", "<a >1</a>", format="xml", view=".document.a")
    lab.passes(then(op("get"), state={"f": "1"}))


@pytest.mark.parametrize(
    ("old", "new", "agree"),
    [("1.10", "1.1", False), ("1.1\n", "1.1", True), ('{"a":2}', '{"a":1,"a":2}', False), ("[1.0]", "[ 1 ]", True)],
)
def test_a_file_that_happens_to_be_json_loses_nothing(lab, old, new, agree):
    files(lab, "version", old, new)
    (lab.passes if agree else lab.diverges)(op("get"))


def test_long_text_is_shown_as_a_diff_with_the_change_marked(lab):
    text = "".join(f"line {n} of the text\n" for n in range(1, 500))
    serve(lab, *pair("text/plain", text, text.replace("line 250 of the", "line 250 of a").replace("line 9 of", "\x1b")))
    said = lab.run("replay", lab.story(op("get")), "--attempts", 1, expect=1).stdout
    assert "    -   250 line 250 of the text\n" + " " * 24 + "^^^\n    +   250 line 250 of a text\n" in said
    assert "line 100 " not in said and "\x1b" not in said


def rows(make, count):
    return "".join(map(make, range(count)))


LARGE = {
    XML: lambda count: "<l>" + rows(lambda n: f"<i{n} a='{n}'><k>{n}</k></i{n}>", count) + "</l>",
    HTML: lambda count: "<ul>" + rows(lambda n: f"<li id='{n}'><b>{n}</b></li>", count) + "</ul>",
    CSV: lambda count: "a,b\n" + rows(lambda n: f'{n},"x {n}"\n', count),
    LINES: lambda count: rows(lambda n: f'{{"a": {n}}}\n', count),
    FORM: lambda count: rows(lambda n: f"a{n}={n}&", count) + "z=1",
}


@pytest.mark.parametrize("kind", LARGE)
def test_a_change_at_the_end_of_a_large_document_is_found(lab, kind):
    text = LARGE[kind](30_000)
    changed = text.replace("29999</k>", "0</k>") if kind == XML else "0".join(text.rsplit("29999", 1))
    serve(lab, *pair(kind, text, changed))
    path = lab.diverges(op("get"))["path"]
    assert path.startswith(".outcome.document") and "29999" in path
