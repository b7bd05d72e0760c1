"""Each safety rule, allowed and refused, on a clock that wraps during the test."""

import pytest

from support.fake_board.workbench import STILL, Workbench, option
from surefoot_protocol import messages as m
from surefoot_protocol.framing import Codec
from surefoot_protocol.ticks import MASK


@pytest.fixture
def bench():
    return Workbench().connect()


@pytest.fixture
def moving(bench):
    bench.tell(m.Option, *option())
    bench.wait(600)
    assert bench.motors.speeds == (200, 200, 0)
    return bench


def endings(bench):
    return [result.ending for result in bench.results()]


def upload(bench, *steps, skill=5):
    for place, (fields, on_done, on_timeout) in enumerate(steps):
        assert type(bench.tell(m.Step, *fields, skill, place, on_done, on_timeout)) is m.Ack


def test_powers_up_still_and_obeys_nobody():
    bench = Workbench()
    assert bench.motors.speeds == STILL
    assert bench.tell(m.Option, *option()).code == m.NO_SESSION
    bench.wait(200)
    assert bench.motors.positions == [0, 0, 0]


def test_accepts_a_newer_minor_and_refuses_another_major():
    bench = Workbench()
    assert type(bench.deliver(m.Hello(0, 1, 0, m.MAJOR, m.MINOR + 5))) is m.Welcome
    refusal = bench.deliver(m.Hello(0, 1, 0, m.MAJOR + 1, 0))
    assert (refusal.code, refusal.detail) == (m.BAD_VERSION, m.MAJOR)


def test_a_second_host_waits_until_the_first_is_gone(moving):
    assert moving.deliver(m.Hello(0, 8, 0, m.MAJOR, m.MINOR)).code == m.BUSY
    assert moving.motors.speeds != STILL
    moving.wait(3000, heartbeats=False)
    assert type(moving.connect(nonce=8).tell(m.Rearm)) is m.Ack


def test_holding_keeps_other_hosts_out_but_no_motion_going_and_cannot_be_replayed(moving):
    for _ in range(10):
        hold = moving.compose(m.Hold)
        moving.deliver(hold)
        moving.wait(200, heartbeats=False)
    assert endings(moving) == [m.LINK_LOST]
    moving.wait(2000, heartbeats=False)
    assert moving.deliver(m.Hello(0, 8, 0, m.MAJOR, m.MINOR)).code == m.BUSY
    moving.deliver(hold)
    moving.wait(1000, heartbeats=False)
    assert type(moving.connect(nonce=8).tell(m.Rearm)) is m.Ack


def test_the_wrong_key_gets_no_answer_and_moves_nothing(bench):
    assert bench.deliver(Codec(bytes(32)).encode(bench.compose(m.Option, *option()))) is None
    bench.wait(200)
    assert bench.motors.positions == [0, 0, 0]


def test_replaying_a_whole_earlier_connection_moves_nothing(bench):
    recording = [m.Hello(bench.session, 7, 0, m.MAJOR, m.MINOR), bench.compose(m.Option, *option())]
    bench.tell(m.Bye)
    assert not bench.deliver(recording[0]).granted
    assert bench.deliver(recording[1]).code == m.NO_SESSION
    assert bench.connect().deliver(recording[1]).code == m.NO_SESSION
    bench.wait(200)
    assert bench.motors.positions == [0, 0, 0]


def test_a_repeated_action_runs_once_and_gets_the_same_result(bench):
    action = bench.compose(m.Action, 100, -50, 300, 5000)
    for _ in range(30):
        answer = bench.deliver(action)
        bench.wait(100)
    assert set(bench.results()) == {answer}
    assert answer.ending == m.DONE
    assert bench.motors.positions == pytest.approx([100, -50, 0], abs=2)


@pytest.mark.parametrize(("age", "runs"), [(240, True), (250, False), (-20, False)])
def test_a_command_runs_only_while_its_stamp_is_fresh(bench, age, runs):
    answer = bench.deliver(m.Option(bench.session, 1, (bench.now - age) & MASK, *option()))
    assert type(answer) is m.Telemetry if runs else answer.code == m.STALE


def test_a_command_that_was_overtaken_never_runs(bench):
    first, second = bench.compose(m.Option, *option()), bench.compose(m.Rearm)
    bench.deliver(second)
    assert bench.deliver(first) is None
    late = bench.compose(m.Option, *option())
    bench.deliver(m.Cancel(*late[:3]))
    assert bench.deliver(late).code == m.STALE
    bench.wait(200)
    assert bench.motors.positions == [0, 0, 0]


def test_one_motion_at_a_time(moving):
    assert moving.tell(m.Action, 10, 10, 100, 1000).code == m.BUSY


def test_silence_stops_the_motors_within_300_ms_whatever_is_replayed(moving):
    heartbeat = moving.compose(m.Heartbeat)
    for waited in range(20, 300, 20):
        moving.wait(20, heartbeats=False)
        moving.deliver(heartbeat)
        assert (moving.motors.speeds == STILL) == (waited >= 250)
    assert endings(moving) == [m.LINK_LOST]


def test_silence_also_cuts_the_slowing_after_a_motion(bench):
    bench.tell(m.Option, *option(300, 300, limit=1200))
    bench.wait(1000)
    bench.wait(260, heartbeats=False)
    assert (endings(bench), bench.motors.speeds) == ([m.DONE], STILL)


def test_a_stop_is_instant_and_latches_until_rearmed(moving):
    early_rearm, stop = moving.compose(m.Rearm), moving.compose(m.Stop)
    moving.deliver(stop)
    assert (moving.motors.speeds, endings(moving)) == (STILL, [m.STOPPED])
    assert moving.deliver(early_rearm).code == m.STALE
    moving.tell(m.Bye)
    assert moving.connect().tell(m.Option, *option())[3:] == (m.LATCHED, m.STOPPED)
    stop = moving.compose(m.Stop)
    moving.tell(m.Rearm)
    moving.deliver(stop)  # an echo from before the re-arming
    moving.tell(m.Option, *option())
    moving.wait(100)
    assert moving.motors.speeds != STILL


def test_an_old_stamp_does_not_weaken_a_stop(moving):
    moving.deliver(m.Stop(moving.session, moving.last_id + 1, (moving.now - 9000) & MASK))
    assert moving.motors.speeds == STILL


@pytest.mark.parametrize(
    ("sensor", "safe", "unsafe", "ending"),
    [("pitch", -1309, -1310, m.TILTED), ("roll", 785, 786, m.TILTED), ("broken", 0, 1, m.FAULT)],
)
def test_a_hazard_brakes_and_latches(moving, sensor, safe, unsafe, ending):
    setattr(moving.motors, sensor, safe)
    moving.wait(20)
    assert moving.motors.speeds != STILL
    setattr(moving.motors, sensor, unsafe)
    moving.wait(20)
    assert (moving.motors.speeds, endings(moving)) == (STILL, [ending])
    assert moving.tell(m.Rearm)[3:] == (m.LATCHED, ending)
    setattr(moving.motors, sensor, 0)
    moving.wait(20)
    assert moving.tell(m.Option, *option()).code == m.LATCHED
    assert type(moving.tell(m.Rearm)) is m.Ack


def test_a_tilt_stays_latched_as_a_tilt_though_it_passes_and_a_stop_follows(moving):
    moving.motors.roll = -786
    moving.wait(20)
    moving.motors.roll = 0
    moving.wait(20)
    assert moving.tell(m.Stop).latch == m.TILTED
    assert moving.tell(m.Option, *option())[3:] == (m.LATCHED, m.TILTED)


def test_a_tilt_outranks_an_ending_on_the_same_tick(bench):
    bench.tell(m.Option, *option(sensor=m.PITCH, threshold=1000))
    bench.motors.pitch = 1400
    bench.wait(20)
    assert endings(bench) == [m.TILTED]


def test_a_cancel_ends_only_its_own_motion_and_does_not_latch(bench):
    command = bench.compose(m.Option, *option())
    bench.deliver(command)
    bench.wait(100)
    bench.tell(m.Cancel)
    assert bench.motors.speeds != STILL
    bench.deliver(m.Cancel(*command[:3]))
    assert (bench.motors.speeds, endings(bench)) == (STILL, [m.CANCELLED])
    assert type(bench.tell(m.Option, *option())) is m.Telemetry


def test_a_goodbye_brakes_at_once(moving):
    assert moving.tell(m.Bye) is None
    assert moving.motors.speeds == STILL


def test_a_new_host_ends_a_lone_skill_and_counts_its_ids_afresh(bench):
    upload(bench, (option(), m.SUCCEED, m.FAIL))
    bench.tell(m.Start, 5, 1, 20000, 1)
    bench.wait(3100, heartbeats=False)
    assert bench.executor.engaged()
    bench.connect(nonce=8).last_id = 0
    assert (bench.motors.speeds, endings(bench)) == (STILL, [])
    assert type(bench.tell(m.Rearm)) is m.Ack


def test_a_refused_command_is_refused_again_when_its_cause_has_gone(moving):
    command = moving.compose(m.Action, 10, 10, 100, 1000)
    assert moving.deliver(command).code == m.BUSY
    moving.deliver(m.Cancel(moving.session, 1, moving.now))
    assert moving.deliver(command).code == m.BUSY


@pytest.mark.parametrize("motor", [0, 1, 2])
@pytest.mark.parametrize("gain", [0, -1])
def test_a_jammed_or_backwards_motor_stalls(bench, motor, gain):
    bench.motors.gains[motor] = gain
    bench.tell(m.Option, *option(flipper=3000, rate=1000))
    bench.wait(700)
    assert (bench.motors.speeds, endings(bench)) == (STILL, [m.STALLED])


def test_a_slow_crawl_is_no_stall(bench):
    bench.tell(m.Option, *option(2, -2, flipper=3000, rate=20, limit=9000))
    bench.wait(9100)
    assert endings(bench) == [m.DONE]


def test_clamps_to_its_limits_and_says_so(bench):
    bench.tell(m.Option, *option(9000, -9000, flipper=99000, rate=9000, limit=10**9))
    bench.wait(100)
    assert bench.motors.speeds == (100, -100, 1047)
    bench.wait(1000)
    assert bench.motors.speeds == (300, -300, 1047)
    bench.wait(60000)
    [result] = bench.results()
    assert (result.clamped, result.duration) == (1, 60000)
    assert bench.motors.positions[2] == pytest.approx(4712, abs=15)


@pytest.mark.parametrize("bad", [{"sensor": 6}, {"sensor": -1}, {"side": 0}, {"limit": 0}])
def test_refuses_a_senseless_option(bench, bad):
    assert bench.tell(m.Option, *option(**bad)).code == m.INVALID


def test_refuses_an_action_with_no_time_and_a_step_with_no_place(bench):
    assert bench.tell(m.Action, 10, 10, 100, 0).code == m.INVALID
    for place in (-1, 32):
        assert bench.tell(m.Step, *option(), 5, place, m.SUCCEED, m.FAIL).code == m.INVALID


@pytest.mark.parametrize(
    ("condition", "seconds"),
    [
        ({"sensor": m.DISTANCE, "threshold": 300}, 3.08),
        ({"sensor": m.TURN, "side": -1, "threshold": -100}, 2.12),
        ({"sensor": m.FLIPPER, "threshold": 750}, 1.52),
        ({"sensor": m.FLIPPER_ERROR, "side": -1, "threshold": 1500}, 1.02),
        ({"sensor": m.PITCH, "threshold": 100}, 4.02),
    ],
)
def test_an_option_ends_on_its_condition(bench, condition, seconds):
    bench.tell(m.Option, *option(150, 50, flipper=2000, rate=500, **condition))
    bench.wait(4000)
    bench.motors.pitch = 100
    bench.wait(100)
    [result] = bench.results()
    assert (result.ending, result.clamped) == (m.DONE, 0)
    assert result.duration / 1000 == pytest.approx(seconds, abs=0.05)


def test_a_skill_branches_on_how_each_option_ends(bench):
    never = option(sensor=m.PITCH, threshold=500, limit=400)
    upload(bench, (never, 1, 2), (option(), m.SUCCEED, m.SUCCEED), (never, m.SUCCEED, m.FAIL))
    bench.tell(m.Start, 5, 3, 20000, 0)
    bench.wait(1000)
    assert [(result.ending, result.duration) for result in bench.results()] == [(m.FAILED, 800)]


@pytest.mark.parametrize(("skill", "steps"), [(6, 2), (5, 3), (5, 1), (5, 0), (5, 10**9)])
def test_a_skill_with_a_missing_or_foreign_step_does_not_start(bench, skill, steps):
    upload(bench, (option(), 1, 1), (option(), m.SUCCEED, m.FAIL))
    assert bench.tell(m.Start, skill, steps, 1000, 0).code == m.NO_SKILL


@pytest.mark.parametrize(("finish", "ending"), [(0, m.LINK_LOST), (1, m.TIMEOUT)])
def test_only_a_marked_skill_outlives_the_link_and_only_to_its_limit(bench, finish, ending):
    upload(bench, (option(limit=20), 1, 1), (option(limit=20), 0, 0))  # for ever
    bench.tell(m.Start, 5, 2, 59990, finish)
    bench.wait(60000, heartbeats=False)
    assert (endings(bench), bench.motors.speeds) == ([ending], STILL)
