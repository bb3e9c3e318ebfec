"""A controller as the JSON of neat-python's `export_network_json`."""

import json
from typing import Any

from rolecall.engine.neat_python_names import FUNCTIONS
from rolecall.errors import RolecallError
from rolecall.network import Controller, Link, Network
from rolecall.network.neat_python import FORMAT_VERSION

_NAMES = {kind.name.lower(): (name, factor) for name, (kind, factor) in FUNCTIONS.items()}


def to_neat_python(controller: Controller) -> str:
    """The text of the file. It raises `RolecallError` if neither kind of neat-python network can hold it."""
    network = controller.network
    recurrent = _is_recurrent(network)
    input_keys = [-1 - k for k in range(len(network.inputs))]
    ids = input_keys + [node.label for node in network.nodes]
    nodes, connections = [], []
    for node in network.nodes:
        name, factor = _NAMES[node.activation]
        role = "output" if node.label < len(network.outputs) else "hidden"
        nodes.append(_node(node.label, role, name, "sum", node.bias / factor, node.response / factor))
        # A recurrent network updates only the nodes that a link enters.
        for link in [link for link in node.links if link.weight] or [Link(0, 0.0)] * recurrent:
            connections.append(
                {"from": ids[link.source], "to": node.label, "weight": link.weight, "enabled": True}
            )
    stored = {
        "format_version": FORMAT_VERSION,
        "network_type": "recurrent" if recurrent else "feedforward",
        "metadata": {"input_names": network.inputs, "output_names": network.outputs},
        "topology": {
            "num_inputs": len(input_keys),
            "num_outputs": len(network.outputs),
            "input_keys": input_keys,
            "output_keys": list(range(len(network.outputs))),
        },
        "nodes": nodes + [_node(key, "input", "identity", "none", 0.0, 1.0) for key in input_keys],
        "connections": connections,
    }
    return json.dumps(stored, indent=2) + "\n"


def _node(
    key: int, role: str, activation: str, aggregation: str, bias: float, response: float
) -> dict[str, Any]:
    return {
        "id": key,
        "type": role,
        "activation": {"name": activation, "custom": False},
        "aggregation": {"name": aggregation, "custom": False},
        "bias": bias,
        "response": response,
    }


def _is_recurrent(network: Network) -> bool:
    first = len(network.inputs)
    examples = {
        link.delayed: f"{network.nodes[link.source - first].label} to {node.label}"
        for node in network.nodes
        for link in node.links
        if link.source >= first and link.weight
    }
    if len(examples) == 2:
        raise RolecallError(
            f"neat-python cannot express this network. Its link from node {examples[True]} acts a step late "
            f"and that from node {examples[False]} at once, but between neat-python's nodes either every "
            "link is late (recurrent) or none is (feed-forward). Export it to c or python, or evolve a "
            "network without loops: search.neat.recurrent=false or search.network.recurrent=false"
        )
    return True in examples
