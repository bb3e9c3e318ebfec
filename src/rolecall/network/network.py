"""One network as files hold it, checked before compiled code, which has no bounds checks, can see it."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, Strict, model_validator

from rolecall.engine.packed import Activation, Networks
from rolecall.settings import Settings, Whole

MOST_NODES = 10_000

Number = Annotated[float, Strict(), Field(ge=-1e30, le=1e30, allow_inf_nan=False)]
Names = Annotated[tuple[str, ...], Field(min_length=1, max_length=MOST_NODES)]
if TYPE_CHECKING:
    ActivationName = str
else:
    ActivationName = Literal[tuple(kind.name.lower() for kind in Activation)]


def unnamed(what: str, count: int) -> tuple[str, ...]:
    """What stands for the names of inputs or outputs that are known only by position."""
    return tuple(f"{what} {k}" for k in range(count))


class Link(Settings):
    source: Annotated[Whole, Field(ge=0)]  # a position: the inputs, then the nodes
    weight: Number
    delayed: bool = False  # reads the previous step's value


class Node(Settings):
    """Its value is activation(bias + response * sum(weight * source))."""

    label: Annotated[Whole, Field(ge=0, lt=2**31)]  # k for output k, and anything higher for a hidden node
    activation: ActivationName
    bias: Number = 0.0
    response: Number = 1.0
    links: tuple[Link, ...] = ()


class Network(Settings):
    """Named inputs and outputs, and nodes in the order in which they update."""

    inputs: Names
    outputs: Names
    nodes: tuple[Node, ...] = Field(max_length=MOST_NODES)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        labels = {node.label for node in self.nodes}
        if len(labels) < len(self.nodes):
            raise ValueError("two nodes have the same label")
        for label in set(range(len(self.outputs))) - labels:
            raise ValueError(f"no node has the label {label}, which the output {self.outputs[label]!r} needs")
        first = len(self.inputs)
        for position, node in enumerate(self.nodes, first):
            if len({(link.source, link.delayed) for link in node.links}) < len(node.links):
                raise ValueError(f"node {node.label} has the same link twice")
            for link in node.links:
                if link.source >= first + len(self.nodes):
                    raise ValueError(f"node {node.label} has a link from {link.source}, which does not exist")
                if link.delayed and link.source < first:
                    raise ValueError(f"node {node.label} has a delayed link from an input")
                if not link.delayed and link.source >= position:
                    raise ValueError(
                        f"node {node.label} reads {link.source} before it is updated, as in a cycle: "
                        "reorder the nodes, or mark the link as delayed"
                    )
        return self

    def packed(self) -> Networks:
        """A batch of this one network."""
        nodes = self.nodes
        links = [link for node in nodes for link in sorted(node.links, key=lambda x: (x.source, x.delayed))]
        return Networks(
            len(self.inputs),
            len(self.outputs),
            node_start=np.array([0, len(nodes)], np.int32),
            label=np.array([node.label for node in nodes], np.int32),
            activation=np.array([Activation[node.activation.upper()] for node in nodes], np.int32),
            bias=np.array([node.bias for node in nodes], np.float32),
            response=np.array([node.response for node in nodes], np.float32),
            link_start=np.cumsum([0, *(len(node.links) for node in nodes)], dtype=np.int32),
            source=np.array([link.source for link in links], np.int32),
            weight=np.array([link.weight for link in links], np.float32),
            delayed=np.array([link.delayed for link in links], np.bool_),
        )

    @classmethod
    def unpack(cls, networks: Networks, which: int, inputs: list[str], outputs: list[str]) -> Self:
        """One network of a batch."""
        links = networks.source, networks.weight, networks.delayed
        nodes = [
            {
                "label": int(networks.label[node]),
                "activation": Activation(networks.activation[node]).name.lower(),
                "bias": float(networks.bias[node]),
                "response": float(networks.response[node]),
                "links": [
                    Link(*(column[link].item() for column in links))
                    for link in range(*networks.link_start[node : node + 2])
                ],
            }
            for node in range(*networks.node_start[which : which + 2])
        ]
        return cls.parse({"inputs": inputs, "outputs": outputs, "nodes": nodes})
