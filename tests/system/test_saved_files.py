"""Plans and stories as editors and other programs save them."""

import json
import re

import pytest
from harness import ordeal, read_json

JSON_PLAN = """{
  "vars": {"grüße": "héllo 😀"},
  "service": {"driver": "exec", "run": "sh {{plan_dir}}/say.sh {{var.grüße}} \\"$@\\"", "timeout": "60s"},
  "operations": {
    "言う": {"args": {"word": {"type": "string", "maxLength": 9}}, "send": {"args": ["{{arg.word}}"]},
             "yields": {"line": ".outcome.stdout"}}
  }
}
"""
YAML_PLAN = """vars:
  grüße: héllo 😀
service:
  driver: exec
  run: |
    sh {{plan_dir}}/say.sh {{var.grüße}} \\
      "$@"
  timeout: 60s
operations:
  言う:
    args: {word: {type: string, maxLength: 9}}
    send: {args: ["{{arg.word}}"]}
    yields: {line: .outcome.stdout}
"""
JSON_STORY = """{"plan": "plan é.json", "seed": 7, "events": [
  {"id": 1, "op": "言う", "args": {"word": "a"}, "expect": {"outcome": {"stdout": "héllo 😀|a"}}},
  {"op": "言う", "args": {"word": {"$ref": 1, "index": 0}}, "expect": {"outcome": {"stdout": "héllo 😀|héllo 😀|a"}}}
]}
"""
YAML_STORY = """plan: plan é.yaml
seed: 7
events:
  - {id: 1, op: 言う, args: {word: a}, expect: {outcome: {stdout: héllo 😀|a}}}
  - op: 言う
    args: {word: {$ref: 1, index: 0}}
    expect: {outcome: {stdout: héllo 😀|héllo 😀|a}}
"""
FILES = {"json": (JSON_PLAN, JSON_STORY), "yaml": (YAML_PLAN, YAML_STORY)}


def with_remarks(text):
    if text.startswith("{"):
        return "// a 'remark\"\n" + re.sub(r"\}\n", "}, /* more */\n", text.rstrip()) + " // end"
    return "---\n# a 'remark\"\n" + text + "...\n"


WAYS = {
    "clean": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: text.encode("utf-16-be"),
    "comments and trailing commas": lambda text: with_remarks(text).encode(),
    "whole numbers with a point": lambda text: re.sub(r"(: \d)\b", r"\1.0", text).encode(),
}


def save(folder, kind, way=str.encode):
    folder.mkdir(exist_ok=True)
    (folder / "say.sh").write_text('printf "%s|%s" "$1" "$2"')
    plan, story = folder / f"plan é.{kind}", folder / f"story é.{kind}"
    plan.write_bytes(way(FILES[kind][0]))
    story.write_bytes(way(FILES[kind][1]))
    return plan, story


def assert_plays_in_full(story):
    run = ordeal("replay", story, "--json", "--attempts", 1, expect=0)
    assert (run.json["events"], run.json["coverage"]["skipped"], run.stderr) == (2, 0, "")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", FILES)
def test_the_way_of_saving_changes_nothing(tmp_path, kind, way):
    assert_plays_in_full(save(tmp_path, kind, WAYS[way])[1])


@pytest.mark.parametrize("kind", FILES)
def test_a_folder_may_have_spaces_quotes_and_any_letters(tmp_path, kind):
    assert_plays_in_full(save(tmp_path / 'Мои "plans" & Zoë\'s $HOME {{port}}', kind)[1])


def test_a_finding_in_such_a_folder_replays(tmp_path):
    folder = tmp_path / 'Мои "plans" & Zoë\'s'
    plan, _ = save(folder, "json")
    plan.write_text(json.dumps(json.loads(JSON_PLAN) | {"new": {"run": ["true"]}}))
    flags = ("--stories", 1, "--length", 1, "--attempts", 1, "--seed", 1, "--json")
    [finding] = ordeal("fuzz", plan.name, *flags, cwd=folder, expect=1).findings
    assert [again["id"] for again in ordeal("replay", folder / finding["story"], "--json", expect=1).findings] == [
        finding["id"]
    ]


def test_whole_numbers_with_a_point_serve_in_faults(tmp_path):
    link = {"stub": {"*": {"status": 200.0}}}
    fault = {"kind": "status", "link": "l", "status": 503.0, "times": 1.0}
    service = {"driver": "exec", "run": ["busybox", "wget", "-qO-", "http://{{link.l}}/"], "timeout": "60s"}
    plan = {"service": service, "links": {"l": link}, "faults": {"f": fault}, "operations": {"get": {"send": {}}}}
    events = [{"fault": "f"}, *({"op": "get", "expect": {"outcome": {"exit": code}}} for code in (1, 0))]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    (tmp_path / "story.json").write_text(json.dumps({"plan": "plan.json", "events": events}))
    ordeal("replay", tmp_path / "story.json", "--attempts", 1, expect=0)


@pytest.mark.parametrize(
    ("name", "text", "place", "cause"),
    [
        ("a.json", '{"name": "a",\n "name": "b"}', "2:2", "the key `name` is given twice"),
        ("a.yaml", "name: a\nname: b", "2:1", "the key `name` is given twice"),
        ("a.json", JSON_PLAN.replace('"60s"', "60"), "3:98", "`timeout` must be a duration with a unit"),
        ("a.yaml", YAML_PLAN.replace("60s", "60"), "8:12", "`timeout` must be a duration with a unit"),
        ("a.yaml", "name: 1.10\n" + YAML_PLAN, "1:7", "put quotes round it"),
        ("a.yaml", "name:\n" + YAML_PLAN, "1:1", "`name` must be text"),
        ("a.yaml", YAML_PLAN.replace("timeout: 60s", "tmpfs: no"), "8:10", 'must be true or false.*"no" is text'),
        ("a.yaml", YAML_PLAN + "story: {length: 010}", "14:17", 'must be a whole number.*"010" is text'),
        ("a.yaml", YAML_PLAN + "---\nfaults: {}", "15:1", "a second document starts here"),
        ("a.yaml", "vars:\n\ta: 1", "2:1", "spaces, not tabs"),
        ("a.yaml", "ordeal:\u00a01\nname: a", "1:1", "no-break space"),
        ("a.json", f"```json\n{JSON_PLAN}```", "1:1", "Markdown fence"),
        ("a.json", "{\u201cname\u201d: 1}", "1:2", "quotes must be straight"),
        ("a.json", "{\n<<<<<<< HEAD\n}", "2:1", "merge conflict"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause_and_place(tmp_path, name, text, place, cause):
    (tmp_path / name).write_text(text)
    said = ordeal("check", name, cwd=tmp_path, expect=2).stderr
    assert re.search(rf"error: [^\n]*\n  --> {name}:{place}\n", said), said
    assert re.search(cause, said, re.DOTALL), said


def test_yaml_that_other_readers_take_differently_is_sent_with_a_warning(tmp_path):
    plan = "service: {driver: exec, run: [echo, no, 010, 1.10, 'on', '3.10', 2.0, 10]}\noperations: {a: {send: {}}}"
    (tmp_path / "plan.yaml").write_text(plan)
    for name in ("a.json", "b.json"):
        (tmp_path / name).write_text('{"plan": "plan.yaml", "events": [{"op": "a"}]}')
    said = ordeal("record", "a.json", "b.json", cwd=tmp_path, expect=0).stderr
    assert re.findall(r"warning: (.*)\n  --> (.*)", said) == [
        ('`no` is read as the text "no"', "plan.yaml:1:37"),
        ('`010` is read as the text "010"', "plan.yaml:1:41"),
        ("`1.10` is read as the number 1.1", "plan.yaml:1:46"),
    ]
    assert read_json(tmp_path / "a.json")["events"][0]["expect"]["outcome"]["stdout"] == "no 010 1.1 on 3.10 2.0 10\n"
