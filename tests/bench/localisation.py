"""Pose error on rendered frames, and corner error on real photographs.

python tests/bench/localisation.py [VISION_DATA]
"""

import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.rigs import built_in, pose_errors
from surefoot.tasks.loading import built_in_names
from surefoot.vision.markers import MarkerFinder
from surefoot.vision.pictures import read_picture


def rendered():
    tasks = [built_in(name) for name in built_in_names("navigate")] * 4
    errors = np.concatenate([pose_errors(task, 100 + n, 100) for n, task in enumerate(tasks)])
    metres, radians = np.quantile(errors, 0.95, axis=0, method="higher")
    print(f"{len(errors)} frames from {len(tasks)} cameras, {np.isinf(errors[:, 0]).sum()} unseen")
    print(f"position, 95th percentile: {metres * 1000:.2f} mm (target 2.5)")
    print(f"heading, 95th percentile: {np.degrees(radians):.2f} degrees (target 1)")


def real(folder):
    gaps = []
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        picture = read_picture(folder / name)
        for marker in expected["markers"]:
            finder = MarkerFinder(expected["dictionary"].removeprefix("DICT_"), marker["id"])
            [corners] = finder.find(picture)
            gaps += list(corners - marker["corners"])
    distances = np.hypot(*np.transpose(gaps))
    print(
        f"{len(gaps)} real corners against whole-pixel references (target 1 px): "
        f"mean {distances.mean():.2f} px, worst {distances.max():.2f} px, "
        f"worst along one axis {np.abs(gaps).max():.2f} px, {(distances > 1).sum()} over 1 px"
    )


if __name__ == "__main__":
    rendered()
    if len(sys.argv) > 1:
        real(Path(sys.argv[1], "real", "markers"))
