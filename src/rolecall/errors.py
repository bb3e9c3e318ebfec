"""The one exception that bad input raises, and where in a user's code a mistake lies."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NOT_THE_USERS = (
    *(str(Path(__file__).parent / "_")[:-1], "<frozen "),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib", "scripts")),
)


class RolecallError(ValueError):
    """Input that Rolecall cannot use. The message names the cause and, where there is one, the mend."""


def _innermost(frames: traceback.StackSummary) -> str:
    for frame in reversed(frames):
        if not frame.filename.startswith(_NOT_THE_USERS):
            return f"{frame.filename}, line {frame.lineno}, in {frame.name}: `{frame.line}`: ".replace(": ``", "")
    return ""


def users_line() -> str:
    """The line of the user's code that is running, as the start of a message."""
    return _innermost(traceback.extract_stack())


@contextmanager
def users_code() -> Iterator[None]:
    """Report any exception from a user's code as one message with their file and line."""
    try:
        yield
    except Exception as error:
        place = _innermost(traceback.extract_tb(error.__traceback__))
        if isinstance(error, RolecallError) and (not place or error.__cause__):
            raise
        cause = error if isinstance(error, RolecallError) else f"{type(error).__name__}: {error}"
        raise RolecallError(f"{place}{cause}") from error
