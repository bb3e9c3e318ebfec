"""Scoring batches of networks, so that an outside optimiser can drive the engine."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rolecall.engine.packed import Networks
from rolecall.errors import RolecallError
from rolecall.experiment.check import check_parts
from rolecall.experiment.devices import backend_for
from rolecall.experiment.evaluation import Sample
from rolecall.experiment.sources import Source, experiment_from
from rolecall.network import Controller, Network
from rolecall.world.simulation import Outcomes, Simulation
from rolecall.world.trials import trials_for_each


class Scorer:
    """A task made ready to score any number of networks at once."""

    def __init__(
        self,
        task: Source,
        *,
        settings: Mapping[str, Any] | None = None,
        workers: int | None = None,
        device: str = "cpu",
    ) -> None:
        self._experiment = experiment_from(task).changed(settings or {})
        self._simulation = Simulation(self._experiment.task, backend_for(device, workers))
        program = self._simulation.program
        if program.own_parts:
            check_parts(self._simulation)
        self.inputs, self.outputs = tuple(program.inputs), tuple(program.outputs)
        self.signed_outputs = tuple(program.outputs.values())

    def __call__(
        self,
        networks: Sequence[Network],
        *,
        trials: int = 16,
        seed: int = 0,
        robots: int | Iterable[int] | None = None,
    ) -> Outcomes:
        sample = Sample.parse({"robots": robots, "trials": trials, "seed": seed})
        sizes = list(dict.fromkeys(sample.robots or self._simulation.task.robots))
        batch = Networks.joined([network.packed() for network in networks])
        if (batch.inputs, batch.outputs) != (len(self.inputs), len(self.outputs)):
            raise RolecallError("the networks' inputs and outputs are not the task's")
        return self._simulation.run(
            batch, trials_for_each(sample.trials, sizes, seed=sample.seed, purpose="outside")
        )

    def controller(self, network: Network) -> Controller:
        program, experiment = self._simulation.program, self._experiment
        stored = experiment.stored(program.own_parts)
        named = network.replace(inputs=self.inputs, outputs=self.outputs)
        changes = stored.get("task_changes", {})
        return Controller(named, stored["task"], program.own_parts, changes, live_task=experiment.task)
