"""One run as a piece of work that any thread, process or machine can do."""

import re
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import cloudpickle  # type: ignore[import-untyped]

from rolecall.engine.backend import Backend
from rolecall.errors import RolecallError, users_code
from rolecall.experiment.run import Run, RunOptions, run_experiment
from rolecall.experiment.settings import Experiment

GRACE = 10.0  # seconds that a stopped run has to end its generation and save

_packing = threading.Lock()  # cloudpickle has one list of the modules to send whole
# By name, since a cluster's module system puts each package's folder on PYTHONPATH.
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")
_EVERYWHERE = sys.stdlib_module_names | {"rolecall"}


class Job(NamedTuple):
    experiment: Experiment
    task_text: bytes | None  # as it was when the study began, whatever was edited since
    folder: Path
    save_every: float
    conclude: Callable[[Run, Backend], object]  # what `evolve` does after the last generation


class Runner(ABC):
    """Somewhere to do jobs. Each is given to `run` on a thread of its own."""

    def __init__(self) -> None:
        self.stopped = threading.Event()

    @abstractmethod
    def at_once(self) -> int:
        """How many jobs it can take just now."""

    @abstractmethod
    def run(self, job: Job) -> str | None:
        """Do the job or as much as there was time for, and return why it failed, if it did."""

    def only_left(self, jobs: int) -> None:  # noqa: B027
        """No job is waiting any more, and this many are running."""

    def stop(self) -> None:
        """Have every job save and return."""
        self.stopped.set()

    def close(self) -> None:  # noqa: B027
        """Called once every job has returned."""


def attempt(job: Job, backend: Backend, stop: threading.Event) -> str | None:
    """Why the run failed, or None if it finished or was stopped."""
    try:
        with ExitStack() as cleanup, users_code():
            options = RunOptions(job.folder, job.task_text, job.save_every, False, stop)
            run = run_experiment(job.experiment, backend, cleanup, options)
            job.conclude(run, backend)
    except RolecallError as error:
        return str(error)
    except KeyboardInterrupt:
        if not stop.is_set():
            raise
    return None


def _users_modules() -> list[ModuleType]:
    """Those that are not installed, and so may be missing on another machine."""
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and str(vars(module).get("__file__")).endswith(".py")
        and not _INSTALLED.search(str(module.__file__))
        and name == module.__name__
        and name.partition(".")[0] not in _EVERYWHERE
    ]


def packed(job: Job) -> bytes:
    """For another process, never for a file. The user's functions go whole, with all that they use."""
    with _packing, ExitStack() as cleanup:
        for module in _users_modules():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(job))
        except Exception as error:
            raise RolecallError(
                f"the task cannot be sent to another process ({error}): keep that object out of your "
                "functions, or run in one process with --workers 1"
            ) from None
