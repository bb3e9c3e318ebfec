"""What can affect what in a trial, read from the phases' tapes and the network's links.

So it holds for users' own sensors and for scripts, whatever they are called.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rolecall.engine.layout import STATUS, Field
from rolecall.engine.packed import Networks
from rolecall.engine.trace import Phase
from rolecall.world.channels import signal_field
from rolecall.world.program import Program
from rolecall.world.recording import single_memories
from rolecall.world.state import COS, SIN, X, Y

Link = tuple[Hashable, Hashable]


class Cell(NamedTuple):
    field: Field
    row: int = 0


class Heard(NamedTuple):
    """A field as another robot reads it."""

    field: Field


def links_in(phase: Phase, *, for_each_robot: bool = True) -> Iterator[Link]:
    """From each value to those computed from it. Loops' lengths only skip work, so they are left out."""
    tape, loops = phase.tape, []
    for place, (operation, _, operands, detail) in enumerate(tape):
        here = phase, place
        if operation == "loop":
            loops.append(place)  # its counter comes next, and then each value that it carries
            yield from (((phase, x), (phase, place, k)) for k, x in enumerate(operands[1:], 1))
        elif operation == "end_loop":
            loop = loops.pop()
            yield from (((phase, x), (phase, loop, k)) for k, x in enumerate(operands, 1))
        elif operation == "item" and tape[operands[0]].operation == "loop":
            yield (phase, operands[0], detail), here
        else:
            yield from (((phase, x), here) for x in operands)
        if operation not in ("load", "store"):
            continue
        field, row = phase.fields[detail[0]], tape[operands[1]]
        cells = [Cell(field, k) for k in ([row.detail] if row.operation == "constant" else range(field.size))]
        if field == STATUS:  # every check for NaN writes it
            continue
        if operation == "store":
            yield from ((here, cell) for cell in cells)
        elif for_each_robot and field.name.startswith("signal ") and operands[0] != loops[0] + 1:
            yield Heard(field), here
        else:
            yield from ((cell, here) for cell in cells)


def _network_links(network: Networks, inputs: Sequence[Cell], outputs: Sequence[Cell]) -> Iterator[Link]:
    nodes = [outputs[label] if label < len(outputs) else f"node {label}" for label in network.label.tolist()]
    by_position = [*inputs, *nodes]
    for k, node in enumerate(nodes):
        for link in range(*network.link_start[k : k + 2]):
            if network.weight[link] and network.response[k]:
                yield by_position[network.source[link]], node


class _Graph:
    def __init__(self, links: Iterable[Link]) -> None:
        self._next: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        for source, target in links:
            self._next[source].append(target)

    def reach(self, *starts: Hashable) -> dict[Hashable, Hashable]:
        """All that they lead to, nearest first, each with the one before it."""
        before: dict[Hashable, Hashable] = dict.fromkeys(starts)
        waiting = list(starts)
        for node in waiting:
            for target in self._next[node]:
                if target not in before:
                    before[target] = node
                    waiting.append(target)
        return before


class ChannelWiring(NamedTuple):
    channel: int
    verdict: bool
    inputs: list[str]  # the readings that hear it
    reaches: list[str]  # the outputs that those lead to
    path: list[str]  # one way to an action


class Wired(NamedTuple):
    verdict: bool
    actions: list[str]
    channels: list[ChannelWiring]


class Flow:
    def __init__(self, program: Program, network: Networks | None) -> None:
        task = program.task
        self._signals = [signal_field(task, k) for k in range(len(task.all_channels()))]
        self._inputs = {name: Cell(*cell) for name, cell in program.inputs.items()}
        self._outputs = {name: Cell(program.commands, k) for k, name in enumerate(program.outputs)}
        self._memories = {name: Cell(field) for name, field in single_memories(program).items()}
        body = [link for phase in (*program.sense, *program.act) for link in links_in(phase)]
        judged = [link for phase in program.judge for link in links_in(phase, for_each_robot=False)]
        controller = (
            _network_links(network, list(self._inputs.values()), list(self._outputs.values()))
            if network
            else links_in(program.think)
        )
        self._world, self._whole = _Graph(body + judged), _Graph([*body, *controller])

        totals = {role: {Cell(x.total) for x in parts.values()} for role, parts in program.scores.items()}
        echoes = self._world.reach(*map(Cell, self._signals), *map(Heard, self._signals))
        # Beside a success measure, a fitness that rewards signals as such would prove nothing.
        self.scores = ["success"] * ("success" in totals)
        self.scores += ["fitness"] * (not self.scores or totals["fitness"].isdisjoint(echoes))
        ends = {*map(Cell, (X, Y, COS, SIN)), *totals[self.scores[0]]}
        sent = set(map(Cell, self._signals))
        self.sending = [
            name for name, x in self._outputs.items() if not sent.isdisjoint(self._world.reach(x))
        ]
        acting = [name for name, x in self._outputs.items() if not ends.isdisjoint(self._world.reach(x))]
        self.actions = acting or list(self._outputs)  # the outputs that move the robot or are scored
        # What a robot knows for itself, and not from a signal.
        self.private_readings = [name for name, cell in self._inputs.items() if cell not in echoes]
        self.private_memories = [name for name, cell in self._memories.items() if cell not in echoes]

    def _wiring(self, channel: int) -> ChannelWiring:
        heard = Heard(self._signals[channel])
        sensed, before = self._world.reach(heard), self._whole.reach(heard)
        named = {**self._memories, **self._inputs, **self._outputs}
        names: dict[Hashable, str] = {cell: name for name, cell in named.items()}
        actions = {self._outputs[name] for name in self.actions}
        node: Hashable | None = next((node for node in before if node in actions), None)
        path: list[str] = []
        while node is not None:
            if isinstance(node, str) or node in names:
                path.insert(0, names.get(node, str(node)))
            node = before[node]
        return ChannelWiring(
            channel,
            bool(path),
            [name for name, cell in self._inputs.items() if cell in sensed],
            [name for name, cell in self._outputs.items() if cell in before],
            path,
        )

    def wired(self) -> Wired:
        channels = [self._wiring(k) for k in range(len(self._signals))]
        return Wired(any(x.verdict for x in channels), self.actions, channels)
