"""A rewrite of notes.py that writes a heading and a line for each note, so it makes other system calls.

BUG=in_place overwrites the file itself. BUG=no_sync renames a draft that it has not synced.
"""

import json
import os
from pathlib import Path

BUG = os.environ.get("BUG", "none")


class Notes:
    def __init__(self) -> None:
        self._path = Path(os.environ["NOTES_FILE"])
        lines = self._path.read_text().splitlines()[1:] if self._path.exists() else []
        self.notes: dict[str, str] = dict(json.loads(line) for line in lines)

    def write(self, title: str, text: str) -> None:
        self._save({**self.notes, title: text})

    def erase(self, title: str) -> None:
        rest = dict(self.notes)
        if rest.pop(title, None) is not None:
            self._save(rest)

    def read(self, title: str) -> str | None:
        return self.notes.get(title)

    def _save(self, notes: dict[str, str]) -> None:
        target = self._path if BUG == "in_place" else self._path.with_suffix(".next")
        with target.open("wb", buffering=0) as file:
            file.write(b"notes, format 2\n")
            for note in notes.items():
                file.write(json.dumps(note).encode() + b"\n")
            if BUG != "no_sync":
                os.fdatasync(file.fileno())
        if target != self._path:
            target.replace(self._path)
        self.notes = notes
