"""The arena in Matplotlib, as stills and animations share it."""

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, Rectangle

from rolecall.report.clips import Clip
from rolecall.report.colours import LIGHT
from rolecall.report.scenery import Landmark

INK = "#1C2230"
_FLOOR = "#F3F5F9"
_MARGIN = 0.02  # of the longer side


def _draw_landmark(axes: Axes, at: Landmark) -> None:
    if at.shape == "box":
        corner, size = (at.x - at.half_width, at.y - at.half_height), (2 * at.half_width, 2 * at.half_height)
        axes.add_patch(Rectangle(corner, *size, color=at.colour, alpha=0.18, lw=0))
    elif at.shape == "disc":
        axes.add_patch(Circle((at.x, at.y), at.half_width, color=at.colour, alpha=0.3, lw=0))
    else:
        for share in (0.4, 0.6):  # a glow, which still shows while a robot stands on the point
            axes.add_patch(
                Circle((at.x, at.y), share * at.half_width, color=LIGHT, alpha=0.3, lw=0, zorder=1.2)
            )
        axes.plot(at.x, at.y, "*", color=LIGHT, markersize=16, mec=INK, mew=0.5, zorder=1.5)


def draw_scenery(axes: Axes, clip: Clip) -> None:
    """Everything but the robots, on axes that have room for the whole trial."""
    arena = clip.task.arena
    for box in arena.boxes:
        size = box.x[1] - box.x[0], box.y[1] - box.y[0]
        axes.add_patch(Rectangle((box.x[0], box.y[0]), *size, color=_FLOOR, lw=0))
    for landmark in clip.landmarks:
        _draw_landmark(axes, landmark)
    walls = list(arena.segments().reshape(-1, 2, 2))
    axes.add_collection(LineCollection(walls, colors=INK, linewidths=2, capstyle="round"))
    left, right, bottom, top = clip.bounds(clip.steps)
    margin = _MARGIN * max(right - left, top - bottom)
    axes.set(xlim=(left - margin, right + margin), ylim=(bottom - margin, top + margin), aspect="equal")
    axes.set_axis_off()
