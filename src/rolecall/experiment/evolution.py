"""One run, a generation at a time: score the population, validate its best, breed."""

import json
import logging
import math
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.backend import Backend
from rolecall.engine.packed import Networks
from rolecall.errors import RolecallError
from rolecall.experiment.check import check_parts
from rolecall.experiment.history import Generation
from rolecall.experiment.methods import search_for
from rolecall.experiment.search_settings import Stage
from rolecall.experiment.settings import Experiment
from rolecall.experiment.training import row_means, train
from rolecall.network import Controller, Network
from rolecall.search import OpenAiEs
from rolecall.world import BaseTask
from rolecall.world.simulation import Simulation
from rolecall.world.trials import trials_for_each

_PATIENCE = 20  # generations

_log = logging.getLogger("rolecall")


class Validation(NamedTuple):
    fitness: float = math.nan
    success: float = math.nan
    worst: float = math.nan
    robot_steps: int = 0


def _text(array: NDArray[Any]) -> str:
    return array.tobytes().decode()


def _array(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


def _by_training(row: Generation) -> tuple[int, float]:
    """Fitness in an easier stage says nothing of a later one."""
    return row.stage, row.best


def _ready(task: BaseTask, backend: Backend) -> Simulation:
    simulation = Simulation(task, backend)
    for robots in simulation.task.robots:
        simulation.program_for(robots)
    return simulation


def _staged(simulation: Simulation, number: int, stage: Stage) -> Simulation:
    changes = stage.model_dump(include={"robots", "steps"}, exclude_none=True)
    try:
        return _ready(simulation.task.replace(**changes), simulation.backend)
    except RolecallError as error:
        raise RolecallError(f"with the robots and steps of search.curriculum.{number}: {error}") from None


def controller_of(
    experiment: Experiment, simulation: Simulation, networks: Networks, which: int
) -> Controller:
    program = simulation.program
    stored = experiment.stored(program.own_parts)
    network = Network.unpack(networks, which, list(program.inputs), list(program.outputs))
    changes = stored.get("task_changes", {})
    return Controller(network, stored["task"], program.own_parts, changes, live_task=experiment.task)


class Evolution:
    def __init__(self, experiment: Experiment, backend: Backend) -> None:
        self.experiment = experiment
        self.simulation = _ready(experiment.task, backend)
        stages = enumerate(experiment.search.curriculum)
        self._stages = [*(_staged(self.simulation, *stage) for stage in stages), self.simulation]
        program = self.simulation.program
        if program.own_parts:
            check_parts(self.simulation)
        self.stored = experiment.stored(program.own_parts)
        self.search = search_for(experiment.search, program, experiment.seed)
        self.history: list[Generation] = []
        self.between_generations = True  # false while the search and the history disagree
        self._stage, self._stage_age = 0, 0
        self._champion: Networks | None = None
        self._champion_rank = (False, -np.inf, -np.inf)
        self._fittest: Networks | None = None
        self._fittest_rank = (-1, -np.inf)

    @property
    def has_ended(self) -> bool:
        done = len(self.history)
        return done > 0 and self.experiment.search.has_ended(done, self.history[-1].validation_worst)

    def _rank(self, row: Generation) -> tuple[bool, float, float]:
        search = self.experiment.search
        rank: tuple[bool, float, float] = (False, *_by_training(row))
        if search.champion == "validation":
            rank = (search.meets_target(row.validation_worst), row.validation_success, row.validation_fitness)
        return rank if np.isfinite(rank).all() else (False, -np.inf, -np.inf)

    def _validate(self, simulation: Simulation, network: Networks) -> Validation:
        count, sizes = self.experiment.search.validation_trials, sorted(set(simulation.task.robots))
        trials = trials_for_each(count, sizes, seed=self.experiment.seed, purpose="validation")
        outcomes = simulation.run(network, trials)
        return Validation(
            float(row_means(outcomes.fitness)[0]),
            float(row_means(outcomes.success)[0]),
            float(row_means(outcomes.success.reshape(len(sizes), count)).min()),
            int(outcomes.robot_steps.sum()),
        )

    def _move_on(self, stage: Stage, validation_worst: float, number: int) -> None:
        self._stage_age += 1
        is_mastered = stage.until is not None and validation_worst >= stage.until
        if is_mastered or (self._stage_age >= stage.generations and not stage.restart):
            self._stage, self._stage_age = self._stage + 1, 0
        elif self._stage_age >= stage.generations:
            _log.info("Stage %d fell short of %g, so the search begins anew.", self._stage, stage.until)
            seed = int(np.random.SeedSequence([self.experiment.seed, number]).generate_state(1)[0])
            self.search = search_for(self.experiment.search, self.simulation.program, seed)
            self._stage, self._stage_age = 0, 0

    def step(self) -> Generation:
        began, number, networks = time.perf_counter(), len(self.history) + 1, self.search.ask()
        settings, simulation = self.experiment.search, self._stages[self._stage]
        training = train(simulation, networks, settings, self.experiment.seed, number)
        finite = np.isfinite(training.fitness)
        if not finite[training.fittest]:
            raise RolecallError(f"in generation {number}, every genome's fitness was NaN or infinite")
        if not finite.all() and not any(row.not_finite for row in self.history):
            _log.warning("Some genomes' fitness is NaN or infinite. They rank last; history.csv counts them.")
        fittest = networks.take([training.fittest])
        stage = settings.curriculum[self._stage] if self._stage < len(settings.curriculum) else None
        due = settings.validates(number)
        best = self.search.mean() if due and isinstance(self.search, OpenAiEs) else fittest
        validation = self._validate(self.simulation, best) if due else Validation()
        has_goal = stage is not None and stage.until is not None
        on_stage = self._validate(simulation, best) if due and has_goal else Validation()
        row = Generation(
            generation=number,
            population=networks.size,
            best=float(training.fitness[training.fittest]),
            mean=float(row_means(training.fitness[None, finite])[0]),
            validation_fitness=validation.fitness,
            validation_success=validation.success,
            validation_worst=validation.worst,
            stage=self._stage,
            species=self.search.species,
            hidden_nodes=len(networks.label) / networks.size - networks.outputs,
            links=len(networks.source) / networks.size,
            collisions=training.collisions,
            not_finite=int((~finite).sum()),
            robot_steps=training.robot_steps + validation.robot_steps + on_stage.robot_steps,
            seconds=0.0,
        )
        self.between_generations = False
        self.search.tell(training.merit)
        if stage:
            self._move_on(stage, on_stage.worst, number)
        if self._champion is None or self._rank(row) > self._champion_rank:
            self._champion = best if settings.champion == "validation" else fittest
            self._champion_rank = self._rank(row)
        if _by_training(row) > self._fittest_rank:
            self._fittest, self._fittest_rank = fittest, _by_training(row)
        self.history.append(row._replace(seconds=round(time.perf_counter() - began, 6)))
        self.between_generations = True
        if number == _PATIENCE and all(math.isclose(x.best, x.mean) for x in self.history):
            _log.warning(
                "In each of %d generations every genome had the same fitness, so the search has nothing to "
                "follow. Reward coming closer to the goal, or begin with an easier curriculum.",
                number,
            )
        return self.history[-1]

    def champion(self) -> Controller:
        assert self._champion is not None, "no generation has been scored"
        return controller_of(self.experiment, self.simulation, self._champion, 0)

    def fittest(self) -> Controller | None:
        """The papers' champion: the genome with the highest training fitness in any generation."""
        return self._fittest and controller_of(self.experiment, self.simulation, self._fittest, 0)

    def state(self) -> dict[str, NDArray[Any]]:
        return {
            "experiment": _array(json.dumps(self.stored)),
            "champion": _array(self.champion().to_json()),
            **({"fittest": _array(fittest.to_json())} if (fittest := self.fittest()) else {}),
            "stage": np.array([self._stage, self._stage_age], np.int64),
            "history": np.array(self.history, np.float64),
            **{f"search.{name}": array for name, array in self.search.state().items()},
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        self.search.restore({name[7:]: array for name, array in state.items() if name.startswith("search.")})
        self.history = [Generation.of(row) for row in state["history"]]
        self._stage, self._stage_age = map(int, state["stage"])
        if self._stage not in range(len(self._stages)):
            raise ValueError("it names a stage that the curriculum lacks")
        self._champion = self._network_in(state["champion"])
        self._champion_rank = max(map(self._rank, self.history))
        self._fittest = self._network_in(state["fittest"]) if "fittest" in state else None
        self._fittest_rank = max(map(_by_training, self.history))

    @staticmethod
    def _network_in(array: NDArray[Any]) -> Networks:
        return Controller.from_json(_text(array)).network.packed()


def stored_experiment(state: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    return dict(json.loads(_text(state["experiment"])))
