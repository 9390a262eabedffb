"""Blending of two images."""

from tensorflow_addons.image._color.blend_op import blend

__all__ = ["blend"]
