"""What is on offer where, and how attempts change the choice, with no simulator."""

import math

import numpy as np
import pytest

from surefoot.climb.trials import Manoeuvre, Move
from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.mission.app.course import layout_of, mission_course
from surefoot.mission.app.task import MissionTask
from surefoot.mission.curriculum import unlearned
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import KnownSkill, Profile
from surefoot.navigate import Course
from surefoot.navigate.episodes import Stepped

START, FOOT = Pose(1.0, 1.0, 0.0), Pose(1.8, 1.0, 0.0)
MOVES = {
    "forward": (0.25, 0, 0),
    "left": (0, 0, 0.45),
    "right": (0, 0, -0.45),
    "nudge left": (0, 0, 0.15),
    "nudge right": (0, 0, -0.15),
}


def skill(rise=0.12, backwards=False):
    return KnownSkill(Profile(rise, 1, 0.28), Manoeuvre(backwards, ()), 0.62, 5.0, 20, 20)


def task_with(heading=0.0, more=()):
    step = {"x": 2.6, "y": 1.6, "heading": heading, "rise": 0.12, "width": 3.2, "landing": 1.6}
    course = {"bounds": {"box": [0, 0, 6, 5]}, "goal": {"circle": [5.3, 1, 0.3]}, "start": START}
    return MissionTask(course=course, obstacles=[step, *more])


def navigator_for(*skills, **layout):
    task = task_with(**layout)
    layout = layout_of(task)
    return MissionNavigator(mission_course(task, layout), layout, task.robot.actions, skills)


def test_no_allowed_place_has_the_body_over_an_edge():
    layout = navigator_for(heading=0.4).layout
    places = (np.argwhere(layout.allowed)[::7, ::-1] + 0.5) * layout.resolution
    rim = 0.37 * np.exp(1j * np.linspace(0, math.tau, 40))
    heights = layout.obstacles[0].heights(places[:, :1] + rim.real, places[:, 1:] + rim.imag)
    assert np.ptp(heights, axis=1).max() == 0
    assert set(heights[:, 0]) == {0, 0.12}


@pytest.mark.parametrize("backwards", [False, True])
def test_a_climb_is_on_offer_only_when_lined_up(backwards):
    climb, turn = (
        navigator_for(skill(backwards=backwards)).passages["climb 1"],
        math.pi * backwards,
    )
    shifts = [
        (0, 0, turn),
        (0, 0, turn + 0.1),
        (0, 0, turn + 0.3),
        (0, 0, turn + math.pi),
        (-0.6, 0, turn),
        (0, 2, turn),  # a track would miss the step
    ]
    poses = np.add(FOOT, shifts)
    assert climb.predict(poses).starts.tolist() == [0, 1]
    traversal = climb.traversal(Pose(*poses[0]))
    assert (traversal.backwards, traversal.lead) == (backwards, pytest.approx(0.8 - 0.62))


def test_a_skill_fits_only_its_own_height():
    assert "climb 1" in navigator_for(skill(0.125)).actions
    assert "climb 1" not in navigator_for(skill(0.15)).actions


def test_nothing_higher_than_a_failure_is_tried():
    others = [{"x": 1 + n, "y": 4.8, "rise": rise, "width": 0.2, "landing": 0.2}
              for n, rise in enumerate((0.125, 0.2, 0.3, 0.6))]  # fmt: skip
    navigator = navigator_for(more=others)
    assert [profile.rise for profile in unlearned(navigator, [])] == [0.12, 0.2, 0.3]
    assert [profile.rise for profile in unlearned(navigator, [Profile(0.2, 1, 0.28)])] == [0.12]


def test_drives_on_the_floor_are_lengthened_by_its_slip():
    moves = (Move("travel", -0.4), Move("flipper", 1.0), Move("travel", -1.0))
    reversing = skill()._replace(manoeuvre=Manoeuvre(True, moves))
    targets = [move.target for move in reversing.with_slip(1.5).moves]
    assert targets == pytest.approx([-0.6, 1.0, -1.0 - 0.5 * (0.62 - 0.4)])


def practised(navigator):
    for action, move in [*MOVES.items()] * 30:
        navigator.review(
            Stepped(0, START, action, apply_outcome(START, Displacement(*move)), True, 1.5)
        )
    return navigator


def test_ground_where_the_link_was_lost_is_avoided_until_the_robot_is_heard_there():
    navigator = practised(navigator_for(skill()))
    assert navigator.act(START) == "forward"
    navigator.review(Stepped(0, START, "forward", START, True, 6.0, "retraced"))
    assert navigator.act(START) != "forward"
    assert navigator.act(FOOT) == "climb 1"


def test_turns_that_fail_astride_two_terrains_are_not_held_against_either():
    blank = navigator_for(skill())
    course = mission_course(task_with(), blank.layout)
    course = course.replace(terrain=np.indices(course.goal.shape)[0] // 200)  # from y = 4
    navigator = practised(MissionNavigator(course, blank.layout, task_with().robot.actions, []))
    facing_away, astride = Pose(5.3, 2.5, math.pi / 2), Pose(1.0, 3.9, 0.0)
    before = navigator.cost_with(facing_away, [])
    for action, ahead in [("left", -0.24), ("right", 0.24)] * 30:
        navigator.review(Stepped(0, astride, action, astride._replace(x=1 + ahead), True, 1.5))
    assert navigator.cost_with(facing_away, []) == pytest.approx(before, rel=0.15)


def test_a_skill_that_keeps_failing_gives_way_to_the_detour():
    navigator = practised(navigator_for(skill()))
    assert navigator.act(FOOT) == "climb 1"
    assert unlearned(navigator, []) == []
    for _ in range(4):
        navigator.review(Stepped(0, FOOT, "climb 1", FOOT._replace(x=2.3), True, 9.0, "stuck"))
    assert unlearned(navigator, []) == [Profile(0.12, 1, 0.28)]
    navigator.act(FOOT)  # the planner is one step behind
    assert navigator.act(FOOT) != "climb 1"
    assert navigator.cost_with(START, navigator.skills) == pytest.approx(
        navigator.cost_with(START, []), rel=0.02
    )


def test_a_link_lost_in_a_passage_counts_against_the_place_and_not_the_skill():
    other = {"x": 1, "y": 4.4, "rise": 0.12, "width": 1, "landing": 1}
    navigator = practised(navigator_for(skill(), more=[other]))
    elsewhere, beside = navigator.passages["climb 2"].chance(0), FOOT._replace(y=2.2)
    for _ in range(4):
        navigator.review(Stepped(0, FOOT, "climb 1", FOOT._replace(x=2.7), True, 9.0, "silent"))
    assert unlearned(navigator, []) == []
    assert navigator.passages["climb 2"].chance(0) == elsewhere
    assert navigator.passages["climb 1"].predict(np.array([FOOT, beside])).starts.tolist() == [1]


def test_a_run_that_ended_short_is_made_longer():
    navigator, top = navigator_for(), Pose(3.6, 1.0, 0.0)
    first = navigator.traversal("drive off 1", top)
    short = top._replace(x=top.x + first.aim - 0.15)
    navigator.review(Stepped(0, top, "drive off 1", short, True, 5.0))
    second = navigator.traversal("drive off 1", top)
    assert second.tail - second.aim == pytest.approx(first.tail - first.aim + 0.15, abs=0.02)


def test_a_long_skill_is_cut_short_of_a_high_drop():
    stairs = {"x": 3, "y": 1.6, "rise": 0.13, "steps": 4, "width": 1.6, "landing": 1.2}
    course = {"bounds": {"box": [0, 0, 6, 3]}, "goal": {"circle": [4.45, 1.6, 0.3]}, "start": START}
    task = MissionTask(course=course, obstacles=[stairs])
    moves = Manoeuvre(False, (Move("flipper", 0.7), Move("travel", 3.0)))
    long = KnownSkill(Profile(0.13, 4, 0.28), moves, 0.62, 9.0, 20, 20, run_out=3.0 - 0.62 - 0.84)
    layout = layout_of(task)
    navigator = MissionNavigator(mission_course(task, layout), layout, task.robot.actions, [long])
    traversal = navigator.traversal("climb 1", Pose(2.3, 1.6, 0))
    end = 2.3 + traversal.lead + traversal.manoeuvre.travel + traversal.tail
    assert 3.84 + 0.4 < end < 3.84 + 1.2 - 0.4


def test_a_climb_is_not_offered_where_backing_up_for_it_would_leave_the_bounds():
    def offered(least_x):
        course = {"bounds": {"box": [least_x, 0, 6, 5]}, "goal": {"circle": [5.3, 1, 0.3]}}
        task = MissionTask(course=course | {"start": (2.15, 1, 0)}, obstacles=task_with().obstacles)
        layout = layout_of(task)
        course = Course(np.zeros(layout.allowed.shape, int), layout.allowed, layout.allowed, 0.02)
        passage = MissionNavigator(course, layout, task.robot.actions, [skill()]).passages[
            "climb 1"
        ]
        return len(passage.predict(np.array([(2.15, 1, 0)])).starts)

    assert (offered(1.9), offered(2.05)) == (1, 0)


def test_no_passage_takes_the_body_near_a_wall_wherever_the_course_lies():
    def safe_starts(x, y, walls):
        course = {"bounds": {"box": [x, y, x + 6, y + 5]}, "start": (x + 1, y + 1.6, 0)}
        course |= {"goal": {"circle": [x + 5.3, y + 1, 0.3]}, "walls": walls}
        step = {"x": x + 2.6, "y": y + 1.6, "rise": 0.12, "width": 3.2, "landing": 1.6}
        task = MissionTask(course=course, obstacles=[step])
        course = mission_course(task, layout := layout_of(task))
        climb = MissionNavigator(course, layout, task.robot.actions, [skill()]).passages["climb 1"]
        poses = np.array([(x + 1.9, y + side, 0) for side in np.arange(0.805, 2.5, 0.1)])
        starts, ends, weights = climb.predict(poses)
        for start, own, safe in zip(starts, ends, weights > 0, strict=True):
            assert course.clears_walls(poses[start], own[safe]).all()
        return starts[weights.sum(axis=1) > 0.5].tolist()

    x, y = -500_000, 5_000_000
    assert safe_starts(x, y, []) == safe_starts(0, 0, []) == list(range(17))
    beside_post = safe_starts(x, y, [{"circle": [x + 3, y + 1.6, 0.02]}])
    assert {0, 16} <= set(beside_post) <= {*range(5), *range(12, 17)}
