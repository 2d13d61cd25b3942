"""The reproducibility table, JUnit XML and Markdown; and what a service's text and secrets do to every output."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from harness import ordeal
from nightly import AWKWARD, SEVEN, SHORT, awkward_run, story_for, tally_plan


def cases(file):
    """Each case's verdict, once the totals are seen to agree with them."""
    suite = ElementTree.parse(file).find("testsuite")
    verdicts = [
        (f"{c.get('classname')} {c.get('name')}", c[0].tag if len(c) else "pass") for c in suite.iter("testcase")
    ]
    assert int(suite.get("tests")) == len(verdicts)
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(suite.get(total)) == sum(verdict == tag for _, verdict in verdicts)
    return dict(verdicts)


def test_replay_gives_a_rate_an_interval_and_the_other_attempts(tmp_path):
    plan = tally_plan(tmp_path)
    steady, passing = story_for(plan, {"op": "reset"}, name="steady"), story_for(plan, {"op": "read"}, name="passing")
    flags = ("--set", "new=reset,sometimes", "--attempts", 10, "--jobs", 1, "--junit", tmp_path / "junit.xml")
    said = ordeal("replay", steady, passing, story_for(plan, SEVEN), *flags, expect=1).stdout
    table = [" ".join(line.split()) for line in said[said.index("finding   attempts") :].splitlines()]
    assert table[0] == "finding attempts rate 95% interval"
    assert table[1].endswith(" attempted 10 / reproduced 10 100% 72% to 100%")
    assert table[3] == "- attempted 10 / reproduced 0 0% 0% to 28%"
    assert table[5].endswith(" attempted 10 / reproduced 5 50% 23% to 77%")
    assert table[7] == "5 attempts: no mismatch"
    assert list(cases(tmp_path / "junit.xml").values()) == ["failure", "pass", "failure"]


def test_junit_follows_a_finding_from_failure_to_pass(tmp_path):
    junit = tmp_path / "new/folder/junit.xml"
    fuzz = ("fuzz", tally_plan(tmp_path, cover={"never": "false"}), *SHORT, "--out", tmp_path / "out", "--junit", junit)
    [finding] = ordeal(*fuzz, "--set", "new=seven", "--json", expect=1).findings
    assert cases(junit)[f"tally.finding {finding['id']}"] == "failure"
    assert "ordeal replay" in ElementTree.parse(junit).find(".//failure").text
    ordeal(*fuzz, expect=4)
    assert cases(junit).items() >= {
        (f"tally.finding {finding['id']}", "pass"),
        ("tally.contract outcome", "pass"),
        ("tally.contract state", "skipped"),
        ("tally.cover never", "failure"),
    }


def test_junit_has_an_error_for_an_inconclusive_run(tmp_path):
    fuzz = ("fuzz", tally_plan(tmp_path, new={"run": ["/no/such/program"]}), "--out", tmp_path / "out")
    ordeal(*fuzz, "--junit", tmp_path / "junit.xml", expect=3)
    assert cases(tmp_path / "junit.xml")["tally.run conclusive"] == "error"
    assert "expected a file's name" in ordeal(*fuzz, "--junit", tmp_path, expect=2).stderr


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return awkward_run(tmp_path_factory.mktemp("awkward"))


@pytest.mark.parametrize("name", ["terminal.txt", "report.md", "report.xml", "report.html"])
def test_no_control_character_gets_through(awkward, name):
    text = (awkward / name).read_bytes().decode()
    assert "onerror" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]", text)


def test_awkward_text_stays_text_in_xml(awkward):
    root = ElementTree.parse(awkward / "report.xml").getroot()
    assert {one.tag for one in root.iter()} <= {
        "testsuites",
        "testsuite",
        "testcase",
        "failure",
        "skipped",
        "system-out",
    }
    assert AWKWARD[:20] in root.find(".//failure").text


@pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="needs cmark-gfm")
def test_awkward_text_stays_text_in_markdown(awkward):
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    html = subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, awkward / "report.md"], text=True)
    root = ElementTree.fromstring(f"<body>{html}</body>")
    ours = {"body", "h1", "h2", "h3", "p", "pre", "code", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert {one.tag for one in root.iter()} <= ours
    assert {one.text for one in root.iter("strong")} == {"diverged"}
    assert [one.text for one in root.iter("h1")] == ["tally: divergent"]
    assert AWKWARD[:20] in root.find("h3").text
    assert root.findall("table")[-1].find("tbody/tr")[1].text.isdigit()


def test_a_secret_is_in_no_output(tmp_path):
    secret = 'hunter2 "q" \\ <&> é/+ swordfish'
    operations = {"say": {"args": {"text": {"pick": "[.outcome.value | objects | keys[]] + [1]"}}}, "reset": {}}
    plan = tally_plan(tmp_path, {"SAYS": "the key is {{env.KEY}}."}, operations=operations)
    broken = {"run": ["sh", "-c", 'echo "$0" >&2; exit 1', "{{env.KEY}}"]}
    out, said = tmp_path / "out", []

    def run(*args, expect=1):
        done = ordeal(*args, env={"KEY": secret}, expect=expect)
        said.append(done.stdout + done.stderr)

    run("fuzz", plan, *SHORT, "--set", "new=talks", "--out", out, "--junit", out / "fuzz.xml")
    run("replay", out, "--attempts", 1, "--json", "--junit", out / "replay.xml")
    run("report", out, "--html", out / "r.html", "--markdown", out / "r.md", "--junit", out / "r.xml")
    run("fuzz", tally_plan(tmp_path, new=broken), "--out", out / "broken", "--junit", out / "broken.xml", expect=3)
    outputs = dict(enumerate(said)) | {file: file.read_text() for file in out.rglob("*") if file.is_file()}
    assert [name for name, text in outputs.items() if re.search("hunter2|swordfish", text)] == []
    assert all("<env KEY>" in text for text in said)
    assert "the key is <env KEY>." in next(out.glob("findings/*/new.log")).read_text()
