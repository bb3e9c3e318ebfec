"""Putting robots where a test wants them, and reading back what the engine made of it."""

import numpy as np

import rolecall.world as rc
from rolecall.engine.cpu import Cpu
from rolecall.engine.eager import NumPy
from rolecall.engine.layout import Field, Kind, Layout
from rolecall.engine.memory import load, store
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.world.channels import signal_field
from rolecall.world.simulation import Simulation
from rolecall.world.state import COS, SIN, X, Y
from rolecall.world.trials import draw_trials


def keys(count, seed=0):
    return draw_trials(count, [1], seed=seed, purpose="test").keys


def plain_task(**changes):
    """An open plane without noise or collisions, for tests of one part at a time."""
    defaults = {
        "start": rc.Box((-1, 1), (-1, 1)),
        "robots": 2,
        "steps": 10,
        "sensors": [rc.OwnSignal()],
        "fitness": lambda group: 0.0,
        "noise": 0,
        "collisions": "ignore",
    }
    return rc.Task(**defaults | changes)


def stand_still(senses):
    return {"left": 0.5, "right": 0.5}


class Stage:
    """Some trials of a task, of which any part of a step can be run alone."""

    def __init__(self, task, trials, robots, *, script=None, backend=None, seed=0):
        self.simulation = Simulation(task, backend or Cpu(workers=1), script)
        self.task = self.simulation.task
        self.program = self.simulation.program_for(robots)
        self.states = self.simulation.start(keys(trials, seed), robots, keep_scratch=True)

    @classmethod
    def at(cls, task, poses, **options):
        """One trial for each list of poses."""
        stage = cls(task, *np.shape(poses)[:2], **options)
        stage.place(poses)
        return stage

    def place(self, poses):
        x, y, heading = np.moveaxis(np.asarray(poses, float), -1, 0)
        for field, values in ((X, x), (Y, y), (COS, np.cos(heading)), (SIN, np.sin(heading))):
            self.states[field][..., 0] = values

    def poses(self):
        """(trials, robots, 3)"""
        x, y, cos, sin = (self.states[field][..., 0].astype(float) for field in (X, Y, COS, SIN))
        return np.stack([x, y, np.arctan2(sin, cos)], axis=-1)

    def signal(self, channel=0):
        """A writable (trials, robots) view of the latest signals."""
        return self.states[signal_field(self.task, channel)][..., 0]

    def signals(self):
        """(trials, robots, channels)"""
        signals = [self.signal(channel) for channel in range(len(self.task.all_channels()))]
        return np.moveaxis(np.reshape(signals, (len(signals), len(self.states), self.states.robots)), 0, -1)

    def memory(self, memory, *, per_robot=True):
        return self.states[memory.field(per_robot=per_robot)]

    def readings(self):
        """(trials, robots, inputs), as last sensed."""
        return np.stack([self.states[field][..., row] for field, row in self.program.inputs.values()], -1)

    def outputs(self):
        return self.states[self.program.commands]

    def _run(self, phases, steps=1):
        self.simulation.backend.advance(phases, self.states, None, steps)

    def sense(self):
        self._run(self.program.sense)
        return self.readings()

    def act(self, outputs):
        self.outputs()[:] = outputs
        self._run(self.program.act)

    def judge(self, steps=1):
        """Test for collisions, score, and move the clock on, with the robots standing where they are."""
        self._run(self.program.judge, steps)

    def advance(self, steps=1, networks=None):
        self.simulation.advance(self.states, networks, steps)

    def score(self, role="fitness"):
        return self.simulation.scores(self.states, role)[0]

    def components(self):
        return self.simulation.scores(self.states, "fitness")[1]


def compute(function, *arguments):
    """A function of lane values, applied to arrays. Both back ends run it, and must give the same bits."""
    arguments = np.broadcast_arrays(*map(np.atleast_1d, arguments))
    kinds = [Kind.INT if values.dtype.kind == "i" else Kind.FLOAT for values in arguments]
    given = [Field(f"argument {k}", kind=kind) for k, kind in enumerate(kinds)]
    found = set()

    def body():
        value = function(*map(load, given))
        found.add(field := Field("result", kind=Kind.FLOAT if value.kind == Kind.FLOAT else Kind.INT))
        store(field, value)

    layout, results = Layout(), []
    phase = Phase("compute", body, layout, 1)
    for backend in Cpu(workers=1), NumPy():
        states = States.zeros(layout, len(arguments[0]), 1)
        for field, values in zip(given, arguments, strict=True):
            states[field][:, 0, 0] = values
        backend.advance([phase], states, None, 1)
        results.append(states[next(iter(found))][:, 0, 0].copy())
    # IEEE 754 leaves the bits of a NaN open.
    compiled, eager = (np.where(values != values, -1, values.view(np.int32)) for values in results)
    np.testing.assert_array_equal(compiled, eager, "the back ends disagree")
    return results[0]


def assert_close(found, expected, tolerance=1e-6, note=""):
    np.testing.assert_allclose(found, np.asarray(expected, float), rtol=0, atol=tolerance, err_msg=note)


def assert_same_bits(found, expected):
    """Two `States` are equal in all that they hold. Room for further neurons does not count."""
    np.testing.assert_array_equal(found.trial, expected.trial)
    np.testing.assert_array_equal(found.robot, expected.robot)
    nodes = max(found.neurons.shape[2], expected.neurons.shape[2])
    padded = [np.pad(x.neurons, [(0, 0), (0, 0), (0, nodes - x.neurons.shape[2])]) for x in (found, expected)]
    np.testing.assert_array_equal(*padded)
