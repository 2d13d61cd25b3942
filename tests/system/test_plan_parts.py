"""Plans that are put together from several files: `extends` and `env_file`."""

import pytest
from harness import read_json, write_json
from services.lab import op, value

SHOW = {"show": {"args": {"name": "string"}}}
SHOWS_ENV = "def show(name): return env.get(name)"


def shows(name, text):
    return op("show", value(text), name=name)


def move_to_base(lab, name="parts/base.json"):
    write_json(lab.folder / name, read_json(lab.plan_file))


def test_a_plan_is_a_merge_patch_over_the_file_that_it_extends(lab):
    lab.plan(SHOWS_ENV, SHOW | {"gone": {}}, service={"env": {"A": "base", "B": "base", "C": "base"}})
    move_to_base(lab)
    (lab.folder / "parts/middle.yaml").write_text("extends: base.json\nservice: {env: {B: middle}}\n")
    lab.write_plan(extends="parts/middle.yaml", service={"env": {"C": None, "D": "top"}}, operations={"gone": None})
    lab.passes(shows("A", "base"), shows("B", "middle"), shows("C", None), shows("D", "top"))
    assert "unknown operation `gone`" in lab.run("replay", lab.story(op("gone")), expect=2).stderr


def test_a_mistake_is_named_in_the_file_that_holds_it(lab):
    lab.plan(SHOWS_ENV, SHOW, service={"timeot": "1s"})
    move_to_base(lab)
    lab.write_plan(extends="parts/base.json", stroy={})
    said = lab.run("check", lab.plan_file, expect=2).stderr
    assert "base.json:" in said and "timeot" in said and "plan.json:3:" in said and "stroy" in said


@pytest.mark.parametrize(("base", "said"), [("plan.json", "would extend itself"), ("none.json", "cannot read")])
def test_a_base_that_cannot_be_had_is_refused(lab, base, said):
    lab.write_plan(extends=base)
    assert said in lab.run("check", lab.plan_file, expect=2).stderr


ENV_FILE = """# A comment
PLAIN=two words  # and another
export EXPORTED = 'as ${PLAIN} is'
QUOTED="é\\n${PLAIN} ${UNSET:-or this}"
HASH=a#b{{port}}
EMPTY=
BEATEN=file
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_env_file_reads_as_people_write_and_save_it(lab, encoding, newline):
    (lab.folder / "dev.env").write_text(ENV_FILE, encoding, newline=newline)
    lab.plan(SHOWS_ENV, SHOW, service={"env_file": "dev.env", "env": {"BEATEN": "plan"}})
    wanted = {"PLAIN": "two words", "EXPORTED": "as ${PLAIN} is", "QUOTED": "é\ntwo words or this"}
    wanted |= {"HASH": "a#b{{port}}", "EMPTY": "", "BEATEN": "plan"}
    lab.passes(*(shows(*entry) for entry in wanted.items()))


@pytest.mark.parametrize(
    ("line", "said"),
    [("hunter2", "expected NAME=value"), ('B="hunter2', "quote is not closed"), ("B=${C}hunter2", "sets `C`")],
)
def test_a_bad_line_is_named_and_not_quoted(lab, line, said):
    (lab.folder / "dev.env").write_text(f"A=1\n{line}\n")
    lab.plan(SHOWS_ENV, SHOW, service={"env_file": "dev.env"})
    errors = lab.run("check", lab.plan_file, expect=2).stderr
    assert "dev.env:2:" in errors and said in errors and "hunter2" not in errors
