"""The manual's code runs, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from running import rolecall

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/running.md", "docs/gpu.md", "docs/search.md"])
def test_python_blocks_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(re.sub(r"generations=\d+", "generations=2", code), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(("page", "made"), [("README.md", "patrol.html"), ("docs/search.md", "runs/lossy")])
def test_commands_run(page, made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    for line in (line for line in lines if line.startswith("rolecall")):
        _, command, *words = shlex.split(line, comments=True)
        result = rolecall(command, *words, *["--generations", 2] * (command == "evolve"))
        assert result.exit_code == 0, result.output
    assert (tmp_path / made).exists()


@pytest.mark.parametrize("page", ["docs/running.md", "docs/search.md"])
def test_the_settings_example_runs(page, tmp_path):
    (tmp_path / "e.toml").write_text(*blocks(page, "toml"))
    assert (
        rolecall("evolve", tmp_path / "e.toml", "--out", tmp_path / "run", "--generations", 1).exit_code == 0
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
