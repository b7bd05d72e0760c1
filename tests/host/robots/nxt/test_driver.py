import itertools
import random
import struct
from collections import Counter

import numpy as np
import pytest

from surefoot.errors import DeviceError
from surefoot.robots import Travel
from surefoot.robots.nxt.driver import NxtRobot
from surefoot_sim.clock import VirtualClock
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort

AHEAD = Travel(0.1, 0.1)
METRES_PER_DEGREE = np.pi * 0.056 / 360


class Wire(VirtualPort):
    """Logs telegrams, and lets `meddle(telegram)` interfere with each."""

    def __init__(self, **settings):
        self.clock = VirtualClock()
        self.brick = VirtualBrick(self.clock, **settings)
        super().__init__(self.brick, self.clock, np.random.default_rng(0))
        self.robot = NxtRobot(lambda: self, self.clock)
        self.sent, self.late = [], b""
        self.meddle = lambda telegram: None

    def write(self, data):
        self.sent.append(data[2:])
        fault = self.meddle(data[2:])
        if fault != "lose request":
            super().write(data)
        if fault in ("lose reply", "delay reply"):
            reply = super().read(self.in_waiting)
            self.late = reply if fault == "delay reply" else b""
        if fault == "interrupt":
            raise KeyboardInterrupt

    def read(self, size=1):
        data = super().read(size)
        if len(data) < size and self.late:
            self._replies += self.late
            self.late = b""
        return data

    def fault_at(self, index, fault):
        counter = itertools.count()
        self.meddle = lambda _: fault if next(counter) == index else None

    def driven(self):
        self.brick.catch_up()
        return any(motor.running for motor in self.brick.motors)

    def rolled(self):
        self.clock.sleep(30)
        self.brick.catch_up()
        return [motor.angle * METRES_PER_DEGREE for motor in self.brick.motors[1:]]


def telegrams_in_a_move():
    wire = Wire()
    with wire.robot as robot:
        wire.sent.clear()
        robot.move(AHEAD)
        return len(wire.sent)


EVERY_MOMENT = range(telegrams_in_a_move())


@pytest.mark.parametrize("firmware", [(1, 29), (1, 5)])
def test_moves_leave_nothing_over_for_the_next(firmware):
    wire = Wire(firmware=firmware)
    wire.brick.answer(bytes.fromhex("00 04 ff 28 07 01 00 20 10 0e 00 00"))  # an earlier host's
    with wire.robot as robot:
        for travel in [(0.1, 0.1), (-0.1, -0.1), (0.05, -0.05), (0.1, 0.1), (0.02, 0.1)]:
            assert robot.move(Travel(*travel)).travel == pytest.approx(travel, abs=0.012)


@pytest.mark.parametrize("before", [(0.05, -0.05), (0, 0.045), (-0.1, -0.1)])
def test_a_straight_move_never_swerves_whatever_came_before(before):
    wire, gaps = Wire(), []
    _, left, right = wire.brick.motors
    with wire.robot as robot:
        robot.move(Travel(*before))
        wire.brick.on_tick = lambda: gaps.append(left.angle - right.angle)
        robot.move(AHEAD)
    assert np.ptp(gaps) * METRES_PER_DEGREE < 0.002


def test_every_powered_command_is_limited_and_unsynchronised():
    wire = Wire()
    with wire.robot as robot:
        for travel in [(0.1, -0.1), (0, 0.05), (1e-5, 0.05), (0, 0)]:
            robot.move(Travel(*travel))
    outputs = [struct.unpack("<BxBbBBbBI", sent) for sent in wire.sent if sent[1] == 4]
    powered = [(power, mode, limit) for _, _, power, _, mode, _, _, limit in outputs if power]
    assert len(powered) == 4
    assert all(abs(power) <= 50 and mode == 1 and limit for power, mode, limit in powered)


@pytest.mark.parametrize("fault", ["lose request", "lose reply", "delay reply"])
def test_a_fault_at_any_moment_never_repeats_a_move(fault):
    endings = set()
    for moment in EVERY_MOMENT:
        wire = Wire()
        with wire.robot as robot:
            wire.fault_at(moment, fault)
            motion = robot.move(AHEAD)
            wire.meddle = lambda _: None
            assert not wire.driven()
            assert motion.travel == pytest.approx(wire.rolled(), abs=0.002)
            assert max(motion.travel) < 0.125
            assert motion.ending == "stopped" or min(motion.travel) > 0.09
            assert robot.move(AHEAD).travel == pytest.approx(AHEAD, abs=0.012)
        endings.add(motion.ending)
    assert endings == {"done", "stopped"}


@pytest.mark.parametrize("travel", [(-0.1, -0.1), (0, 0.1)])
@pytest.mark.parametrize("before", ["done", "stalled", "stopped", "pushed"])
def test_a_lost_telegram_never_lets_one_move_spoil_the_next(before, travel):
    for moment in EVERY_MOMENT:
        wire = Wire()
        left = wire.brick.motors[1]
        with wire.robot as robot:
            left.load = 100 if before == "stalled" else left.load
            until = wire.clock.now() + (1 if before == "stopped" else 9)
            robot.move_while(Travel(-0.3, -0.3), lambda w=wire, t=until: w.clock.now() < t)
            left.load = 8
            if before == "pushed":
                wire.clock.sleep(1)
                left.angle += 720
            began = np.array([motor.angle for motor in wire.brick.motors[1:]]) * METRES_PER_DEGREE
            wire.fault_at(moment, "lose request")
            motion = robot.move(Travel(*travel))
            wire.meddle = lambda _: None
            assert not wire.driven()
            rolled = wire.rolled() - began
        assert motion.travel == pytest.approx(rolled, abs=0.002)
        assert (abs(rolled) < np.abs(travel) + 0.025).all()
        assert motion.ending == "stopped" or rolled == pytest.approx(travel, abs=0.012)


def test_a_lost_goal_is_found_out_though_it_had_no_reply():
    wire = Wire()
    with wire.robot as robot:
        robot.move(AHEAD)
        wire.meddle = lambda telegram: telegram == b"\x80\x21\2" and "lose request"
        assert robot.move(AHEAD).ending == "stopped"
        assert robot.move(AHEAD).ending == "done"


def test_the_wheels_have_been_still_for_as_long_as_it_says():
    wire, turning = Wire(coasting=1000), []
    wheels = wire.brick.motors[1:]
    wire.brick.on_tick = lambda: turning.append((wire.brick._time, [m.angle for m in wheels]))
    with wire.robot as robot:
        for travel in [AHEAD, (0, 0.045), (0.16, 0.205)] * 3:
            robot.move(Travel(*travel))
            rested = wire.clock.now() - robot.still_for
            wire.clock.sleep(0.5)
            wire.brick.catch_up()
            since = [angles for time, angles in turning if time >= rested]
            assert robot.still_for > 0.1
            assert np.ptp([*since, [m.angle for m in wheels]], axis=0).max() < 2


def test_ctrl_c_at_any_moment_releases_the_motors():
    for moment in EVERY_MOMENT:
        wire = Wire()
        wire.robot.connect()
        wire.fault_at(moment, "interrupt")
        with pytest.raises(KeyboardInterrupt):
            wire.robot.move(AHEAD)
        assert not wire.driven()


def test_a_link_that_dies_at_any_moment_is_named_and_the_robot_ends_still():
    for moment in EVERY_MOMENT:
        wire = Wire()
        with wire.robot as robot:
            counter = itertools.count(-moment)
            wire.meddle = lambda _, counter=counter: "lose request" if next(counter) >= 0 else None
            with pytest.raises(DeviceError, match="silent"):
                robot.move(AHEAD)
        assert max(wire.rolled()) < 0.125


def test_a_stop_at_any_moment_before_the_wheels_finish_cuts_the_move_short():
    for moment in range(14):
        wire, counter = Wire(), itertools.count()
        with wire.robot as robot:
            wire.meddle = lambda _, c=counter, m=moment, r=robot: next(c) == m and r.stop()
            assert robot.move(Travel(1, 1)).ending == "stopped"
            assert not wire.driven()
        assert max(wire.rolled()) < 0.15


def test_nothing_powers_a_motor_again_after_a_stop_at_any_moment():
    for moment in EVERY_MOMENT:
        wire, counter = Wire(), itertools.count()
        with wire.robot as robot:
            wire.meddle = lambda _, c=counter, m=moment, r=robot: next(c) == m and r.stop()
            ending = robot.move(AHEAD).ending
        after = wire.sent[wire.sent.index(b"\x80\4\xff" + bytes(9), 1) :]
        assert not any(sent[1] == 4 and sent[4] for sent in after)
        assert ending == "stopped"


def garbled(reply, noise):
    """Return a reply with a byte changed, cut short, lengthened or replaced by noise."""
    at = noise.randrange(len(reply))
    changed = reply[:at] + noise.randbytes(1) + reply[at + 1 :]
    return noise.choice((changed, changed, reply[:at], reply + b"\0" * at, noise.randbytes(at)))


def test_garbled_replies_end_in_a_result_or_a_plain_error_with_the_motors_free():
    fates = Counter()
    for seed in range(400):
        wire, noise = Wire(), random.Random(seed)

        def answer(telegram, truthful=wire.brick.answer, noise=noise):
            reply = truthful(telegram)
            return garbled(reply, noise) if reply and noise.random() < 0.06 else reply

        wire.brick.answer = answer
        try:
            with wire.robot as robot:
                fates[robot.move(AHEAD).ending] += 1
        except DeviceError:
            fates["error"] += 1
        assert not wire.driven()
        assert max(wire.rolled()) < 0.125
    assert min(fates[fate] for fate in ("done", "stopped", "error")) > 5


def test_a_jammed_wheel_ends_the_move():
    wire = Wire()
    wire.brick.motors[1].load = 100
    with wire.robot as robot:
        began = wire.clock.now()
        motion = robot.move(Travel(1, 1))
        assert (motion.ending, motion.travel.left) == ("stalled", 0)
        assert wire.clock.now() - began < 4
        assert not wire.driven()


def test_an_hour_of_driving_or_waiting_does_not_let_it_sleep():
    wire = Wire()
    with wire.robot as robot:
        while wire.clock.now() < 3600:
            robot.move(AHEAD) if wire.clock.now() < 1800 else robot.tend()
            wire.clock.sleep(20)
        assert robot.move(AHEAD).ending == "done"


def test_a_flat_battery_is_named_at_the_start_or_when_it_comes():
    with Wire(volts=6.1).robot as robot:
        assert robot.health() == (
            "firmware 1.29, protocol 1.124",
            pytest.approx(6.1, abs=0.02),
            6.5,
        )
        with pytest.raises(DeviceError, match=r"battery is at 6\.[01]"):
            robot.check_armed()
    wire = Wire(sag=100)
    with wire.robot as robot, pytest.raises(DeviceError, match="battery"):
        list(map(robot.move, [AHEAD] * 200))
    assert not wire.driven()
