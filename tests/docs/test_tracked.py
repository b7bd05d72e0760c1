import json
import re
import shutil
import tomllib
from pathlib import Path
from typing import get_args

import pytest
import tomlkit

from docs.changes import changed
from docs.pages import commands, names, steps, tries
from docs.records import files, run_with
from docs.rehearsal import faults, rehearsing
from docs.terminal import enter, started, verb
from support.daemon import Daemon, until
from support.emulated_board import EmulatedBoard
from surefoot.errors import DeviceError
from surefoot.robots.tracked.motions import Ending
from surefoot.tasks.task import built_in_files

PATIENT = "silence = 2"  # so that a busy computer is not taken for a lost link


@tries(rigs="camera.md sh 2")
def test_from_wiring_to_the_first_move_of_a_climb(rigs):
    init, markers, calibrate, doctor, serve, climb = steps("tracked.md")
    with rehearsing(commands(rigs)[1]) as rig:
        assert rig.acts == {"Enter", *names("camera.md", "`bump`")} - {"off"}
        enter(init, **rig.places)
        task = tomlkit.parse(Path("task.toml").read_text())
        task["robot"].update(name=rig.robot["name"], port=rig.robot["port"])
        Path("task.toml").write_text(tomlkit.dumps(task))
        assert task["obstacle"] == tomlkit.parse(rig.task.read_text())["obstacle"]
        enter(markers)
        assert Path("markers.pdf").read_bytes().startswith(b"%PDF")
        rig.person("touch")
        enter(calibrate, typed="\n")
        assert not faults(enter(doctor))

        with started(serve) as lab, Daemon(lab.first_line()) as daemon:
            about = daemon.call("GET", "task")
        assert (about["kind"], about.get("problem")) == ("climb", None)
        assert about["calibration"]

        with started(climb) as run:
            while "Put the robot" not in (request := run.stderr.shows(r".*press Enter")[0]):
                run.type()
            rig.person("away" if "facing away" in request else "")
            run.type()
            folder = until(lambda: run_with("plan"))
    assert "report.html" in files(folder)


@tries(robot="tracked.md toml 1")
def test_navigating_needs_only_another_robot_table(robot):
    Path("task.toml").write_text(f"{built_in_files('navigate')['paper'].read_text()}\n{robot}")
    result = json.loads(
        verb("navigate", "task.toml", "--episodes", 3, "--no-returns", "--json").stdout
    )
    assert [episode["end"] for episode in result["episodes"]].count("goal") >= 2


@tries(block="tracked.md sh 1", shown="tracked.md output 1")
def test_the_served_robot_is_jogged(block, shown):
    serve, jog = commands(block)

    def jogged():
        """As written, the robot brakes whenever a busy computer is a quarter of a second late."""
        try:
            return enter(jog, shown=shown)
        except DeviceError as error:
            if not re.search("'link_lost'|'refused'", str(error)):
                raise

    with started(serve) as robot:
        Path("sim.toml").write_text(robot.stderr.shows(r"(?s)\[robot\]\n.*baud.*\n")[0])
        printed = until(jogged)
    travel = re.search(r"Tracks: done, after (.*) m and (.*) m.\nFlippers (.*?),", printed)
    assert list(map(float, travel.groups())) == pytest.approx([0.3, 0.3, 0.5], abs=0.05)


@tries(block="tracked.md sh 2")
def test_a_board_is_flashed_and_jogged(block, tmp_path):
    example, bringup, flash, jog = commands(block)
    enter(example)
    settings = Path("board.toml")
    settings.write_text(settings.read_text().replace("[limits]", f"[limits]\n{PATIENT}"))
    with EmulatedBoard(tmp_path) as board:
        with pytest.raises(DeviceError, match="no sensor saw"):  # tests/hil has one that turns
            enter(bringup, typed="\n\n", port=board.port)
        enter(flash, port=board.port)
        with pytest.raises(DeviceError, match="stalled"):  # its encoders never turn
            enter(jog)


@tries(diagram="tracked.md text 1")
def test_the_wiring_diagram_has_the_examples_pins(diagram):
    wiring = tomllib.loads(verb("flash", "--example", "esp32").stdout)["wiring"]
    tracks, flipper, imu = wiring["tracks"], wiring["flipper"], wiring["imu"]
    assert [json.loads(f"[{pins}]") for pins in re.findall(r"pins? ([\d, ]+) ", diagram)] == [
        *(tracks[f"{side}_{part}"] for side in ("left", "right") for part in ("motor", "encoder")),
        flipper["motor"],
        [flipper["sensor"]],
        [imu["sda"], imu["scl"]],
    ]


@tries(layer="tracked.md python 1")
def test_a_board_layer_of_ones_own_is_flashed_and_read(layer, tmp_path):
    Path("mine.py").write_text(layer)
    Path("board.toml").write_text(f'hardware = "mine.py"\nlimits.{PATIENT}')
    with EmulatedBoard(tmp_path, platform="pyboard") as board:
        said = verb("flash", "board.toml", "--port", board.port).stderr
    assert "The robot answers: pitch 0.00, flippers 1.57 rad" in said


@tries(program="tracked.md python 2")
def test_the_robot_is_driven_from_python(program, tmp_path, capsys):
    Path("world.toml").write_text(f'[robot]\nkind = "tracked"\nlimits.{PATIENT}')
    with started("surefoot sim tracked world.toml") as robot:
        port = robot.first_line()
        shutil.copy(tmp_path / "keys/sim.key", tmp_path / "keys/robot.key")
        exec(changed(program, port=port), made := {})
    option, flipper, skill = capsys.readouterr().out.split()
    assert (option, skill) == ("done", "done")
    assert -1 < float(flipper) < 0
    assert made["outcome"].trace[-1].pitch == pytest.approx(0.1, abs=0.04)


def test_the_endings_are_listed():
    assert set(names("tracked.md", "`cancelled`")) == set(get_args(Ending))
