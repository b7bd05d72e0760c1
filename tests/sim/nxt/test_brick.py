"""The virtual brick against literal bytes and the firmware's known quirks."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot_sim.clock import VirtualClock
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort

B, C, SPEED, SYNC = 1, 2, 1, 2


class Bench:
    def __init__(self, **settings):
        self.clock = VirtualClock()
        self.brick = VirtualBrick(self.clock, **settings)

    def ask(self, text):
        reply = self.brick.answer(bytes.fromhex(text))
        return reply and reply.hex(" ")

    def run(self, port, power, limit, regulation=SPEED, ratio=0, wait=0.0):
        fields = struct.pack("<BbBBbBI", port, power, 7, regulation, ratio, 0x20, limit)
        assert self.ask("0004" + fields.hex()) == "02 04 00"
        self.clock.sleep(wait)

    def release(self, port=0xFF, wait=1):
        self.ask(f"0004{port:02x}" + "00" * 9)
        self.clock.sleep(wait)

    def read(self, port):
        fields = struct.unpack("<3xBbBBbBIiii", self.brick.answer(bytes([0, 6, port])))
        names = "port power mode regulation ratio state limit tacho block rotation"
        return dict(zip(names.split(), fields, strict=True))

    def rotation(self, port=B):
        return self.read(port)["rotation"]


@pytest.fixture
def bench():
    return Bench()


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("01 88", "02 88 00 7c 01 1d 01"),
        ("00 0d", "02 0d 00 c0 27 09 00"),
        ("00 21 01", "02 21 00"),
        ("00 0a 03 00", "02 0a c0"),
        ("00 06 07", "02 06 c0" + " 00" * 22),
        ("00 7f", "02 7f be"),
        ("80 0d", None),
        ("03 0d", None),
    ],
)
def test_replies(bench, request_, reply):
    assert bench.ask(request_) == reply


def test_a_frame_split_anywhere_starts_the_motor(bench):
    port = VirtualPort(bench.brick, bench.clock, np.random.default_rng(0))
    for byte in bytes.fromhex("0C 00 80 04 01 4B 07 01 00 20 68 01 00 00"):
        port.write(bytes([byte]))
    assert port.read(1) == b""
    bench.clock.sleep(2)
    state = bench.read(B)
    assert [state[key] for key in ("power", "mode", "limit", "state")] == [75, 7, 360, 0]
    assert 370 < state["rotation"] < 520  # it coasts past the limit, brake bit or not


def test_part_of_a_frame_from_a_dead_client_does_not_deafen_it(bench):
    port = VirtualPort(bench.brick, bench.clock, np.random.default_rng(0))
    port.write(bytes.fromhex("0c 00 80"))
    bench.clock.sleep(2)
    port.write(bytes.fromhex("02 00 01 88"))
    assert port.read(9).hex(" ") == "07 00 02 88 00 7c 01 1d 01"


def test_speed_is_regulated_after_a_dead_tenth_of_a_second(bench):
    bench.run(B, 40, 0, wait=0.1)
    assert bench.rotation() == 0
    bench.clock.sleep(1.5)
    before = bench.rotation()
    bench.clock.sleep(2)
    assert bench.rotation() - before == pytest.approx(800, rel=0.03)


def test_limits_add_up(bench):
    bench.run(B, 40, 360)
    bench.run(B, 40, 360, wait=4)
    overshot = bench.rotation()
    assert 730 < overshot < 780
    bench.run(B, 40, 5, wait=1)
    assert bench.rotation() - overshot < 3


@pytest.mark.parametrize(
    ("reset", "cleared"),
    [("00 0a 01 00", False), ("00 21 01", True), ("01 95 01000200 3200 0100 08", True)],
)
def test_stopping_keeps_the_goal_until_it_is_cleared(bench, reset, cleared):
    bench.run(B, 40, 3600, wait=0.6)
    bench.release()
    assert bench.ask(reset)[6:8] == "00"
    bench.run(B, 40, 90, wait=12)
    assert bench.read(B)["tacho"] == pytest.approx(110 if cleared else 3710, abs=25)


def test_clearing_the_goal_ends_a_move_and_old_firmware_cannot(bench):
    bench.run(B, 40, 3600, wait=0.5)
    bench.ask("00 21 01")
    assert bench.read(B)["state"] == 0
    assert Bench(firmware=(1, 5)).ask("00 21 01") == "02 21 be"


def test_a_stalled_motor_goes_to_full_drive_for_good(bench):
    bench.brick.motors[B].load = 100
    bench.run(B, 20, 90, wait=60)
    assert bench.read(B)["state"] == 0x20
    assert bench.brick.motors[B].drive == 100


def test_a_synced_straight_undoes_an_earlier_turn(bench):
    bench.run(B, 40, 200, wait=2)
    for port in (B, C):
        bench.run(port, 50, 1500, SYNC)
    bench.clock.sleep(8)
    assert bench.rotation(C) > 1500
    assert bench.rotation(B) == pytest.approx(bench.rotation(C), abs=20)


def test_a_synced_turn_slows_the_lower_port_and_corrupts_its_tacho_count(bench):
    for port in (B, C):
        bench.run(port, 50, 720, SYNC, ratio=25)
    bench.clock.sleep(5)
    slow, fast = bench.read(B), bench.read(C)
    assert slow["rotation"] < 0.75 * fast["rotation"]
    assert slow["tacho"] == pytest.approx(fast["tacho"], abs=40)


def test_a_sync_motor_without_its_partner_never_starts_or_never_stops(bench):
    bench.run(B, 50, 360, SYNC, wait=1)
    assert bench.rotation() == 0
    bench.run(C, 50, 360, SYNC, wait=0.4)
    bench.release(C, wait=10)
    assert bench.rotation() > 3000


def test_motor_commands_do_not_keep_it_awake(bench):
    for _ in range(5):
        bench.run(B, 30, 90, wait=100)
    bench.ask("00 0d")
    for _ in range(6):
        bench.run(B, 30, 90, wait=101)
    assert bench.ask("00 0b") is None


def test_driving_drains_the_battery():
    bench = Bench(sag=36)
    bench.run(B, 30, 0, wait=100)
    assert struct.unpack("<3xH", bench.brick.answer(b"\0\x0b"))[0] == pytest.approx(7400, abs=14)


@given(st.lists(st.tuples(st.sampled_from([4, 6, 10, 0x21, 0x95, 0x9B]), st.binary(max_size=70))))
def test_no_telegram_breaks_it(telegrams):
    bench = Bench()
    for opcode, rest in telegrams:
        bench.brick.answer(bytes([opcode >> 7, opcode]) + rest)
        bench.clock.sleep(0.15)
    assert bench.ask("01 88") == "02 88 00 7c 01 1d 01"
