import numpy as np
import pytest

from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course

ONES = np.ones((20, 20), bool)
CORNER = np.pad([[True]], ((19, 0), (19, 0)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((ONES, ONES, ~ONES, 0.1), "goal is empty"),
        ((ONES, ~CORNER, CORNER, 0.1), "cannot be reached"),
        ((ONES, ONES[1:], CORNER, 0.1), "one shape"),
        ((ONES * 0.5, ONES, CORNER, 0.1), "integer labels"),
        ((ONES, ONES, CORNER, float("nan")), "resolution"),
    ],
)
def test_a_bad_course_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Course(*arguments)


def test_a_step_is_out_exactly_when_its_line_meets_forbidden_ground():
    rng = np.random.default_rng(0)
    allowed = (rng.random((20, 20)) > 0.03) | CORNER
    course = Course(ONES, allowed, CORNER, 0.1)
    outs = 0
    for start, end in rng.uniform(0, 2, (400, 2, 2)):
        cols, rows = (np.linspace(start, end, 50_000).T / 0.1).astype(int)
        out = course.ending(Pose(*start, 0), Pose(*end, 0)) == "out"
        assert out == (not allowed[rows, cols].all())
        outs += out
    assert 50 < outs < 350


def test_a_diagonal_wall_one_cell_thick_is_solid():
    course = Course(ONES, ~np.eye(20, dtype=bool)[::-1], CORNER, 0.1)
    assert course.ending(Pose(0.5, 0.5, 0), Pose(1.5, 1.5, 0)) == "out"
    with pytest.raises(InputError, match="cannot be reached"):
        course.check_start(Pose(0.5, 0.5, 0))


@pytest.mark.parametrize(("post", "ending"), [((0.5, 0.5), None), ((0.58, 0.42), "out")])
def test_a_long_curve_is_judged_along_its_arc_and_not_its_chord(post, ending):
    y, x = (np.mgrid[:100, :100] + 0.5) * 0.01
    course = Course(x < 0, np.hypot(x - post[0], y - post[1]) > 0.04, x > 0.95, 0.01)
    assert course.ending(Pose(0.3, 0.3, 0), Pose(0.7, 0.7, np.pi / 2)) == ending
