"""Completion in the real shells, and the man page in the real man."""

import os
import pty
import re
import select
import subprocess

import pytest
from command_tree import commands, flags
from harness import ordeal


class Terminal:
    """An interactive shell, at which Tab is really pressed."""

    def __init__(self, words, folder, preamble):
        self.keyboard, inner = pty.openpty()
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb", "INPUTRC": "/dev/null"}
        self.shell = subprocess.Popen(
            ["setsid", "-c", *words], stdin=inner, stdout=inner, stderr=inner, cwd=folder, env=env
        )
        os.close(inner)
        self.type(f"{preamble}; PS1='REA''DY'; ordeal() {{ echo \"<<$*>>\"; }}\n", "READY")

    def type(self, keys, awaited):
        os.write(self.keyboard, keys.encode())
        screen = ""
        while not (found := re.search(awaited, screen, flags=re.S)):
            assert select.select([self.keyboard], [], [], 120)[0], screen
            screen += os.read(self.keyboard, 65536).decode()
        return found

    def complete(self, line):
        """The line after Tab. A word that the shell took as whole ends in a space or a slash."""
        return self.type(f"ordeal {line}\tX\n", r"<<(.*?)X>>.*READY")[1]

    def close(self):
        self.shell.kill()
        self.shell.wait()
        os.close(self.keyboard)


class Fish:
    def __init__(self, folder):
        self.folder = folder

    def complete(self, line):
        script = 'source script; complete -C "ordeal $argv"'
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder / ".home")}
        done = subprocess.run(
            ["fish", "-N", "-c", script, "--", line],
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=env,
            check=True,
        )
        assert done.stderr == ""
        head, _, word = line.rpartition(" ")
        offers = [offer.partition("\t")[0] for offer in done.stdout.splitlines() if offer.startswith(word)]
        return f"{head} {offers[0]}{'' if offers[0].endswith('/') else ' '}".lstrip() if len(offers) == 1 else line

    def close(self):
        pass


@pytest.fixture(params=["bash", "zsh", "zsh from fpath", "fish"])
def shell(request, tmp_path):
    script = ordeal("completion", request.param.split()[0], expect=0).stdout
    (tmp_path / ("_ordeal" if "fpath" in request.param else "script")).write_text(script)
    (tmp_path / "my plan.json").touch()
    (tmp_path / "night").mkdir()
    (tmp_path / "nightly.json").touch()
    compinit = "autoload -U compinit; compinit -u -D"
    shell = {
        "bash": lambda: Terminal(["bash", "--norc"], tmp_path, "source ./script"),
        "zsh": lambda: Terminal(["zsh", "-f"], tmp_path, f"{compinit}; source ./script"),
        "zsh from fpath": lambda: Terminal(["zsh", "-f"], tmp_path, f"fpath=($PWD $fpath); {compinit}"),
        "fish": lambda: Fish(tmp_path),
    }[request.param]()
    yield shell
    shell.close()


def test_every_command_and_flag_completes(shell):
    assert "fuzz" in commands() and "--seed" in flags("fuzz")
    assert shell.complete("--vers") == "--version "
    for command in commands():
        assert shell.complete(command[:-1]) == f"{command} "
        for flag in flags(command):
            # One that begins another flag is not whole yet, and nor to fish is a letter, since more may follow.
            if flag.startswith("--") and sum(other.startswith(flag) for other in flags(command)) == 1:
                assert shell.complete(f"{command} {flag}") in (f"{command} {flag} ", f"{command} {flag}=")


def test_values_complete_by_what_they_are(shell):
    for typed, completed in {
        "fuzz my": "fuzz my plan.json ",
        "fuzz --json my": "fuzz --json my plan.json ",
        "replay a.json b.json nightl": "replay a.json b.json nightly.json ",
        "replay a.json --plan my": "replay a.json --plan my plan.json ",
        "fuzz p --out ni": "fuzz p --out night/",
        "fuzz p --set a=1 --se": "fuzz p --set a=1 --se",
        "fuzz p --set a=1 --set": "fuzz p --set a=1 --set ",
        "replay --side n": "replay --side new ",
        "replay --side=o": "replay --side=old ",
        "init --driver st": "init --driver stdio ",
        "fuzz p --without swarm --without co": "fuzz p --without swarm --without corpus ",
        "completion z": "completion zsh ",
        "fuzz p --seed my": "fuzz p --seed my",
        "check --see": "check --see",
        "my": "my",
    }.items():
        assert re.sub("=$", " ", shell.complete(typed)) == completed


def test_an_unknown_shell_is_refused():
    assert "bash,zsh,fish" in ordeal("completion", "tcsh", expect=2).stderr


def test_the_man_page_has_every_command_and_flag_and_no_warning(tmp_path):
    (tmp_path / "ordeal.1").write_text(ordeal("man", expect=0).stdout)
    env = os.environ | {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"}

    shown = subprocess.run(
        ["man", "--warnings=w", "-l", tmp_path / "ordeal.1"], capture_output=True, text=True, env=env, check=True
    )

    assert shown.stderr == ""
    sections = dict(re.findall(r"^   (\w+)\n(.*?)(?=^ {0,3}\w)", shown.stdout, flags=re.M | re.S))
    assert list(sections) == commands()
    for command, text in sections.items():
        assert {*flags(command)} - {"-h", "--help"} <= set(re.findall(r"-[-\w]+", text))
        for example in re.findall(r"^  ordeal .*", ordeal(command, "--help").stdout, flags=re.M):
            assert example in text
    assert "EXIT CODES" in shown.stdout


def test_the_version_says_which_ordeal_this_is():
    said = ordeal("--version", expect=0).stdout
    assert re.match(r"ordeal \d+\.\d+\.\d+, the differential fuzzer", said) and "not the Python package" in said
