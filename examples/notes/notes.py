"""Notes in one JSON file, saved so that a crash at any moment leaves the last version or the next."""

import json
import os
from pathlib import Path


class Notes:
    def __init__(self) -> None:
        self._path = Path(os.environ["NOTES_FILE"])
        self.notes: dict[str, str] = json.loads(self._path.read_text()) if self._path.exists() else {}

    def write(self, title: str, text: str) -> None:
        self._save(self.notes | {title: text})

    def erase(self, title: str) -> None:
        if title in self.notes:
            self._save({other: text for other, text in self.notes.items() if other != title})

    def read(self, title: str) -> str | None:
        return self.notes.get(title)

    def _save(self, notes: dict[str, str]) -> None:
        draft = self._path.with_suffix(".draft")
        with draft.open("w") as file:
            json.dump(notes, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)
        folder = os.open(self._path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
        self.notes = notes
