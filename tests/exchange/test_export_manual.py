"""The code of docs/robots.md runs."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from firmware import STRICT, needs_arm_gcc, needs_gcc, run
from running import SMALL_FLAGS, rolecall
from test_manual import ROOT, blocks

PAGE = "docs/robots.md"


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "enki", tmp_path / "examples" / "enki")
    monkeypatch.chdir(tmp_path)


@needs_gcc
@needs_arm_gcc
def test_the_commands_and_the_c():
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        program, *words = shlex.split(line)
        if program == "rolecall":
            short = ["--generations", 1, "--workers", 1, *SMALL_FLAGS] * (words[0] == "evolve")
            assert rolecall(*words, *short).exit_code == 0
        else:
            run(program, *words)
    Path("main.c").write_text(*blocks(PAGE, "c"))
    run("gcc", *STRICT, "-Ifirmware", "-c", "main.c")


def test_the_python_and_the_settings(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(tmp_path)
    exec(re.sub(r"generations=\d+", "generations=1, workers=1", "".join(blocks(PAGE, "python"))), {})
    del sys.modules["scout"]
    assert "'signal0'" in capsys.readouterr().out
    Path("e.toml").write_text(*blocks(PAGE, "toml"))
    assert "[0.02, 450.0]" in rolecall("show", "e.toml").stdout
