"""Robots without flippers: their settings, what they refuse, and their simulated stand-ins."""

import tomllib
from typing import get_args

import numpy as np
import pytest
import tomlkit

from surefoot.cli import boards
from surefoot.cli.boards import BoardKind, KitKind
from surefoot.cli.setting_up import RobotKind
from surefoot.errors import DeviceError, InputError
from surefoot.robots import Travel
from surefoot.robots.kits.catalogue import HOME_BUILT, KITS
from surefoot.robots.kits.settings import KitSection
from surefoot.robots.robot import Keys
from surefoot.robots.tracked import Option, Skill, Until
from surefoot.robots.tracked.board.chips import Firmware, check_pins, check_readings
from surefoot.robots.tracked.board.examples import example_board_file
from surefoot.robots.tracked.board.settings import BoardFile
from surefoot.settings.loading import validate
from surefoot.setup.new_task import task_text
from surefoot.tasks.task import SetupTask
from surefoot_sim import kit as simulated_kit
from surefoot_sim.arena import Arena, Surface
from surefoot_sim.clock import VirtualClock

KINDS = [*KITS, HOME_BUILT]
FLOOR = Arena([Surface()], np.zeros((1, 1), np.uint8), np.zeros((1, 1, 3), np.uint8), (0, 0), 1)
MACHINES = {
    "xrp": "SparkFun XRP Controller with RP2350",
    "xrp-beta": "SparkFun XRP Controller (Beta) with RP2040",
    "zumo-2040": "Pololu Zumo 2040 Robot with RP2040",
}


def simulated(kind, seed=0):
    simulator = KitSection(kind=kind).simulator()
    return simulator.in_process(FLOOR, VirtualClock(), np.random.default_rng(seed), 0)


def board_file(kit):
    return tomllib.loads(example_board_file(kit))


def firmware(kit):
    return Firmware((1, 28, 0), "rp2", MACHINES[kit], False)


def test_every_list_of_kinds_has_every_kit():
    assert list(get_args(KitSection.model_fields["kind"].annotation)) == KINDS
    assert set(KitKind) == set(KITS) <= set(BoardKind)
    assert set(KINDS) <= set(RobotKind)


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_task_has_the_kits_sizes_and_its_moves_go_the_right_way(kind):
    task = validate(SetupTask, tomllib.loads(task_text(kind, "COM5", "0", None)), "init")
    assert task.robot == KitSection(kind=kind, port="COM5")
    robot, body = simulated(kind)
    with robot:
        for action, (x, heading) in {"forward": (0.08, 0), "left": (0.025, 0.375)}.items():
            body.place(0, 0, 0)
            assert robot.move(Travel(*task.robot.actions[action])).ending == "done"
            assert body.true_pose()[0] == pytest.approx(x, abs=0.006)
            assert body.true_pose()[2] == pytest.approx(heading, abs=0.04)


def test_a_task_may_change_one_of_a_kits_sizes_in_any_letter_case():
    robot = KitSection.model_validate({"Kind": "Zumo-2040", "Marker": {"Height": 0.06}})
    assert (robot.marker.height, robot.marker.size, robot.body.length) == (0.06, 0.07, 0.1)


@pytest.mark.parametrize(("kind", "lacks"), [("xrp", "flippers,"), (HOME_BUILT, "and no IMU")])
def test_what_it_cannot_do_is_refused_before_it_moves(kind, lacks):
    robot, body = simulated(kind)
    drive, lift = Option(1, speed=0.1), Option(1, flipper=1)
    with robot:
        with pytest.raises(InputError, match=lacks):
            robot.check_can_climb()
        with pytest.raises(InputError, match="no flippers"):
            robot.run_option(lift)
        with pytest.raises(InputError, match="no flippers"):
            robot.run_skill(Skill.sequence([drive, lift]))
        assert body.true_pose() == (0, 0, 0)
        robot.drive(Keys(speed=1, flipper=1), lambda: body.true_pose()[0] < 0.02)
        assert body.true_pose()[0] >= 0.02


def test_a_served_kit_says_what_it_lacks(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SUREFOOT_KEYS", str(tmp_path))
    simulator, task = KitSection(kind="xrp").simulator(), tmp_path / "task.toml"
    with simulator.served(FLOOR, np.random.default_rng(0), 0) as (_, link):
        task.write_text(tomlkit.dumps({"robot": link}))
        with pytest.raises(InputError, match="no flippers"):
            boards.jog(task, flipper=1)
        boards.jog(task)
    assert capsys.readouterr().out.startswith("Pitch ")  # and no flippers' angle


def test_reversed_encoders_end_the_first_jog_early_and_are_named(monkeypatch):
    track = simulated_kit.Track
    monkeypatch.setattr(
        simulated_kit, "Track", lambda power, count, *rest: track(power, lambda: -count(), *rest)
    )
    robot, body = simulated("zumo-2040")
    monkeypatch.setattr(boards, "_robot", lambda _: robot)
    with pytest.raises(DeviceError, match=r"wrong way.*bringup"):
        boards.jog("robot.toml", left=0.01, right=0.01)
    assert body.true_pose()[0] < 0.13


def test_only_a_robot_with_an_imu_may_wait_for_a_pitch():
    tilt = Option(0.1, until=Until("pitch", ">=", 0.3))
    with simulated("xrp")[0] as robot:
        assert robot.run_option(tilt).ending == "timeout"
    with simulated(HOME_BUILT)[0] as robot, pytest.raises(InputError, match="no IMU"):
        robot.run_option(tilt)


def test_the_executor_itself_refuses_an_older_hosts_flipper_move(monkeypatch):
    monkeypatch.setattr(Option, "parts_needed", lambda _: 0)
    with simulated("xrp")[0] as robot, pytest.raises(DeviceError, match="error 6"):
        robot.run_option(Option(1, flipper=1))


@pytest.mark.parametrize("kit", KITS)
def test_a_kits_board_file_suits_its_own_board_and_no_other(kit):
    board = BoardFile(**board_file(kit))
    check_pins(board, firmware(kit))
    check_readings(board, firmware(kit))
    assert board.robot_kind == kit
    assert board.limits.speed == KitSection(kind=kit).limits.speed
    for other in KITS.keys() - {kit}:
        with pytest.raises(DeviceError, match=f"not the {kit} "):
            check_pins(board, firmware(other))


@pytest.mark.parametrize(
    ("tracks", "complaint"),
    [({"left_motor": [40, 35]}, "32 share one PWM"), ({"left_encoder": [30, 36]}, "under 32")],
)
def test_pins_that_an_rp2350_cannot_serve_are_refused(tracks, complaint):
    table = board_file("xrp")
    table["wiring"]["tracks"] |= tracks
    with pytest.raises(InputError, match=complaint):
        check_pins(BoardFile(**table), firmware("xrp"))


def test_a_zumo_is_not_flashed_for_wifi():
    table = board_file("zumo-2040") | {"mqtt": {"ssid": "lab", "host": "192.168.1.20"}}
    with pytest.raises(InputError, match="no Wi-Fi"):
        validate(BoardFile, table, "the board file")
