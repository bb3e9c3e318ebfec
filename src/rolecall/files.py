"""Reading the files that users hand us, and writing ours so that a crash cannot tear them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolecall.errors import RolecallError

MOST_BYTES = 16 * 2**20


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in any complaint about what it holds."""
    try:
        yield
    except RecursionError:
        raise RolecallError(f"{path}: its contents are nested too deeply") from None
    except ValueError as error:
        raise RolecallError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    if not path.is_file():
        raise RolecallError("there is no such file")
    if path.stat().st_size > MOST_BYTES:
        raise RolecallError(f"it is larger than the limit of {MOST_BYTES // 2**20} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise RolecallError("it is not UTF-8 text: save it with the encoding UTF-8") from None


def write_atomically(path: Path, content: bytes, *, keep_old_as: Path | None = None) -> None:
    """Afterwards the file is whole, either old or new, whenever the process dies or the disk fills."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if keep_old_as and path.exists():
            path.replace(keep_old_as)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
