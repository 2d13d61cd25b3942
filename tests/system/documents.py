"""Two judges of a plan or story: the loader, and the JSON Schemas."""

import json
import re
from collections import defaultdict
from pathlib import Path

import yaml
from harness import ROOT, ordeal, read_json, write_json
from jsonschema import Draft7Validator

SCHEMAS = {kind: read_json(ROOT / f"schemas/{kind}.schema.json") for kind in ("plan", "story")}
VALIDATORS = {kind: Draft7Validator(schema) for kind, schema in SCHEMAS.items()}


def parse_commented_json(text):
    for noise in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{noise}', lambda match: match[1] or "", text, flags=re.S)
    return json.loads(text)


def read_document(path):
    return (parse_commented_json if path.suffix == ".json" else yaml.safe_load)(path.read_text())


def schema_complaints(kind, document):
    return [f"{list(error.absolute_path)}: {error.message[:300]}" for error in VALIDATORS[kind].iter_errors(document)]


def loader_complaints(folder, documents):
    """What the loader says of each `(kind, document)`. A story is read against `plan.json` in the folder."""
    files, stories = [], []
    for number, (kind, document) in enumerate(documents):
        files.append(write_json(folder / f"{number}.json", document))
        stories.append(files[-1])
        if kind == "plan":
            stories[-1] = write_json(folder / f"{number}-story.json", {"plan": files[-1].name, "events": []})
    # Mistakes are reported together before anything starts, so one missing file makes this a run that only loads.
    errors = ordeal("replay", *stories, folder / "missing.json", expect=2).stderr
    placed = re.findall(r"^error: (.*)\n  --> (.*):\d+:\d+$", errors, flags=re.M)
    assert len(placed) == len(re.findall("^error: ", errors, flags=re.M)) - 1, errors
    said = defaultdict(list)
    for message, file in placed:
        said[Path(file).name.replace("-story", "")].append(message)
    assert set(said) <= {file.name for file in files}, errors
    return [said[file.name] for file in files]
