"""The oracle itself, against JBotEvolver's recordings, the worked examples and small scenes."""

import math

import pytest
import reference
import worked_examples as examples
from oracle import geometry, paper_a, paper_b, scores, sensors
from oracle.network import Network

EIGHT = sensors.ring(8)
RADIUS = 0.037


def close(expected, tolerance=1e-12):
    return pytest.approx(expected, rel=0, abs=tolerance)


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=[str(name) for name in table])


# JBotEvolver


def test_driving_matches_jbotevolver():
    drives = reference.drives()
    assert [len(drive.poses) for drive in drives] == [25] * 40
    for drive in drives:
        state = paper_a.State(paper_a.lights(channels=0), [drive.start], [[]])
        for outputs, (x, y, heading) in zip(drive.outputs, drive.poses, strict=True):
            paper_a.act(state, [outputs])
            assert state.poses[0][:2] == close((x, y), 1e-9)
            assert geometry.wrap(state.poses[0][2] - heading) == close(0, 1e-9)


def test_obstacle_readings_match_jbotevolver():
    scenes, walls = reference.obstacle_scenes(), reference.walls()
    assert [len(scene.poses) for scene in scenes] == [4] * 200
    assert len(walls) == 32
    for scene in scenes:
        cones = EIGHT, scene.opening, reference.OBSTACLE_RANGE
        world = paper_a.patrol(walls=walls, obstacle_opening=scene.opening, wall_rays=scene.rays)
        readings = paper_a.sense(paper_a.State(world, scene.poses, [[0.0]] * 4))
        for i, pose in enumerate(scene.poses):
            others = scene.poses[:i] + scene.poses[i + 1 :]
            assert sensors.wall_cones(pose, walls, *cones, RADIUS, scene.rays) == close(scene.wall[i], 1e-9)
            assert sensors.cones(pose, others, *cones) == close(scene.robot[i], 1e-9)
            assert readings[i][:8] == close(list(map(max, scene.wall[i], scene.robot[i])), 1e-9)


def test_light_readings_match_jbotevolver():
    scenes = reference.light_scenes()
    assert len(scenes) == 200
    for scene in scenes:
        readings = sensors.cones(scene.pose, [reference.LIGHT], EIGHT, scene.opening, reference.LIGHT_RANGE)
        assert readings == close(scene.light, 1e-9)


# Worked examples


def bf_and_crf(case):
    distances, signals, steps = case["distances"], case["signals"], case["steps"]
    return [
        scores.bfc1(distances, steps),
        scores.bfc2(distances, steps),
        scores.bf(distances, steps),
        scores.cfc(signals, steps),
        scores.crf(distances, signals, steps),
    ]


@cases(examples.TABLE_1)
def test_table_1(case):
    assert tuple(round(value, 2) for value in bf_and_crf(case)) == case["printed"]
    assert tuple(round(value, 6) for value in bf_and_crf(case)) == case["recomputed"]


@cases(examples.BF_AND_CRF)
def test_bf_and_crf(case):
    assert bf_and_crf(case) == close([case[name] for name in ("bfc1", "bfc2", "bf", "cfc", "crf")])


@cases(examples.TCD)
def test_tcd(case):
    distances = []
    for count, closest in zip(case["counts"], case["closest"], strict=True):
        poses = [(x, y, 0.0) for x, y in examples.patrol_centres(count, closest)]
        state = paper_a.State(paper_a.patrol(), poses, [[0.0]] * 3)
        assert paper_a.in_corridor(state) == count
        assert min(paper_a.distances(state)) == close(closest)
        distances.append(paper_a.distances(state))
    assert scores.tcd(case["counts"], distances, case["steps"]) == close(case["tcd"])


@cases(examples.TCD_LIGHTS)
def test_tcd_lights(case):
    assert [scores.tcd_light(light, case["steps"]) for light in case["lights"]] == close(case["each"])
    assert scores.tcd_lights(case["lights"], case["steps"]) == close(case["tcd_lights"])


@cases(examples.ONE_ROLE_ACT)
def test_one_role_act(case):
    signals, steps = case["signals"], case["steps"]
    assert scores.cs(signals, steps) == close(case["cs"])
    assert scores.comm_one_role_act(examples.BEHAVIOUR, signals, steps) == close(case["comm"])


@cases(examples.TWO_ROLE_ACT)
def test_two_role_act(case):
    channels, steps = case["channels"], case["steps"]
    assert [scores.sd(signals, steps) for signals in channels] == close(case["sd"])
    assert scores.r(channels, steps) == close(case["r"])
    assert scores.cm(channels, steps) == close(case["cm"])
    assert scores.comm_two_role_act(examples.BEHAVIOUR, channels, steps) == close(case["comm"])


@cases(examples.PATROL_SUCCESS)
def test_patrol_success(case):
    assert scores.patrol_success(case["counts"], case["steps"]) == close(case["success"])


@cases(examples.LIGHTS_SUCCESS)
def test_lights_success(case):
    assert scores.lights_success(case["lights"], case["steps"]) == close(case["success"])


@cases(examples.FORAGING)
def test_foraging(case):
    agents, steps, farthest = case["agents"], examples.FORAGING_STEPS, examples.FORAGING_MAX_DISTANCE
    assert [scores.f_steps(arrival, steps) for arrival, _, _ in agents] == close(case["f_steps"])
    assert [round(scores.f_distance(gap, farthest), 6) for _, gap, _ in agents] == case["f_distance"]
    assert round(scores.foraging(agents, steps, farthest), 6) == case["fitness"]


def test_quadrants_of_figures_2_to_4():
    frequency = {"red": 0.25, "blue": -0.5, "purple": 0.75, None: 0.0}
    agents = examples.QUADRANTS
    state = paper_b.State(paper_b.World(), (400, 400), [agent["pose"] for agent in agents.values()])
    state.signals = [frequency[name] for name in agents]
    for readings, agent in zip(paper_b.sense(state), agents.values(), strict=True):
        assert readings == [0, 0, *(frequency[name] for name in agent["hears"]), 1 / 625, 1]


# What neither of those covers


def test_walls_hide_from_both_sides_and_only_between_the_centres():
    wall = [(1, -1, 1, 1)]
    assert geometry.hidden((0, 0), (2, 1), wall)
    assert geometry.hidden((2, 1), (0, 0), wall)
    assert not geometry.hidden((0, 0), (0.9, 0), wall)
    assert not geometry.hidden((0, 0), (-2, 0), wall)
    assert not geometry.hidden((0, 0), (2, 3), wall)


def test_between_bodies_subtracts_two_radii_for_a_robot_and_one_for_a_light():
    world = paper_a.lights(lights=[(1, 0)], obstacle_between_bodies=True, light_between_bodies=True)
    readings = paper_a.sense(paper_a.State(world, [(0, 0, 0), (0.124, 0, 0)], [[0, 0], [0, 0]]))[0]
    assert readings[0] == close(0.5)
    assert readings[8] == close(1 - 0.963 / 2)


def test_a_single_ray_stops_at_the_first_wall_or_body():
    # The body ahead is 0.6 off the ray, so the ray enters it 0.8 short of its centre.
    others, walls = [(5.8, 0.6), (0, 8)], [(9, -9, 9, 9), (-9, 3, 9, 3)]
    readings = sensors.single_rays((0, 0, 0), others, walls, sensors.ring(4), reach=10, radius=1)
    assert readings == close([0.6, 0.8, 0, 0])


@pytest.mark.parametrize(
    ("hearing", "expected"),
    [("loudest", [0.5, 0.9, 0.7, 0.8]), ("bands", [1, 1, 0, 0.9, 1, 0, 1, 0.8]), (None, [0.9, 0.8])],
)
def test_a_robot_hears_only_others_in_range(hearing, expected):
    poses = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (2.1, 0, 0)]
    signals = [[0.9, 0.8], [0.5, 0.1], [0.2, 0.7], [1.0, 0.5]]
    assert paper_a.sense(paper_a.State(paper_a.lights(hearing=hearing), poses, signals))[0][24:] == expected


def test_every_value_gets_its_own_noise_and_is_then_clipped():
    asked = []

    def noise(robot, use, k):
        asked.append((robot, use, k))
        return 1.05

    state = paper_a.State(paper_a.patrol(), [(-0.2, 0, 0), (-0.4, 0, 0)], [[0.4], [1.0]])
    assert paper_a.sense(state, noise)[0][16:] == close([1, 0.42])
    paper_a.act(state, [(0, 0.75, 0.2), (0.5, 1, 1)], noise)
    assert state.wheels == [close((-0.1, 0.0525)), close((0, 0.1))]
    assert paper_a.emitted(state) == close([0.21, 1])
    uses = {"obstacle": 8, "light0": 8, "heard0": 1, "own0": 1, "wheels": 2, "signal0": 1}
    assert sorted(asked) == sorted((i, use, k) for i in (0, 1) for use in uses for k in range(uses[use]))


@pytest.mark.parametrize(
    ("centre", "expected"),
    [
        ((-0.227, 0), True),
        ((-0.225, 0), False),
        ((0.2, 0.064), True),
        ((0.2, 0.062), False),
        ((-0.026, 0.074), True),
        ((-0.027, 0.073), False),
    ],
)
def test_collisions_with_a_robot_a_wall_and_a_corner(centre, expected):
    state = paper_a.State(paper_a.patrol(), [(-0.3, 0, 0), (*centre, 0)], [[0], [0]])
    assert paper_a.collided(state) == expected


def test_lights_stand_on_a_circle_that_keeps_their_zones_apart():
    assert paper_a.lights().lights == [close((-0.7, 0)), close((0.7, 0))]
    assert paper_a.lights(4).lights[1] == close((0, -0.7))
    assert geometry.distance(*paper_a.lights(8).lights[:2]) == close(0.8)


def test_delayed_links_read_the_previous_step():
    counter = ("identity", 1, 2, [(0, 1, False), (1, 0.5, True)])
    echo = ("relu", -1, 1, [(0, 1, True)])
    network = Network(1, [counter, echo], outputs=[2, 1])
    assert [network.step([x]) for x in (3, 0, 1)] == [[0, 7], [2, 8], [0, 11]]


def test_squashing_activations():
    network = Network(1, [(name, 0, 1, [(0, 1, False)]) for name in ("tanh", "logistic")], outputs=[1, 2])
    assert network.step([math.log(3)]) == close([0.8, 0.75])
    assert network.step([-1000]) == close([-1, 0])


def test_a_forager_stalls_at_a_wall_but_still_turns():
    state = paper_b.State(paper_b.World("silent"), (100, 100), [(475, 250, 0)])
    paper_b.act(state, [(1, 0)])
    assert paper_b.sense(state) == [[0, 0, 2 / 625, 1]]
    paper_b.act(state, [(1, 1)])
    assert state.poses == [(480, 250, 0.2)]
    assert paper_b.sense(state) == [[1, 0, 2 / 625, 1]]


@pytest.mark.parametrize(("mode", "outputs", "heard"), [("fixed", (1, 0), 1), ("free", (1, 0, -0.5), -0.5)])
def test_a_forager_stays_and_emits_after_arrival(mode, outputs, heard):
    state = paper_b.State(paper_b.World(mode, steps=4), (250, 250), [(150, 250, 0), (30, 200, 0)])
    for _ in range(2):
        paper_b.act(state, [outputs] * 2)
    assert state.arrival == [2, None]
    assert paper_b.sense(state)[1][2:6] == [0, heard, 0, 0]
    while not paper_b.finished(state):
        paper_b.act(state, [outputs] * 2)
    assert state.poses == [(160, 250, 0), (50, 200, 0)]
    f_distance = 1 - (math.hypot(200, 50) - 90) / math.hypot(500, 500)
    assert paper_b.fitness(state) == close((0.5 + 1 + 2 / 625 + 0 + f_distance + 2 / 625) / 6)
