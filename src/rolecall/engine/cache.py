"""Compiling with a disk cache that cannot go stale.

Numba notices an edit to a cached function's own file, but not to a helper or a constant in another. So
each function is named after a digest of all that it was built from: the name keys Numba's cache files
and its linker symbols alike.
"""

import contextlib
import functools
import hashlib
import logging
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import caching, event
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from rolecall((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once that code is being compiled, which would otherwise look like a hang."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and str(compiling.data["module"]).startswith("rolecall."):
            self.said = True
            logging.getLogger("rolecall").info("Compiling for this processor. Later runs reuse the result.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:run_pass", _Announcer())


@functools.cache
def _imported_files(file: Path) -> list[Path]:
    candidates = []
    for module, names in _IMPORT.findall(file.read_bytes()):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        candidates += [
            stem.with_suffix(".py"),
            *(stem / f"{n}.py" for n in re.findall(r"\w+", names.decode())),
        ]
    return [candidate for candidate in candidates if candidate.is_file()]


@functools.cache
def source_digest(file: str) -> str:
    """A digest of a source file and of every module of Rolecall that it imports, at any depth."""
    files = [Path(file)]
    for found in files:
        files += [new for new in dict.fromkeys(_imported_files(found)) if new not in files]
    return hashlib.sha256(b"".join(found.read_bytes() for found in files)).hexdigest()[:16]


def cache_name(name: str, file: str) -> str:
    """Naming the processor too keeps machines that share a disk from racing for one cache file."""
    processor = numba.config.CPU_NAME or binding.get_host_cpu_name(), numba.config.CPU_FEATURES
    return f"{name}_{source_digest(file)}_{zlib.crc32(repr(processor).encode()):x}"


class _DiskCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would import all that compiling needs, SciPy too: a quarter of a short command."""
        rtsys.initialize(context)
        with contextlib.suppress(OSError):  # then it is compiled
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):  # a full home folder should cost only the next run's time
            super().save_overload(signature, result)


@functools.cache
def _warn_of_no_cache() -> None:
    logging.getLogger("rolecall").warning(
        "There is nowhere to keep compiled code, so every run compiles: set NUMBA_CACHE_DIR to a folder."
    )


def cached(function: Callable[..., Any], **options: Any) -> Any:
    """As `njit(cache=True)`, which would refuse a read-only install with no home folder."""
    dispatcher = numba.njit(**options)(function)
    try:
        dispatcher._cache = _DiskCache(function)
    except RuntimeError:
        _warn_of_no_cache()
    return dispatcher


def cache_folder() -> Path:
    """Where Numba keeps the engine's code. Raises `RuntimeError` if there is nowhere."""
    return Path(_DiskCache(cache_folder).cache_path)


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    function.__qualname__ = cache_name(function.__qualname__, function.__code__.co_filename)
    return cast(Function, cached(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls. It is cached as part of its callers."""
    return cast(Function, numba.njit(**_INNER)(function))


def leaf(function: Function) -> Function:
    """A helper that allocates nothing, and so need not count references to the arrays that it is given."""
    return cast(Function, numba.njit(**_INNER, _nrt=False, forceinline=True)(function))
