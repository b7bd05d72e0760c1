"""What `surefoot markers` prints. A robot's marker is of another family, so no id can clash."""

import cv2

from surefoot.vision.markers import codes_of

FLOOR_DICTIONARY = "APRILTAG_25H9"
FLOOR_IDS = (1, 2, 3, 4)
FLOOR_MARKER_SIZE = 0.154  # metres: with its white rim, the largest that A4 holds

BOARD_DICTIONARY = "APRILTAG_16H5"
BOARD_SQUARES = (6, 8)
BOARD_MARKER_SHARE = 0.7  # of a square


def charuco_board() -> cv2.aruco.CharucoBoard:
    return cv2.aruco.CharucoBoard(BOARD_SQUARES, 1, BOARD_MARKER_SHARE, codes_of(BOARD_DICTIONARY))
