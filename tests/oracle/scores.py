"""The papers' scores, as pure functions of what was recorded.

Records have one entry for each step that was scored, so they stop short before a collision;
`steps` is always the trial's full length. `distances[t][robot]` is the distance to a light,
`signals[t][robot]` is one channel, and `counts[t]` is the number of robots in the corridor.
`lights` is a list of `distances`, and `channels` a list of `signals`.
"""

from oracle.sensors import band


def mean(values):
    return sum(values) / len(values)


# Martins and Urbano


def bfc1(distances, steps, m=0.9):
    """Eq. 2."""
    return sum(max(0.0, m - min(row)) / m for row in distances) / steps


def bfc2(distances, steps, m=0.9):
    """Eq. 3."""
    return sum(mean([min(m, d) / m for d in sorted(row)[1:]]) for row in distances) / steps


def bf(distances, steps, m=0.9):
    """Eq. 1."""
    return 0.75 * bfc1(distances, steps, m) + 0.25 * bfc2(distances, steps, m)


def cfc(signals, steps):
    """Eq. 5."""
    return sum(sum(max(row) - signal for signal in row) / (len(row) - 1) for row in signals) / steps


def crf(distances, signals, steps, m=0.9):
    """Eq. 4."""
    return 0.8 * bf(distances, steps, m) + 0.2 * cfc(signals, steps)


def tcd(counts, distances, steps, reach=0.3):
    """Eq. 6 and 7, with the running floor that the text describes."""
    total = 0.0
    for count, row in zip(counts, distances, strict=True):
        closeness = max(0.0, reach - min(row)) / reach
        if count == 1:
            total += closeness
        elif count > 1:
            total = max(0.0, total - closeness)
    return total / steps


def tcd_light(distances, steps, k=0.3, zone=0.4):
    """Eq. 9 and 10."""
    return tcd([sum(d < zone for d in row) for row in distances], distances, steps, k)


def tcd_lights(lights, steps, k=0.3, zone=0.4):
    """Eq. 8."""
    return mean([tcd_light(distances, steps, k, zone) for distances in lights])


def cs(signals, steps):
    """Eq. 12."""
    thirds = 0
    for row in signals:
        bands = [band(signal) for signal in row]
        thirds += (bands.count(0) == 1) + (bands.count(1) == len(row) - 2) + (bands.count(2) == 1)
    return thirds / 3 / steps


def comm_one_role_act(behaviour, signals, steps):
    """Eq. 11, where `behaviour` is TCD_lights."""
    return 0.75 * behaviour + 0.25 * cs(signals, steps)


def sd(signals, steps):
    """Eq. 15, which is Eq. 5 on one channel."""
    return cfc(signals, steps)


def r(channels, steps):
    """The mean of R in Eq. 14: each channel has one loudest robot, and no robot leads twice."""
    total = 0
    for rows in zip(*channels, strict=True):
        unique = all(row.count(max(row)) == 1 for row in rows)
        leaders = {row.index(max(row)) for row in rows}
        total += unique and len(leaders) == len(rows)
    return total / steps


def cm(channels, steps):
    """Eq. 14."""
    return 0.75 * mean([sd(signals, steps) for signals in channels]) + 0.25 * r(channels, steps)


def comm_two_role_act(behaviour, channels, steps):
    """Eq. 13, where `behaviour` is TCD_lights."""
    return 0.75 * behaviour + 0.25 * cm(channels, steps)


def share_of_window(successes, steps, window):
    """The share of the last steps that succeeded; steps lost to a collision fail."""
    window = min(window, steps)
    return sum(successes[steps - window :]) / window


def patrol_success(counts, steps, window=100):
    """Section 3.3: exactly one robot in the corridor."""
    return share_of_window([count == 1 for count in counts], steps, window)


def lights_success(lights, steps, window=100, near=0.1, clear=0.3):
    """Section 4.1.1: at every light, one robot within `near` and no other closer than `clear`."""

    def held(row):
        closest, *rest = sorted(row)
        return closest <= near and all(d >= clear for d in rest)

    successes = [all(held(row) for row in rows) for rows in zip(*lights, strict=True)]
    return share_of_window(successes, steps, window)


# Chang and Worlanyo


def f_steps(arrival, steps):
    """Eq. 1; `arrival` is None for an agent that never arrived."""
    return 0.0 if arrival is None else (steps - arrival) / steps


def f_distance(gap, max_distance):
    """Eq. 2."""
    return (max_distance - gap) / max_distance


def coverage(visited, grid=25):
    return len(visited) / grid**2


def foraging(agents, steps, max_distance):
    """The team's fitness; an agent is (step of arrival, final gap to the food, coverage)."""
    return mean(
        [
            mean([f_steps(arrival, steps), f_distance(gap, max_distance), covered])
            for arrival, gap, covered in agents
        ]
    )
