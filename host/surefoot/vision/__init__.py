"""Cameras, calibration, marker tracking and terrain segmentation."""
