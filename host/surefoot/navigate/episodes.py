"""The episode loop, and the events that it reports."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, Protocol

from surefoot.geometry import Pose
from surefoot.navigate.course import Course
from surefoot.navigate.navigator import Navigator
from surefoot.navigate.rewards import PAPER_REWARDS

# Each ends the episode but "retraced", in which the robot backed up to regain its link.
Mishap = Literal["tipped", "stuck", "silent", "retraced"]
End = Literal["goal", "out", "limit"]


class Arrival(NamedTuple):
    """The result of one action, as the world reports it."""

    pose: Pose
    trusted: bool  # false if a disturbance or a fault may have affected the move
    carried: bool = False  # it moved further than the action could have gone
    indirect: bool = False  # only where it ended can be judged, and not the way there
    seconds: float | None = None
    mishap: Mishap | None = None


class World(Protocol):
    def reset(self) -> Pose:
        """Have the robot put at the start, and return where it then is."""

    def step(self, action: str) -> Arrival: ...


class Started(NamedTuple):
    episode: int
    pose: Pose


class Stepped(NamedTuple):
    episode: int
    pose: Pose
    action: str
    next_pose: Pose
    learned: bool
    seconds: float | None = None  # given in missions, where time is the cost
    mishap: Mishap | None = None


class Ended(NamedTuple):
    episode: int
    end: End
    steps: int
    reward: float


def run_episode(
    number: int,
    course: Course,
    navigator: Navigator[str],
    world: World,
    step_limit: int,
    pose: Pose | None = None,
) -> Iterator[tuple[Started | Stepped | Ended, ...]]:
    """Drive one episode, from `pose` if the robot is at the start already.

    Events are yielded in groups to be recorded together: the last step comes with its ending.
    """
    pose, reward = pose or world.reset(), 0.0
    yield (Started(number, pose),)
    for count, (step, end) in enumerate(
        drive(number, pose, course, navigator, world, step_limit), 1
    ):
        reward += PAPER_REWARDS.for_ending(None if end == "limit" else end)
        yield (step, Ended(number, end, count, round(reward, 6))) if end else (step,)


def drive(
    number: int,
    pose: Pose,
    course: Course,
    navigator: Navigator[str],
    world: World,
    step_limit: int,
    gives_up: Callable[[Pose], bool] = lambda pose: False,
) -> Iterator[tuple[Stepped, End | None]]:
    """Yield each step toward the course's goal, and with the last one how the drive ended.

    It ends as `limit` if steps run out or the robot is carried, which teaches nothing, since only
    outcomes are learned. `gives_up` is asked once a move is chosen, and stops it with no ending.
    """
    end: End | None = None
    steps = 0
    while not end:
        action = navigator.act(pose)
        if gives_up(pose):
            return
        next_pose, trusted, carried, indirect, seconds, mishap = world.step(action)
        step = Stepped(number, pose, action, next_pose, trusted, seconds, mishap)
        if mishap not in (None, "retraced"):
            end = "out"
        elif not carried:
            end = course.ending(next_pose if indirect else pose, next_pose)
        pose, steps = next_pose, steps + 1
        if carried or steps >= step_limit:
            end = end or "limit"
        yield step._replace(learned=trusted and not navigator.frozen), end
        navigator.review(step)
