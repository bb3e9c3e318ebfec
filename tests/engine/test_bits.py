"""A trial's bits depend on its key and its network, and on nothing else."""

import numpy as np
import pytest
from staging import Stage, assert_same_bits, keys, plain_task, stand_still
from topologies import pack, tangle

import rolecall.world as rc
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.engine.layout import Status
from rolecall.tasks import Forage, Lights, Patrol
from rolecall.world.simulation import Simulation
from rolecall.world.trials import draw_trials

STEPS, TRIALS = 120, 90
TASKS = {
    "patrol": Patrol(steps=STEPS, window=30, robots=7, fitness="crf", clearance=0.06),
    "patrol with rays": Patrol(steps=STEPS, window=30, robots=2, obstacles=rc.Obstacles(0.2, "rays")),
    "two channels": Lights(steps=STEPS, window=30, signal_reward=True, channel=rc.Channel(loss=0.2, delay=2)),
    "bands": Lights(steps=STEPS, window=30, robots=5, channels=1, hearing="bands", signal_reward=True),
    "forage": Forage(steps=STEPS, size=280, robots=2),
    "forage, fixed signals": Forage(steps=STEPS, size=280, robots=3, signals="fixed"),
}


class Batch:
    """Trials of unrelated networks, of 0 to 100 hidden nodes, and how they end in one plain run."""

    def __init__(self, task):
        self.task, rng = task, np.random.default_rng(0)
        self.simulation = Simulation(task, Cpu(workers=1))
        shape = len(self.simulation.program.inputs), len(self.simulation.program.outputs)
        sizes = [0, 100, *rng.integers(0, 12, 23), *rng.integers(12, 100, 5)]
        self.networks = pack([tangle(rng, *shape, hidden) for hidden in sizes], *shape)
        self.start = self.simulation.start(keys(TRIALS), *task.robots)
        self.start.network[:] = np.arange(TRIALS) // 3
        self.end = self.run(np.arange(TRIALS))

    def run(self, chosen, calls=(STEPS,), backend=None):
        states, phases = self.start.take(chosen), self.simulation.program.step
        for steps in calls:
            (backend or Cpu(workers=1)).advance(phases, states, self.networks, steps)
        return states


@pytest.fixture(scope="module", params=TASKS.values(), ids=TASKS)
def batch(request):
    batch = Batch(request.param)
    # Some trials end early, so that lanes are packed again on the way.
    assert (batch.run(np.arange(TRIALS), [STEPS - 20]).status == Status.RUNNING).sum() in range(3, TRIALS - 2)
    assert batch.end.neurons.any()
    return batch


def test_shuffled_across_lanes(batch):
    order = np.random.default_rng(1).permutation(TRIALS)
    assert_same_bits(batch.run(order), batch.end.take(order))


def test_alone_with_only_its_own_network(batch):
    for trial in range(0, TRIALS, 2):
        states = batch.start.take([trial])
        networks = batch.networks.take(states.network)
        states.network[:] = 0
        batch.simulation.advance(states, networks, STEPS)
        assert_same_bits(states, batch.end.take([trial]))


def test_in_mid_trial_as_well_as_at_the_end(batch):
    order = np.random.default_rng(1).permutation(TRIALS)
    plain, shuffled = batch.start.take(np.arange(TRIALS)), batch.start.take(order)
    for _ in range(40):
        for states in plain, shuffled:
            batch.simulation.advance(states, batch.networks, 1)
        assert_same_bits(shuffled, plain.take(order))


@pytest.mark.parametrize("workers", [2, 5])
def test_on_any_number_of_workers(batch, workers):
    assert_same_bits(batch.run(np.arange(TRIALS), backend=Cpu(workers)), batch.end)


def test_in_many_calls_and_past_the_end(batch):
    assert_same_bits(batch.run(np.arange(TRIALS), calls=[1, 0, 1, 2, 33, 64, 500, 5]), batch.end)


def test_numpy_gives_the_compiled_bits(batch):
    """Whole trials of three steps, so that the start and every score are covered too."""
    task, ends = batch.task.replace(steps=3), []
    for backend in Cpu(workers=1), NumPy():
        simulation = Simulation(task, backend)
        ends.append(states := simulation.start(keys(5), *task.robots, keep_scratch=True))
        states.network[:] = [0, 2, 2, 3, 4]
        simulation.advance(states, batch.networks, 3)
    assert Status.FINISHED in ends[0].status
    assert_same_bits(*ends)


def test_a_trial_after_others_equals_the_trial_alone(batch):
    """`run` draws the starts, reuses its lanes, and mixes group sizes."""
    trials = draw_trials(8, [2, 3], seed=0, purpose="test")
    together = batch.simulation.run(batch.networks, trials)
    assert len(np.unique(together.robot_steps)) > 5
    for network, trial in [(0, 7), (1, 3), (29, 0), (17, 5)]:
        fresh = Simulation(batch.task, Cpu(workers=1))
        alone = fresh.run(batch.networks.take([network]), trials._make(part[[trial]] for part in trials))
        for name in "fitness", "success", "collided", "robot_steps":
            assert getattr(alone, name).item() == getattr(together, name)[network, trial]


DEADLINE = rc.Memory("deadline", start=(1, 10), whole=True)
CALLS = rc.Memory("calls")


def run_to_deadlines(fitness):
    """Trials that share a vector, and end at different steps."""
    task = plain_task(fitness=fitness, ends=lambda group: group.step >= group[DEADLINE])
    stage = Stage(task, 16, 2, script=stand_still)
    stage.advance(10)
    assert len(np.unique(stage.memory(DEADLINE, per_robot=False))) > 3
    return stage


def test_a_final_term_writes_nothing_when_only_a_neighbour_has_finished():
    def count_calls(group):
        group[CALLS] += 1
        return group[CALLS]

    assert run_to_deadlines(rc.Final(count_calls)).score().tolist() == [1] * 16


def test_a_final_term_cannot_fail_when_only_a_neighbour_has_finished():
    def valid_only_at_the_end(group):
        return rc.lookup([7.0], group[DEADLINE] - group.step)

    assert run_to_deadlines(rc.Final(valid_only_at_the_end)).score().tolist() == [7] * 16
