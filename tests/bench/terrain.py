"""Measure terrain segmentation against its targets, on one thread. Exits with 1 on a miss.

    python tests/bench/terrain.py VISION [--surfaces DIR]... [--edison PYTHON]

VISION holds mosaic.py, score.py, surfaces/ and real/aerial/. Its surfaces and aerial pictures
helped to choose the constants, so only other photographs, given with --surfaces, are held out.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.vision.terrain import segment

Picture = NDArray[np.uint8]
Change = Callable[[Picture, np.random.Generator], Picture]

ACCURACY, RIGHT_COUNT, AERIAL_ACCURACY, SECONDS, SPEED_UP = 0.97, 0.9, 0.77, 0.25, 20
EDISON_PICTURES = 5
PATCH_WIDTHS = (24, 40, 80, 188)  # pixels, of 3 mm in the paper; the last covers 9%
SHADOW_DEPTH = (0.4, 0.75)  # share of the light that is lost
SHADOW_BLUR = (12, 40)  # pixels, the standard deviation of the blur of its edge
# Spatial radius 10, range radius 6, and the paper's smallest region.
EDISON_TIMER = """
import sys, time, numpy, pymeanshift
pictures = numpy.load(sys.argv[1])
start = time.process_time()
for picture in pictures:
    pymeanshift.segment(picture, 10, 6, 4000)
print((time.process_time() - start) / len(pictures))
"""


def recoloured(surface: Picture, rng: np.random.Generator) -> Picture:
    changed = surface[..., rng.permutation(3)] * rng.uniform(0.7, 1.2) * rng.uniform(0.9, 1.1, 3)
    return np.asarray(changed.clip(0, 255), np.uint8)


def rescaled(surface: Picture, rng: np.random.Generator) -> Picture:
    scale = 2 ** rng.uniform(-1, 1)
    resized = cv2.resize(surface, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(resized, np.uint8)


CHANGES: dict[str, Change] = {
    "as they are": lambda surface, _: surface,
    "recoloured": recoloured,
    "rescaled": rescaled,
}


def read(path: Path, mode: int = cv2.IMREAD_COLOR) -> Picture:
    if (picture := cv2.imread(str(path), mode)) is None:
        sys.exit(f"cannot read {path}")
    return np.asarray(picture, np.uint8)


def compose(vision: Path, surfaces: Path, change: Change, count: int, seed: int, out: Path) -> None:
    """Write `count` scenes into `out`, made of the changed surfaces."""
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as changed:
        for path in sorted(surfaces.glob("*.jpg")):
            cv2.imwrite(str(Path(changed, path.name)), change(read(path), rng))
        command = [vision / "mosaic.py", changed, out, f"--count={count}", f"--seed={seed}"]
        subprocess.run([sys.executable, *map(str, command)], check=True)


def quality(vision: Path, scenes: Path) -> tuple[float, float]:
    """Return the mean accuracy, and the share of scenes with the right class count."""
    score = runpy.run_path(str(vision / "score.py"))["score"]
    results = []
    for path in sorted(scenes.glob("*.jpg")):
        truth = read(path.with_suffix(".truth.png"), cv2.IMREAD_UNCHANGED)
        one = score(truth.astype(np.int64), segment(read(path)).astype(np.int64))
        results.append((one.accuracy, one.found_classes == one.true_classes))
    accuracy, right_count = np.mean(results, axis=0)
    return float(accuracy), float(right_count)


class Scenes:
    """Makes pictures of patches, shadows and bare surfaces, with mosaic.py's camera."""

    def __init__(self, vision: Path, surfaces: Path, count: int, seed: int) -> None:
        self._mosaic = runpy.run_path(str(vision / "mosaic.py"))
        self._surfaces = [read(path) for path in sorted(surfaces.glob("*.jpg"))]
        self._count, self._rng = count, np.random.default_rng(seed)

    def patches(self, width: int) -> Iterator[tuple[Picture, Picture]]:
        """Yield a disc of one surface on another, and its mask. Some pairs look alike."""
        for _ in range(self._count):
            truth = self._disc(width)
            yield self._photograph(self._laid(truth)), truth

    def shadows(self) -> Iterator[tuple[Picture, Picture]]:
        """Yield one or two surfaces under a soft shadow, and their true labels."""
        for number in range(self._count):
            truth = self._mosaic["layout"](self._rng, 1 + number % 2, 1 + number % 2)
            disc = self._disc(int(self._rng.integers(100, 360))).astype(np.float32)
            shade = cv2.GaussianBlur(disc, (0, 0), self._rng.uniform(*SHADOW_BLUR))
            light = 1 - self._rng.uniform(*SHADOW_DEPTH) * shade[..., None]
            yield self._photograph(self._laid(truth) * light), truth

    def bare(self) -> Iterator[Picture]:
        """Yield each surface alone."""
        for surface in self._surfaces:
            yield self._photograph(self._mosaic["lay_surface"](self._rng, surface))

    def _disc(self, width: int) -> Picture:
        x, y = self._rng.uniform(width / 2, np.subtract((640, 480), width / 2))
        return np.asarray(np.hypot(self._mosaic["X"] - x, self._mosaic["Y"] - y) < width / 2, "u1")

    def _laid(self, truth: Picture) -> NDArray[np.float32]:
        chosen = self._rng.choice(len(self._surfaces), truth.max() + 1, replace=False)
        laid = [self._mosaic["lay_surface"](self._rng, self._surfaces[one]) for one in chosen]
        return np.asarray(np.choose(truth[..., None], laid), np.float32)

    def _photograph(self, scene: NDArray[np.float32]) -> Picture:
        picture = self._mosaic["photograph"](self._rng, scene)
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR), np.uint8)


def is_kept(labels: Picture, patch: Picture) -> bool:
    """Tell whether most of a patch has a label that lies mostly in the patch."""
    own = labels == np.bincount(labels[patch > 0]).argmax()
    return bool(2 * (own & (patch > 0)).sum() > max(patch.sum(), own.sum()))


def hazard_figures(scenes: Scenes) -> Iterator[tuple[str, float]]:
    """Yield how often patches are kept, and how often shadows and patterns become terrains."""
    for width in PATCH_WIDTHS:
        kept = [is_kept(segment(picture), patch) for picture, patch in scenes.patches(width)]
        yield f"{width}-pixel patches kept", float(np.mean(kept))
    split = [segment(picture).max() > truth.max() for picture, truth in scenes.shadows()]
    yield "shadowed scenes split", float(np.mean(split))
    counts = np.array([int(segment(picture).max()) + 1 for picture in scenes.bare()])
    yield "bare surfaces split", float(np.mean(counts > 1))
    yield "most terrains in a bare surface", float(counts.max())


def seconds_each(pictures: list[Picture]) -> float:
    start = time.process_time()
    for picture in pictures:
        segment(picture)
    return (time.process_time() - start) / len(pictures)


def edison_seconds_each(python: Path, pictures: list[Picture]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pictures.npy")
        np.save(path, np.ascontiguousarray(np.array(pictures)[..., ::-1]))
        return float(subprocess.check_output([str(python), "-c", EDISON_TIMER, str(path)]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("vision", type=Path, help="the folder of vision data")
    parser.add_argument(
        "--surfaces", type=Path, action="append", default=[], help="more .jpg files"
    )
    parser.add_argument("--edison", type=Path, help="a Python that has pymeanshift")
    parser.add_argument("--count", type=int, default=30, help="scenes in each set")
    parser.add_argument("--seed", type=int, default=100)
    args = parser.parse_args()
    for needed in ("mosaic.py", "score.py", "surfaces", "real/aerial"):
        if not (args.vision / needed).exists():
            parser.error(f"{args.vision} has no {needed}")
    if args.count < 1:
        parser.error("--count must be at least 1")
    cv2.setNumThreads(1)
    met: list[bool] = []

    def show(name: str, figure: float, target: float, *, at_most: bool = False) -> None:
        met.append(figure <= target if at_most else figure >= target)
        verdict = "met" if met[-1] else "MISSED"
        print(f"{name:<48}{figure:8.3f}  {'<=' if at_most else '>='} {target:<5} {verdict}")

    with tempfile.TemporaryDirectory() as folder:
        scenes = Path(folder)
        for surfaces in (args.vision / "surfaces", *args.surfaces):
            for name, change in CHANGES.items():
                compose(args.vision, surfaces, change, args.count, args.seed, scenes)
                accuracy, right_count = quality(args.vision, scenes)
                show(f"{surfaces.name}, {name}: accuracy", accuracy, ACCURACY)
                show(f"{surfaces.name}, {name}: right class count", right_count, RIGHT_COUNT)
            for name, figure in hazard_figures(
                Scenes(args.vision, surfaces, args.count, args.seed)
            ):
                print(f"{f'{surfaces.name}: {name}':<48}{figure:8.3f}")
        pictures = [read(path) for path in sorted(scenes.glob("*.jpg"))]

    show("aerial: accuracy", quality(args.vision, args.vision / "real/aerial")[0], AERIAL_ACCURACY)
    show("CPU seconds a 640x480 picture", seconds_each(pictures), SECONDS, at_most=True)
    large = np.asarray(cv2.resize(pictures[0], (4000, 3000)), np.uint8)
    print(f"{'CPU seconds a 4000x3000 picture':<48}{seconds_each([large]):8.3f}")
    if args.edison:
        few = pictures[:EDISON_PICTURES]
        edison = edison_seconds_each(args.edison, few)
        print(f"{'EDISON: CPU seconds a 640x480 picture':<48}{edison:8.3f}")
        show("times faster than EDISON", edison / seconds_each(few), SPEED_UP)
    else:
        print("EDISON was not timed: give --edison")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
