import shutil

import numpy as np
import pytest

from support.layouts import run_in, striped
from surefoot.errors import InputError
from surefoot.navigate import Navigator
from surefoot.navigate.app.inheritance import Inheritance
from surefoot.robots.nxt.settings import NxtSection
from surefoot.vision.likeness import changed_places, match_terrains


def floors(*names):
    return [{"surface": name} for name in names]


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    surfaces, rng = floors("sand", "wood", "grass"), np.random.default_rng(0)
    task = striped("three-terrains", surfaces, rng, episodes=2, returns=False)
    return run_in(tmp_path_factory.mktemp("earlier"), task, 0)


def test_known_surfaces_bring_their_steps_and_a_new_one_brings_none(earlier, tmp_path, monkeypatch):
    copy = shutil.copytree(earlier[0].path, tmp_path / "copy")
    surfaces, rng = floors("wood", "rocks", "sand"), np.random.default_rng(1)
    task = striped("paper", surfaces, rng, episodes=1, earlier=copy)
    run, _, truth = run_in(tmp_path / "new", task, 7)
    ahead = {name: [] for name in truth.values()}
    for terrain, action, outcome in run.inherited():
        ahead[truth[terrain]] += [outcome.ahead] * (action == "forward")
    assert ahead["rocks"] == []
    assert np.mean(ahead["sand"]) < 0.7 * np.mean(ahead["wood"])  # sand swallows two fifths
    history = run.history()
    assert history.goals == 1

    shutil.rmtree(copy)  # the new run holds all that it needs
    taught, inherit = [], Navigator.inherit
    monkeypatch.setattr(Navigator, "inherit", lambda n, *a: taught.append(a) or inherit(n, *a))
    run.write_report()
    assert len(taught) == len(run.inherited()) > 0


def test_another_robot_is_refused_by_name(earlier):
    task = earlier[0].manifest.task.model_copy(update={"robot": NxtSection(wheel_diameter=0.043)})
    with pytest.raises(InputError, match=r"robot\.wheel_diameter"):
        Inheritance(earlier[0].path, task)


def test_dimmer_warmer_light_is_the_same_floor(earlier):
    floor = earlier[1]
    evening = floor._replace(picture=(floor.picture * (0.72, 0.75, 0.77)).astype(np.uint8))
    assert match_terrains(evening, floor) == {label: label for label in earlier[2]}
    assert changed_places(floor, evening.picture)[1] == 0
