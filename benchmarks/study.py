"""How well a study uses the cores, and what it costs beyond its runs.

    python benchmarks/study.py

It needs Linux and an otherwise idle machine with two cores.
"""

import tempfile
import time

from run import at_least, command, on_cores, row

import rolecall as rc

PRESET, RUNS, GENERATIONS = "lights-tworoleact", 4, 400


def studies():
    length = {"search.generations": GENERATIONS}
    with tempfile.TemporaryDirectory() as out:
        command("study", PRESET, "--runs", 1, "--out", f"{out}/warm", settings={"search.generations": 2})
        words = "study", PRESET, "--runs", RUNS, "--workers"
        one, two = (command(*words, count, "--out", f"{out}/{count}", settings=length) for count in (1, 2))
        began = time.perf_counter()
        rc.evolve_many(PRESET, seeds=range(RUNS), generations=GENERATIONS, out=f"{out}/many", progress=False)
        many = time.perf_counter() - began
        work, gain = f"A study of {RUNS} three-role runs of {GENERATIONS} generations", one.wall / two.wall
        yield at_least(f"{work}, on two cores", f"{two.wall:.1f} s, **{gain:.2f}x** one core", gain, 1.8)
        yield row(
            "Its CPU time, with a process for each core", f"{two.cpu / one.cpu:.2f}x that of one process"
        )
        yield row("The same runs through `evolve_many`", f"{many:.1f} s")
        whole = command("study", "forage-paper", "--out", f"{out}/forage")
        again = command("study", "forage-paper", "--out", f"{out}/forage")
        yield row(
            "`study forage-paper`, 90 runs", f"{whole.wall:.1f} s; {again.wall:.1f} s once it is finished"
        )
        dry = command("study", "two-role-paper", "--out", f"{out}/dry", "--dry-run")
        yield row("`study two-role-paper --dry-run`", f"{dry.wall:.1f} s")


if __name__ == "__main__":
    with on_cores(2):
        for cells in studies():
            print(*cells, sep="  |  ", flush=True)
