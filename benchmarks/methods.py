"""NEAT, OpenAI-ES, CMA-ES, the genetic algorithm and random search on equal budgets of robot-steps.

python benchmarks/methods.py TASK FILE.csv adds the runs that the file lacks, and prints the comparison.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import cma
import pandas as pd
from scipy.stats import mannwhitneyu, trim_mean

import rolecall as rc
from rolecall.experiment.training import sizes_of_generation
from rolecall.search.ranks import ranks


class Contest(NamedTuple):
    budget: float  # robot-steps of training
    training: dict
    first_sizes: list  # for the first quarter of the budget
    sizes: list
    tested: range


CONTESTS = {
    "two-roles": Contest(4e8, {"task.steps": 500}, [2, 3, 4, 6, 8, 10], [2, 3, 4, 6, 8, 10], range(2, 11)),
    "three-roles": Contest(7e8, {}, [2, 3, 4], [2, 3, 4, 6, 8, 12], range(2, 13)),
}
METHODS = "es", "cma", "neat", "ga", "random"
TRIALS = 4  # for each of a generation's two sizes
CHECKS = 10  # validations in a run, among which its champion is chosen


class Cma:
    def __init__(self, topology, seed):
        options = {"popsize": 64, "seed": seed + 1, "verbose": -9}
        self._topology, self._search = topology, cma.CMAEvolutionStrategy(topology.weights, 0.2, options)

    def ask(self):
        self._weights = self._search.ask()
        return self._topology.networks(self._weights)

    def tell(self, merit):
        self._search.tell(self._weights, list(-merit))

    def mean(self):
        return self._topology.networks(self._search.mean)


def search_for(method, score, seed):
    if method == "neat":
        return rc.Neat(len(score.inputs), len(score.outputs), seed=seed)
    if method == "es":
        return rc.OpenAiEs(score.topology, population=64, settings=rc.EsSettings(0.2, 0.04), seed=seed)
    fixed = {"cma": Cma, "ga": rc.GeneticAlgorithm, "random": rc.RandomSearch}
    return fixed[method](score.topology, seed=seed)


def run(task, method, seed):
    contest, began = CONTESTS[task], time.process_time()
    score, judge = rc.Scorer(task, settings=contest.training, workers=1), rc.Scorer(task, workers=1)
    search, spent, generation, candidates = search_for(method, score, seed), 0, 0, []
    while len(candidates) < CHECKS:
        generation += 1
        sizes = contest.first_sizes if spent < contest.budget / 4 else contest.sizes
        networks, key = search.ask(), seed * 10**6 + generation
        outcomes = score(networks, trials=TRIALS, seed=key, robots=sizes_of_generation(sizes, 2, generation))
        fitness = outcomes.fitness.reshape(networks.size, 2, TRIALS).mean(axis=2)
        spent += int(outcomes.robot_steps.sum())
        if spent >= contest.budget * (len(candidates) + 1) / CHECKS:
            best = search.mean() if hasattr(search, "mean") else networks.take([fitness.sum(axis=1).argmax()])
            validation = judge(best, trials=32, seed=seed * 10**6, robots=contest.sizes)
            candidates.append((validation.success.mean(), validation.fitness.mean(), best))
        # NEAT gives out offspring in proportion to fitness, so it keeps the scale that it is made for.
        search.tell(fitness.mean(axis=1) if method == "neat" else ranks(fitness[:, 0]) + ranks(fitness[:, 1]))
    champion = judge.controller(max(candidates, key=lambda candidate: candidate[:2])[2])
    scores = rc.evaluate(champion, robots=contest.tested, trials=200, workers=1).score
    return {
        "task": task,
        "method": method,
        "seed": seed,
        "generations": generation,
        "success": round(scores.mean(), 4),
        "worst": round(scores.min(), 4),
        "cpu_seconds": round(time.process_time() - began, 1),
    }


def comparison(runs):
    es = runs.success[runs.method == "es"]
    return runs.groupby("method", sort=False).agg(
        runs=("success", "size"),
        iqm=("success", lambda x: trim_mean(x, 0.25)),
        lowest=("success", "min"),
        highest=("success", "max"),
        passing=("worst", lambda x: (x >= 0.8).sum()),
        a12_of_es=("success", lambda x: mannwhitneyu(es, x).statistic / len(es) / len(x)),
        p=("success", lambda x: mannwhitneyu(es, x).pvalue),
        cpu_seconds=("cpu_seconds", "median"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=CONTESTS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    given = parser.parse_args()
    for seed in range(given.runs):
        for method in METHODS:
            done = pd.read_csv(given.file).to_dict("records") if given.file.exists() else []
            if (given.task, method, seed) not in {(x["task"], x["method"], x["seed"]) for x in done}:
                pd.DataFrame([*done, run(given.task, method, seed)]).to_csv(given.file, index=False)
    print(comparison(pd.read_csv(given.file).query("task == @given.task")).to_string(float_format="%.3g"))


if __name__ == "__main__":
    main()
