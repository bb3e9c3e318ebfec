"""The form in which `think` reads the networks of one vector.

It is a stream of entries. Each is an integer of wiring, which all lanes share, and a row of weights.

    a head    the three numbers named below
    runs      a header, and then nodes in update order. Only a run's last node can have a rare activation.
      a node  a header, whose first weights are the bias; then each link's row and weight
    copies    two rows each: a value that must be set aside before its node updates, and where to
"""

RUN_COUNT, COPY_COUNT, FIRST_COPY, FIRST_RUN = range(4)
NODE_COUNT, RARE_NODE, RUN_HEADER = range(3)  # a run's header. The second is that node's entry, or 0.
LINKS, ROW, ACTIVATION, NODE_HEADER = range(4)  # a node's header


def most_entries(members: int, outputs: int, nodes: int, links: int) -> int:
    """The longest stream of this many networks, none of which has more nodes or links."""
    each = links + nodes * (RUN_HEADER + NODE_HEADER + 2)
    return FIRST_RUN + RUN_HEADER + members * each + outputs * (NODE_HEADER + members)
