"""Lanes shared between networks: a vector runs the union of its lanes' networks, with a weight for each lane.

Every network keeps its own order of nodes within the union, and so its own order of sums. A link that it
lacks has a zero weight in its lanes, which changes no bit. How well nodes line up affects only speed.
"""

import numpy as np
from numpy.typing import NDArray

from rolecall.engine.cache import helper
from rolecall.engine.packed import COPY_COUNT, FIRST_NODE, NODE_COUNT, NODE_HEADER, Activation, Networks

Ints = NDArray[np.int32]

ABSENT = -1
_IDENTITY = int(Activation.IDENTITY)


@helper
def _keep_longest_rising(places: Ints, count: int, ends: Ints, before: Ints) -> None:
    """Make absent all but a longest rising subsequence of the places, by patience sorting."""
    length = 0
    for node in range(count):
        if places[node] != ABSENT:
            pile = length
            while pile > 0 and places[ends[pile - 1]] >= places[node]:
                pile -= 1
            before[node] = ends[pile - 1] if pile else ABSENT
            ends[pile] = node
            length = max(length, pile + 1)
    kept = ends[length - 1] if length else ABSENT
    for node in range(count - 1, -1, -1):
        if node == kept:
            kept = before[node]
        else:
            places[node] = ABSENT


@helper
def _merge(networks: Networks, network: int, slots: Ints, count: int, slot_of: Ints, work: Ints) -> int:
    """Give each of a network's nodes a slot, in rising order. Returns the new number of slots.

    `slots[0]` lists the slots in update order; `slots[1, slot]` is the first node that took a slot.
    """
    first = networks.node_start[network]
    nodes = networks.node_start[network + 1] - first
    label, activation, order, founder, places = (
        networks.label,
        networks.activation,
        slots[0],
        slots[1],
        work[0],
    )
    place = ABSENT
    for node in range(nodes):
        places[node] = ABSENT
        for _ in range(count):
            place = place + 1 if place + 1 < count else 0
            other = founder[order[place]]
            if label[other] == label[first + node] and activation[other] == activation[first + node]:
                places[node] = place
                break
    _keep_longest_rising(places, nodes, work[1], work[2])

    added = place = anchor = 0
    for node in range(nodes):
        while anchor < nodes and (anchor < node or places[anchor] == ABSENT):
            anchor += 1
        limit = places[anchor] + added if anchor < nodes else count + added
        found = limit if anchor == node else ABSENT
        # An unmatched hidden node shares any like slot that comes before the next match.
        while found == ABSENT and place < limit:
            other = founder[order[place]]
            hidden = min(label[other], label[first + node]) >= networks.outputs
            if hidden and activation[other] == activation[first + node]:
                found = place
            elif label[first + node] >= networks.outputs:
                break
            else:
                place += 1
        if found == ABSENT:
            for later in range(count + added, place, -1):
                order[later] = order[later - 1]
            found, order[place], founder[count + added] = place, count + added, first + node
            added += 1
        slot_of[node] = order[found]
        place = found + 1
    return count + added


@helper
def unite(
    networks: Networks,
    owners: Ints,
    input_rows: Ints,
    output_rows: Ints,
    free_row: int,
    wiring: Ints,
    weights: NDArray[np.float32],
    memory_row: Ints,
) -> int:
    """Write the stream that `think` walks, for a vector whose lanes run the networks `owners`.

    `memory_row[lane, node]` becomes the row that holds a node's previous value, if a link reads it.
    Returns the rows that each robot needs.
    """
    width, most_nodes = memory_row.shape
    inputs, outputs = networks.inputs, networks.outputs
    slots = np.empty((6, width * most_nodes), np.int32)
    order, founder, rank, row, previous_row = slots[0], slots[1], slots[2], slots[3], slots[4]
    slot_of, work = np.empty((width, most_nodes), np.int32), np.empty((3, most_nodes), np.int32)
    # A member is a run of lanes with one network.
    cursors = np.empty((5, width + 1), np.int32)
    first_lane, node, link, last_link, key = cursors[0], cursors[1], cursors[2], cursors[3], cursors[4]

    members = count = 0
    for lane in range(width):
        if lane == 0 or owners[lane] != owners[lane - 1]:
            count = _merge(networks, owners[lane], slots, count, slot_of[members], work)
            first_lane[members], node[members] = lane, 0
            members += 1
        for k in range(most_nodes):
            memory_row[lane, k] = ABSENT
    first_lane[members] = width

    # An output that all members keep in one slot is written straight to its row.
    slots_of_output = work[0]
    for output in range(outputs):
        slots_of_output[output] = 0
    for slot in range(count):
        if networks.label[founder[slot]] < outputs:
            slots_of_output[networks.label[founder[slot]]] += 1
    for place in range(count):
        slot = order[place]
        label = networks.label[founder[slot]]
        rank[slot], previous_row[slot] = place, ABSENT
        if label < outputs and slots_of_output[label] == 1:
            row[slot] = output_rows[label]
        else:
            row[slot] = free_row
            free_row += 1

    no_key = 2 * (inputs + count)
    entry = FIRST_NODE
    for place in range(count):
        slot, header = order[place], entry
        entry += NODE_HEADER
        for member in range(members):
            network = owners[first_lane[member]]
            own = networks.node_start[network] + node[member]
            bias = response = np.float32(0)
            link[member] = last_link[member] = 0
            if own < networks.node_start[network + 1] and slot_of[member, node[member]] == slot:
                # Adding zero turns -0 into 0, after which the sign of a zero sum cannot show.
                bias, response = networks.bias[own] + np.float32(0), networks.response[own]
                link[member], last_link[member] = networks.link_start[own], networks.link_start[own + 1]
                node[member] += 1
            for lane in range(first_lane[member], first_lane[member + 1]):
                weights[header, lane], weights[header + 1, lane] = bias, response
        while True:  # merge the members' sorted links
            lowest = no_key
            for member in range(members):
                key[member] = no_key
                if link[member] < last_link[member]:
                    source = networks.source[link[member]]
                    position = source if source < inputs else inputs + rank[slot_of[member, source - inputs]]
                    key[member] = 2 * position + networks.delayed[link[member]]
                lowest = min(lowest, key[member])
            if lowest == no_key:
                break
            position, delayed = lowest >> 1, lowest & 1
            if position < inputs:
                wiring[entry] = input_rows[position]
            elif delayed:
                if previous_row[order[position - inputs]] == ABSENT:
                    previous_row[order[position - inputs]] = free_row
                    free_row += 1
                wiring[entry] = previous_row[order[position - inputs]]
            else:
                wiring[entry] = row[order[position - inputs]]
            for member in range(members):
                weight = networks.weight[link[member]] if key[member] == lowest else np.float32(0)
                for lane in range(first_lane[member], first_lane[member + 1]):
                    weights[entry, lane] = weight
                    if delayed and key[member] == lowest:
                        memory_row[lane, networks.source[link[member]] - inputs] = wiring[entry]
                link[member] += key[member] == lowest
            entry += 1
        wiring[header], wiring[header + 1] = entry - header - NODE_HEADER, row[slot]
        wiring[header + 2] = networks.activation[founder[slot]]

    # An output that lies in several slots gets one more node, which picks each lane's own.
    wiring[NODE_COUNT] = count
    for output in range(outputs):
        if slots_of_output[output] > 1:
            wiring[NODE_COUNT] += 1
            wiring[entry], wiring[entry + 1], wiring[entry + 2] = members, output_rows[output], _IDENTITY
            for member in range(members):
                first = own = networks.node_start[owners[first_lane[member]]]
                while networks.label[own] != output:
                    own += 1
                wiring[entry + NODE_HEADER + member] = row[slot_of[member, own - first]]
                for lane in range(width):
                    weights[entry, lane], weights[entry + 1, lane] = 0, 1
                    weights[entry + NODE_HEADER + member, lane] = (
                        first_lane[member] <= lane < first_lane[member + 1]
                    )
            entry += NODE_HEADER + members

    wiring[COPY_COUNT] = 0
    for slot in range(count):
        if previous_row[slot] != ABSENT:
            wiring[entry], wiring[entry + 1] = row[slot], previous_row[slot]
            wiring[COPY_COUNT] += 1
            entry += 2
    return free_row
