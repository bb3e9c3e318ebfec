import pytest
from studying import FILE, RUNS

import rolecall as rc


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    """The runs of `studying.FILE`, each made by `evolve` by itself."""
    folder = tmp_path_factory.mktemp("alone")
    for name, (preset, settings, seed) in RUNS.items():
        rc.evolve(preset, out=folder / name, seed=seed, settings=settings, workers=1, progress=False)
    return folder


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.toml").write_text(FILE)
    return tmp_path / "mine.toml"


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes ten times as long as these runs do."""
    monkeypatch.setattr("rolecall.report.summary.summary_picture", lambda *_: b"picture")
