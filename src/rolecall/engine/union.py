"""Lanes shared between networks: a vector runs the union of its lanes' networks, with a weight for each lane.

Every network keeps its own order of nodes within the union, and so its own order of sums. A link that it
lacks has a zero weight in its lanes, which changes no bit. How well nodes line up affects only speed.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from rolecall.engine.activations import GAINS, RARE
from rolecall.engine.alignment import Alignment, line_up
from rolecall.engine.cache import helper
from rolecall.engine.packed import Activation, Networks
from rolecall.engine.rows import Floats, Ints, clear_row, move_row, spread
from rolecall.engine.stream import (
    ACTIVATION,
    COPY_COUNT,
    FIRST_COPY,
    FIRST_RUN,
    LINKS,
    NODE_COUNT,
    NODE_HEADER,
    RARE_NODE,
    ROW,
    RUN_COUNT,
    RUN_HEADER,
)

_HEAVIEST = 1e38  # an infinite weight would make NaN of a zero source
_IDENTITY, _FIRST_RARE = int(Activation.IDENTITY), int(RARE[0])
_GAIN = np.array([GAINS[kind] for kind in Activation])


@helper
def _pick_output(
    networks: Networks, union: Alignment, output: int, row: Ints, wiring: Ints, weights: Floats, entry: int
) -> None:
    """The links of one more node, which takes each lane's own of the slots that an output lies in."""
    for member in range(union.members):
        node = 0
        while networks.label[union.first_node[member] + node] != output:
            node += 1
        wiring[entry + member] = row[union.slot_of[member, node]]
        for lane in range(weights.shape[1]):
            weights[entry + member, lane] = union.first_lane[member] <= lane < union.first_lane[member + 1]


@helper
def _start_run(wiring: Ints, run: int) -> int:
    """Returns the entry of its first node."""
    wiring[RUN_COUNT] += 1
    wiring[run + NODE_COUNT] = wiring[run + RARE_NODE] = 0
    return run + RUN_HEADER


@helper
def unite(
    networks: Networks,
    owners: Ints,
    input_rows: Ints,
    output_rows: Ints,
    free_row: int,
    wiring: Ints,
    weights: Floats,
    remembered: Ints,
) -> int:
    """Write the stream that `think` walks, for a vector whose lanes run the networks `owners`.

    `remembered[lane]` becomes a list of the nodes that the lane's delayed links read: their number, then
    each node and its row. Returns the rows that each robot needs.
    """
    width, most_nodes = len(owners), remembered.shape[1] // 2
    inputs, outputs, label, source = networks.inputs, networks.outputs, networks.label, networks.source
    union = line_up(networks, owners, most_nodes)
    members, first_lane, first_node, end_node, slot_of, slots, order, founder = union

    # An output that all members keep in one slot is written straight to its row.
    rank, row = np.empty(slots, np.int32), np.empty(slots, np.int32)
    slots_of_output = np.zeros(outputs + 1, np.int32)
    for slot in range(slots):
        slots_of_output[min(label[founder[slot]], outputs)] += 1
    for place in range(slots):
        slot = order[place]
        output = label[founder[slot]]
        direct = output < outputs and slots_of_output[output] == 1
        rank[slot], row[slot] = place, output_rows[output] if direct else free_row
        free_row += not direct

    # A link's key is twice its source's position in the union, plus 1 if it is delayed. Each node first
    # collects its members' weights by key, and marks the keys in a set of bits that then lists them in order.
    keys = 2 * (inputs + slots)
    marks, weight_of = np.zeros(keys // 32 + 1, np.int64), np.zeros((keys, width), np.float32)
    set_aside, next_node = np.zeros(slots, np.int32), np.zeros(members, np.int32)
    is_read = np.zeros((members, most_nodes), np.int32)
    wiring[RUN_COUNT], run = 0, FIRST_RUN
    entry = _start_run(wiring, run)
    for place in range(slots):
        slot, header = order[place], entry
        clear_row(weights, header)
        for member in range(members):
            node = first_node[member] + next_node[member]
            if node == end_node[member] or slot_of[member, next_node[member]] != slot:
                continue
            next_node[member] += 1
            gain = _GAIN[networks.activation[node]]
            low, high = first_lane[member], first_lane[member + 1]
            # Adding zero turns -0 into 0, which a zero weight could otherwise flip.
            spread(weights, header, low, high, networks.bias[node] * gain + 0.0)
            gain *= networks.response[node]
            for link in range(np.uint32(networks.link_start[node]), np.uint32(networks.link_start[node + 1])):
                key = 2 * source[link]
                if source[link] >= inputs:
                    key = 2 * (inputs + rank[slot_of[member, source[link] - inputs]]) + networks.delayed[link]
                    is_read[member, source[link] - inputs] |= networks.delayed[link]
                marks[key >> 5] |= 1 << (key & 31)
                spread(
                    weight_of, key, low, high, min(max(networks.weight[link] * gain, -_HEAVIEST), _HEAVIEST)
                )
        entry += NODE_HEADER
        for word in range(len(marks)):
            while marks[word]:
                key = 32 * word + trailing_zeros(marks[word])
                marks[word] &= marks[word] - 1
                earlier = (key >> 1) - inputs
                if earlier < 0:
                    wiring[entry] = input_rows[key >> 1]
                elif key & 1 and earlier < place:  # a node that updates later still holds its old value
                    if not set_aside[order[earlier]]:
                        set_aside[order[earlier]] = free_row
                        free_row += 1
                    wiring[entry] = set_aside[order[earlier]]
                else:
                    wiring[entry] = row[order[earlier]]
                move_row(weights, entry, weight_of, key)
                entry += 1
        wiring[header + LINKS] = entry - header - NODE_HEADER
        wiring[header + ROW], wiring[header + ACTIVATION] = row[slot], networks.activation[founder[slot]]
        wiring[run + NODE_COUNT] += 1
        if wiring[header + ACTIVATION] >= _FIRST_RARE:
            wiring[run + RARE_NODE], run = header, entry
            entry = _start_run(wiring, run)

    for output in range(outputs):
        if slots_of_output[output] > 1:
            wiring[run + NODE_COUNT] += 1
            wiring[entry + LINKS] = members
            wiring[entry + ROW], wiring[entry + ACTIVATION] = output_rows[output], _IDENTITY
            clear_row(weights, entry)
            _pick_output(networks, union, output, row, wiring, weights, entry + NODE_HEADER)
            entry += NODE_HEADER + members

    wiring[COPY_COUNT], wiring[FIRST_COPY] = 0, entry
    for slot in range(slots):
        if set_aside[slot]:
            wiring[entry], wiring[entry + 1] = row[slot], set_aside[slot]
            wiring[COPY_COUNT] += 1
            entry += 2

    for member in range(members):
        for lane in range(first_lane[member], first_lane[member + 1]):
            remembered[lane, 0] = 0
        for node in range(end_node[member] - first_node[member]):
            for lane in range(first_lane[member], first_lane[member + 1] * is_read[member, node]):
                end = 2 * remembered[lane, 0]
                remembered[lane, end + 1], remembered[lane, end + 2] = node, row[slot_of[member, node]]
                remembered[lane, 0] += 1
    return free_row
