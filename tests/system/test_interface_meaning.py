"""An interface that is an OpenAPI document is compared for its meaning."""

import copy
import json

import pytest
from harness import ordeal, write_json
from services.lending import DOCUMENT


@pytest.fixture
def compare(tmp_path):
    def run(new_document, *flags, expect, **keys):
        write_json(tmp_path / "old.json", DOCUMENT)
        (tmp_path / "new.txt").write_text(new_document)
        plan = {
            "service": {"driver": "exec", "run": ["true"]},
            "operations": {"run": {"send": {}}},
            "interface": {"old": {"run": "cat {{plan_dir}}/old.json"}, "new": {"run": "cat {{plan_dir}}/new.txt"}},
        }
        write_json(tmp_path / "plan.json", plan | keys)
        return ordeal("fuzz", "plan.json", "--stories", 2, "--length", 2, *flags, expect=expect, cwd=tmp_path)

    return run


def without_lending():
    document = copy.deepcopy(DOCUMENT)
    del document["paths"]["/books/{id}/lend"]
    return document


def test_yaml_with_other_names_and_prose_is_the_same(compare):
    members = (f"{key}: {json.dumps(value)}\n" for key, value in reversed(DOCUMENT.items()))
    text = "info: {title: new}\n" + "".join(members).replace("Book", "Volume").replace("{id}", "{volume}")
    assert compare(text, "--json", expect=0).json["contracts"]["interface"] == "matched"


def test_the_report_names_operations(compare, tmp_path):
    document = without_lending()
    document["paths"]["/books"]["delete"] = {}
    document["components"]["schemas"]["Book"]["required"] = []
    changes = [
        "removed: POST /books/{id}/lend",
        "added: DELETE /books",
        "changed: GET /books (in Book)",
        "changed: POST /books (in Book)",
    ]
    assert "".join(f"  {line}\n" for line in changes) in compare(json.dumps(document), expect=1).stdout
    [finding] = ordeal("replay", ".ordeal/plan", "--json", expect=1, cwd=tmp_path).findings
    assert finding["notes"] == changes


def test_a_removal_can_be_accepted_by_its_path(compare):
    accept = [{"at": '.interface.paths["/books/{id}/lend"]', "why": "lending has moved"}]
    assert compare(json.dumps(without_lending()), "--json", accept=accept, expect=0).json["accepted"][0]["count"] > 0
