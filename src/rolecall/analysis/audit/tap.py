"""Trials in which listeners get other signals than those sent. Each robot's own signal is left alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rolecall.analysis.audit.flow import Heard, links_in
from rolecall.engine.control import index_parameter
from rolecall.engine.lanes import where
from rolecall.engine.layout import Field
from rolecall.engine.memory import load, store
from rolecall.engine.states import States
from rolecall.engine.trace import Phase
from rolecall.world.channels import Tap, signal_field, tap_field
from rolecall.world.program import Program
from rolecall.world.robots import Group, Robot
from rolecall.world.simulation import Simulation

Signals = NDArray[np.float32]  # the last axes are (trial, robot)


def _stand_in(channel: int) -> Field:
    """What others get for a robot's latest signal, and for the one that a delay makes due now."""
    return Field(f"stand-in {channel}", size=2)


def _exchange(robot: Robot, channel: int) -> None:
    signal, stand_in = signal_field(robot.task, channel), _stand_in(channel)
    tapped = load(tap_field(channel)) != Tap.OFF
    for k, age in enumerate(sorted({0, signal.size - 1})):
        row = index_parameter(age)
        first, second = load(signal, robot.position, row), load(stand_in, robot.position, k)
        store(signal, where(tapped, second, first), robot.position, row)
        store(stand_in, where(tapped, first, second), robot.position, k)


class _TappedProgram(Program):
    """While a part hears for one robot, all the other robots hold their stand-ins."""

    def _for_each(self, name: str, function: Callable[..., None], *arguments: object) -> Phase:
        phase = super()._for_each(name, function, *arguments)
        sources = {source for source, _ in links_in(phase)}
        channels = range(len(self.task.all_channels()))
        heard = [k for k in channels if Heard(signal_field(self.task, k)) in sources]
        if not heard:
            return phase

        def exchange(robot: Robot) -> None:
            for channel in heard:
                _exchange(robot, channel)

        def listen(robot: Robot) -> None:
            exchange(robot)
            function(robot, *arguments)
            exchange(robot)

        def tapped(group: Group) -> None:
            for action in exchange, listen, exchange:
                group.each(action)

        return self._phase(name, tapped)


class Tapped(Simulation):
    """A simulation of one group size. Until a trial's tap is set, it gives the plain one's bits."""

    def __init__(self, plain: Simulation, robots: int) -> None:
        plain.program_for(robots)
        super().__init__(plain.task.replace(disturbance=None), plain.backend, plain._script)
        self.program = _TappedProgram(self.task, robots, self._script)
        self._delays = [channel.delay for channel in self.task.all_channels()]
        for channel in range(len(self._delays)):  # even those that nothing hears
            self.program.layout.row(tap_field(channel))
            self.program.layout.row(_stand_in(channel))

    def program_for(self, robots: int) -> Program:
        return self.program

    def traced_for(self, robots: int) -> Program:
        return self.program

    def replace(self, states: States, channel: int, signals: ArrayLike, trials: Any = slice(None)) -> None:
        """From now on, listeners get these signals."""
        states[tap_field(channel)][trials] = Tap.REPLACED
        states[_stand_in(channel)][trials] = np.asarray(signals)[..., None]

    def silence(self, states: States, channel: int, trials: Any) -> None:
        self.replace(states, channel, 0.0, trials)
        states[tap_field(channel)][trials] = Tap.SILENCED

    def play(self, states: States, channel: int, signals: Callable[[Any], Signals], done: Any) -> None:
        """For one step, listeners get what they would if `signals(step)` had been sent in each step."""
        self.replace(states, channel, signals(done))
        if delay := self._delays[channel]:
            states[_stand_in(channel)][..., 1] = signals(np.maximum(done - delay, 0))
