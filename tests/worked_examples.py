"""Worked examples of the papers' scores, as plain data. docs/model.md describes the scores.

Each table maps a case's name to its inputs and expected values. `steps` is the trial's full length.
Records hold one entry for each step that was scored, so a collision in step k leaves k - 1 entries:
`distances[t][robot]` to the light, `signals[t][robot]`, `counts[t]` of robots in the corridor,
`lights[light][t][robot]` of distances and `channels[channel][t][robot]` of signals. The distances
to two lights need not fit one layout in the plane. Expected values are exact unless a comment says otherwise.
"""

import math
from fractions import Fraction

# Martins and Urbano


def _table_1(robots, printed, recomputed):
    return {
        "steps": 1,
        "distances": [[0, 0.25] + [0.75] * (robots - 2)],
        "signals": [[1] + [0] * (robots - 1)],
        "printed": printed,
        "recomputed": recomputed,
    }


# By number of robots: (BFC1, BFC2, BF, CFC, CRF) to the paper's two decimals, and recomputed to six.
TABLE_1 = {
    2: _table_1(2, (1, 0.28, 0.82, 1, 0.86), (1, 0.277778, 0.819444, 1, 0.855556)),
    4: _table_1(4, (1, 0.65, 0.91, 1, 0.93), (1, 0.648148, 0.912037, 1, 0.929630)),
    6: _table_1(6, (1, 0.72, 0.93, 1, 0.94), (1, 0.722222, 0.930556, 1, 0.944444)),
    10: _table_1(10, (1, 0.77, 0.94, 1, 0.95), (1, 0.771605, 0.942901, 1, 0.954321)),
}


# Eq. 1 to 5, with M = 0.9.
BF_AND_CRF = {
    "Table 1, N=2": {
        "steps": 1,
        "distances": [[0, 0.25]],
        "signals": [[1, 0]],
        "bfc1": 1,
        "bfc2": Fraction(5, 18),
        "bf": Fraction(59, 72),
        "cfc": 1,
        "crf": Fraction(77, 90),
    },
    "Table 1, N=4": {
        "steps": 1,
        "distances": [[0, 0.25, 0.75, 0.75]],
        "signals": [[1, 0, 0, 0]],
        "bfc1": 1,
        "bfc2": Fraction(35, 54),
        "bf": Fraction(197, 216),
        "cfc": 1,
        "crf": Fraction(251, 270),
    },
    "tie for closest, tie for loudest, cap at M": {
        "steps": 1,
        "distances": [[0.45, 0.45, 1.0]],
        "signals": [[1, 1, 0]],
        "bfc1": Fraction(1, 2),
        "bfc2": Fraction(3, 4),
        "bf": Fraction(9, 16),
        "cfc": Fraction(1, 2),
        "crf": Fraction(11, 20),
    },
    "leader swaps; equal signals in step 2": {
        "steps": 2,
        "distances": [[0.3, 0.9], [0.6, 0]],
        "signals": [[0.8, 0.2], [0.5, 0.5]],
        "bfc1": Fraction(5, 6),
        "bfc2": Fraction(5, 6),
        "bf": Fraction(5, 6),
        "cfc": Fraction(3, 10),
        "crf": Fraction(109, 150),
    },
    "all beyond M, all silent": {
        "steps": 1,
        "distances": [[0.95, 1.0]],
        "signals": [[0, 0]],
        "bfc1": 0,
        "bfc2": 1,
        "bf": Fraction(1, 4),
        "cfc": 0,
        "crf": Fraction(1, 5),
    },
    "collision in step 3 of 4 (2 steps scored)": {
        "steps": 4,
        "distances": [[0, 0.9], [0, 0.9]],
        "signals": [[1, 0], [1, 0]],
        "bfc1": Fraction(1, 2),
        "bfc2": Fraction(1, 2),
        "bf": Fraction(1, 2),
        "cfc": Fraction(1, 2),
        "crf": Fraction(1, 2),
    },
}


# Eq. 6 and 7, with Range = 0.3. `closest[t]` is the closest robot's distance to the light. The cases tell
# the running floor from a floor on each term and from one on the final sum.
TCD = {
    "approach": {"steps": 4, "counts": [0, 1, 1, 1], "closest": [0.6, 0.35, 0.15, 0], "tcd": Fraction(3, 8)},
    "the clamp matters": {
        "steps": 4,
        "counts": [1, 2, 2, 1],
        "closest": [0.15, 0, 0, 0.06],
        "tcd": Fraction(1, 5),
    },
    "same steps, other order": {"steps": 4, "counts": [1, 1, 2, 2], "closest": [0.15, 0.06, 0, 0], "tcd": 0},
    "partial penalty; r=3 costs the same as r=2": {
        "steps": 4,
        "counts": [1, 1, 3, 2],
        "closest": [0, 0, 0.15, 0.15],
        "tcd": Fraction(1, 4),
    },
    "two in the corridor, out of range: no penalty": {
        "steps": 2,
        "counts": [1, 2],
        "closest": [0, 0.35],
        "tcd": Fraction(1, 2),
    },
    "collision in step 3 of 10": {"steps": 10, "counts": [1, 1], "closest": [0, 0], "tcd": Fraction(1, 5)},
}


def patrol_centres(count, closest):
    """Three centres in the two-role arena that realise one step of a TCD case. Bodies may overlap."""
    leaders = max(1, count)
    return [(0.4 - closest, 0.0)] * leaders + [(-0.5, 0.0)] * (3 - leaders)


# Eq. 8 to 10, with K = 0.3 and zones of 0.4. Each light has a floor of its own.
TCD_LIGHTS = {
    "2 robots, perfect": {"steps": 1, "lights": [[[0, 1.4]], [[1.4, 0]]], "each": [1, 1], "tcd_lights": 1},
    "left crowded, right half way": {
        "steps": 1,
        "lights": [[[0.06, 0.35, 1.25]], [[1.34, 1.05, 0.15]]],
        "each": [0, Fraction(1, 2)],
        "tcd_lights": Fraction(1, 4),
    },
    "second robot at exactly 0.40 is not counted": {
        "steps": 1,
        "lights": [[[0.15, 0.4]], [[1.25, 1.0]]],
        "each": [Fraction(1, 2), 0],
        "tcd_lights": Fraction(1, 4),
    },
    "clamp then recover": {
        "steps": 3,
        "lights": [
            [[0, 0.2, 1.4], [0, 0.2, 1.4], [0, 0.7, 1.4]],
            [[1.4, 1.2, 0], [1.4, 1.2, 0], [1.4, 0.7, 0]],
        ],
        "each": [Fraction(1, 3), 1],
        "tcd_lights": Fraction(2, 3),
    },
    "collision in step 2 of 4": {
        "steps": 4,
        "lights": [[[0, 1.25]], [[1.4, 0.15]]],
        "each": [Fraction(1, 4), Fraction(1, 8)],
        "tcd_lights": Fraction(3, 16),
    },
}

# The value of TCD_lights that `comm` assumes in the next two tables.
BEHAVIOUR = Fraction(1, 2)


# Eq. 11 and 12.
ONE_ROLE_ACT = {
    "perfect": {"steps": 1, "signals": [[0.1, 0.5, 0.5, 0.9]], "cs": 1, "comm": Fraction(5, 8)},
    "edges: 1/3 is middle, 2/3 and 1 are high": {
        "steps": 2,
        "signals": [[0, 1 / 3, 1 / 3, 2 / 3], [0, 0.5, 2 / 3, 1]],
        "cs": Fraction(2, 3),
        "comm": Fraction(13, 24),
    },
    "all middle": {"steps": 1, "signals": [[0.5, 0.5, 0.5, 0.5]], "cs": 0, "comm": Fraction(3, 8)},
    "two low, two middle": {
        "steps": 1,
        "signals": [[0, 0, 0.5, 0.5]],
        "cs": Fraction(1, 3),
        "comm": Fraction(11, 24),
    },
    "2 robots, split": {"steps": 1, "signals": [[0, 1]], "cs": 1, "comm": Fraction(5, 8)},
    "2 robots, both low: the middle band's third is free": {
        "steps": 1,
        "signals": [[0, 0]],
        "cs": Fraction(1, 3),
        "comm": Fraction(11, 24),
    },
    "collision in step 2 of 4": {
        "steps": 4,
        "signals": [[0.1, 0.5, 0.5, 0.9]],
        "cs": Fraction(1, 4),
        "comm": Fraction(7, 16),
    },
}


# Eq. 13 to 15. `r` is the mean of R over the trial.
TWO_ROLE_ACT = {
    "perfect": {
        "steps": 1,
        "channels": [[[1, 0, 0, 0]], [[0, 1, 0, 0]]],
        "sd": [1, 1],
        "r": 1,
        "cm": 1,
        "comm": Fraction(5, 8),
    },
    "one robot tops both": {
        "steps": 1,
        "channels": [[[1, 0, 0, 0]], [[1, 0, 0, 0]]],
        "sd": [1, 1],
        "r": 0,
        "cm": Fraction(3, 4),
        "comm": Fraction(9, 16),
    },
    "all tied": {
        "steps": 1,
        "channels": [[[1, 1, 1, 1]], [[1, 1, 1, 1]]],
        "sd": [0, 0],
        "r": 0,
        "cm": 0,
        "comm": Fraction(3, 8),
    },
    "a tie on the first channel earns no R": {
        "steps": 1,
        "channels": [[[1, 1, 0]], [[0, 0, 1]]],
        "sd": [Fraction(1, 2), 1],
        "r": 0,
        "cm": Fraction(9, 16),
        "comm": Fraction(33, 64),
    },
    "2 robots, graded": {
        "steps": 2,
        "channels": [[[0.9, 0.1], [0.6, 0.4]], [[0.2, 0.7], [0.8, 0.3]]],
        "sd": [Fraction(1, 2), Fraction(1, 2)],
        "r": Fraction(1, 2),
        "cm": Fraction(1, 2),
        "comm": Fraction(1, 2),
    },
    "collision in step 2 of 4": {
        "steps": 4,
        "channels": [[[1, 0]], [[0, 1]]],
        "sd": [Fraction(1, 4), Fraction(1, 4)],
        "r": Fraction(1, 4),
        "cm": Fraction(1, 4),
        "comm": Fraction(7, 16),
    },
}


# The two-role post-evaluation, over the last 100 steps.
PATROL_SUCCESS = {
    "exactly satisfactory": {
        "steps": 2000,
        "counts": [1] * 1900 + [2] * 20 + [1] * 80,
        "success": Fraction(4, 5),
    },
    "late arrival; distance to light is irrelevant": {
        "steps": 2000,
        "counts": [0] * 1950 + [1] * 50,
        "success": Fraction(1, 2),
    },
    "collision in step 1931": {"steps": 2000, "counts": [1] * 1930, "success": Fraction(3, 10)},
    "collision in step 500": {"steps": 2000, "counts": [1] * 499, "success": 0},
}


# The three-role post-evaluation, over the last 100 steps.
LIGHTS_SUCCESS = {
    "2 robots, 0.10 is inclusive": {
        "steps": 400,
        "lights": [[[0.1, 1.3]] * 400, [[1.3, 0.1]] * 400],
        "success": 1,
    },
    "third robot at exactly 0.30 is allowed": {
        "steps": 400,
        "lights": [[[0.05, 1.35, 0.3]] * 400, [[1.35, 0.05, 1.1]] * 400],
        "success": 1,
    },
    "third robot at 0.29": {
        "steps": 400,
        "lights": [[[0.05, 1.35, 0.29]] * 400, [[1.35, 0.05, 1.11]] * 400],
        "success": 0,
    },
    "one robot at 0.11: no partial credit": {
        "steps": 400,
        "lights": [[[0.05, 1.29]] * 400, [[1.35, 0.11]] * 400],
        "success": 0,
    },
    "first case, collision in step 341": {
        "steps": 400,
        "lights": [[[0.1, 1.3]] * 340, [[1.3, 0.1]] * 340],
        "success": Fraction(2, 5),
    },
}


# Chang and Worlanyo

FORAGING_STEPS = 1500
FORAGING_MAX_DISTANCE = math.sqrt(2) * 500


# An agent is (step of arrival or None, final distance to the food, coverage). All to six decimals.
# The last two cases test the formulas alone: no agent starts on the food, or has a gap after arrival.
FORAGING = {
    "mixed": {
        "agents": [(300, 0, 0.1), (750, 0, 0.2), (None, 353.553391, 0.3)],
        "f_steps": [0.8, 0.5, 0],
        "f_distance": [1.0, 1.0, 0.5],
        "fitness": 0.488889,
    },
    "nobody arrives or moves": {
        "agents": [(None, 176.776695, 0), (None, 353.553391, 0), (None, 707.106781, 0)],
        "f_steps": [0, 0, 0],
        "f_distance": [0.75, 0.5, 0.0],
        "fitness": 0.138889,
    },
    "2 agents: spawned on food; arrives at the last step": {
        "agents": [(0, 0, 0), (1500, 0, 0.5)],
        "f_steps": [1.0, 0.0],
        "f_distance": [1.0, 1.0],
        "fitness": 0.583333,
    },
    "as mixed, but arrived agents keep a centre distance of 90": {
        "agents": [(300, 90, 0.1), (750, 90, 0.2), (None, 353.553391, 0.3)],
        "f_steps": [0.8, 0.5, 0],
        "f_distance": [0.872721, 0.872721, 0.5],
        "fitness": 0.460605,
    },
}

# Figures 2 to 4: each agent's pose, and whose frequency it hears in quadrants 0 to 3.
QUADRANTS = {
    "red": {"pose": (250, 300, math.pi / 2), "hears": (None, None, "purple", "blue")},
    "blue": {"pose": (300, 150, math.pi), "hears": ("purple", None, None, None)},
    "purple": {"pose": (200, 200, math.pi / 2), "hears": ("red", None, None, "blue")},
}
