"""The gate alone, asked for what no well-made motion would ask."""

import pytest

from support.fake_board.workbench import LIMITS, STILL, Motors
from surefoot_onboard.gate import TICK_MS, Gate, Limits
from surefoot_protocol.messages import STALLED, TILTED


@pytest.fixture
def motors():
    return Motors()


@pytest.fixture
def gate(motors):
    return Gate(motors, Limits(LIMITS))


def drive(gate, speeds, milliseconds):
    """Return the first trouble, and how soon it came."""
    for time in range(0, milliseconds, TICK_MS):
        gate.sense()
        if trouble := gate.drive(*speeds, TICK_MS):
            return trouble, time
    return None


def test_it_brakes_as_it_starts(gate, motors):
    assert (motors.speeds, gate.hazard) == (STILL, 0)


@pytest.mark.parametrize(("way", "end"), [(1, "flipper_max"), (-1, "flipper_min")])
def test_the_flippers_may_leave_an_end_of_their_travel_but_not_pass_it(gate, motors, way, end):
    motors.gains[2], motors.positions[2] = 0, LIMITS[end] - way
    drive(gate, (0, 0, way * 9000), TICK_MS)
    assert motors.speeds[2] == way * LIMITS["flipper_rate"]
    motors.positions[2] = LIMITS[end]
    drive(gate, (0, 0, way * 9000), TICK_MS)
    assert motors.speeds[2] == 0
    drive(gate, (0, 0, -way * 9000), TICK_MS)
    assert motors.speeds[2] == -way * LIMITS["flipper_rate"]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("motor", [0, 1, 2])
def test_a_jam_is_a_stall_after_600_ms_either_way_and_wherever_it_comes(gate, motors, motor, way):
    speeds = (way * 300, way * 300, way * 1000)
    assert drive(gate, speeds, 1000) is None
    motors.gains[motor] = 0
    assert drive(gate, speeds, 1000) == (STALLED, pytest.approx(570, abs=10))  # from its last gain
    assert motors.speeds == STILL


def test_standing_still_or_turning_round_starts_the_wait_for_a_stall_again(gate, motors):
    motors.gains[2] = 0
    for rate in (1000, -1000, 0, -1000, 1000):
        assert drive(gate, (0, 0, rate), 500) is None


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("sensor", ["pitch", "roll"])
def test_a_tilt_either_way_brakes_and_outranks_a_stall(gate, motors, sensor, way):
    motors.gains[2] = 0
    setattr(motors, sensor, way * LIMITS[sensor])
    assert drive(gate, (0, 0, 1000), 620) is None
    setattr(motors, sensor, way * (LIMITS[sensor] + 1))
    assert drive(gate, (0, 0, 1000), TICK_MS) == (TILTED, 0)
    assert motors.speeds == STILL


@pytest.mark.parametrize(("proven", "milliseconds"), [(False, 260), (True, 580)])
def test_the_wrong_way_is_a_stall_sooner_if_the_motor_has_never_gone_the_right_way(
    gate, motors, proven, milliseconds
):
    assert drive(gate, (300, 0, 0), 1000 * proven) is None
    motors.gains[0] = -1
    assert drive(gate, (300, 0, 0), 1000) == (STALLED, pytest.approx(milliseconds, abs=20))
