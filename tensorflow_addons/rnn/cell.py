"""The module that held all cells in early versions. Import them from `tensorflow_addons.rnn`."""

import warnings

from tensorflow_addons.rnn import (
    ESNCell,
    LayerNormLSTMCell,
    LayerNormSimpleRNNCell,
    NASCell,
    PeepholeLSTMCell,
)

__all__ = ["ESNCell", "LayerNormLSTMCell", "LayerNormSimpleRNNCell", "NASCell", "PeepholeLSTMCell"]

warnings.warn(
    "`tensorflow_addons.rnn.cell` is deprecated: import the cells from `tensorflow_addons.rnn`.",
    DeprecationWarning,
    stacklevel=2,
)
