"""The present moment of one trial, as an image or in a window."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from rolecall.engine.states import States
from rolecall.report.animation import Camera
from rolecall.report.clips import Clip
from rolecall.report.scenery import landmarks_of, roles_at
from rolecall.world import BaseTask
from rolecall.world.channels import signal_field
from rolecall.world.program import Program
from rolecall.world.scene import STEPS_DONE
from rolecall.world.state import COS, SIN, X, Y

_WIDTH, _SHADES = 640, 256


class LiveView:
    """Robots look as they do in a GIF."""

    def __init__(self, settings: BaseTask, program: Program) -> None:
        self._settings, self._program = settings, program
        self._size: tuple[int, int] | None = None
        self._shown: Any = None

    def image(self, states: States) -> NDArray[np.uint8]:
        """Every image has the first one's size, though the view follows robots that no walls hold."""
        frame = Image.fromarray(Camera([self._clip(states)], shades=_SHADES, width=_WIDTH).frame(0)[..., :3])
        self._size = self._size or frame.size
        return np.array(ImageOps.pad(frame, self._size, color="white"))

    def show(self, states: States, seconds: float) -> None:
        from matplotlib import pyplot

        if self._shown is None:
            figure = pyplot.figure(facecolor="white")
            axes = figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self._shown = axes.imshow(self.image(states))
            if figure.canvas.required_interactive_framework:
                figure.show()
            else:
                logging.getLogger("rolecall").warning('No window can open here: use render_mode="rgb_array".')
        figure = self._shown.figure
        if figure.canvas.required_interactive_framework and pyplot.fignum_exists(figure.number):
            self._shown.set_data(self.image(states))
            figure.canvas.draw()
            figure.canvas.start_event_loop(seconds)

    def close(self) -> None:
        if self._shown is not None:
            from matplotlib import pyplot

            pyplot.close(self._shown.figure)

    def _clip(self, states: States) -> Clip:
        """The first trial, as a clip of one frame."""
        program, task = self._program, self._program.task
        x, y, cos, sin = (states[field][:1, :, 0] for field in (X, Y, COS, SIN))
        items = {name: states[item.field()][0] for name, item in program.scene.items.items()}
        landmarks, channels = landmarks_of(program, self._settings, items), range(len(task.all_channels()))
        signals = {f"signal.{k}": states[signal_field(task, k)][:1, :, 0] for k in channels}
        caption = f"step {states[STEPS_DONE][0, 0]}"
        return Clip(
            task, 0, caption, landmarks, x, y, np.arctan2(sin, cos), roles_at(landmarks, x, y), signals
        )
