"""Two roles: all roam until one finds the light and says so. The others then stop, or back out.

Each robot signals how bright the light is, so the one deepest in the corridor is the loudest.
"""

from rolecall.tasks.scripted.steering import strongest, towards, wheels
from rolecall.world import Lanes, Senses, clip, where

TOO_CLOSE = 0.55  # another robot reads 0.63 at contact


def patrol(senses: Senses) -> dict[str, Lanes]:
    near, heard = senses["obstacle"], senses["loudest0"]
    light = strongest(senses["light0"])
    scout = light > heard
    moves = where(scout, light < 0.9, (heard == 0) | (light > 0))

    room = TOO_CLOSE - strongest([near[-1], near[0], near[1]])
    course = where(scout, 1, -1) * towards(senses["light0"])
    # Veering a little to the right makes a robot follow the walls, which lead into the corridor.
    roaming = near[-1] - near[1] + senses.random("veer", -0.33, 0.27)
    # Always turning the same way when blocked gets it out of corners.
    turn = where(room < 0.04, 0.1, course / 2 + roaming)
    return wheels(moves * clip(3 * room, 0, 1), moves * turn) | {"signal0": light}
