from harness import read_json
from manual import blocks, follow


def test_the_tutorial_does_what_it_says(tmp_path):
    follow(blocks("docs/tutorial.md"), tmp_path)

    (finding,) = (tmp_path / ".ordeal/stock/findings").iterdir()
    assert {file.name for file in finding.iterdir()} == {"story.json", "original.json", "old.log", "new.log"}
    assert read_json(tmp_path / "lost-take.json")["plan"] == "stock.json"
