"""The audit's verdicts on planted controllers, its false alarms, and its time.

python benchmarks/audit.py [planted] [false_alarms] [speed] [--repeats 200] [--controllers NAME ...]
"""

import argparse
import runpy
import tempfile
from pathlib import Path

import numpy as np

import rolecall as rc
from rolecall.analysis.audit.evidence import LEVEL
from rolecall.analysis.audit.findings import VERDICTS

KNOWN = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "audit" / "planted.py"))


def counts(controller, repeats):
    """How often each verdict is yes, then all four, and then two single tests before any other condition."""
    audits = (rc.audit(controller, seed=seed, workers=1) for seed in range(repeats))
    fired = [
        [getattr(x, name).verdict for name in VERDICTS]
        + [x.verdict, x.signalling.channels[0].p <= LEVEL, x.useful.channels[0].under("replay").p <= LEVEL]
        for x in audits
    ]
    return [str(count) for count in np.sum(fired, axis=0)]


def planted(args):
    yield f"Yes, of {args.repeats // 10} seeds", *map(str.capitalize, VERDICTS), "All four"
    for name, controller in KNOWN["PLANTED"].items():
        yield name, *counts(controller, args.repeats // 10)[:5]


def false_alarms(args):
    yield (
        f"Yes, of {args.repeats} seeds",
        *map(str.capitalize, VERDICTS),
        "All four",
        "Signalling's p",
        "Replay's p",
    )
    for name, controller in KNOWN["UNRELATED"].items():
        yield name, *counts(controller, args.repeats)


def speed(args):
    from run import command

    yield "Work", "Wall, s", "CPU, s", "Memory, MB"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "audit.html")
        for name in args.controllers:
            command("audit", name, "--trials", 8)  # compiles
            for flags in [], ["--out", page], ["--robots", 10, "--trials", 400]:
                wall, cpu, megabytes = command("audit", name, *flags)
                work = " ".join([name, *map(str, flags)]).replace(str(page), page.name)
                yield work, f"{wall:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}"


def main():
    sections = {x.__name__: x for x in (planted, false_alarms, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of: {', '.join(sections)}")
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--controllers", nargs="+", default=["two-roles", "three-roles", "forage"])
    args = parser.parse_args()
    for name in args.sections or sections:
        for cells in sections[name](args):
            print(f"| {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
