"""A Zumo for the fake `machine`, whose left motor and right encoder are the wrong way round."""

import json
import os
import time

import machine

from surefoot_sim.dc_motor import DcMotor, voltage

# Each track's motor, its direction and PWM pins, the level that goes forwards, and the leading pin.
TRACKS = {"left": (DcMotor(0.6, 0.08), 11, 15, 1, 12), "right": (DcMotor(0.6, 0.08), 10, 14, 0, 9)}
last, shown = time.ticks_us(), None


def catch_up():
    global last, shown
    now = time.ticks_us()
    seconds, last = time.ticks_diff(now, last) / 1e6, now
    for motor, direction, pwm, forward, leading in TRACKS.values():
        way = 1 if bool(machine.duties.get(direction)) == forward else -1
        motor.advance(voltage(way * machine.duties.get(pwm, 0) / 65535), 0.0, seconds)
        machine.counts[leading] = motor.position / 0.000507
    machine.Lsm6dso.acceleration = (
        (8192, 0, 14189) if "nose-up" in os.listdir("..") else (0, 0, 16384)
    )
    seen = {name: round(track[0].position, 3) for name, track in TRACKS.items()}
    if seen != shown:  # writing at every call would hold up the board's loops
        with open("../seen.new", "w") as file:
            json.dump(seen, file)
        os.rename("../seen.new", "../seen.json")
        shown = seen
