"""The tap changes what others hear, and nothing else."""

import numpy as np
import pytest
from audit.planted import BATTERY, PLANTED, TASK

import rolecall as rc
from rolecall.analysis.audit.tap import Tapped
from rolecall.engine.cpu import Cpu
from rolecall.world.recording import record
from rolecall.world.simulation import Simulation
from rolecall.world.state import X
from rolecall.world.trials import draw_trials

KEYS = draw_trials(20, [3], seed=0, purpose="test").keys
NETWORK = PLANTED["communicating"].network.packed()


@pytest.mark.parametrize("channel", [rc.Channel(), rc.Channel(delay=3, loss=0.3, range=0.4)])
def test_a_trial_that_hears_its_own_recording_repeats_to_the_bit(channel):
    plain = Simulation(TASK.replace(channels=[channel]), Cpu(1))
    tapped, truth = Tapped(plain, 3), record(plain, NETWORK, KEYS, 3)
    assert np.array_equal(record(tapped, NETWORK, KEYS, 3).readings, truth.readings)

    def ends_at(signals):
        states = tapped.start(KEYS, 3)
        for done in range(TASK.steps):
            tapped.play(states, 0, lambda step: signals[step, :, :, 0], done)
            tapped.advance(states, NETWORK, 1)
        return states[X][..., 0]

    assert np.array_equal(ends_at(truth.signals), truth.x[-1])
    assert not np.array_equal(ends_at(np.roll(truth.signals, 1, axis=0)), truth.x[-1])


def test_listeners_get_the_stand_ins_and_keep_their_own_signal():
    def both(robot):
        return {"own": robot.signal(), "others": robot.others.total(lambda other: other.signal())}

    def tells(senses):
        return [0.5, 0.5, senses["battery"]]

    task = TASK.replace(noise=0, sensors=[rc.Recall(BATTERY), rc.Sensor(both, bounds=(0, 2)), rc.Bands()])
    tapped = Tapped(Simulation(task, Cpu(1), tells), 3)
    states = tapped.start(KEYS[:3], 3, keep_scratch=True)
    tapped.replace(states, 0, [0.125, 0.25, 0.5], 1)
    tapped.silence(states, 0, 2)
    tapped.advance(states, None, 3)
    read = {name: states[field][..., row] for name, (field, row) in tapped.program.inputs.items()}
    assert np.array_equal(read["both.own"], read["battery"])
    assert read["both.others"][0] == pytest.approx(read["battery"][0].sum() - read["battery"][0])
    assert read["both.others"][1:].tolist() == [[0.75, 0.625, 0.375], [0, 0, 0]]
    assert read["bands0.middle"][1].tolist() == [1, 1, 0]
    assert read["bands0.low"][1:].tolist() == [[1, 1, 1], [0, 0, 0]]  # silence is not a signal of 0


def test_results_do_not_depend_on_threads_or_the_device():
    def audit(**options):
        return rc.audit(PLANTED["communicating"], **options).to_dict()

    assert audit(trials=40, workers=1) == audit(trials=40, workers=2)
    brief = {"trials": 8, "settings": {"task.steps": 3}}
    assert audit(**brief, device="numpy") == audit(**brief, workers=1)
