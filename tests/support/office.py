"""A task with no camera, on a ROS map far from zero, and the robot and tracker that it names."""

import numpy as np
from PIL import Image

X, Y = -500_003.03, 5_000_000.01  # the map's corner
YAML = f"""image: office.pgm
resolution: 0.05
origin: [{X}, {Y}, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
"""
START = (X + 0.8, Y + 0.7, 0.0)
TASK = f"""
[course]
map = "office.yaml"
goal = {{ circle = [{X + 2.2}, {Y + 0.7}, 0.15] }}
start = {list(START)}

[terrain]
map = {{ file = "floor.png", origin = [{X}, {Y}], resolution = 0.01 }}
layers.height = {{ file = "height.png", origin = [{X + 1}, {Y}], resolution = 0.1, missing = 0 }}

[robot]
kind = "ideal:Rover"
footprint = [0.17, 0.15]

[pose]
kind = "ideal:Tracker"
"""
PLUGINS = f"""
import math
from surefoot.robots import Motion, Robot

pose = {list(START)}

class Rover(Robot):
    def __init__(self, settings): ...
    def stop(self): ...
    def move(self, travel):
        pose[0] += sum(travel) / 2 * math.cos(pose[2])
        pose[1] += sum(travel) / 2 * math.sin(pose[2])
        pose[2] += (travel.right - travel.left) / 0.12
        return Motion(travel, "done")

class Tracker:
    def __init__(self, settings):
        self.east = settings.get("east", 0)
    def pose(self):
        return pose[0] + self.east, *pose[1:]
"""


def office_cells():
    """Return the map's greys, lowest row first: a room with a partition, amid the unknown."""
    grey = np.full((40, 60), 205, np.uint8)
    grey[4:36, 4:56] = 0
    grey[5:35, 5:55] = 254
    grey[5:17, 30] = 0
    grey[30:35, 45:55] = 205
    return grey


def write_office(folder):
    floor = np.full((200, 300, 3), (200, 170, 120), np.uint8)
    floor[:80, 100:] = (90, 130, 190)
    height = np.tile(np.arange(20, dtype=np.uint16) * 3000, (20, 1))
    pictures = {"office.pgm": office_cells()[::-1], "floor.png": floor, "height.png": height}
    for name, picture in pictures.items():
        Image.fromarray(picture).save(folder / name)
    for name, text in {"office.yaml": YAML, "ideal.py": PLUGINS, "task.toml": TASK}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "task.toml"
