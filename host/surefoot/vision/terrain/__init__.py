"""Find the terrain types in an overhead picture, with no labels and no class count."""

from surefoot.vision.terrain.segmentation import segment

__all__ = ["segment"]
