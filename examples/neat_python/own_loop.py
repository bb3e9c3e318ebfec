"""neat-python breeds, and Rolecall scores each generation in one call. It needs `pip install neat-python`."""

from pathlib import Path

import neat

import rolecall as rc

GENERATIONS = 100

classes = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
config = neat.Config(*classes, Path(__file__).with_name("patrol.cfg"))
population = neat.Population(config)
population.add_reporter(neat.StdOutReporter(show_species_detail=False))

scorer = rc.NeatPythonScorer("patrol-tcd-4", trials=15)
winner = population.run(scorer, GENERATIONS)

print(rc.evaluate(scorer.controller(winner, config), robots=4))
