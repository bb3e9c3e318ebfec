"""VMAS on one thread, with random actions. It needs torch and vmas==1.5.2, and not Rolecall.

    python benchmarks/vmas_baseline.py patrol|navigation ROBOTS COPIES...

`patrol` is the two-role task: eight walls, eight single rays, a light and a signal. It never resets, and has
no noise. The last word printed is the best rate, in robot-steps per CPU-second.
"""

import math
import sys
import time

import torch
import vmas
from vmas.simulator.core import Agent, Landmark, Line, Sphere, World
from vmas.simulator.dynamics.diff_drive import DiffDrive
from vmas.simulator.scenario import BaseScenario
from vmas.simulator.sensors import Lidar

RADIUS, RAYS, REACH = 0.037, 8, 0.2
CORNERS = [(-0.6, -0.3), (0, -0.3), (0, -0.1), (0.5, -0.1), (0.5, 0.1), (0, 0.1), (0, 0.3), (-0.6, 0.3)]
WALLS = list(zip(CORNERS, CORNERS[1:] + CORNERS[:1], strict=True))
LIGHT, BEARINGS = torch.tensor([0.4, 0.0]), torch.arange(RAYS) * 2 * math.pi / RAYS


class Patrol(BaseScenario):
    def make_world(self, batch_dim, device, robots):
        world = World(batch_dim, device, dt=0.1, dim_c=1)
        for k in range(robots):
            rays = Lidar(world, n_rays=RAYS, max_range=RADIUS + REACH)
            drive = DiffDrive(world, integration="euler")
            world.add_agent(
                Agent(
                    f"robot {k}",
                    Sphere(RADIUS),
                    sensors=[rays],
                    dynamics=drive,
                    u_range=[0.1, 3.8],
                    silent=False,
                )
            )
        for k, wall in enumerate(WALLS):
            world.add_landmark(Landmark(f"wall {k}", Line(math.dist(*wall))))
        return world

    def reset_world_at(self, env_index=None):
        for landmark, ((ax, ay), (bx, by)) in zip(self.world.landmarks, WALLS, strict=True):
            landmark.set_pos(torch.tensor([ax + bx, ay + by]) / 2, env_index)
            landmark.set_rot(torch.tensor([math.atan2(by - ay, bx - ax)]), env_index)
        for k, agent in enumerate(self.world.agents):
            agent.set_pos(torch.tensor([-0.51 + 0.14 * (k % 4), -0.15 + 0.15 * (k // 4)]), env_index)
            agent.set_rot(torch.rand(self.world.batch_dim, 1) * 2 * math.pi, env_index)

    def observation(self, agent):
        obstacles = 1 - (agent.sensors[0].measure() - RADIUS) / REACH
        offset = LIGHT - agent.state.pos
        angles = torch.atan2(offset[:, 1:], offset[:, :1]) - agent.state.rot - BEARINGS
        light = (1 - offset.norm(dim=1, keepdim=True) / 0.3).clamp(min=0) * (angles.cos() > math.sqrt(0.5))
        loudest = torch.stack([other.state.c for other in self.world.agents if other is not agent]).amax(
            dim=0
        )
        return torch.cat([obstacles, light, loudest, agent.state.c], dim=1)

    def reward(self, agent):
        if agent is self.world.agents[0]:
            places = torch.stack([one.state.pos for one in self.world.agents])
            closeness = (1 - (places - LIGHT).norm(dim=2).amin(dim=0) / 0.3).clamp(min=0)
            scouts = (places[..., 0] > 0).sum(dim=0)
            self.shared = torch.where(scouts == 1, closeness, -closeness * (scouts > 1))
        return self.shared


def rate(scenario, robots, copies):
    if scenario == "patrol":
        env = vmas.make_env(Patrol(), copies, seed=0, robots=robots)
    else:
        env = vmas.make_env(scenario, copies, seed=0, n_agents=robots, n_lidar_rays=RAYS)
    actions, steps, rates = env.get_random_actions(), max(2, 8192 // copies), []
    for _ in range(3):
        began = time.process_time()
        for _ in range(steps):
            observations, *_ = env.step(actions)
        rates.append(steps * copies * robots / (time.process_time() - began))
    assert all(x.isfinite().all() for x in observations)
    return max(rates)


if __name__ == "__main__":
    torch.set_num_threads(1)
    name, size, *counts = sys.argv[1:]
    with torch.no_grad():
        print(f"robot-steps per CPU-second: {max(rate(name, int(size), int(n)) for n in counts):.0f}")
