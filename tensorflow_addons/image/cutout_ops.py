"""Painting over a rectangle of each image."""

from tensorflow_addons.image._color.cutout_op import cutout, random_cutout

__all__ = ["cutout", "random_cutout"]
