"""The real client and executor, joined by a link that does its worst."""

import heapq
import random
from collections import Counter

from support.fake_board.workbench import KEY, Workbench
from surefoot.errors import DeviceError
from surefoot.robots.tracked import Option, TrackedRobot
from surefoot_protocol.ticks import MASK
from surefoot_sim.clock import VirtualClock


class Crash(BaseException):
    """The host's process dies."""


class ChaosLink:
    """Loses, repeats, delays and damages lines, and restarts either side.

    `runs` holds each flipper rate that reached the motors, with the time that it began.
    `given` holds the time at which the host last gave a new command with each rate.
    """

    shared = False

    def __init__(self, seed):
        self.random, self.clock = random.Random(seed), VirtualClock()
        self.to_robot, self.to_host, self.runs = [], [], []
        self.faults, self.given, self.lines = Counter(), {}, set()
        self.host_dead = False
        self.ticks = self.rate = 0
        self.bench = Workbench()

    def open(self):
        self.host_dead = False

    def close(self):
        pass

    def send(self, line):
        if not self.host_dead:
            if line.startswith(b"option") and line not in self.lines:
                self.lines.add(line)
                self.given[self.bench.codec.decode(line).flipper_rate] = self.clock.now()
            self._carry(line, self.to_robot)

    def receive(self, timeout):
        deadline = self.clock.now() + timeout
        while not self.to_host or self.to_host[0][0] > self.ticks:
            if self.clock.now() >= deadline:
                return None
            self._tick()
            if self._strikes("host restarts", 0.00025):
                self.host_dead = True
                raise Crash
        return heapq.heappop(self.to_host)[1]

    def _strikes(self, fault, chance):
        struck = self.random.random() < chance
        self.faults[fault] += struck
        return struck

    def _carry(self, line, queue):
        for _ in range(1 + self._strikes("repeated", 0.1)):
            copy = bytearray(line)
            if self._strikes("damaged", 0.03):
                copy[self.random.randrange(len(copy))] ^= 1 << self.random.randrange(8)
            delay = self.random.choice((3, 10, 30, 400)) if self._strikes("delayed", 0.1) else 0
            if not self._strikes("lost", 0.1):
                heapq.heappush(queue, (self.ticks + delay, bytes(copy)))

    def _tick(self):
        self.clock.sleep(0.01)
        self.ticks += 1
        if self._strikes("robot restarts", 0.00025):
            self.bench = Workbench()
        bench = self.bench
        bench.now = (bench.now + 10) & MASK
        while self.to_robot and self.to_robot[0][0] <= self.ticks:
            bench.inbox.append(heapq.heappop(self.to_robot)[1])
        bench.send = lambda line: self._carry(line, self.to_host)
        bench.executor.step()
        bench.motors.positions[2] = 0.0  # so that the flipper never arrives
        rate = bench.motors.speeds[2]
        if rate and rate != self.rate:
            assert self.clock.now() - self.given[rate] < 0.28, "a command ran late"
            self.runs.append((rate, self.clock.now()))
        self.rate = rate


def run_commands(count, seed=0):
    """Give that many commands, and check each one's fate against what the motors did.

    A command is known at the motors by its flipper rate. Returns the fates and faults counted.
    """
    link, robot, told = ChaosLink(seed), None, []
    for number in range(count):
        while robot is None:
            robot = TrackedRobot(link, KEY, link.clock)
            try:
                robot.connect()
            except Crash:
                robot = None
        rate, asked = 1 + number % 1000, link.clock.now()
        try:
            outcome = robot.run_option(Option(0.1, flipper=3, flipper_rate=rate / 1000))
            fate, duration = outcome.ending, outcome.duration
        except Crash:
            robot, fate, duration = None, "host died", None
        except DeviceError:
            fate, duration = "unknown", None
        told.append((rate, asked, link.clock.now(), fate, duration))

    runs = link.runs[::-1]
    for rate, asked, answered, fate, duration in told:
        ran = bool(runs) and runs[-1][0] == rate and runs[-1][1] < answered + 100
        if ran:
            # A dead host's last command may still start, within the life of its stamp.
            grace = 0.27 if fate == "host died" else 0
            assert asked < runs.pop()[1] <= answered + grace, "it ran after its answer"
        if fate not in ("unknown", "host died"):
            assert ran == (duration > 0.02), f"the host was wrongly told {fate}"
    assert not runs, "a command ran twice, or out of turn"
    return Counter(entry[3] for entry in told), link.faults
