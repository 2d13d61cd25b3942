import subprocess
import sys

from harness import BUILD, write_json


def test_an_installed_program_finds_its_own_adapters_wherever_it_is_moved(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path / "first"], check=True, capture_output=True)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    (tmp_path / "where.py").write_text(
        "import sys\n\nclass Where:\n    def adapter(self):\n        return sys.argv[0]\n"
    )
    service = {"driver": "stdio", "run": [sys.executable, "{{adapters}}/ordeal_adapter.py", "where:Where"]}
    write_json(tmp_path / "plan.json", {"service": service, "operations": {"adapter": {}}})
    expect = {"outcome": {"value": str(prefix.resolve() / "lib/ordeal/adapters/ordeal_adapter.py")}}
    story = write_json(tmp_path / "story.json", {"plan": "plan.json", "events": [{"op": "adapter", "expect": expect}]})

    done = subprocess.run([prefix / "bin/ordeal", "replay", story], capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr
    assert (prefix / "include/ordeal/adapter.hpp").is_file()
