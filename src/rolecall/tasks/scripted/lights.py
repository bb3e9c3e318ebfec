"""Three roles: each light is auctioned on its own channel, in every step, and the nearest robot wins it.

A winner drives to its light, which only raises its bid. The others stay where they are.
"""

from rolecall.tasks.scripted.steering import strongest, towards, wheels
from rolecall.world import Lanes, Memory, Senses, where

CLOSENESS = Memory("closeness", size=2)  # to each light, with the noise averaged out


def lights(senses: Senses) -> dict[str, Lanes]:
    bids, wins = [], []
    for k in range(2):
        senses[CLOSENESS, k] += 0.2 * (strongest(senses[f"light{k}"]) - senses[CLOSENESS, k])
        bids.append(senses[CLOSENESS, k] ** 4)  # the power spreads the bids wider than their noise
        wins.append((bids[k] > senses[f"loudest{k}"]) & (senses.step > 20))
    bids[1] = where(wins[0], 0, bids[1])  # one light is enough

    course = where(wins[0], towards(senses["light0"]), towards(senses["light1"]))
    arrived = where(wins[0], senses[CLOSENESS, 0], senses[CLOSENESS, 1]) > 0.97
    goes = (wins[0] | wins[1]) & ~arrived
    near = senses["obstacle"]
    blocked = strongest([near[-1], near[0], near[1]]) > 0
    forward = where(blocked | (abs(course) > 0.5), 0, 0.7)
    turn = where(blocked, -towards(near), course / 2)
    return wheels(goes * forward, goes * turn) | {"signal0": bids[0], "signal1": bids[1]}
