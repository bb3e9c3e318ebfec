"""One picture of a run: its fitness curve, its champion's success, and the robots' trails."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator

from rolecall.experiment.evaluation import SATISFACTORY, Result
from rolecall.experiment.evolution import Generation
from rolecall.experiment.subjects import Subject
from rolecall.world import Box, Item
from rolecall.world.recording import Recording, record
from rolecall.world.simulation import Simulation
from rolecall.world.trials import trials_for_each

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#666666")
_LIGHT = "#F0C808"
_TRAILS = 3


def _curves(axes: Axes, history: Sequence[Generation]) -> None:
    lines = {
        "best": "best in training",
        "validation_fitness": "the same genome in validation",
        "mean": "mean",
    }
    for (column, label), colour in zip(lines.items(), COLOURS, strict=False):
        values = [getattr(row, column) for row in history]
        axes.plot(
            range(1, len(history) + 1),
            values,
            color=colour,
            lw=1,
            label=label,
            marker="." * (len(values) < 30),
        )
    axes.set(xlabel="Generation", title="Fitness")
    axes.legend(frameon=False)


def _success(axes: Axes, results: Sequence[Result], has_measure: bool) -> None:
    sizes, scores, low, high = np.array([result[:4] for result in results]).T
    axes.errorbar(sizes, scores, (scores - low, high - scores), color=COLOURS[0], marker="o", capsize=3)
    axes.set(
        xlabel="Robots", title=f"The champion's {'success' if has_measure else 'fitness'}, with 95% intervals"
    )
    if has_measure and 0 <= low.min() <= high.max() <= 1:
        axes.axhline(SATISFACTORY, color=COLOURS[-1], ls=":")
        axes.set_ylim(-0.03, 1.03)


def draw_trails(axes: Axes, simulation: Simulation, recording: Recording, trial: int) -> None:
    task, robots = simulation.task, recording.x.shape[2]
    axes.add_collection(LineCollection(list(task.arena.segments().reshape(-1, 2, 2)), colors="black"))
    for place in simulation.program_for(robots).scene.places:
        if isinstance(place, Box):
            size = place.x[1] - place.x[0], place.y[1] - place.y[0]
            axes.add_patch(Rectangle((place.x[0], place.y[0]), *size, color=_LIGHT, alpha=0.15, lw=0))
            continue
        x, y = (
            recording.items[place.name][trial]
            if isinstance(place, Item)
            else (dict(place)["x"], dict(place)["y"])
        )
        if radius := getattr(place, "radius", 0):
            axes.add_patch(Circle((x, y), radius, color=_LIGHT, alpha=0.4, lw=0))
        else:
            axes.plot(x, y, "*", color=_LIGHT, markersize=16, markeredgecolor="black", markeredgewidth=0.5)
    for robot in range(robots):
        xs, ys, colour = (
            recording.x[:, trial, robot],
            recording.y[:, trial, robot],
            COLOURS[robot % len(COLOURS)],
        )
        axes.plot(xs, ys, color=colour, lw=0.7, alpha=0.7)
        axes.add_patch(Circle((xs[-1], ys[-1]), task.radius, fc=colour, ec="black", lw=0.5, zorder=3))
    ending = (
        f", collision in step {recording.steps[trial]}"
        if recording.collided[trial] and task.collisions == "end"
        else ""
    )
    axes.set_title(f"{robots} robots: score {recording.success[trial]:.2f}{ending}", fontsize="medium")
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()
    axes.set_axis_off()


def summary_picture(history: Sequence[Generation], results: Sequence[Result], subject: Subject) -> bytes:
    """A PNG. Its trails are those of the first test trials, whatever their outcome."""
    simulation = subject.simulation
    figure = Figure(figsize=(12, 7), layout="constrained")
    above, below = figure.subfigures(2, 1, height_ratios=(3, 2))
    curves, success = above.subplots(1, 2)
    _curves(curves, history)
    _success(success, results, simulation.task.success is not None)
    for axes in (curves, success):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
    robots = max(simulation.task.robots)
    recording = record(
        simulation, subject.networks, trials_for_each(_TRAILS, [robots], seed=0, purpose="test").keys, robots
    )
    for trial, axes in enumerate(below.subplots(1, _TRAILS)):
        draw_trails(axes, simulation, recording, trial)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
