"""What replays, pictures and stress tests cost, in about a minute.

    python benchmarks/watching.py

Times are CPU seconds of the whole command. The page's frames need Playwright and Chromium.
"""

import functools
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from run import at_most, command, row

import rolecall as rc
from rolecall.network import Network
from rolecall.search.fixed.settings import NetworkSettings
from rolecall.search.fixed.topology import Topology

WHOLE_TRIALS = {"task.collisions": "ignore", "task.steps": 2000}
_PLAY = """async (frames) => {
  document.getElementById("speed").value = 120;  // so that every frame has a new step to draw
  document.getElementById("play").click();
  for (let k = 0; k < frames; k++) await new Promise(requestAnimationFrame);
  if (document.getElementById("play").ariaLabel !== "Pause") throw new Error("the trial ended too soon");
}"""


def dense_controller(path):
    """Ten recurrent hidden nodes with random weights, whose restless values compress badly."""
    scorer = rc.Scorer("lights-tworoleact")
    topology = Topology.dense(len(scorer.inputs), scorer.signed_outputs, NetworkSettings(10, recurrent=True))
    networks = topology.networks(np.random.default_rng(0).normal(0, 0.7, topology.size))
    network = Network.unpack(networks, 0, list(scorer.inputs), list(scorer.outputs))
    rc.Controller(network, {"kind": "lights"}).save(path)
    return path


def frame_cost(page_file, view, frames=200):
    """CPU milliseconds a frame: of the page's own thread, and of all the browser's processes."""
    with sync_playwright() as driver:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(
            viewport={"width": 1440, "height": 900}, reduced_motion="reduce", offline=True
        )
        page.goto(page_file.as_uri())
        page.locator("body[aria-busy=false]").wait_for()
        page.select_option("#network-view", view)
        own, whole = page.context.new_cdp_session(page), browser.new_browser_cdp_session()
        own.send("Performance.enable")

        def used():
            metrics = {x["name"]: x["value"] for x in own.send("Performance.getMetrics")["metrics"]}
            processes = whole.send("SystemInfo.getProcessInfo")["processInfo"]
            return np.array([metrics["ThreadTime"], sum(x["cpuTime"] for x in processes)])

        before = used()
        page.evaluate(_PLAY, frames)
        return 1000 * (used() - before) / frames


def watching():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dense = dense_controller(folder / "dense.json")
        watch = functools.partial(command, "watch", dense, "--robots", 10, "--out", settings=WHOLE_TRIALS)
        watch(folder / "warm.html")
        for suffix in ("html", "gif", "mp4"):
            out = folder / f"replay.{suffix}"
            seconds, megabytes = watch(out).cpu, out.stat().st_size / 1e6
            work = f"`watch` to .{suffix}: 10 robots, 2000 steps"
            if suffix == "html":
                yield at_most(work, f"{seconds:.1f} s", seconds, 3, " s")
                yield at_most("Its size", f"{megabytes:.2f} MB", megabytes, 2, " MB")
            else:
                yield row(work, f"{seconds:.1f} s, {megabytes:.1f} MB")
        crowd = WHOLE_TRIALS | {"task.start": {"x": [-1, 1], "y": [-1, 1]}}
        rc.watch(dense, robots=100, settings=crowd, out=folder / "crowd.html")
        for view in ("matrix", "graph"):
            own, whole = frame_cost(folder / "crowd.html", view)
            measured = f"{own:.1f} ms; {whole:.1f} ms with all of Chromium, without a GPU"
            yield at_most(f"A frame of 100 robots and 532 links as a {view}", measured, own, 16, " ms")
        for what in ("trails", "network", "task"):
            yield row(
                f"`draw {what}`", f"{command('draw', what, dense, '--out', folder / 'a.png').cpu:.1f} s"
            )
    for flags in ("", "--sweep loss=0,0.2,0.5", "--remove role", "--remove role --trials 5000"):
        words = "evaluate", "scripted-patrol", "--robots", 4, "--workers", 1, *flags.split()
        command(*words, "--trials", 1)
        yield row(
            f"`evaluate scripted-patrol --robots 4 {flags}".strip() + "`", f"{command(*words).cpu:.1f} s"
        )


if __name__ == "__main__":
    for found in watching():
        print("|", " | ".join(found), "|", flush=True)
