"""Foraging: bounce off the walls until some agent calls from the food, then head for its call."""

from rolecall.world import Lanes, Memory, Senses, maximum, where

TURNING = Memory("turning")  # steps left of a turn away from a wall


def forage(senses: Senses) -> dict[str, Lanes]:
    senses[TURNING] = where(senses["stall"], senses.random("bounce", 5, 16), maximum(senses[TURNING] - 1, 0))
    bouncing = senses[TURNING] > 0

    front_right, front_left, rear_left, rear_right = senses["quadrants0"]
    homing = (front_left - front_right) / 2 + rear_left - rear_right
    return {
        "translate": where(bouncing, 0, 1),
        "rotate": where(bouncing, 1, homing),
        "signal0": senses["food_reached"],
    }
