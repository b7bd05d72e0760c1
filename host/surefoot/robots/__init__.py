"""Robots, behind one small interface."""

from surefoot.robots.robot import Health, Motion, Robot, Travel

__all__ = ["Health", "Motion", "Robot", "Travel"]
