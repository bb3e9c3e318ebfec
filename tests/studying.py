"""Small studies, and waiting for processes."""

import time

from running import SMALL, contents, history

FILE = """
base = "patrol-tcd-4"
runs = 2
seed = 5
task.steps = 60

[search]
generations = 4
population = 24
trials = 3
validation_trials = 4

[conditions.deaf]
task.hearing = false

[conditions."other task"]
base = "lights-tworoleact"
search.method = "es"
"""
_SHORT = SMALL | {"search.generations": 4}
# What `evolve` is given for each of that study's runs.
RUNS = {
    f"{name}/seed-{seed}": (preset, _SHORT | changes, seed)
    for name, preset, changes in [
        ("deaf", "patrol-tcd-4", {"task.hearing": False}),
        ("other task", "lights-tworoleact", {"search.method": "es"}),
    ]
    for seed in (5, 6)
}

# A script with no main guard, whose task has a neighbour's function and a class of its own.
NEIGHBOUR = """
def spread(group):
    return group.mean(lambda robot: robot.signal())
"""
TASK = """
import rolecall as rc
import neighbour

class Drift(rc.BaseSensor):
    gain: float = 0.5

    def read(self, robot):
        return self.gain * robot.signal()

def loud(group, bonus=0.0):
    return neighbour.spread(group) + bonus

print("loading")
task = rc.Task(
    start=rc.Box(x=(-0.5, 0.5), y=(-0.5, 0.5)), robots=3, steps=20,
    sensors=[rc.Loudest(), Drift()], actuators=[rc.Signal()], fitness=rc.Average(loud),
)
search = {"method": "neat", "population": 16, "trials": 2, "validation_trials": 2, "generations": 3}
"""


def write_task(folder, ending=""):
    folder.mkdir(exist_ok=True)
    (folder / "neighbour.py").write_text(NEIGHBOUR)
    (folder / "mine.py").write_text(TASK + ending)
    return folder / "mine.py"


def assert_same_runs(study, alone, names=RUNS):
    for name in names:
        assert contents(study / name) == contents(alone / name), name
        assert (study / name / "fittest.json").read_bytes() == (alone / name / "fittest.json").read_bytes()


def saved(folder):
    """How many generations a run has on disk."""
    return len(history(folder)) if (folder / "history.csv").exists() else 0


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found
