"""The daemon with simulated tasks, over HTTP."""

import csv
import io
import shutil

import cv2
import numpy as np
import pytest

from support.commands import in_process
from support.daemon import serving, until
from surefoot.daemon.folder import Folder
from surefoot.daemon.responses import NotFoundError

TASK = """
# My floor.
[Course]
bounds = { box = [0.2, 0.2, 1.2, 0.9] }  # by the window
goal = { box = [1.0, 0.2, 1.2, 0.9] }
start = [0.5, 0.55, 0.0]
[learning]
episodes = 3
returns = false
[robot.actions]
"=left" = [0.0, 0.045]
forward = [0.08, 0.08]
right = [0.045, 0.0]
[[simulation.patches]]
surface = "wood"
area = { box = [0.7, -1, 2, 2] }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("outer") / "lab").mkdir()
    (folder / "task.toml").write_text(TASK)
    return folder


@pytest.fixture(scope="module")
def daemon(folder):
    with serving("task.toml", folder) as daemon:
        daemon.call("POST", "start", {"seed": 3})
        assert daemon.idle()["error"] is None
        yield daemon


def picture(response):
    return cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_UNCHANGED)


def test_a_run_is_the_same_as_from_the_command_line(daemon, folder):
    in_process("navigate", folder / "task.toml", "--seed", 3, "--out", folder.parent / "by-hand")
    records = (folder / "runs/task-001", folder.parent / "by-hand")
    assert len({(path / "record.jsonl").read_bytes() for path in records}) == 1


def test_a_past_run_has_its_paths_pictures_and_a_spreadsheet_of_plain_text(daemon):
    run = daemon.call("GET", "runs/task-001")
    assert (run["finished"], [one["end"] for one in run["rounds"]]) == (True, ["goal"] * 3)
    poses = daemon.call("GET", "runs/task-001/rounds/2")["poses"]
    assert poses[-1][0] >= 0.995
    rows = list(csv.DictReader(io.StringIO(daemon.get("runs/task-001/export.csv").text)))
    assert len(rows) == sum(one["steps"] for one in run["rounds"])
    assert (float(rows[-1]["next_x"]), rows[-1]["end"]) == (poses[-1][0], "goal")
    assert {row["action"] for row in rows} == {"'=left", "forward", "right"}
    values = picture(daemon.get("runs/task-001/values.png"))
    middle = values[len(values) // 2]
    green = middle[middle[:, 3] > 0, 1].astype(int)  # rises along the colour scale
    assert green[-3] > green[3]
    assert daemon.call("GET", "runs/task-001/learned")["grounds"][0]["name"] == "Ground A"
    assert picture(daemon.get("runs/task-001/learned.png"))[..., 3].max() > 150


def test_a_run_is_paused_cut_back_stopped_and_resumed(daemon):
    daemon.call("POST", "start", {"paced": True, "episodes": 3})
    name = daemon.state_when(lambda state: state["run"] not in (None, "task-001"))["run"]
    assert "busy" in daemon.call("POST", "start", status=409)["error"]
    until(lambda: len(daemon.call("GET", f"runs/{name}")["rounds"]) >= 1)
    daemon.call("POST", "pause")
    first = daemon.open_request()
    daemon.call("POST", "ready", {"request": first})
    daemon.call("POST", "pause")
    daemon.open_request()
    daemon.call("POST", "ready", {"request": first}, status=409)  # a double tap
    daemon.call("POST", f"runs/{name}/discard")
    daemon.call("POST", "stop")
    assert "stopped" in daemon.idle()["error"]
    assert not daemon.call("GET", f"runs/{name}")["finished"]
    daemon.call("POST", f"runs/{name}/resume")
    assert daemon.idle()["error"] is None
    assert [one["end"] for one in daemon.call("GET", f"runs/{name}")["rounds"]] == ["goal"] * 3
    daemon.call("POST", f"runs/{name}/discard")
    assert len(daemon.call("GET", f"runs/{name}")["rounds"]) == 2


def test_drawing_keeps_the_files_comments_and_a_bad_one_changes_nothing(daemon, folder):
    course, path = daemon.call("GET", "task")["course"], folder / "task.toml"
    outside = course | {"start": [1.5, 0.5, 0]}
    assert "outside" in daemon.call("PUT", "course", outside, status=400)["error"]
    assert "radians" in daemon.call("PUT", "course", course | {"start": [1, 1, 90]}, 400)["error"]
    assert path.read_text() == TASK
    daemon.call("PUT", "course", course | {"start": [0.4, 0.5, 1.0]})
    assert daemon.call("GET", "task")["course"]["start"] == [0.4, 0.5, 1.0]
    assert "# My floor." in path.read_text()
    assert "# by the window" in path.read_text()
    path.write_text(TASK)


def test_merged_and_painted_terrains_reach_the_next_run(daemon, folder):
    def colours(path):
        pixels = picture(daemon.get(path))
        return len(np.unique(pixels[pixels[..., 3] % 255 > 0], axis=0))

    daemon.call("POST", "terrain")
    assert colours("terrain.png") == 2
    merge = {"merge": [1.1, 0.5], "like": [0.3, 0.5]}
    daemon.call("PUT", "terrain/edits", [merge])
    assert colours("terrain.png") == 1
    daemon.call("PUT", "terrain/edits", [merge | {"like": [5, 5]}], status=400)
    daemon.call("PUT", "terrain/edits", [merge, {"area": {"box": [0.3, 0.3, 0.5, 0.4]}}])
    narrow = {"bounds": {"box": [0.2, 0.2, 0.9, 0.9]}, "goal": {"box": [0.8, 0.2, 0.9, 0.9]}}
    refusal = daemon.call("PUT", "course", narrow | {"start": [0.4, 0.4, 0]}, status=400)
    assert "terrain.edits" in refusal["error"]
    daemon.call("POST", "start", {"episodes": 1, "earlier": "task-001"})
    with np.load(folder / "runs" / daemon.idle()["run"] / "course.npz") as course:
        terrain = course["terrain"]
    assert terrain[170, 100] == terrain[170, 370] != terrain[115, 130]
    (folder / "task.toml").write_text(TASK)


def test_the_terrains_on_show_are_those_of_the_run_whatever_is_drawn_after(daemon, folder):
    sand = '[[simulation.patches]]\nsurface = "sand"\narea = { box = [-1, -1, 0.45, 2] }'
    (folder / "task.toml").write_text(TASK + sand)
    daemon.call("POST", "terrain")
    daemon.call("PUT", "terrain/edits", [{"merge": [1.1, 0.5], "like": [0.3, 0.5]}])
    course = daemon.call("GET", "task")["course"]
    daemon.call("PUT", "course", course | {"forbidden": {"box": [0, 0, 0.46, 1]}})
    shown = picture(daemon.get("terrain.png"))
    daemon.call("POST", "start", {"episodes": 1})
    assert (picture(daemon.get(f"runs/{daemon.idle()['run']}/terrain.png")) == shown).all()
    assert (
        shown[120, 200] != shown[120, 370]
    ).any()  # the wood has joined the sand, not the carpet
    (folder / "task.toml").write_text(TASK)


def test_a_request_about_a_course_that_has_since_changed_is_refused(daemon, folder):
    task = daemon.call("GET", "task")
    seen = f"?version={task['version']}"
    daemon.call(
        "PUT", f"course{seen}", task["course"] | {"forbidden": {"circle": [0.8, 0.3, 0.05]}}
    )
    saved = (folder / "task.toml").read_text()
    daemon.call("PUT", f"course{seen}", task["course"], status=409)
    daemon.call("PUT", f"terrain/edits{seen}", [], status=409)
    assert "changed elsewhere" in daemon.call("POST", f"start{seen}", status=409)["error"]
    assert (folder / "task.toml").read_text() == saved
    (folder / "task.toml").write_text(TASK)


def routes(daemon):
    paths = daemon.call("GET", "openapi.json")["paths"]
    return [(method.upper(), path) for path in paths for method in paths[path]]


def test_every_route_needs_the_token(daemon):
    for method, path in routes(daemon):
        for wrong in ("", "Bearer wrong"):
            headers = {"Authorization": wrong}
            assert daemon.request(method, daemon.origin + path, headers=headers).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [{"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}, {"Origin": "null"}],
)
def test_another_host_or_origin_is_refused_even_with_the_token(daemon, headers):
    assert daemon.get("state", headers=headers).status_code == 403


def test_nothing_outside_the_folder_is_read(daemon, folder):
    outside = shutil.copytree(folder / "runs/task-001", folder.parent / "outside")
    (folder / "runs/linked").symlink_to(outside)
    shutil.copytree(outside, folder / "runs/leaky", ignore=shutil.ignore_patterns("*.html"))
    (folder / "runs/leaky/report.html").symlink_to(outside / "report.html")
    for name in ("linked", "leaky", "..%2F..%2Foutside", "%2E%2E", "%00"):
        assert daemon.get(f"runs/{name}/report.html").status_code == 404
    assert "linked" not in daemon.call("GET", "runs")
    for body in ({"earlier": str(outside)}, {"earlier": "../../outside"}):
        daemon.call("POST", "start", body, status=404)
    with pytest.raises(NotFoundError):
        Folder(outside.parent).log("../x.csv")
    assert daemon.get(f"{daemon.origin}/%2E%2E/guard.py").status_code == 404


def test_oversized_and_malformed_bodies_are_refused(daemon):
    headers = {"Content-Type": "application/json"}
    for content, status in ((b" " * 1_000_001, 413), (b"{", 400), (b"[" * 100_000, 400)):
        assert daemon.put("course", content=content, headers=headers).status_code == status
    assert "did you mean" in daemon.call("POST", "start", {"episode": 2}, 400)["error"]


def test_play_is_recorded_and_a_climb_learns_from_it(tmp_path):
    with serving("low-step", tmp_path) as daemon:
        daemon.call("POST", "drive", {"speed": 1}, status=409)
        daemon.call("POST", "play")
        daemon.state_when(lambda state: state["reading"])

        def hold_key():
            daemon.call("POST", "drive", {"flipper": -1})
            return daemon.call("GET", "state")["reading"]["flipper"] < 0.6

        until(hold_key)
        let_go = daemon.call("GET", "state")["reading"]["time"]  # and says no more
        last = daemon.state_when(lambda state: state["reading"]["time"] > let_go + 2)["reading"]
        assert last["flipper"] > -0.5  # two more seconds of turning would have made it -1.5
        daemon.call("POST", "play/end")
        daemon.idle()
        assert daemon.call("GET", "task")["play"] == ["low-step-001.csv"]
        daemon.call("POST", "start", {"data": ["low-step-001.csv"], "trials": 1, "paced": True})
        assert daemon.state_when(lambda state: state["plan"])["plan"]["steps"]
        name = daemon.idle()["run"]
        assert daemon.call("GET", f"runs/{name}/model")["rules"]
        assert daemon.call("GET", f"runs/{name}")["finished"]
    assert (tmp_path / "runs" / name / "data-001.csv").exists()


def test_a_mission_is_stopped_while_it_practises_and_shown_with_its_obstacles(tmp_path):
    with serving("upstairs", tmp_path) as daemon:
        daemon.call("POST", "start")
        daemon.state_when(lambda state: state["notices"] or state["error"])
        daemon.call("POST", "stop")
        state = daemon.idle()
        assert "stopped" in state["error"]
        run = daemon.call("GET", f"runs/{state['run']}")
        assert (run["kind"], run["finished"]) == ("mission", False)
        assert len(run["features"]["obstacles"][0]["outline"]) == 4
        assert daemon.get(f"runs/{state['run']}/values.png").status_code == 200
