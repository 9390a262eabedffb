"""The Euclidean distance transform."""

from tensorflow_addons.image._masks.distance_transform_op import euclidean_dist_transform

__all__ = ["euclidean_dist_transform"]
