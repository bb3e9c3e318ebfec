"""From genomes to the networks that the engine runs."""

import numpy as np

from rolecall.engine.cache import compiled, helper
from rolecall.engine.neat_python_names import FUNCTIONS
from rolecall.engine.packed import Activation, Networks
from rolecall.search.neat.genome import NODE, Flags, Genes, Genomes, Indices, genome_at, innovation, locate
from rolecall.search.neat.rules import Rules

_TANH, _LOGISTIC = int(Activation.TANH), int(Activation.LOGISTIC)
_UNUSED = -1
_FACTOR = np.array([factor for _, factor in sorted(FUNCTIONS.values())])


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
    _pack(genomes, signed_outputs, rules, room, np.empty((6, 2 * genomes.lengths.max()), np.int64))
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
    origin, readers, height = scratch[0], scratch[1], scratch[2]
    used, order, spare = scratch[3], scratch[4], scratch[5]
    inputs, outputs = room.inputs, room.outputs
    for index in range(len(genomes.start) - 1):
        genome, first = genome_at(genomes, index), room.node_start[index]
        count = _find_used(genome, inputs, outputs, used, origin, readers)
        _measure_heights(genome, used[:count], origin, readers, height, spare)
        _sort_nodes(genome, inputs + outputs, readers, height, order[:count], spare)
        _write_links(genome, order[:count], origin, spare, rules, room, first)
        _write_nodes(genome, order[:count], signed_outputs, rules, room, first)
        room.node_start[index + 1] = first + count


@helper
def _find_used(
    genome: Genes, inputs: int, outputs: int, used: Indices, origin: Indices, readers: Indices
) -> int:
    """List and count the nodes that can reach an output, walking back from the outputs.

    `origin` gets the node at which each link on the way starts, and `readers` how many undelayed ones
    leave each node. All their other entries are unused.
    """
    for index in range(len(genome)):
        origin[index] = readers[index] = _UNUSED
    for output in range(outputs):
        used[output] = locate(genome, innovation(inputs + output, NODE))
        readers[used[output]] = 0
    done, count = 0, outputs
    while done < count:
        for link in range(used[done] + 1, len(genome)):
            gene = genome[link]
            if gene.source == NODE:
                break
            if gene.source >= inputs and gene.enabled:
                origin[link] = node = locate(genome, innovation(gene.source, NODE))
                if readers[node] == _UNUSED:
                    readers[node], used[count] = 0, node
                    count += 1
                readers[node] += not gene.delayed
        done += 1
    return count


@helper
def _measure_heights(
    genome: Genes, used: Indices, origin: Indices, readers: Indices, height: Indices, ready: Indices
) -> None:
    """Give each used node the length of the longest undelayed path from it, by Kahn's algorithm."""
    waiting = 0
    for index in range(len(used)):
        height[used[index]] = 0
        if readers[used[index]] == 0:
            ready[waiting] = used[index]
            waiting += 1
    while waiting:
        waiting -= 1
        node = ready[waiting]
        for link in range(node + 1, len(genome)):
            if genome[link].source == NODE:
                break
            source = origin[link]
            if source != _UNUSED and not genome[link].delayed:
                height[source] = max(height[source], height[node] + 1)
                readers[source] -= 1
                if readers[source] == 0:
                    ready[waiting] = source
                    waiting += 1


@helper
def _sort_nodes(
    genome: Genes, first_hidden: int, readers: Indices, height: Indices, order: Indices, end: Indices
) -> None:
    """Order the used nodes highest first, then hidden before output, then by id, with a counting sort.

    Splitting a link from an input changes no other height, so relatives mostly agree on the order.
    """
    keys = 2 * len(order)
    for key in range(keys):
        end[key] = 0
    for node in range(len(genome)):
        if readers[node] != _UNUSED:
            height[node] = 2 * height[node] + (genome[node].target >= first_hidden)  # now the sort key
            end[height[node]] += 1
    for key in range(keys - 2, -1, -1):
        end[key] += end[key + 1]
    for node in range(len(genome) - 1, -1, -1):
        if readers[node] != _UNUSED:
            end[height[node]] -= 1
            order[end[height[node]]] = node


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
        activation = _TANH if signed else _LOGISTIC
        if rules.activations:
            activation = activation if output else gene.activation
            gain *= _FACTOR[activation]
        room.label[slot], room.activation[slot] = label, activation
        room.response[slot] = gain
        room.bias[slot] = gain * (room.bias[slot] + (-gene.value if rules.subtract_bias else gene.value))
