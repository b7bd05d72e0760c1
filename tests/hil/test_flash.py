"""Flashing through real mpremote, onto real MicroPython with a fake `machine` module."""

import json
import os
import stat
import tomllib

import pytest
import serial

from support.emulated_board import EmulatedBoard
from support.programs import free_port
from surefoot.errors import DeviceError
from surefoot.robots import Travel
from surefoot.robots.tracked import flashing, keys
from surefoot.robots.tracked.board_examples import example_board_file
from surefoot.robots.tracked.flashing import robot_code
from surefoot.tasks.board import BoardFile
from surefoot.wiring.flashing import install
from surefoot.wiring.tracked import real_robot

WIFI_PASSWORD = "pass'word\"\\"


@pytest.fixture
def board(tmp_path):
    with EmulatedBoard(tmp_path) as board:
        yield board


def flash(board, said=None, **changes):
    settings = tomllib.loads(example_board_file("esp32")) | {"limits": {"silence": 2}} | changes
    say = print if said is None else said.append
    return install(BoardFile(**settings), board.port, WIFI_PASSWORD, say)


def test_flash_drive_and_flash_again(board):
    (board.files / "main.py").write_text("mine = 1\n")
    section, reading = flash(board)
    assert (reading.flipper, reading.pitch, reading.latched) == (0, 0, None)
    assert {path: (board.files / path).read_bytes() for path in robot_code()} == robot_code()
    assert (board.files / "main.py.1").read_text() == "mine = 1\n"
    assert stat.S_IMODE(keys.key_path("robot").stat().st_mode) == 0o600
    with real_robot(section) as robot, open(board.port, "wb", 0) as noise:
        noise.write(b"\3\4\3")
        assert robot.move(Travel(0.2, 0.2)).ending == "stalled"  # the fake encoders never turn

    first_key, said = keys.load_key("robot"), []
    flash(board, said)
    assert keys.load_key("robot") != first_key
    assert "of which 1 had to be copied" in " ".join(said)
    assert not (board.files / "main.py.2").exists()


def test_an_interrupted_or_damaged_copy_starts_nothing_and_can_be_run_again(board):
    board.tamper = lambda data: data.replace(b"TICK_MS = 20", b"TICK_MS = 90")
    with pytest.raises(DeviceError, match=r"gate\.py is damaged"):
        flash(board)

    def unplug(data):
        if (board.files / "surefoot_onboard/motions.py").exists():
            board.tamper = lambda data: b""
        return data

    board.tamper = unplug
    with pytest.raises(DeviceError, match="run the same command again"):
        flash(board)
    assert not (board.files / "main.py").exists()
    assert not keys.key_path("robot").exists()
    board.tamper = lambda data: data
    assert flash(board)[1].latched is None


def test_a_watchdog_that_fires_as_flashing_begins_does_no_harm(board):
    def bite_once(data):
        if b"sys.platform" in data:
            board.tamper = lambda data: data
            board.restart()
            return b""
        return data

    board.tamper = bite_once
    assert flash(board)[1].hazard is None
    assert board.tamper is not bite_once


def test_over_wifi_to_the_embedded_broker_and_no_secret_is_shown(board):
    said = []
    section, _ = flash(board, said, mqtt={"ssid": "lab", "host": "127.0.0.1", "port": free_port()})
    on_board = json.loads((board.files / "surefoot.json").read_text())
    shown = " ".join(said) + section.model_dump_json()
    assert on_board["wifi"] == ["lab", WIFI_PASSWORD]
    assert not any(secret in shown for secret in (on_board["key"], on_board["mqtt"]["password"]))
    assert "pass'word" not in shown


def test_other_hardware_over_a_uart(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Board:\n"
        "    def __init__(self, wiring): pass\n"
        "    def sense(self): return 1, 2, 300, 40, 5\n"
        "    def drive(self, left, right, flipper): pass\n"
    )
    with EmulatedBoard(tmp_path, platform="pyboard") as board:
        uart = {"tx": 1, "rx": 2, "host_port": board.radio_port}
        _, reading = flash(board, hardware=tmp_path / "mine.py", wiring=None, uart=uart)
    assert reading[:5] == (0.001, 0.002, 0.3, 0.04, 0.005)


@pytest.mark.parametrize(
    ("firmware", "complaint"),
    [({"version": "1.19.1"}, "1.19.1 on esp32; install"), ({"platform": "esp8266"}, "of your own")],
)
def test_unfit_firmware_is_left_untouched(tmp_path, firmware, complaint):
    with EmulatedBoard(tmp_path, **firmware) as board, pytest.raises(DeviceError, match=complaint):
        flash(board)
    assert not list(board.files.iterdir())


def test_a_board_that_will_not_enter_the_raw_repl_is_named_and_its_port_freed(board, monkeypatch):
    monkeypatch.setattr(flashing, "_CONNECT_WAIT", 0)
    board.tamper = lambda data: data.replace(b"\1", b"")
    with pytest.raises(DeviceError, match=r"no MicroPython prompt .* ignores Ctrl-C"):
        flash(board)
    serial.Serial(board.port, exclusive=True).close()
    assert not os.listdir(board.files)


def test_a_board_that_prints_in_the_middle_of_an_answer_is_named(board):
    board.tamper = lambda data: data.replace(b"sys.platform", b"print('t ?')")
    with pytest.raises(DeviceError, match="broke off"):
        flash(board)
