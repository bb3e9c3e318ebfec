"""How far apart two genomes are."""

from rolecall.engine.cache import helper
from rolecall.search.neat.genome import NODE, Genes, innovation
from rolecall.search.neat.rules import Rules


@helper
def distance(first: Genes, second: Genes, inputs: int, rules: Rules, limit: float) -> float:
    """Stanley and Miikkulainen's Eq. 1, with c1 = c2. It may stop once it has reached the limit."""
    if rules.distance_by_kind:
        return _distance_by_kind(first, second, rules)
    ours = theirs = links = nodes = 0  # the last two count matches
    lone_links, difference = 0, 0.0
    while ours < len(first) and theirs < len(second):
        gene, match = first[ours], second[theirs]
        ahead = innovation(gene.target, gene.source) - innovation(match.target, match.source)
        if ahead == 0:
            if gene.source == NODE:
                nodes += 1
            else:
                links += 1
                difference += abs(gene.value - match.value)
            ours += 1
            theirs += 1
            continue
        lone_links += (gene.source if ahead < 0 else match.source) != NODE
        if not rules.normalise_distance and rules.unmatched_cost * lone_links >= limit:
            return limit
        ours += ahead < 0
        theirs += ahead > 0
    if rules.count_nodes:  # and the inputs, which every genome has and none stores
        one, two, matched = inputs + len(first), inputs + len(second), inputs + nodes + links
    else:
        one, two, matched = _count_links(first), _count_links(second), links
    genes = max(one, two, 1) if rules.normalise_distance else 1
    unmatched = one + two - 2 * matched
    return rules.unmatched_cost * unmatched / genes + rules.weight_cost * difference / max(matched, 1)


@helper
def _distance_by_kind(first: Genes, second: Genes, rules: Rules) -> float:
    """neat-python's: for nodes and for links, the genes' differences over the larger genome's count."""
    ours = theirs = nodes = links = 0  # the last two count matches
    of_nodes = of_links = 0.0
    while ours < len(first) and theirs < len(second):
        gene, match = first[ours], second[theirs]
        ahead = innovation(gene.target, gene.source) - innovation(match.target, match.source)
        if ahead == 0 and gene.source == NODE:
            nodes += 1
            of_nodes += abs(gene.value - match.value) + (gene.activation != match.activation)
        elif ahead == 0:
            links += 1
            of_links += abs(gene.value - match.value) + (gene.enabled != match.enabled)
        ours += ahead <= 0
        theirs += ahead >= 0
    one, two = _count_links(first), _count_links(second)
    return _mean_cost(of_links, links, one, two, rules) + _mean_cost(
        of_nodes, nodes, len(first) - one, len(second) - two, rules
    )


@helper
def _mean_cost(difference: float, matched: int, one: int, two: int, rules: Rules) -> float:
    return (rules.weight_cost * difference + rules.unmatched_cost * (one + two - 2 * matched)) / max(
        one, two, 1
    )


@helper
def _count_links(genome: Genes) -> int:
    count = 0
    for index in range(len(genome)):
        count += genome[index].source != NODE
    return count
