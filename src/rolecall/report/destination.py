"""The file that a replay or a picture goes to."""

from collections.abc import Sequence
from pathlib import Path

from rolecall.errors import RolecallError
from rolecall.files import write_atomically


def destination(out: str | Path, what: str, suffixes: Sequence[str]) -> Path:
    """Refuses a name that could not be written, before any work is spent on it."""
    if not isinstance(out, str | Path):
        raise RolecallError(f"expected the name of a file, not {out!r:.60}")
    path = Path(out)
    if path.suffix.lower() not in suffixes:
        raise RolecallError(
            f"{path}: {what}'s name should end in {', '.join(suffixes[:-1])} or {suffixes[-1]}"
        )
    if path.is_dir():
        raise RolecallError(f"{path} is a folder: name a file")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise RolecallError(f"{path}: {blocking} is a file, not a folder")
    return path


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
