"""Terrain segmentation on pictures whose truth is known because they are made here."""

import cv2
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from surefoot.errors import InputError
from surefoot.vision.terrain import segment

Y, X = np.mgrid[:480, :640]
COLOURS = np.array(
    [(60, 140, 70), (150, 190, 210), (50, 60, 150), (170, 110, 60), (70, 70, 70), (60, 200, 220)]
)
LAYOUTS = {
    "halves": X > 301,
    "diagonal": X + Y > 500,
    "twins": abs(X - 320) < 110,
    "strip": abs(Y - 201) < 30,
    "islands": (np.hypot(X - 150, Y - 150) < 85) | (np.hypot(X - 470, Y - 320) < 95),
    "bands": X // 107 % 2,
    "five": X // 128,
    "six": X // 214 + 3 * (Y // 241),
}
UNIFORM = np.zeros_like(X)
PAPER = {"smallest_region": 4000 / (640 * 480), "rare_share": 0.1}


def grain(seed, size, contrast, stretch=1.0):
    noise = np.random.default_rng(seed).standard_normal(X.shape)
    noise = cv2.GaussianBlur(noise, (0, 0), sigmaX=size * stretch, sigmaY=size)
    return np.exp(contrast * noise / noise.std())[..., None]


def floor(truth):
    truth = truth.astype(int)
    surfaces = [colour * grain(i, 1 + i % 3, 0.08) for i, colour in enumerate(COLOURS)]
    return np.choose(truth[..., None], surfaces)


def photograph(scene):
    """Add a lighting gradient, vignetting and sensor noise."""
    u, v = X / 320 - 1, Y / 320 - 0.75
    light = ((1 + 0.3 * u + 0.15 * v) * (1 - 0.25 * (u * u + v * v))) ** (1 / 2.2)
    noisy = scene * light[..., None] + np.random.default_rng(0).normal(0, 2.5, (*X.shape, 3))
    return noisy.clip(0, 255).astype(np.uint8)


def disc(x, y, width):
    return np.hypot(X - x, Y - y) < width / 2


def assert_outlined(labels, patch):
    """Check that a patch has a type of its own, which spills little."""
    own = labels == np.bincount(labels[patch]).argmax()
    assert (own & patch).sum() > 0.7 * (own | patch).sum()


def painted(truth):
    return COLOURS[truth.astype(int)].astype(np.uint8)


def assert_matches(labels, truth, accuracy=0.98):
    truth = truth.astype(int)
    assert labels.shape == truth.shape
    assert labels.max() == truth.max()
    count = truth.max() + 1
    table = np.bincount((truth * count + labels).ravel(), minlength=count**2).reshape(count, count)
    assert table[linear_sum_assignment(table, maximize=True)].sum() >= accuracy * truth.size


@pytest.mark.parametrize("layout", LAYOUTS)
def test_finds_each_surface_under_uneven_light(layout):
    assert_matches(segment(photograph(floor(LAYOUTS[layout]))), LAYOUTS[layout])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rules", [{}, PAPER])
def test_painted_colours_come_back_almost_exactly(layout, rules):
    assert_matches(segment(painted(LAYOUTS[layout]), **rules), LAYOUTS[layout], 0.997)


@pytest.mark.parametrize(
    "pattern",
    [
        np.ones((*X.shape, 1)),
        grain(1, 1, 0.2),
        0.8 * grain(2, 12, 0.2),  # any brighter burns out, and glare is a patch
        grain(3, 2, 0.15, stretch=12),
        np.where((X // 40 + Y // 40) % 2, 0.5, 1.2)[..., None],
        np.where(X // 24 % 2, 0.6, 1.1)[..., None],
        np.where((Y % 44 < 8) | ((X + Y // 44 * 50) % 100 < 8), 1.3, 0.7)[..., None],
    ],
    ids=["plain", "speckled", "blotched", "grained", "chequered", "striped", "bricks"],
)
def test_a_uniform_floor_is_one_type(pattern):
    assert_matches(segment(photograph(np.array([110, 140, 160]) * pattern)), UNIFORM)


def test_a_soft_shadow_is_not_terrain():
    shadow = 1 - 0.3 * np.exp(-((X - 220) ** 2 + (Y - 280) ** 2) / (2 * 90**2))
    assert_matches(segment(photograph(floor(UNIFORM) * shadow[..., None])), UNIFORM)


@pytest.mark.parametrize("shape", [disc(300, 220, 260), (X > 380) & (Y > 200), disc(300, 220, 90)])
@pytest.mark.parametrize("truth", [UNIFORM, LAYOUTS["halves"]], ids=["one", "two"])
def test_a_deep_shadow_with_a_soft_edge_on_a_plain_floor_is_not_terrain(truth, shape):
    shadow = 1 - 0.4 * cv2.GaussianBlur(shape.astype(float), (0, 0), 16)
    scene = painted(truth + 1) * grain(1, 1, 0.02) * shadow[..., None]
    assert_matches(segment(photograph(scene)), truth)


@pytest.mark.parametrize("width", [22, 40, 64, 188])
@pytest.mark.parametrize("colour", [(245, 235, 220), (63, 77, 98)], ids=["white", "only darker"])
def test_a_patch_that_could_hold_a_wheel_is_kept(width, colour):
    patch = disc(410, 170, width)
    scene = np.where(patch[..., None], colour, (90, 110, 140)) * grain(1, 1, 0.05)
    labels = segment(photograph(scene))
    assert labels.max() == 1
    assert_outlined(labels, patch)


@pytest.mark.parametrize(
    "patch",
    [
        disc(301, 200, 30),
        disc(0, 0, 60),
        abs(Y - 0.2 * X - 100) < 8,
        np.hypot(X % 128 - 64, Y % 120 - 60) < 18,
    ],
    ids=["on a border", "in a corner", "tape", "twenty alike"],
)
def test_patches_are_kept_wherever_they_lie(patch):
    labels = segment(photograph(floor(np.where(patch, 3, LAYOUTS["halves"]))))
    assert labels.max() == 2
    assert_outlined(labels, patch)


def test_a_faint_tint_is_a_stain_unless_its_grain_differs_too():
    patch = disc(410, 170, 130)
    tinted = np.where(patch[..., None], (85, 110, 143), (90, 110, 140))
    assert segment(photograph(tinted * grain(1, 1, 0.1))).max() == 0
    smooth = np.where(patch[..., None], 1, grain(1, 1, 0.1))
    assert_outlined(segment(photograph(tinted * smooth)), patch)


def test_a_patch_in_a_shadow_is_kept():
    patch = disc(300, 220, 30)
    shadow = 1 - 0.4 * cv2.GaussianBlur(disc(330, 220, 240).astype(float), (0, 0), 25)
    labels = segment(photograph(floor(1 + patch) * shadow[..., None]))
    assert labels.max() == 1
    assert_outlined(labels, patch)


def test_unlike_patches_get_a_type_each():
    truth = disc(100, 100, 30) + 2 * disc(500, 300, 30) + 3 * disc(300, 400, 30)
    labels = segment(photograph(floor(truth)))
    for patch in (1, 2, 3):
        assert_outlined(labels, truth == patch)


@pytest.mark.parametrize(
    "other",
    [grain(2, 1, 0.03), grain(2, 4, 0.15), grain(2, 1, 0.15, stretch=10)],
    ids=["smoother", "coarser", "streaked"],
)
def test_texture_alone_tells_surfaces_apart(other):
    truth = LAYOUTS["diagonal"]
    scene = np.array([120, 130, 140]) * np.where(truth[..., None], grain(1, 1, 0.15), other)
    assert_matches(segment(photograph(scene)), truth, 0.97)


def test_greys_are_told_apart():
    truth = X // 214
    grey = np.array([90, 200, 125], np.uint8)[truth]
    assert_matches(segment(np.dstack([grey] * 3)), truth)


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_is_one_type(level):
    assert_matches(segment(np.full((480, 640, 3), level, np.uint8)), UNIFORM)


def test_a_rare_type_goes_to_its_neighbour_under_the_papers_rule():
    halves = LAYOUTS["halves"]
    truth = np.where(np.hypot(X - 470, Y - 240) < 70, 2, halves)
    picture = photograph(floor(truth))
    assert_matches(segment(picture, rare_share=0.1), halves)
    assert_matches(segment(picture), truth)


def test_a_patch_smaller_than_the_robot_goes_to_its_neighbour_under_the_papers_rule():
    truth = LAYOUTS["halves"] | (np.hypot(X - 120, Y - 240) < 28)
    picture = photograph(floor(truth))
    kept, dropped = segment(picture), segment(picture, smallest_region=PAPER["smallest_region"])
    assert kept[240, 120] == kept[240, 500] != kept[50, 50]
    assert dropped[240, 120] == dropped[50, 50] != dropped[240, 500]


@pytest.mark.parametrize("setting", ["smallest_region", "rare_share"])
def test_a_share_of_one_leaves_one_type(setting):
    assert_matches(segment(painted(LAYOUTS["six"]), **{setting: 1}), UNIFORM)


def test_types_are_numbered_by_size_and_repeat_exactly():
    picture = photograph(floor(np.digitize(X, [100, 420])))
    before = picture.copy()
    labels = segment(picture)
    assert labels.dtype == np.uint8
    assert list(labels[240, [50, 250, 550]]) == [2, 0, 1]
    assert np.array_equal(labels, segment(picture))
    assert np.array_equal(picture, before)


@pytest.mark.parametrize(
    "shape", [(1, 500), (2, 20000), (900, 3), (12, 16), (97, 61), (3000, 4000)]
)
def test_any_size_and_shape(shape):
    truth = np.zeros(shape, np.uint8)
    along = truth if shape[0] > shape[1] else truth.T
    along[len(along) * 5 // 8 :] = 1
    assert_matches(segment(COLOURS.astype(np.uint8)[truth]), truth)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 3), (5, 4)])
def test_a_few_random_pixels_get_gapless_labels(shape):
    labels = segment(np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8))
    assert labels.shape == shape
    assert np.bincount(labels.ravel()).all()


@pytest.mark.parametrize("setting", ["smallest_region", "rare_share"])
@pytest.mark.parametrize("value", [-0.1, 4000, float("nan"), "0.1", None, True])
def test_a_bad_setting_is_named(setting, value):
    with pytest.raises(InputError, match=setting):
        segment(painted(UNIFORM), **{setting: value})


@pytest.mark.parametrize(
    "picture",
    [None, np.zeros((0, 4, 3), np.uint8), np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3))],
)
def test_a_bad_picture_is_refused(picture):
    with pytest.raises(InputError, match="picture"):
        segment(picture)
