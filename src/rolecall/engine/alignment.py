"""Lining up the nodes of the networks in one vector, so that each keeps its own order."""

from typing import NamedTuple

import numpy as np

from rolecall.engine.cache import helper
from rolecall.engine.packed import Networks
from rolecall.engine.rows import ABSENT, Ints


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


class Alignment(NamedTuple):
    """A member is a run of lanes with one network. A slot is a node of the union."""

    members: int
    first_lane: Ints  # by member, with the width after the last
    first_node: Ints  # by member, in the batch
    end_node: Ints
    slot_of: Ints  # by member and node
    slots: int
    order: Ints  # the slots, as they update
    founder: Ints  # by slot: the first node that took it


@helper
def line_up(networks: Networks, owners: Ints, most_nodes: int) -> Alignment:
    width = len(owners)
    by_slot, by_member = np.empty((2, width * most_nodes), np.int32), np.empty((3, width + 1), np.int32)
    slot_of, work = np.empty((width, most_nodes), np.int32), np.empty((3, most_nodes), np.int32)
    first_lane, first_node, end_node = by_member[0], by_member[1], by_member[2]
    members = slots = 0
    for lane in range(width):
        network = owners[lane]
        if lane == 0 or network != owners[lane - 1]:
            slots = _merge(networks, network, by_slot, slots, slot_of[members], work)
            first_lane[members] = lane
            first_node[members], end_node[members] = (
                networks.node_start[network],
                networks.node_start[network + 1],
            )
            members += 1
    first_lane[members] = width
    return Alignment(members, first_lane, first_node, end_node, slot_of, slots, by_slot[0], by_slot[1])
