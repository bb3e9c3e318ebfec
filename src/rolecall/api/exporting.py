"""Writing a controller for use elsewhere."""

import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from rolecall.engine.cpu import Cpu
from rolecall.errors import RolecallError
from rolecall.exchange.manifest import manifest_of
from rolecall.exchange.neat_python import to_neat_python
from rolecall.exchange.source_code import MARK, c_files, python_files, self_test_of
from rolecall.experiment.sources import Source
from rolecall.experiment.subjects import load_controller, subject_from
from rolecall.files import write_atomically
from rolecall.network import Controller
from rolecall.settings import suggest

_SUFFIXES = {"c": ".c", "python": ".py", "neat-python": ".json"}
_log = logging.getLogger("rolecall")


class Export(NamedTuple):
    files: list[Path]
    manifest: dict[str, Any] | None  # neat-python's format has none


def _main_file(out: str | Path, to: str) -> Path:
    if not isinstance(out, str | Path):
        raise RolecallError(f"expected the name of a file or a folder, not {out!r:.60}")
    path, suffix = Path(out), _SUFFIXES[to]
    if path.is_dir() or not path.suffix:
        path /= f"controller{suffix}"
    if path.suffix != suffix:
        raise RolecallError(f"an export to {to} goes to a {suffix} file or a folder, not to {path}")
    if to == "c" and not re.fullmatch(r"[\w .+-]+", path.stem):
        raise RolecallError(f"C cannot #include {path.stem!r}: name the file with letters, digits, _ and -")
    return path


def _refuse_to_replace(path: Path, mark: str) -> None:
    if path.exists():
        with path.open("rb") as file:
            start = file.read(200)
        if start and mark.encode() not in start:
            raise RolecallError(
                f"{path} exists and is not an earlier export: move it, or choose another name"
            )


def export(
    controller: str | Path | Controller, *, to: str, out: str | Path, task: Source | None = None
) -> Export:
    """Write a controller as C, as a Python module or as a neat-python network.

    Args:
        controller: A `Controller`, or what `load` takes.
        to: `c`, `python` or `neat-python`.
        out: A `.c`, `.py` or `.json` file, or a folder for it. C's other files go beside it.
        task: In place of the controller's own. A stored controller with own parts needs it for C or Python.

    Returns:
        The `files` written and the `manifest`, whose `warnings` name what a real e-puck lacks.
    """
    if not isinstance(to, str) or to not in _SUFFIXES:
        raise RolecallError(f"cannot export to {to!r}. {suggest(str(to), _SUFFIXES)}")
    path = _main_file(out, to)
    if isinstance(controller, str | Path):
        controller = load_controller(controller)
    if not isinstance(controller, Controller):
        raise RolecallError(f"only a network, such as run.champion, can be exported, not {controller!r:.60}")

    has_task = task is not None or (to != "neat-python" and (controller.task or controller.live_task))
    simulation = subject_from(controller, task, {}, Cpu(workers=1)).simulation if has_task else None
    if to == "neat-python":
        # Of the files in this format, only ours name their inputs.
        manifest, mark, texts = None, '"input_names"', {path.name: to_neat_python(controller)}
    else:
        manifest, mark = manifest_of(controller, simulation.program if simulation else None), MARK
        files_of = c_files if to == "c" else python_files
        texts = files_of(controller, manifest, self_test_of(controller, simulation), path.stem)

    files = {path.with_name(name): text for name, text in texts.items()}
    for file in files:
        _refuse_to_replace(file, mark)
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        write_atomically(file, text.encode())
    for warning in manifest["warnings"] if manifest else ():
        _log.warning("Warning: %s.", warning)
    return Export(list(files), manifest)
