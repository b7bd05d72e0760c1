"""Courses from ROS maps, terrain maps and layers, anywhere on the plane, and their stored runs."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.commands import surefoot
from support.office import TASK, YAML, X, Y, office_cells, write_office
from surefoot.comparing.results import fingerprint
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate.app.course import blank_course, floor_on, surveyed_course
from surefoot.navigate.app.environment import NavigateEnv
from surefoot.navigate.app.grids import grid_of
from surefoot.navigate.app.layers import check_maps
from surefoot.navigate.app.task import NavigateTask
from surefoot.runs.run import open_run
from surefoot.settings.loading import load
from surefoot_sim import textures


@pytest.fixture
def office(tmp_path):
    write_office(tmp_path)
    return tmp_path


def survey(folder, text=TASK):
    (folder / "task.toml").write_text(text, encoding="utf-8")
    task = load(NavigateTask, folder / "task.toml")
    check_maps(task, blank := blank_course(task), None)
    return surveyed_course(task, blank, None, floor_on(grid_of(blank), task.terrain.map))


def at(course, cells, x, y):
    return cells[course.cell_of(Pose(X + x, Y + y, 0))]


@pytest.mark.parametrize("saved", ["plain", "negated", "raw", "windows"])
def test_a_ros_map_gives_the_walls_and_bounds_cell_for_cell(office, saved):
    grey, text = office_cells(), YAML
    stored = {
        "negated": np.where(grey == 205, 128, 255 - grey),
        "raw": np.select([grey == 0, grey == 254], [100, 0], 255),
    }.get(saved, grey)
    Image.fromarray(stored.astype(np.uint8)[::-1]).save(office / "office.pgm")
    text = {
        "negated": text.replace("negate: 0", "negate: true"),
        "raw": f"{text}mode: raw\n",
        "windows": "\ufeff" + text.replace(", 0]", ", -nan]").replace("\n", "\r\n"),
    }.get(saved, text)
    (office / "office.yaml").write_bytes(text.encode())
    course = survey(office, TASK.replace("footprint = [0.17, 0.15]", ""))
    for (row, col), level in np.ndenumerate(grey[4:36, 4:56]):
        place = (col + 4.5) * 0.05, (row + 4.5) * 0.05
        assert at(course, course.walls, *place) == (level == 0)
        assert at(course, course.allowed, *place) == (level == 254)
    assert course.terrain.size < grey.size


@pytest.mark.parametrize("resolution", [0.01, 0.12])
def test_a_turned_map_loses_no_wall_at_any_resolution(office, resolution):
    (office / "office.yaml").write_text(YAML.replace(", 0]", ", 0.5]"))
    start, goal = (complex(X, Y) + np.exp(0.5j) * place for place in (0.8 + 0.7j, 2.2 + 0.7j))
    course = survey(
        office,
        f"[course]\nmap = 'office.yaml'\nresolution = {resolution}\n"
        f"start = [{start.real}, {start.imag}, 0]\n"
        f"goal = {{ circle = [{goal.real}, {goal.imag}, 0.15] }}",
    )
    walls = (np.argwhere(office_cells() == 0) + 0.5) @ (1j, 1) * 0.05 * np.exp(0.5j)
    walls = walls[walls.imag < 2.6]  # the corner beyond the unknown ground is out of reach
    assert all(at(course, course.walls, wall.real, wall.imag) for wall in walls)
    assert course.ending(Pose(start.real, start.imag, 0), Pose(goal.real, goal.imag, 0)) == "out"


def test_terrains_and_layers_lie_where_the_task_puts_them(office):
    np.save(office / "slope.npy", np.array([[1.5, np.inf], [-2.0, 4.0]]))
    np.save(office / "rooms.npy", np.array([[700, 9]]))
    rng = np.random.default_rng(0)
    looks = [textures.generate(name, (400, 300), 0.005, rng) for name in ("grass", "sand")]
    Image.fromarray(np.hstack(looks)).save(office / "photo.jpg")
    layers = "".join(
        f"layers.{file[:-4]} = {{ file = '{file}', origin = [{X}, {Y}], resolution = {more} }}\n"
        for file, more in [
            ("slope.npy", 1),
            ("rooms.npy", "1, classes = true"),
            ("photo.jpg", 0.005),
        ]
    )
    course = survey(office, TASK.replace("[terrain]\n", f"[terrain]\n{layers}"))
    places = [(0.52, 0.52), (0.52, 1.52), (1.52, 0.52), (1.52, 1.52), (2.52, 1.52)]

    def read(cells):
        return [at(course, cells, *place) for place in places]

    assert read(course.terrain) == [0, 0, 0, 1, 1]
    np.testing.assert_equal(read(course.layers["height"]), [np.nan, np.nan, 15000, 15000, 45000])
    assert math.isnan(at(course, course.layers["height"], 1.03, 1))
    np.testing.assert_equal(read(course.layers["slope"]), [1.5, -2, np.nan, 4, np.nan])
    assert read(course.layers["rooms"]) == [1, 2, 0, 2, 2]
    photo = read(course.layers["photo"])
    assert photo[0] == photo[1] != photo[4]
    assert [course.layers[name].dtype.kind for name in ("photo", "height")] == ["u", "f"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"office.yaml"', '"office.pgm"', "give the YAML file"),
        ('"office.yaml"', '"ideal.py"', "not a ROS map"),
        ('"office.yaml"', '"gone.yaml"', "gone.yaml"),
        ("resolution = 0.01", "resolution = 0.005", "covers only"),
        (f"origin = [{X + 1}", "origin = [0", "no value on the course"),
        (f", origin = [{X + 1}, {Y}], resolution = 0.1", "", "no camera is used"),
        ("height.png", "objects.npy", "2-D array of numbers"),
        (f"[{X + 2.2}", f"[{X + 3.2}", "free ground"),
        ("[0.17, 0.15]", "[1.3, 0.15]", "touches a wall"),
        ("[0.17, 0.15]", "[1.5, 1.5]", "does not fit in the goal"),
        ("[course]", "[course]\nwalls = { box = [1, 1, 2, 2] }", "from the same origin"),
    ],
)
def test_a_mistake_is_named(office, old, new, words):
    np.save(office / "objects.npy", np.array([{}]))
    with pytest.raises(InputError, match=words):
        survey(office, TASK.replace(old, new))


def test_a_run_with_no_camera_keeps_its_maps(office):
    course = survey(office)
    options = "--unattended", "--episodes", 1, "--out", "run", "--json"
    done = surefoot("navigate", "task.toml", *options, cwd=office)
    assert json.loads(done.stdout)["episodes"][0]["end"] == "goal"
    Image.fromarray(office_cells()[::-1] // 254 * 254).save(office / "office.pgm")
    with pytest.raises(InputError, match=r"office\.yaml has changed"):
        open_run(office / "run").check_same_map()
    for name in ("office.yaml", "floor.png", "height.png"):
        (office / name).unlink()
    stored, _ = open_run(office / "run").load_floor()
    assert (stored.origin, stored.footprint) == (course.origin, (0.17, 0.15))
    np.testing.assert_equal([stored.walls, stored.layers], [course.walls, course.layers])


def test_a_comparison_notices_a_change_to_the_picture_of_a_ros_map(office):
    before = fingerprint(task := load(NavigateTask, office / "task.toml"))
    Image.fromarray(office_cells()).save(office / "office.pgm")
    assert fingerprint(task) != before


def test_the_doctor_finds_a_pose_source_in_another_frame(office):
    (office / "task.toml").write_text(f"{TASK}east = 4")
    assert "in the same frame" in surefoot("doctor", "task.toml", cwd=office, status=1).stdout


def test_an_old_run_that_stored_all_the_floor_from_zero_is_cut_to_its_bounds(tmp_path):
    path = shutil.copytree(Path(__file__).parents[2] / "formats/1/navigate", tmp_path / "run")
    run = open_run(path)
    course, floor = run.load_floor()
    task, (x0, y0, x1, y1) = run.manifest.task, run.manifest.task.course.bounds[0].box
    cells, shift = 1000, 1000 * course.resolution
    box = task.course.bounds[0].model_copy(update={"box": (x0 + shift, y0, x1 + shift, y1)})
    task = task.model_copy(update={"course": task.course.model_copy(update={"bounds": [box]})})
    run.manifest, pad = run.manifest.model_copy(update={"task": task}), ((0, 0), (cells, 0))
    masks = {name: np.pad(getattr(course, name), pad) for name in ("terrain", "allowed", "goal")}
    np.savez(path / "course.npz", **masks, resolution=course.resolution)
    Image.fromarray(np.pad(floor, (*pad, (0, 0)))[::-1]).save(path / "floor.png")
    cut, picture = run.load_floor()
    assert picture.shape[:2] == cut.goal.shape < (course.goal.shape[0], cells)
    goals = [each.centres_of(np.argwhere(each.goal)) for each in (cut, course)]
    assert goals[0] == pytest.approx(goals[1] + (shift, 0))


def test_the_simulator_and_its_camera_work_far_from_zero(tmp_path):
    Image.fromarray(np.tile(np.arange(64, dtype=np.uint16) * 1000, (48, 1))).save(
        tmp_path / "depth.png"
    )
    (tmp_path / "task.toml").write_text(f"""
        [course]
        bounds = {{ box = [{X}, {Y}, {X + 1.2}, {Y + 0.8}] }}
        walls = {{ box = [{X + 0.6}, {Y}, {X + 0.65}, {Y + 0.5}] }}
        goal = {{ circle = [{X + 1}, {Y + 0.3}, 0.1] }}
        start = [{X + 0.2}, {Y + 0.3}, 0]
        resolution = 0.005
        [terrain]
        layers.depth.file = "depth.png"
        [[simulation.patches]]
        surface = "sand"
        area = {{ box = [{X - 1}, {Y + 0.5}, {X + 2}, {Y + 2}] }}
    """)
    env = NavigateEnv(tmp_path / "task.toml")
    course = env.course
    assert at(course, course.terrain, 0.3, 0.46) != at(course, course.terrain, 0.3, 0.54)
    depths = [at(course, course.layers["depth"], x, 0.4) for x in (0.1, 0.6, 1.1)]
    assert depths[0] < 15_000 < 29_000 < depths[1] < 35_000 < 48_000 < depths[2]
    observation, info = env.reset(seed=0)
    assert math.dist(info["pose"][:2], (X + 0.2, Y + 0.3)) < 0.04
    assert -0.7 < observation[0] < -0.4
    ended = False
    while not ended:
        _, reward, ended, _, info = env.step(env.actions.index("forward"))
    assert reward == -1
    assert 0.5 < info["pose"].x - X < 0.6  # the nose touched, and the marker never got there
