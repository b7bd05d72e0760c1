"""`surefoot bringup`, `flash`, `jog` and `rearm`: handling a MicroPython robot between runs."""

import getpass
import os
import sys
import tomllib
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from surefoot.errors import DeviceError, InputError

if TYPE_CHECKING:
    from surefoot.robots.tracked import Reading, TrackedRobot

Port = Annotated[str | None, Option(help="The board's USB port. [default: the only one]")]
RobotTask = Annotated[Path, Argument(help="A TOML file whose [robot] table reaches the robot.")]


class BoardKind(StrEnum):
    ESP32 = "esp32"
    ESP32_S3 = "esp32-s3"
    PICO_W = "pico-w"
    XRP = "xrp"
    XRP_BETA = "xrp-beta"
    ZUMO_2040 = "zumo-2040"


class KitKind(StrEnum):
    XRP = "xrp"
    XRP_BETA = "xrp-beta"
    ZUMO_2040 = "zumo-2040"


def flash(
    board_file: Annotated[
        Path | None, Argument(help="A TOML file of the robot's pins, limits and link.")
    ] = None,
    kit: Annotated[
        KitKind | None,
        Option("--board", case_sensitive=False, help="Flash this kit, with no board file."),
    ] = None,
    wifi: Annotated[
        str | None, Option(metavar="SSID", help="With --board: talk over this network, not USB.")
    ] = None,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="With --wifi: this computer's address on it.")
    ] = None,
    port: Port = None,
    example: Annotated[
        BoardKind | None,
        Option(case_sensitive=False, help="Print a board file to start from, and flash nothing."),
    ] = None,
) -> None:
    """Put the executor and a new key on a robot's board."""
    from surefoot.robots.tracked.board.examples import example_board_file

    if example:
        print(example_board_file(example), end="")
        return
    if bool(board_file) == bool(kit):
        raise InputError(
            "give a board file or --board, and not both; `surefoot flash --example esp32` prints "
            "a board file"
        )
    if (wifi is None) != (host is None) or (wifi is not None and not kit):
        raise InputError("give --wifi and --host together, with --board; a board file has [mqtt]")

    from surefoot.robots.tracked.board.installing import check_reachable, install
    from surefoot.robots.tracked.board.settings import BoardFile
    from surefoot.robots.tracked.connecting import robot_table
    from surefoot.settings.loading import load, validate

    if kit:
        link = {} if wifi is None else {"mqtt": {"ssid": wifi, "host": host}}
        board = validate(BoardFile, tomllib.loads(example_board_file(kit)) | link, f"--board {kit}")
    else:
        assert board_file
        board = load(BoardFile, board_file)
    check_reachable(board)
    port = usb_port(port)
    password = _wifi_password(board.mqtt.ssid) if board.mqtt else ""
    section, reading = install(board, port, password, _say)
    wiring = board.built_in
    if reading.hazard == "fault":
        _say("The robot answers, but its IMU or flipper sensor does not. Check their wires.")
    else:
        angles = _angles(
            reading, not wiring or bool(wiring.flipper), not wiring or bool(wiring.imu)
        )
        shown = ", ".join(
            f"{name} {angles[name]:z.2f}" for name in ("pitch", "flippers") if name in angles
        )
        _say(f"The robot answers: {shown} rad." if shown else "The robot answers.")
    _say("Reach it with this in a task:\n")
    print(robot_table(section))


def _angles(reading: "Reading", flippers: bool, imu: bool) -> dict[str, float]:
    """Return the angles that a robot with these parts measures, by name."""
    tilt = {"pitch": reading.pitch, "roll": reading.roll} if imu else {}
    return ({"flippers": reading.flipper} if flippers else {}) | tilt


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def usb_port(given: str | None) -> str:
    """Return the port that was given, or else the only USB serial port."""
    if given:
        return given

    from serial.tools.list_ports import comports

    ports = [port.device for port in comports() if port.vid is not None]
    if len(ports) != 1:
        found = f"several USB serial ports ({', '.join(ports)})" if ports else "no USB serial port"
        raise DeviceError(f"found {found}; plug the board in, or name its port with --port")
    return ports[0]


def _wifi_password(ssid: str) -> str:
    password = os.environ.get("SUREFOOT_WIFI_PASSWORD")
    if password is not None:
        return password
    if not sys.stdin.isatty():
        raise InputError("cannot ask for the Wi-Fi password here; set SUREFOOT_WIFI_PASSWORD")
    try:
        return getpass.getpass(f"Password of the Wi-Fi network {ssid}: ")
    except EOFError:
        raise InputError("no password was given; type it, or set SUREFOOT_WIFI_PASSWORD") from None


def bringup(
    board_file: Annotated[
        Path, Argument(help="A board file that has the right pins, in any order.")
    ] = Path("board.toml"),
    port: Port = None,
) -> None:
    """Find how a robot's motors and sensors are wired, and write that to its board file."""
    from surefoot.cli.terminal import Questions
    from surefoot.robots.tracked.board.bringup import bring_up

    bring_up(board_file, lambda: usb_port(port), Questions())
    print(f"{board_file} is ready. Next, run `surefoot flash {board_file}`.")


def jog(
    task: RobotTask,
    left: Annotated[float, Option(min=-2, max=2, help="Metres to roll the left track.")] = 0.0,
    right: Annotated[float, Option(min=-2, max=2, help="Metres to roll the right track.")] = 0.0,
    flipper: Annotated[
        float | None,
        Option(min=-6.3, max=6.3, help="Radians to turn the flippers to: 0 ahead, 1.57 up."),
    ] = None,
) -> None:
    """Make one move with a flashed robot, and show its sensors."""
    from surefoot.robots import Travel
    from surefoot.robots.tracked.motions import turn_flippers

    ending, travel = "done", Travel(0, 0)
    with _robot(task) as robot:
        if flipper is not None:
            if not robot.has_flippers:
                raise InputError("this robot has no flippers; leave --flipper out")
            limits = robot.limits
            turn = turn_flippers(robot.sense().flipper, flipper, limits.flipper_rate)
            if turn.is_cut_short(limits):
                raise InputError(
                    f"--flipper {flipper:g} is past this robot's limits; "
                    f"give from {limits.flipper_min:g} to {limits.flipper_max:g}"
                )
            ending = robot.run_option(turn).ending
            print(f"Flippers: {ending}.")
        if ending == "done" and (left or right):
            travel, ending = robot.move(Travel(left, right))
            print(f"Tracks: {ending}, after {travel.left:z.3f} m and {travel.right:z.3f} m.")
        now = robot.sense()
        angles = _angles(now, robot.has_flippers, robot.has_imu)
    if angles:
        print(", ".join(f"{name} {one:z.2f}" for name, one in angles.items()).capitalize(), "rad.")
    if trouble := now.hazard or now.latched:
        raise DeviceError(f"it will not move: {trouble}; put that right, then run `surefoot rearm`")
    if ending == "stalled" and min(left * travel.left, right * travel.right) < 0:
        raise DeviceError(
            "an encoder counted the wrong way, so it or its motor is reversed; run `surefoot "
            "bringup` on the board file, which `surefoot flash --example` prints for a kit"
        )
    if ending != "done":
        raise DeviceError(
            f"the motion ended as {ending!r}; check the wiring, the limits and the link"
        )


def rearm(task: RobotTask) -> None:
    """Let a flashed robot move again after a stop or a tip-over."""
    with _robot(task) as robot:
        robot.rearm()
    print("The robot is armed.")


def _robot(task: Path) -> "TrackedRobot":
    from surefoot.robots.kits.settings import executor_robot_in
    from surefoot.robots.tracked.connecting import real_robot

    section = executor_robot_in(task)
    if section.simulated:
        raise InputError(f"{task} reaches no robot; give its [robot] table a port or mqtt")
    return real_robot(section)
