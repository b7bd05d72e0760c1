from support.climbing import climb_task
from support.tracked import drive, forwards, reversing
from surefoot.climb.observations import TRIAL_SECONDS
from surefoot.climb.trials import Move
from surefoot.experiments.climb.options import skill_of
from surefoot.wiring.simulated.climb import simulated_climb_rig


def trial(rig, options, backwards=False):
    rig.begin(backwards)
    for option in options:
        rig.run(option)
    return rig.end


def test_a_trial_ends_on_top_or_tipped_or_out_of_time():
    rig = simulated_climb_rig(climb_task(0.3), 0)
    assert trial(rig, reversing(), backwards=True) == "climbed"
    assert trial(rig, forwards(45, 20)) == "tipped"
    assert trial(rig, [drive(0.3, 60)]) == "unfinished"
    assert TRIAL_SECONDS - 1 < rig.seen[-1].time <= TRIAL_SECONDS
    assert rig.run(drive(0.3, 1)) == []


def test_a_skill_sent_alone_runs_unseen_and_is_judged_where_it_ends():
    task = climb_task(0.12)
    rig = simulated_climb_rig(task, 0)
    up = [Move("flipper", 0.7), Move("travel", 1.2)]
    for moves, end in ((up, "climbed"), ([*up, Move("travel", -1.2)], "unfinished")):
        rig.begin(backwards=False)
        assert rig.run_skill(skill_of(moves, task.robot.limits), alone=True).ending == "done"
        assert rig.end == end
        assert len(rig.seen) <= 5
