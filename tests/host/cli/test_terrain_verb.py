import cv2
import numpy as np

from support.commands import in_process, surefoot


def test_labels_and_overlays_are_written_despite_a_bad_file(tmp_path):
    picture = np.random.default_rng(0).integers(100, 120, (240, 320, 3), np.uint8)
    picture[:, 200:, 2] += 100
    cv2.imwrite(str(tmp_path / "floor.v2.jpg"), picture)
    (tmp_path / "notes.jpg").write_text("no picture")
    done = surefoot("terrain", "notes.jpg", "floor.v2.jpg", "--out", "a/b", status=2, cwd=tmp_path)
    assert "notes.jpg" in done.stderr
    labels = cv2.imread(str(tmp_path / "a/b/floor.v2.png"), cv2.IMREAD_UNCHANGED)
    assert (labels == (np.arange(320) >= 200)).mean() > 0.99
    assert cv2.imread(str(tmp_path / "a/b/floor.v2.overlay.png")).shape == picture.shape


def test_no_photograph_or_result_is_written_over(tmp_path):
    for arguments in (["a.png", "--out", "."], ["a.png", "a.jpg", "--out", "out"]):
        assert "would replace" in in_process("terrain", *arguments, status=2, cwd=tmp_path).stderr
