"""Writing a set of files into a folder, where they replace an earlier set and nothing else."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

import filelock

from rolecall.errors import RolecallError
from rolecall.files import about, read_text, write_atomically
from rolecall.settings import Settings, check_format

LIST = ".rolecall-files.json"


class _List(Settings):
    format: Literal[1]
    files: tuple[str, ...]


class Destination:
    def __init__(self, folder: Path, option: str) -> None:
        self.folder, self._mend = folder, f"choose another folder with {option}"
        if folder.exists() and not folder.is_dir():
            raise RolecallError(f"{folder} is a file, not a folder: {self._mend}")

    def _ours(self) -> set[str]:
        if not (path := self.folder / LIST).exists():
            return set()
        with about(path):
            stored = json.loads(read_text(path))
            check_format(stored, 1)
            names = _List.parse(stored).files
        return {x for x in names if self.folder.resolve() in (self.folder / x).resolve().parents}

    def _note(self, names: Iterable[str]) -> None:
        write_atomically(
            self.folder / LIST, json.dumps({"format": 1, "files": sorted(names)}).encode() + b"\n"
        )

    def refuse_others(self, names: Iterable[str]) -> None:
        for name in sorted(set(names) - self._ours()):
            if (self.folder / name).exists():
                raise RolecallError(f"{self.folder / name} is not from an earlier report: {self._mend}")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.folder / ".report.lock", blocking=False):
                yield
        except filelock.Timeout:
            raise RolecallError(f"another report is being written in {self.folder}: wait for it") from None

    def write(self, files: Mapping[str, bytes]) -> None:
        self.refuse_others(files)
        earlier = self._ours()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._note(earlier | files.keys())  # first, so that what an interruption leaves is known as ours
        for name, content in files.items():
            path = self.folder / name
            if not path.exists() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
        for name in earlier - files.keys():
            (self.folder / name).unlink(missing_ok=True)
        self._note(files)
