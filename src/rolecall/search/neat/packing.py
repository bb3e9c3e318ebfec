"""From genomes to the networks that the engine runs."""

import numpy as np

from rolecall.engine.cache import compiled, helper
from rolecall.engine.packed import Activation, Networks
from rolecall.search.neat.genome import NODE, Flags, Genes, Genomes, Indices, genome_at, innovation, locate
from rolecall.search.neat.rules import Rules

_TANH, _LOGISTIC = int(Activation.TANH), int(Activation.LOGISTIC)
_UNUSED = -1


def pack(genomes: Genomes, inputs: int, signed_outputs: Flags, rules: Rules) -> Networks:
    """The genomes' networks, without disabled links or nodes that cannot reach an output."""
    most_nodes = np.count_nonzero(genomes.genes["source"] == NODE)
    most_links = len(genomes.genes) - most_nodes
    room = Networks(
        inputs=inputs,
        outputs=len(signed_outputs),
        node_start=np.zeros(genomes.size + 1, np.int32),
        label=np.empty(most_nodes, np.int32),
        activation=np.empty(most_nodes, np.int32),
        bias=np.empty(most_nodes, np.float32),
        response=np.empty(most_nodes, np.float32),
        link_start=np.zeros(most_nodes + 1, np.int32),
        source=np.empty(most_links, np.int32),
        weight=np.empty(most_links, np.float32),
        delayed=np.empty(most_links, np.bool_),
    )
    _pack(genomes, signed_outputs, rules, room, np.empty((4, genomes.lengths.max()), np.int64))
    nodes = room.node_start[-1]
    links = room.link_start[nodes]
    return room._replace(
        link_start=room.link_start[: nodes + 1],
        **{name: getattr(room, name)[:nodes] for name in ("label", "activation", "bias", "response")},
        **{name: getattr(room, name)[:links] for name in ("source", "weight", "delayed")},
    )


@compiled
def _pack(genomes: Genomes, signed_outputs: Flags, rules: Rules, room: Networks, scratch: Indices) -> None:
    # Within a genome, a node goes by the index of its gene.
    origin, height, order, position = scratch[0], scratch[1], scratch[2], scratch[3]
    inputs, first_hidden = room.inputs, room.inputs + room.outputs
    for index in range(len(genomes.start) - 1):
        genome, first = genome_at(genomes, index), room.node_start[index]
        count = _find_nodes(genome, inputs, first_hidden, order, origin, height)
        _measure_heights(genome, inputs, order[:count], origin, height)
        count = _sort_nodes(genome, first_hidden, order[:count], height)
        _write_links(genome, order[:count], origin, position, rules, room, first)
        _write_nodes(genome, order[:count], signed_outputs, rules, room, first)
        room.node_start[index + 1] = first + count


@helper
def _find_nodes(
    genome: Genes, inputs: int, first_hidden: int, nodes: Indices, origin: Indices, height: Indices
) -> int:
    """List and count the nodes, note where each link between two of them starts, and seed the heights."""
    count = 0
    for index in range(len(genome)):
        gene = genome[index]
        if gene.source == NODE:
            nodes[count] = index
            height[index] = 0 if gene.target < first_hidden else _UNUSED
            count += 1
        elif gene.source >= inputs:
            origin[index] = locate(genome, innovation(gene.source, NODE))
    return count


@helper
def _measure_heights(genome: Genes, inputs: int, nodes: Indices, origin: Indices, height: Indices) -> None:
    """Give each node that can reach an output the length of the longest undelayed path from it."""
    settled = False
    while not settled:
        settled = True
        for rank in range(len(nodes)):
            node = nodes[rank]
            # Links from other nodes are the last of a node's genes.
            link = (nodes[rank + 1] if rank + 1 < len(nodes) else len(genome)) - 1
            while height[node] != _UNUSED and genome[link].source >= inputs:
                needed = 0 if genome[link].delayed else height[node] + 1
                if genome[link].enabled and height[origin[link]] < needed:
                    height[origin[link]] = needed
                    settled = False
                link -= 1


@helper
def _sort_nodes(genome: Genes, first_hidden: int, nodes: Indices, height: Indices) -> int:
    """Move the used nodes to the front, highest first, then hidden before output, then by id. Count them.

    Most new nodes split a link from an input, which changes no other height. So relatives agree on the order.
    """
    count = 0
    for index in range(len(nodes)):
        node, place = nodes[index], count
        if height[node] == _UNUSED:
            continue
        height[node] = 2 * height[node] + (genome[node].target >= first_hidden)  # now the sort key
        while place > 0 and height[nodes[place - 1]] < height[node]:
            nodes[place] = nodes[place - 1]
            place -= 1
        nodes[place] = node
        count += 1
    return count


@helper
def _write_links(
    genome: Genes,
    nodes: Indices,
    origin: Indices,
    position: Indices,
    rules: Rules,
    room: Networks,
    first: int,
) -> None:
    """Write each node's enabled links in order of position, and as its bias what rescaling adds to them."""
    for rank in range(len(nodes)):
        position[nodes[rank]] = room.inputs + rank
    for rank in range(len(nodes)):
        begin = end = room.link_start[first + rank]
        offset = 0.0
        for link in range(nodes[rank] + 1, len(genome)):
            gene = genome[link]
            if gene.source == NODE:
                break
            if not gene.enabled:
                continue
            source, weight, place = gene.source, gene.value, end
            if source >= room.inputs:
                source = position[origin[link]]
                while place > begin and room.source[place - 1] > source:
                    room.source[place] = room.source[place - 1]
                    room.weight[place] = room.weight[place - 1]
                    room.delayed[place] = room.delayed[place - 1]
                    place -= 1
            elif rules.rescale_inputs:  # w (2x - 1) = 2w x - w
                offset -= weight
                weight += weight
            room.source[place], room.weight[place], room.delayed[place] = source, weight, gene.delayed
            end += 1
        room.link_start[first + rank + 1] = end
        room.bias[first + rank] = offset


@helper
def _write_nodes(
    genome: Genes, nodes: Indices, signed_outputs: Flags, rules: Rules, room: Networks, first: int
) -> None:
    """Write each node's activation(gain (sum ± bias)) as the engine's activation(bias + response sum)."""
    for rank in range(len(nodes)):
        gene, slot = genome[nodes[rank]], first + rank
        label = gene.target - room.inputs
        output = label < room.outputs
        signed = signed_outputs[label] if output else rules.signed_hidden != 0
        gain = rules.steepness * (-gene.slope if output and rules.evolve_slopes else 1.0)
        room.label[slot] = label
        room.activation[slot] = _TANH if signed else _LOGISTIC
        room.response[slot] = gain
        room.bias[slot] = gain * (room.bias[slot] + (-gene.value if rules.subtract_bias else gene.value))
