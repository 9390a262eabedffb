"""The normalization layers, under the module path that 0.23 gave them."""

from tensorflow_addons.layers._filter_response_normalization import FilterResponseNormalization
from tensorflow_addons.layers._group_normalization import GroupNormalization, InstanceNormalization

__all__ = ["FilterResponseNormalization", "GroupNormalization", "InstanceNormalization"]
