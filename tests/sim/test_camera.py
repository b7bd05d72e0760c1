"""Large pictures are drawn and resampled in strips, which must leave no seam."""

import tracemalloc

import numpy as np

from support.rigs import built_in
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.setup.rehearsal import floor_markers
from surefoot.vision import calibration
from surefoot_sim import camera, textures


def frame_and_floor():
    rig, stage = simulated_floor_rig(built_in(), 0)
    stage.lay_markers(floor_markers())
    stage.place_robot((0.5, 0.5, 1))
    tracemalloc.start()
    stage.camera.bump((0.1, 0.1, 0))  # so that it sees beyond the floor's edges
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return stage.camera.read()[0].astype(int), rig.overhead.calibration, peak


def test_a_picture_drawn_in_strips_is_the_same_and_takes_less_memory(monkeypatch):
    monkeypatch.setattr(camera, "NOISE", 0)
    monkeypatch.setattr(camera, "MOST_DRAWN", 10**9)
    whole, fitted, most = frame_and_floor()
    floor = fitted.floor_view(whole.astype(np.uint8), (400, 500), 0.003).astype(int)
    monkeypatch.setattr(camera, "MOST_KEPT", 100_000)
    monkeypatch.setattr(camera, "MOST_DRAWN", 20_000)
    monkeypatch.setattr(calibration, "MOST_MAPPED", 30_000)
    strips, _, least = frame_and_floor()
    assert abs(strips - whole).max() <= 1
    assert least < most / 4
    assert abs(fitted.floor_view(whole.astype(np.uint8), (400, 500), 0.003) - floor).mean() < 0.1


def test_a_texture_takes_few_bytes_a_cell():
    for name in textures.TEXTURES:
        tracemalloc.start()
        picture = textures.generate(name, (2000, 200), 0.003, np.random.default_rng(0))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10 * picture.size, name
