import argparse
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from support.programs import SPECTRACLE
from support.takes import random_take

from spectracle_addon.cli import COMMANDS, main
from spectracle_addon.formats.takes import write_take

ROOT = Path(__file__).parents[2]


def commands_in(text):
    """Yield the words after `spectracle`, on each line that begins with it as a command."""
    start = r"^\s*(?:example: |\$ )?(?:\.venv/bin/)?spectracle "
    for line in re.findall(rf"{start}([a-z].*)", text.replace("\\\n", ""), re.MULTILINE):
        yield shlex.split(line, comments=True)


def parse(name, *words):
    parser = argparse.ArgumentParser(prog=name)
    import_module(f"spectracle_addon.cli.{name}").configure(parser)
    parser.parse_args(words)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name, capsys):
    assert main([name, "--help"]) == 0
    examples = list(commands_in(capsys.readouterr().out.partition("example")[2].lstrip("s:")))
    assert name in [words[0] for words in examples]
    for words in examples:
        parse(*words)


def test_every_command_in_the_manual_parses():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    found = [words for page in pages for words in commands_in(page.read_text("utf-8"))]
    assert len(found) > len(COMMANDS)
    for words in found:
        parse(*words)


def test_a_name_that_the_terminal_cannot_show_is_still_written(tmp_path):
    write_take(random_take(), tmp_path / "in.csv")
    command = [*SPECTRACLE, "convert", tmp_path / "in.csv", "-o", tmp_path / "顔.csv"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"\u9854.csv" in said


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "bpy", None)
    monkeypatch.delitem(sys.modules, "spectracle_addon.blender.files", raising=False)
    monkeypatch.delattr("spectracle_addon.blender.files", raising=False)
    assert main(["bake", "take.csv", "-o", "out.blend"]) == 2
    assert "pip install '.[blender]'" in capsys.readouterr().err
