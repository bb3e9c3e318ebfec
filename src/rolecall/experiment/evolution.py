"""One run, a generation at a time: score the population, validate its best, breed."""

import json
import logging
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.backend import Backend
from rolecall.engine.packed import Networks
from rolecall.errors import RolecallError
from rolecall.experiment.check import check_parts
from rolecall.experiment.settings import Experiment
from rolecall.network import Controller, Network
from rolecall.search import Neat, Search
from rolecall.world.simulation import Simulation
from rolecall.world.trials import draw_trials, trials_for_each

_log = logging.getLogger("rolecall")


class Generation(NamedTuple):
    """A row of history.csv."""

    generation: int
    population: int
    best: float
    mean: float
    validation_fitness: float  # of this generation's best
    validation_success: float
    species: int
    hidden_nodes: float  # means over the population
    links: float
    collisions: float  # share of the trials
    not_finite: int  # genomes whose fitness was NaN or infinite
    robot_steps: int
    seconds: float


def _text(array: NDArray[Any]) -> str:
    return array.tobytes().decode()


def _array(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


class Evolution:
    def __init__(self, experiment: Experiment, backend: Backend) -> None:
        self.experiment = experiment
        self.simulation = Simulation(experiment.task, backend)
        task, program, search = self.simulation.task, self.simulation.program, experiment.search
        for robots in task.robots:
            self.simulation.program_for(robots)
        if program.own_parts:
            check_parts(self.simulation)
        self.stored = experiment.stored(program.own_parts)
        self.search: Search = Neat(
            len(program.inputs),
            len(program.outputs),
            population=search.population,
            settings=search.neat,
            seed=experiment.seed,
            signed_outputs=list(program.outputs.values()),
        )
        sizes = sorted(set(task.robots))
        self._validation = trials_for_each(
            search.validation_trials, sizes, seed=experiment.seed, purpose="validation"
        )
        self.history: list[Generation] = []
        self.between_generations = True  # false while the search and the history disagree
        self._champion: Networks | None = None
        self._champion_rank = (-np.inf, -np.inf)
        self._fittest: Networks | None = None
        self._best_fitness = -np.inf

    def _rank(self, row: Generation) -> tuple[float, float]:
        by_training = self.experiment.search.champion == "training"
        rank = (row.best, 0.0) if by_training else (row.validation_success, row.validation_fitness)
        return rank if np.isfinite(rank).all() else (-np.inf, -np.inf)

    def step(self) -> Generation:
        began, number, networks = time.perf_counter(), len(self.history) + 1, self.search.ask()
        sizes, seed = self.simulation.task.robots, self.experiment.seed
        trials = draw_trials(
            self.experiment.search.trials, sizes, seed=seed, purpose="training", number=number
        )
        training = self.simulation.run(networks, trials)
        fitness = _mean(training.fitness)
        finite = np.isfinite(fitness)
        if not finite.any():
            raise RolecallError(f"in generation {number}, every genome's fitness was NaN or infinite")
        if not finite.all() and not any(row.not_finite for row in self.history):
            _log.warning("Some genomes' fitness is NaN or infinite. They rank last; history.csv counts them.")
        fitness[~finite] = np.nan
        best = networks.take([int(np.nanargmax(fitness))])
        validation = self.simulation.run(best, self._validation)
        row = Generation(
            generation=number,
            population=networks.size,
            best=float(np.nanmax(fitness)),
            mean=float(_mean(fitness[None, finite])[0]),
            validation_fitness=float(_mean(validation.fitness)[0]),
            validation_success=float(_mean(validation.success)[0]),
            species=self.search.species,
            hidden_nodes=len(networks.label) / networks.size - networks.outputs,
            links=len(networks.source) / networks.size,
            collisions=float(training.collided.mean()),
            not_finite=int((~finite).sum()),
            robot_steps=int(training.robot_steps.sum() + validation.robot_steps.sum()),
            seconds=0.0,
        )
        self.between_generations = False
        self.search.tell(fitness)
        if self._champion is None or self._rank(row) > self._champion_rank:
            self._champion, self._champion_rank = best, self._rank(row)
        if row.best > self._best_fitness:
            self._fittest, self._best_fitness = best, row.best
        self.history.append(row._replace(seconds=round(time.perf_counter() - began, 6)))
        self.between_generations = True
        return self.history[-1]

    def champion(self) -> Controller:
        assert self._champion is not None, "no generation has been scored"
        return self._controller(self._champion)

    def fittest(self) -> Controller | None:
        """The papers' champion: the genome with the highest training fitness in any generation."""
        return self._fittest and self._controller(self._fittest)

    def _controller(self, networks: Networks) -> Controller:
        program = self.simulation.program
        network = Network.unpack(networks, 0, list(program.inputs), list(program.outputs))
        changes = self.stored.get("task_changes", {})
        return Controller(
            network, self.stored["task"], program.own_parts, changes, live_task=self.experiment.task
        )

    def state(self) -> dict[str, NDArray[Any]]:
        return {
            "experiment": _array(json.dumps(self.stored)),
            "champion": _array(self.champion().to_json()),
            **({"fittest": _array(fittest.to_json())} if (fittest := self.fittest()) else {}),
            "history": np.array(self.history, np.float64),
            **{f"search.{name}": array for name, array in self.search.state().items()},
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        self.search.restore({name[7:]: array for name, array in state.items() if name.startswith("search.")})
        types = Generation.__annotations__.values()
        self.history = [
            Generation(*(kind(value) for kind, value in zip(types, row, strict=True)))
            for row in state["history"]
        ]
        self._champion = Controller.from_json(_text(state["champion"])).network.packed()
        self._champion_rank = max(map(self._rank, self.history))
        if "fittest" in state:
            self._fittest = Controller.from_json(_text(state["fittest"])).network.packed()
        self._best_fitness = max(row.best for row in self.history)


def stored_experiment(state: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    return dict(json.loads(_text(state["experiment"])))


def _mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Row means, summed in order: NumPy's own order of summing may change with the processor."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.cumsum(values, axis=1)[:, -1] / values.shape[1])
