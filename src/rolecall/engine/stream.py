"""The form in which `think` reads the networks of one vector.

It is a stream of entries. Each is an integer of wiring, which all lanes share, and a row of weights.

    a head    the three numbers named below
    nodes     in update order: a header, whose first weights are the bias; then each link's row and weight
    copies    two rows each: a value that must be set aside before its node updates, and where to
"""

NODE_COUNT, COPY_COUNT, FIRST_COPY, FIRST_NODE = range(4)
LINKS, ROW, ACTIVATION, NODE_HEADER = range(4)  # a node's header


def most_entries(members: int, outputs: int, nodes: int, links: int) -> int:
    """The longest stream of this many networks, none of which has more nodes or links."""
    return FIRST_NODE + members * (links + nodes * (NODE_HEADER + 2)) + outputs * (NODE_HEADER + members)
