"""Labelling of connected regions."""

from tensorflow_addons.image._masks.connected_components_op import connected_components

__all__ = ["connected_components"]
