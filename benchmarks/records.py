"""The tables of docs/records.md.

python benchmarks/records.py champions    every size of every record, on 1,000 trials each
python benchmarks/records.py crowds       three roles at equal density
python benchmarks/records.py minute       the time to a result, which needs two idle cores
"""

import math
import statistics
import sys
import tempfile

from run import command, on_cores

import rolecall as rc

TEST = {"trials": 1000, "seed": 2027}
SIZES = {
    "two-roles": range(2, 21),
    "three-roles": range(2, 21),
    "three-roles-one-channel": range(2, 21),
    "four-roles": range(3, 21),
}
IN_A_MINUTE = {"two-roles": range(2, 11), "three-roles": range(2, 13)}
SEEDS = range(1000, 1010)  # no recipe was tuned on these


def champions():
    scores = {
        name: rc.evaluate(name, robots=x, **TEST).set_index("robots").score for name, x in SIZES.items()
    }
    print("| Robots |", " | ".join(f"`{name}`" for name in scores), "|")
    for size in range(2, 21):
        print(f"| {size} |", " | ".join(f"{x[size]:.3f}" if size in x else "" for x in scores.values()), "|")


def crowds():
    """The density is that of 20 robots in the paper's start area. The lights stay 0.4 m beyond it."""
    for robots in (20, 30, 40, 60, 80, 100):
        x = round(min(0.3 * math.sqrt(robots / 20), 0.5), 3)  # any wider, and the lights are out of earshot
        y = round(0.09 * robots / 20 / x, 3)
        wider = {"task.start.x": [-x, x], "task.start.y": [-y, y], "task.light_distance": x + 0.4}
        row = rc.evaluate("three-roles", robots=robots, settings=wider, **TEST).iloc[0]
        print(f"| {robots} | ±{x} by ±{y} | {row.score:.3f} | {row.collisions:.0%} |", flush=True)


def minute():
    for name, sizes in IN_A_MINUTE.items():
        seconds, worst = [], []
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as out, on_cores(2):
                seconds.append(command("evolve", name, "--seed", seed, "--out", out).wall)
                worst.append(rc.evaluate(out, robots=sizes, **TEST).score.min())
            print(
                f"{name}, seed {seed}: {seconds[-1]:.0f} s, {worst[-1]:.3f} at the hardest size", flush=True
            )
        passed = sum(time <= 60 and score >= 0.8 for time, score in zip(seconds, worst, strict=True))
        times = f"{statistics.median(seconds):.0f} s ({min(seconds):.0f} to {max(seconds):.0f})"
        print(
            f"| `{name}` | {passed} of {len(SEEDS)} | {times} | {statistics.median(worst):.2f} |", flush=True
        )


if __name__ == "__main__":
    {"champions": champions, "crowds": crowds, "minute": minute}[sys.argv[1]]()
