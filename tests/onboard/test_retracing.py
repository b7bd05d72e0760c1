"""A robot that is cut off stays put, unless its host has let it retrace its moves."""

import pytest

from support.fake_board.workbench import STILL, Workbench, option
from surefoot_protocol import messages as m

MOVES = ((200, 200), (-100, 100), (300, 300))


def driven(allowed):
    """Return a robot that has made all the moves, and was cut off during the last."""
    bench = Workbench().connect()
    assert type(bench.tell(m.Retrace, allowed)) is m.Ack
    for left, right in MOVES:
        bench.tell(m.Action, left, right, 300, 9000)
        bench.wait(400 if (left, right) == MOVES[-1] else 2500)
    bench.wait(1500, heartbeats=False)
    assert bench.motors.speeds == STILL
    return bench


def travel(bench):
    return pytest.approx(bench.motors.positions[:2], abs=15)


def test_without_leave_it_stays_where_it_stopped():
    bench = driven(0)
    before = bench.motors.positions.copy()
    bench.wait(20_000, heartbeats=False)
    assert bench.motors.positions == before


@pytest.mark.parametrize(("allowed", "end"), [(1, (100, 300)), (2, (200, 200)), (16, (0, 0))])
def test_it_undoes_no_more_moves_than_it_may(allowed, end):
    bench = driven(allowed)
    bench.wait(20_000, heartbeats=False)
    assert end == travel(bench)
    assert bench.motors.speeds == STILL
    result = bench.results()[-1]
    assert result.ending == m.RETRACED
    assert (result.left + 100, result.right + 300) == travel(bench)


def test_it_goes_no_further_back_once_it_hears_its_host():
    bench = driven(16)
    bench.wait(800, heartbeats=False)
    assert bench.motors.speeds[0] < 0
    bench.tell(m.Heartbeat)
    bench.wait(20_000, heartbeats=False)
    assert travel(bench) == (100, 300)


def test_a_host_that_heard_of_the_move_may_then_be_quiet():
    bench = driven(16)
    bench.tell(m.Heartbeat)
    before = bench.motors.positions.copy()
    bench.wait(20_000, heartbeats=False)
    assert bench.motors.positions == before


@pytest.mark.parametrize("trouble", ["stop", "tilt"])
def test_a_stop_or_a_tilt_ends_it(trouble):
    bench = driven(16)
    bench.wait(800, heartbeats=False)
    if trouble == "stop":
        bench.deliver(bench.compose(m.Stop)._replace(stamp=bench.now - 9000))
    else:
        bench.motors.pitch = 1400
    bench.wait(40, heartbeats=False)
    bench.motors.pitch, before = 0, bench.motors.positions.copy()
    bench.wait(20_000, heartbeats=False)
    assert bench.motors.positions == before


def test_a_stamp_from_before_the_end_of_the_move_does_not_keep_it_there():
    bench = driven(16)
    bench.deliver(bench.compose(m.Heartbeat)._replace(stamp=bench.results()[-1].stamp - 1))
    bench.wait(20_000, heartbeats=False)
    assert travel(bench) == (0, 0)


def test_a_robot_that_was_stopped_at_rest_does_not_set_off():
    bench = driven(16)
    bench.deliver(bench.compose(m.Stop)._replace(stamp=bench.now - 9000))
    before = bench.motors.positions.copy()
    bench.wait(20_000, heartbeats=False)
    assert bench.motors.positions == before


def test_a_host_that_asks_on_the_way_back_is_not_given_the_outdated_result():
    bench = driven(16)
    cut_off = bench.results()[-1]
    bench.wait(800, heartbeats=False)
    again = m.Action(bench.session, cut_off.id, bench.now, *MOVES[-1], 300, 9000)
    assert type(bench.deliver(again)) is m.Telemetry


def test_a_stall_on_the_way_back_ends_it():
    bench = driven(16)
    bench.motors.gains[0] = 0
    bench.wait(2000, heartbeats=False)
    bench.motors.gains[0], before = 1, bench.motors.positions.copy()
    bench.wait(20_000, heartbeats=False)
    assert (bench.motors.positions, bench.results()[-1].ending) == (before, m.STALLED)


@pytest.mark.parametrize("move", [(2000, 0), (0, 2000)])
def test_a_long_move_is_given_the_time_to_be_undone(move):
    bench = Workbench().connect()
    bench.tell(m.Retrace, 1)
    bench.tell(m.Action, *move, 300, 20_000)
    bench.wait(6000)
    bench.wait(20_000, heartbeats=False)
    assert travel(bench) == (0, 0)
    assert bench.results()[-1].duration > 12_000


def test_nothing_before_a_climb_is_undone():
    bench = driven(16)
    bench.tell(m.Option, *option(limit=1000))
    bench.wait(2000)
    after_climb = bench.motors.positions[:2]
    bench.tell(m.Action, 300, 300, 300, 9000)
    bench.wait(20_000, heartbeats=False)
    assert after_climb == travel(bench)


def test_too_many_moves_are_refused():
    assert Workbench().connect().tell(m.Retrace, 17).code == m.INVALID
