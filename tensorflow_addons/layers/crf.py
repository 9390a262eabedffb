"""The conditional random field layer."""

from tensorflow_addons.text._crf.crf_layer import CRF

__all__ = ["CRF"]
