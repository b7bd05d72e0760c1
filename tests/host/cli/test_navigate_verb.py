import json
import os
import re
import tty

import cv2
import numpy as np
import pytest

from support.commands import in_process, surefoot
from support.rigs import calibrated_rig
from surefoot.runs.run import open_run

COURSE = """
[course]
bounds = { box = [0.2, 0.2, 1.7, 1.2] }
goal = { circle = [1.0, 0.7, 0.1] }
start = [0.5, 0.7, 0.0]
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("navigate")
    done = surefoot("navigate", "--episodes", 3, "--seed", 4, "--json", cwd=folder)
    return folder / "runs" / "paper-001", done


def test_the_default_run_reaches_the_goal_and_says_so_in_json(first):
    run, done = first
    episodes = json.loads(done.stdout)["episodes"]
    assert [episode["end"] for episode in episodes] == ["goal"] * 3
    assert all(e["reward"] == pytest.approx(1 - 0.01 * (e["steps"] - 1)) for e in episodes)
    assert "Episode 3/3 reached the goal" in done.stderr
    record = [json.loads(line) for line in (run / "record.jsonl").read_text().splitlines()]
    assert sum(line["event"] == "step" for line in record) == sum(e["steps"] for e in episodes)
    course, _ = open_run(run).load_floor()
    assert course.labels == [0, 1]


def test_the_report_stands_alone_and_is_rebuilt_from_the_record(first):
    page = (path := first[0] / "report.html").read_text()
    assert "3 of 3" in page
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * 6
    path.unlink()
    in_process("report", first[0])
    assert path.read_text() == page


@pytest.mark.parametrize(("seed", "episodes", "same"), [(4, 2, True), (5, 1, False)])
def test_the_seed_decides_the_record(first, tmp_path, seed, episodes, same):
    in_process("navigate", "paper", "--episodes", episodes, "--seed", seed, "--out", tmp_path)
    whole, begun = ((run / "record.jsonl").read_bytes() for run in (first[0], tmp_path))
    assert begun.count(b'"step"') > 10
    assert whole.startswith(begun) == same


def test_a_run_is_never_overwritten(first):
    before = (first[0] / "record.jsonl").read_bytes()
    assert "already exists" in in_process("navigate", "--out", first[0], status=2).stderr
    assert (first[0] / "record.jsonl").read_bytes() == before


def test_a_photographed_floor_painted_labels_and_odd_action_names(tmp_path):
    photo = np.random.default_rng(0).integers((0, 0, 150), (40, 40, 200), (90, 90, 3), np.uint8)
    painted = np.zeros((240, 320), np.uint8)
    painted[:120] = 200
    cv2.imwrite(str(tmp_path / "red.png"), photo)
    cv2.imwrite(str(tmp_path / "paint.png"), painted)
    (task := tmp_path / "<b>odd.toml").write_text(
        COURSE
        + '[terrain]\nlabels = "paint.png"\n[simulation]\nfloor = { photo = "red.png" }\n'
        + '[learning]\nstep_limit = 15\n[robot.actions]\n"$^{ [/x]" = [0.08, 0.08]\nb = [0, 0.04]'
    )
    run = tmp_path / "run"
    in_process(
        "navigate", task, "--agent", "ram-rmax", "--no-terrain", "--episodes", 1, "--out", run
    )
    course, floor = open_run(run).load_floor()
    assert floor[..., 2].mean() > 4 * floor[..., 0].mean()
    assert course.terrain[100, 300] != course.terrain[370, 300]
    assert course.terrain[100, 100] == course.terrain[100, 500]
    page = (run / "report.html").read_text()
    assert "ram-rmax, without terrain" in page
    assert "&lt;b&gt;odd" in page


def test_mistakes_exit_with_2_and_leave_no_run(tmp_path):
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    silent = f'[robot]\nport = "{os.ttyname(theirs)}"\n[camera]'
    (tmp_path / "silent.toml").write_text(COURSE + silent)
    (tmp_path / "raw.toml").write_text(f'{COURSE}{silent}\ncalibration = "none.toml"')
    calibrated_rig(tmp_path)
    (tmp_path / "photo.toml").write_text(COURSE + '[simulation]\nfloor = { photo = "photo.toml" }')
    for arguments, cause in [
        (["nowhere"], "no task 'nowhere'.*ledge"),
        (["--agent", "best"], "agent.*ram-rmax"),
        (["--episodes", "0"], "episodes"),
        (["photo.toml"], "cannot read the picture"),
        (["raw.toml"], "not calibrated.*surefoot calibrate"),
        (["silent.toml"], "brick is silent"),
        (["--out", "photo.toml/run"], "Not a directory"),
    ]:
        done = in_process("navigate", *arguments, "--json", status=2, cwd=tmp_path)
        assert re.search(cause, done.stderr)
        assert done.stdout == ""
    assert not (tmp_path / "runs").exists()
    os.close(ours)
    os.close(theirs)
