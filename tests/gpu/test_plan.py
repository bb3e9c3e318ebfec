"""Robots may do a phase side by side only if their order cannot matter."""

import pytest

import rolecall as rc
from rolecall.engine.control import group_size, repeat
from rolecall.engine.gpu.plan import Plan, Sharing, sharing_of
from rolecall.engine.layout import Field, Layout
from rolecall.engine.memory import load, store
from rolecall.engine.trace import Phase
from rolecall.world.program import Program

OWN, OTHER, COMMON = Field("own"), Field("other"), Field("common", per_robot=False)
TEMPORARY = Field("temporary", per_robot=False, scratch=True)


def each(body, **options):
    return lambda: repeat(group_size(), body, **options)


def through_a_temporary(k):
    store(TEMPORARY, load(OWN, k))
    store(OWN, load(TEMPORARY), k)


def twice():
    each(lambda k: store(OWN, 1.0, k))()
    each(lambda k: store(OTHER, load(OWN, k), k))()


INDEPENDENT = {
    "its own row": each(lambda k: store(OWN, load(OWN, k) + 1, k)),
    "reads what none writes": each(lambda k: store(OWN, load(OTHER, 0) + load(COMMON), k)),
    "a temporary": each(through_a_temporary),
}
DEPENDENT = {
    "reads another's new value": each(lambda k: store(OWN, load(OWN, 0) + 1, k)),
    "writes another's row": each(lambda k: store(OWN, load(OTHER, k), 0)),
    "writes the trial's row": each(lambda k: store(COMMON, load(OWN, k))),
    "stops early": each(lambda k: store(OWN, 1.0, k), while_any=lambda k: load(OTHER, k) > 0),
    "carries a value": lambda: repeat(group_size(), lambda k, x: [store(OWN, x, k) or x + 1], load(COMMON)),
    "a second loop": twice,
    "no loop": lambda: store(OWN, 1.0),
}


@pytest.mark.parametrize("name", INDEPENDENT | DEPENDENT)
def test_only_independent_turns_are_shared_out(name):
    phase = Phase(name, (INDEPENDENT | DEPENDENT)[name], Layout(), 3)
    assert sharing_of(phase) == (Sharing.TURNS if name in INDEPENDENT else Sharing.NONE)


def test_the_papers_robots_sense_think_and_act_side_by_side():
    program = Program(rc.Patrol().build(), 4)
    *by_robot, judging = Plan(program.step).stages
    assert [part.phase for (part,) in by_robot] == [*program.sense, program.think, *program.act]
    assert Sharing.NONE not in {part.sharing for (part,) in by_robot}
    assert [part.phase for part in judging] == program.judge
