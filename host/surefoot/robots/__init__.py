"""Robots, behind one small interface."""

from surefoot.robots.robot import Motion, Robot, Travel

__all__ = ["Motion", "Robot", "Travel"]
