"""Every message, defined once for both sides. docs/protocol.md gives their meaning.

All fields are integers: millimetres, milliradians and milliseconds. Each message opens with the
session, an id, and a stamp, which is a reading of the robot's clock.
"""

from collections import namedtuple

MAJOR = 1
MINOR = 3

# From the host.
Hello = namedtuple("Hello", "session id stamp major minor")
Heartbeat = namedtuple("Heartbeat", "session id stamp")
Action = namedtuple("Action", "session id stamp left right speed limit")
Option = namedtuple(
    "Option", "session id stamp left right flipper flipper_rate sensor side threshold limit"
)
Step = namedtuple(
    "Step",
    "session id stamp left right flipper flipper_rate sensor side threshold limit "
    "skill place on_done on_timeout",
)
Start = namedtuple("Start", "session id stamp skill steps limit finish")
Cancel = namedtuple("Cancel", "session id stamp")
Stop = namedtuple("Stop", "session id stamp")
Rearm = namedtuple("Rearm", "session id stamp")
Fetch = namedtuple("Fetch", "session id stamp first")
Bye = namedtuple("Bye", "session id stamp")
Hold = namedtuple("Hold", "session id stamp")  # since 1.1
Measure = namedtuple("Measure", "session id stamp")  # since 1.1
Retrace = namedtuple("Retrace", "session id stamp moves")  # since 1.2

# From the robot.
Welcome = namedtuple(
    "Welcome",
    "session id stamp major minor granted capabilities "
    "speed flipper_rate flipper_min flipper_max duration steps silence",
)
Telemetry = namedtuple("Telemetry", "session id stamp latch hazard left right flipper pitch roll")
Ack = namedtuple("Ack", "session id stamp")
Result = namedtuple("Result", "session id stamp ending clamped duration left right samples")
Trace = namedtuple("Trace", "session id stamp first values")
Error = namedtuple("Error", "session id stamp code detail")
Battery = namedtuple("Battery", "session id stamp millivolts least")  # since 1.1

# How many fields each has, since MicroPython's named tuples do not tell.
SIZES: dict[type, int] = {
    Hello: 5,
    Heartbeat: 3,
    Action: 7,
    Option: 11,
    Step: 15,
    Start: 7,
    Cancel: 3,
    Stop: 3,
    Rearm: 3,
    Fetch: 4,
    Bye: 3,
    Hold: 3,
    Measure: 3,
    Retrace: 4,
    Welcome: 14,
    Telemetry: 10,
    Ack: 3,
    Result: 9,
    Trace: 5,
    Error: 5,
    Battery: 5,
}

# Welcome.capabilities, as bits.
CAN_ACT, CAN_RUN_OPTIONS, CAN_RUN_SKILLS, CAN_MEASURE, CAN_RETRACE = 1, 2, 4, 8, 16
NO_FLIPPERS, NO_IMU = 32, 64  # since 1.3; they mark a lack, since earlier robots have both

HOLD_MS = 3000  # how long a silent host keeps the robot from other hosts
REST_MS = 100  # how long the tracks have stood still when an action ends as DONE
RETRACE_MS = 2000  # how long a robot that may retrace first waits for its host
MOST_RETRACED = 16  # moves

# Option.sensor: what the ending condition watches.
NO_SENSOR, PITCH, FLIPPER, FLIPPER_ERROR, DISTANCE, TURN = range(6)

# Step.on_done and Step.on_timeout, where they name no further step.
SUCCEED, FAIL = -1, -2

# Result.ending. The last three latch, and are then shown in Telemetry.latch.
DONE, TIMEOUT, FAILED, STALLED, CANCELLED, LINK_LOST, STOPPED, TILTED, FAULT = range(9)
RETRACED = 9  # since 1.2

# Error.code. A command that is answered with an error did not run, and never will.
BAD_VERSION, NO_SESSION, BUSY, STALE, LATCHED, INVALID, NO_SKILL = range(1, 8)

# Trace.values holds whole samples: time, step, left, right, flipper, pitch.
SAMPLE_SIZE = 6
SAMPLES_PER_LINE = 4


def parts_needed(flipper_rate: int, sensor: int) -> int:
    """Return those of `NO_FLIPPERS` and `NO_IMU` that rule out an option with these fields."""
    flippers = flipper_rate or sensor in (FLIPPER, FLIPPER_ERROR)
    return (NO_FLIPPERS if flippers else 0) | (NO_IMU if sensor == PITCH else 0)
