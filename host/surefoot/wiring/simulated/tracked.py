"""The simulated tracked robot, from its section of a task. Importing this loads MuJoCo."""

from surefoot.clock import Clock
from surefoot.robots.tracked import TrackedRobot, keys
from surefoot.tasks.tracked import GroundSection, TrackedSection
from surefoot_sim.tracked import Body, Dimensions, InProcessRobot, Noise, Stairs, World


def simulated_robot(
    section: TrackedSection, world: World, clock: Clock, seed: int
) -> tuple[TrackedRobot, InProcessRobot]:
    """Return the robot for learners, and the simulator for whatever stands in for people."""
    key = keys.new_key()
    body = simulated_body(section, world, seed)
    simulator = InProcessRobot(body, clock, key, section.limits.for_executor())
    return TrackedRobot(simulator, key, clock), simulator


def simulated_body(section: TrackedSection, world: World, seed: int) -> Body:
    return Body(Dimensions(**section.body.scaled()), world, Noise(**dict(section.noise)), seed)


def simulated_world(ground: GroundSection) -> World:
    return World(lambda x, y: ground.friction, [Stairs(**dict(each)) for each in ground.stairs])
