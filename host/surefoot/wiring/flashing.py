"""Turns a board file into a flashed robot that has answered the host."""

import ipaddress
import json
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from surefoot.errors import DeviceError, InputError
from surefoot.robots.tracked import Reading, keys
from surefoot.robots.tracked.flashing import CONFIG_FILE, flash
from surefoot.tasks.board import BoardFile
from surefoot.tasks.tracked import BrokerSection, TrackedSection
from surefoot.wiring.tracked import broker_login, executor_settings, real_robot

_OWN_LAYER = "surefoot_hardware"
_RP2_PWM_OUTPUTS = 16
_PORT_RETURNS = 10.0  # seconds for a USB port to reappear after the board restarts


def install(
    board: BoardFile, port: str, wifi_password: str, say: Callable[[str], None]
) -> tuple[TrackedSection, Reading]:
    """Flash the board. Return the task section that reaches it, and its first reading."""
    key = keys.new_key()
    settings = executor_settings(board.name, key, board.limits.for_executor(), board.mqtt) | {
        "hardware": _OWN_LAYER if board.hardware else "surefoot_onboard.board",
        "wiring": board.wiring and board.wiring.model_dump(),
        "uart": board.uart and board.uart.model_dump(exclude={"host_port"}),
        "wifi": board.mqtt and (board.mqtt.ssid, wifi_password),
    }
    files = {CONFIG_FILE: json.dumps(settings, ensure_ascii=False).encode()}
    if board.hardware:
        files[f"{_OWN_LAYER}.py"] = _read_layer(board.hardware)
    flash(
        port,
        files,
        check_platform=lambda platform: _check_platform(board, platform),
        on_verified=lambda: keys.save_key(board.name, key),
        say=say,
    )
    say(f"Saved the new key in {keys.key_path(board.name)}. Waiting for the robot to start.")
    section = _task_section(board, port)
    try:
        return section, _first_reading(section)
    except DeviceError as error:
        raise DeviceError(
            f"the board is flashed, but the handshake failed: {error}. To see whether the board "
            f"starts, run `mpremote connect {port} repl` and press Ctrl-C, then Ctrl-D"
        ) from error


def check_reachable(board: BoardFile) -> None:
    if board.mqtt:
        address = ipaddress.ip_address(broker_login(board.mqtt, b"").address())
        if address.is_loopback or address.is_unspecified:
            raise InputError(
                f"a robot cannot reach a broker at {address}; set mqtt.host to the address that "
                "the broker's computer has on the robot's network"
            )


def _check_platform(board: BoardFile, platform: str) -> None:
    """Refuse a board that the built-in layer cannot drive as wired."""
    if board.hardware or not board.wiring:
        return
    if platform not in ("esp32", "rp2"):
        raise DeviceError(
            f"the built-in board layer is for ESP32 and Pico W, and this board is {platform}; "
            "name a layer of your own with `hardware` in the board file"
        )
    for one, other in combinations(board.wiring.motor_pins(), 2):
        if platform == "rp2" and abs(one - other) == _RP2_PWM_OUTPUTS:
            raise InputError(
                f"on a Pico, pins {one} and {other} share one PWM output, so one motor would "
                "drive the other; move one of the wires"
            )


def _first_reading(section: TrackedSection) -> Reading:
    deadline = time.monotonic() + _PORT_RETURNS
    while True:
        try:
            with real_robot(section) as robot:
                return robot.sense()
        except DeviceError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def _read_layer(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"cannot read the board layer {path}: {error.strerror}; check `hardware`"
        ) from error


def _task_section(board: BoardFile, port: str) -> TrackedSection:
    if board.mqtt:
        broker = BrokerSection(**board.mqtt.model_dump(exclude={"ssid"}, exclude_unset=True))
        return TrackedSection(name=board.name, mqtt=broker)
    if board.uart:
        return TrackedSection(name=board.name, port=board.uart.host_port, baud=board.uart.baud)
    return TrackedSection(name=board.name, port=port)
