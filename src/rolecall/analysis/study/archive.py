"""Evidence as a few small files, from which the same report is drawn without the runs."""

import contextlib
import gzip
import hashlib
import json
import zlib
from pathlib import Path
from typing import Any, Final, Literal

import pandas as pd

from rolecall.analysis.study.evidence import (
    CONTROLLER_OF,
    Evidence,
    Outline,
    Pick,
    Rule,
    from_csv,
    to_csv,
)
from rolecall.errors import RolecallError
from rolecall.experiment.study import STUDY
from rolecall.files import about, read_text
from rolecall.network import Controller
from rolecall.settings import Settings, check_format

FORMAT: Final = 1
ARCHIVE = "archive.json"
_MOST_BYTES = 2**29  # of a table
_AGAIN = "restore it, or delete the archive and make it again with --keep"


class _Index(Settings):
    format: Literal[1]
    outline: Outline
    picks: tuple[tuple[str, Rule, int], ...]
    tables: dict[str, str]  # a digest of what each holds


# The long tables are compressed, since nobody reads those by eye.
_FILES = {
    "runs": "runs.csv",
    "tests": "tests.csv",
    "behaviour": "behaviour.csv",
    "curves": "curves.csv.gz",
    "trials": "trials.csv.gz",
}


def controller_file(condition: str, rule: Rule, seed: int) -> str:
    return f"champions/{condition}/seed-{seed}-{CONTROLLER_OF[rule]}.json"


def _digest(table: pd.DataFrame) -> str:
    """Of the values, so that other line ends or quotes do not count as damage."""
    return hashlib.sha256(to_csv(table).encode()).hexdigest()[:16]


def archive_files(evidence: Evidence, source: Path) -> dict[str, bytes]:
    tables: dict[str, pd.DataFrame] = {name: getattr(evidence, name) for name in _FILES}
    picks = tuple((*key, pick.seed) for key, pick in evidence.picks.items())
    index = _Index(FORMAT, evidence.outline, picks, {name: _digest(table) for name, table in tables.items()})
    files = {ARCHIVE: json.dumps(index.model_dump(mode="json")).encode() + b"\n"}
    for name, file in _FILES.items():
        text = to_csv(tables[name]).encode()
        files[file] = gzip.compress(text, mtime=0) if file.endswith(".gz") else text
    for key, pick in evidence.picks.items():
        compact = json.dumps(json.loads(pick.controller.to_json()), separators=(",", ":"))
        files[controller_file(*key, pick.seed)] = compact.encode() + b"\n"
    for settings in source / STUDY, source / "experiment.toml":  # enough to evolve it all again
        if settings.exists():
            files[settings.name] = settings.read_bytes()
    return files


def refuse_loss(folder: Path, evidence: Evidence) -> None:
    """An archive may be the only record of its runs, so only one that holds them all may replace it."""

    def reached(found: Evidence) -> dict[tuple[str, str, int], int]:
        tasks = {x.name: json.dumps(x.task, sort_keys=True) for x in found.outline.conditions}
        rows = found.runs[["condition", "seed", "generations"]].itertuples(index=False)
        return {(name, tasks[name], seed): generations for name, seed, generations in rows}

    if (folder / ARCHIVE).exists():
        now = reached(evidence)
        for run, generations in reached(read_archive(folder)).items():
            if now.get(run, 0) < generations:
                raise RolecallError(
                    f"{folder} holds results that would be lost, such as those of {run[0]}, seed {run[2]}: "
                    "delete it, or choose another folder with --keep"
                )


def _text_of(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
        raise RolecallError(f"it is missing or damaged: {_AGAIN}") from None
    if len(content) > _MOST_BYTES:
        raise RolecallError(f"it is larger than the limit of {_MOST_BYTES // 2**20} MiB")
    return content.decode("utf-8-sig")


def _read_table(path: Path, digest: str) -> pd.DataFrame:
    with about(path):
        with contextlib.suppress(pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeDecodeError):
            if _digest(table := from_csv(_text_of(path))) == digest:
                return table
        raise RolecallError(f"it has been changed, perhaps by a spreadsheet: {_AGAIN}")


def read_archive(folder: Path) -> Evidence:
    with about(folder / ARCHIVE):
        try:
            stored: Any = json.loads(read_text(folder / ARCHIVE))
        except json.JSONDecodeError as error:
            raise RolecallError(f"it is damaged ({error}): {_AGAIN}") from None
        check_format(stored, FORMAT)
        index = _Index.parse(stored)
        names = {condition.name for condition in index.outline.conditions}
        if index.tables.keys() != _FILES.keys() or not {name for name, _, _ in index.picks} <= names:
            raise RolecallError(f"it lists other tables or conditions than it should: {_AGAIN}")
    tables = {name: _read_table(folder / file, index.tables[name]) for name, file in _FILES.items()}
    picks = {
        (name, rule): Pick(seed, Controller.read(folder / controller_file(name, rule, seed)))
        for name, rule, seed in index.picks
    }
    return Evidence(index.outline, picks=picks, **tables)
