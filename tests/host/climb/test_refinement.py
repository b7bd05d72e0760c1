import numpy as np
import pytest

from surefoot.climb import qsim
from surefoot.climb.parsing import parse_model
from surefoot.climb.refinement import Smdp, options_of, rewards_for

# Wind the arm up to anywhere above 3, then back down to anywhere above 0.
ARM = parse_model("""
control arm: 0, 3, 9
variable spring: -inf, slack = 0, wound = 1, inf
arm <= 3 -> const(spring)
arm > 3 and arm = inc -> M+(spring, arm)
arm > 3 and arm = dec -> const(spring)
arm > 3 and arm = std -> const(spring)
start arm = 0/std and spring = slack/std
goal spring > wound and arm = 0..3
""")


def options(paces=(1.0,)):
    actions = qsim.plan(ARM).actions
    assert [action.controls for action in actions] == [{"arm": 1}, {"arm": -1}]
    return options_of(ARM, actions, {"arm": "arm"}, {"arm": (0, 9)}, ((0.0, 0.0),), paces)


def test_options_chain_and_move_as_the_plan_says():
    found = options()
    up, down = ([option for option in found if option.stage == stage] for stage in (0, 1))
    assert {option.before for option in down} == {option.after for option in up}
    assert all(sum(option.after[0]) > sum(option.before[0]) for option in up)
    assert all(sum(option.after[0]) < sum(option.before[0]) for option in down)
    assert (len(up), len(down)) == (3, 9)


def test_an_option_against_the_plans_direction_is_dropped():
    action = qsim.plan(ARM).actions[1]
    found = options_of(ARM, [action], {"arm": "arm"}, {"arm": (0, 9)}, ((1.9, 1.9),))
    assert [option.after for option in found] == [((0, 1),), ((1, 2),)]


def refine(reward, works):
    smdp, rng = Smdp(options((0.5, 1.0)), rewards_for(reward, 40)), np.random.default_rng(0)
    tried = []
    while len(tried) < 80 and (chosen := smdp.choose(rng)):
        path = [smdp.options[number] for number in chosen]
        for number, option in zip(chosen, path, strict=True):
            smdp.record(number, seconds([option]), True, option.stage == 1 and works(path))
        tried.append(path)
    return tried


def seconds(path):
    return sum(abs(sum(each.after[0]) - sum(each.before[0])) / 2 / each.pace for each in path)


def far_enough(path):
    return path[0].after[0][0] > min(option.after[0][0] for option in options() if not option.stage)


def test_satisficing_keeps_to_the_first_success():
    tried = refine("satisficing", far_enough)
    first = next(at for at, path in enumerate(tried) if far_enough(path))
    assert all(path == tried[first] for path in tried[first:])


def test_the_optimal_reward_ends_on_the_quickest_success():
    every = options((0.5, 1.0))
    paths = [
        [a, b] for a in every for b in every if (a.stage, b.stage, a.after) == (0, 1, b.before)
    ]
    quickest = min(seconds(path) for path in paths if far_enough(path))
    last = refine("optimal", far_enough)[-1]
    assert far_enough(last)
    assert seconds(last) == pytest.approx(quickest)


def test_a_plan_that_cannot_work_is_given_up():
    assert len(refine("satisficing", lambda path: False)) <= len(options((0.5, 1.0)))
