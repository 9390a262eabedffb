"""Recurrent cells."""

from tensorflow_addons.rnn.abstract_rnn_cell import AbstractRNNCell
from tensorflow_addons.rnn.esn_cell import ESNCell
from tensorflow_addons.rnn.layer_norm_lstm_cell import LayerNormLSTMCell
from tensorflow_addons.rnn.layer_norm_simple_rnn_cell import LayerNormSimpleRNNCell
from tensorflow_addons.rnn.nas_cell import NASCell
from tensorflow_addons.rnn.peephole_lstm_cell import PeepholeLSTMCell

__all__ = [
    "AbstractRNNCell",
    "ESNCell",
    "LayerNormLSTMCell",
    "LayerNormSimpleRNNCell",
    "NASCell",
    "PeepholeLSTMCell",
]
