import math
import shutil
import subprocess

import cv2
import numpy as np
import pytest

from support.rigs import lab_task
from surefoot.setup.sheets import write_sheets
from surefoot.vision.lens_fitting import BoardViews
from surefoot.vision.markers import MarkerFinder, MarkerReader, grey_of
from surefoot.vision.pictures import read_picture

PIXELS_PER_MM = 5

pytestmark = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")


def printed(folder, paper, **tables):
    write_sheets(lab_task(folder, **tables), folder / "sheets.pdf", paper)
    render = ["pdftoppm", "-r", str(25.4 * PIXELS_PER_MM), "-gray", "sheets.pdf", "page"]
    subprocess.run(render, cwd=folder, check=True, timeout=120)
    return [read_picture(path) for path in sorted(folder.glob("page*"))]


def width_of(corners):
    return (math.dist(*corners[:2]) + 1) / PIXELS_PER_MM


@pytest.mark.parametrize(("paper", "size"), [("a4", (297, 210)), ("letter", (279.4, 215.9))])
def test_the_rendered_sheets_are_read_at_true_size(tmp_path, paper, size):
    robot, *floors, board = pages = printed(tmp_path, paper)
    [corners] = MarkerFinder("4X4_50", 0).find(robot)
    assert width_of(corners) == pytest.approx(90, abs=0.3)
    assert corners[0].sum() == corners.sum(axis=1).min()  # its top edge is the page's
    for number, page in enumerate(floors, 1):
        [(found, corners)] = MarkerReader("APRILTAG_25H9").read(grey_of(page))
        assert (found, width_of(corners)) == (number, pytest.approx(154, abs=0.3))
    assert BoardViews((9, 6)).add(board)
    assert not any(MarkerFinder("4X4_50", 0).find(page) for page in pages[1:])
    for page in pages:
        assert np.divide(page.shape[:2], PIXELS_PER_MM) == pytest.approx(size, abs=0.3)
        ruler = grey_of(page)[-26 * PIXELS_PER_MM : -23 * PIXELS_PER_MM] < 128
        assert np.ptp(ruler.nonzero()[1]) / PIXELS_PER_MM == pytest.approx(100, abs=0.5)


def test_a_climb_gets_its_own_marker_twice_on_a_page_that_fits(tmp_path):
    marker = {"dictionary": "5x5_50", "id": 7, "size": 0.2}
    pages = printed(tmp_path, "a4", obstacle={}, robot={"marker": marker})
    found = [corners for page in pages for corners in MarkerFinder("5X5_50", 7).find(page)]
    assert list(map(width_of, found)) == pytest.approx([200, 200], abs=0.3)


def test_the_printed_board_measures_a_lens_even_when_partly_out_of_view(tmp_path):
    page, views, rng = printed(tmp_path, "a4")[-1], BoardViews((9, 6)), np.random.default_rng(0)
    matrix = np.array([[800, 0, 480], [0, 800, 360], [0, 0, 1]])
    centred = np.array([[1, 0, -page.shape[1] / 2], [0, 1, -page.shape[0] / 2], [0, 0, 1]])
    for across, down in np.ndindex(3, 3):
        turn = cv2.Rodrigues(rng.uniform(-0.5, 0.5, 3))[0]
        place = (550 * (across - 1), 350 * (down - 1), 1700)
        warp = matrix @ np.column_stack([turn[:, :2], place]) @ centred
        views.add(cv2.warpPerspective(cv2.blur(page, (3, 3)), warp, (960, 720)))
    assert len(views) == 9
    assert views.lens().matrix[0, 0] == pytest.approx(800, rel=0.01)
