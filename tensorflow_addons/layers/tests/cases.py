"""The table of layers and cells that `suite_test.py` runs. A new layer needs one row."""

import dataclasses
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons import layers, rnn
from tensorflow_addons._runtime.keras.compat import keras

BATCH = 4


@dataclasses.dataclass(frozen=True)
class Ids:
    """An input of int32 values below `high`. A plain shape stands for one of floats."""

    shape: tuple
    high: int


@dataclasses.dataclass(frozen=True)
class Case:
    """One layer or cell with its arguments.

    Attributes:
        cls: The class. A cell is run inside `keras.layers.RNN`.
        inputs: The shape of each input without the batch axis, or `Ids`.
        arguments: Of the constructor, or a function that makes them.
        variant: Names a row that is much like another. Its slow checks count as exhaustive.
        positional: Whether several inputs are separate arguments instead of one list.
        free_axes: The axes of the inputs, batch axis counted, whose size may be unknown.
        passes_mask: Whether the first output gets the mask of the first input.
        skips_masked: Whether masked steps have no effect on the other steps' output.
        channels_first: The arguments that make it take and give the channels first.
        bad: Arguments, each of which must be refused by name on its own.
    """

    cls: type
    inputs: list
    arguments: dict | Callable[[], dict] = dataclasses.field(default_factory=dict)
    variant: str = ""
    positional: bool = False
    free_axes: tuple = ()
    passes_mask: bool = False
    skips_masked: bool = False
    channels_first: dict | None = None
    bad: tuple = ()

    @property
    def name(self):
        return self.cls.__name__ + (f"-{self.variant}" if self.variant else "")

    def make(self, **changes):
        arguments = self.arguments() if callable(self.arguments) else self.arguments
        made = self.cls(**{**arguments, **changes})
        return keras.layers.RNN(made) if self.cls.__name__ in rnn.__all__ else made

    def apply(self, layer, inputs, **kwargs):
        """The layer's outputs, as a flat list."""
        spread = self.positional or len(inputs) == 1
        return tf.nest.flatten(layer(*inputs, **kwargs) if spread else layer(inputs, **kwargs))

    def data(self, batch=BATCH, grow=0):
        """Inputs whose free axes are `grow` longer than in the table."""
        random, arrays = np.random.default_rng(0), []
        for spec in self.inputs:
            sizes = enumerate([batch, *getattr(spec, "shape", spec)])
            shape = [size + grow * (axis in self.free_axes) for axis, size in sizes]
            if isinstance(spec, Ids):
                arrays.append(random.integers(spec.high, size=shape, dtype="int32"))
            else:
                arrays.append(random.standard_normal(shape, dtype="float32"))
        return [tf.constant(array) for array in arrays]


@keras.utils.register_keras_serializable("AddonsTests")
def scaled_sine(x, scale):
    return scale * tf.sin(x)


def _wrapping(make_layer, **arguments):
    return lambda: {"layer": make_layer(), **arguments}


def _pooling(cls, shape, output_size):
    return Case(
        cls,
        [shape],
        {"output_size": output_size},
        variant="" if len(shape) == 3 else "other-rank",
        free_axes=tuple(range(1, len(shape))),
        channels_first=FIRST,
        bad=({"output_size": 0}, {"output_size": [2] * 4}, {"data_format": "NHWC"}),
    )


def _cell(cls, *bad, variant="", **arguments):
    bad = ({"units": 0}, {"units": 2.5}, {"kernel_initializer": "nothing"}, *bad)
    return Case(
        cls, [STEPS], {"units": 3, **arguments}, variant, free_axes=(1,), skips_masked=True, bad=bad
    )


L = keras.layers
STEPS, IMAGE = (5, 4), (5, 6, 4)
FIRST = {"data_format": "channels_first"}
SEQUENCE = {"free_axes": (1,), "passes_mask": True}
STEPWISE = {**SEQUENCE, "skips_masked": True}
UNPOOL = [(2, 3, 2), Ids((2, 3, 2), 48)]
DROPOUT = {"dropout": 0.1, "recurrent_dropout": 0.1}
BAD_DROPOUT = ({"dropout": 1.5}, {"recurrent_dropout": -0.1})

CASES = [
    _pooling(layers.AdaptiveAveragePooling1D, STEPS, 3),
    _pooling(layers.AdaptiveAveragePooling2D, IMAGE, (2, 3)),
    _pooling(layers.AdaptiveAveragePooling3D, (3, 4, 2, 2), (2, 2, 1)),
    _pooling(layers.AdaptiveMaxPooling1D, STEPS, 3),
    _pooling(layers.AdaptiveMaxPooling2D, IMAGE, (2, 3)),
    _pooling(layers.AdaptiveMaxPooling3D, (3, 4, 2, 2), (2, 2, 1)),
    Case(
        layers.CorrelationCost,
        [IMAGE, IMAGE],
        {
            "kernel_size": 1,
            "max_displacement": 1,
            "stride_1": 1,
            "stride_2": 1,
            "pad": 1,
            "data_format": "channels_last",
        },
        free_axes=(1, 2),
        channels_first=FIRST,
        bad=({"kernel_size": 2}, {"stride_1": 0}, {"max_displacement": 9}, {"data_format": "NHWC"}),
    ),
    Case(
        layers.CRF,
        [STEPS],
        {"units": 3},
        **STEPWISE,
        bad=({"units": 0}, {"use_kernel": "no"}, {"chain_initializer": "nothing"}),
    ),
    Case(
        layers.CustomLayer,
        [STEPS],
        {"func": scaled_sine, "arguments": {"scale": 2.0}},
        **STEPWISE,
        bad=({"func": 3}, {"arguments": [1]}, {"output_shape": (7,)}, {"trainable": "yes"}),
    ),
    Case(
        layers.DeformableConv2D,
        [IMAGE],
        {"filters": 4, "kernel_size": 2, "strides": (1, 2), "offset_regularizer": "l2"},
        free_axes=(1, 2),
        bad=(
            *({name: 3} for name in ("groups", "offset_groups", "dilation_rate", "padding")),
            {"kernel_size": 7},
            {"use_mask": "no"},
        ),
    ),
    Case(
        layers.DeformableConv2D,
        [IMAGE],
        {"filters": 2, "kernel_size": 2, "padding": "same", "dilation_rate": 2, "use_mask": False},
        "dilated",
        free_axes=(1, 2),
    ),
    Case(
        layers.EmbeddingBag,
        [Ids((5,), 7), (5,)],
        {"input_dim": 7, "output_dim": 3, "embeddings_regularizer": "l2"},
        positional=True,
        free_axes=(1,),
        bad=({"input_dim": 0}, {"output_dim": 2.5}, {"combiner": "max"}, {"mask_zero": "yes"}),
    ),
    Case(
        layers.EmbeddingBag,
        [Ids((2, 5), 7)],
        {"input_dim": 7, "output_dim": 3, "combiner": "mean"},
        "mean",
        free_axes=(1, 2),
    ),
    Case(
        layers.ESN,
        [STEPS],
        {"units": 3, "connectivity": 0.9, "leaky": 0.5, "return_sequences": True},
        **STEPWISE,
        bad=({"units": 0}, {"leaky": 2}),
    ),
    Case(
        layers.FilterResponseNormalization,
        [IMAGE],
        {"learned_epsilon": True},
        free_axes=(1, 2),
        channels_first={"axis": [2, 3]},
        bad=({"axis": [1]}, {"axis": [0, 1]}, {"axis": [1, 1]}, {"epsilon": -1.0}),
    ),
    Case(layers.FilterResponseNormalization, [STEPS], {"axis": [1]}, "steps", **SEQUENCE),
    Case(layers.GELU, [STEPS], **STEPWISE, bad=({"approximate": "no"},)),
    Case(
        layers.GroupNormalization,
        [IMAGE],
        {"groups": 2, "gamma_regularizer": "l2", "beta_constraint": "max_norm"},
        free_axes=(1, 2),
        channels_first={"axis": 1},
        bad=({"groups": 3}, {"groups": 0}, {"groups": -2}, {"axis": 0}, {"axis": -4}, {"axis": 4}),
    ),
    Case(
        layers.InstanceNormalization,
        [STEPS],
        **SEQUENCE,
        channels_first={"axis": -2},
        bad=({"epsilon": float("nan")}, {"gamma_initializer": "nothing"}),
    ),
    Case(
        layers.MaxUnpooling2D,
        UNPOOL,
        positional=True,
        free_axes=(1, 2),
        bad=({"pool_size": 0}, {"strides": (1, 2, 3)}, {"padding": "causal"}),
    ),
    Case(
        layers.MaxUnpooling2DV2,
        UNPOOL,
        {"output_size": (None, 4, 6, 2)},
        positional=True,
        bad=({"output_size": (4, 6, 2)}, {"output_size": (1, 4, 6, 3)}),
    ),
    Case(
        layers.Maxout,
        [STEPS],
        {"num_units": 2},
        **STEPWISE,
        channels_first={"axis": 1},
        bad=({"num_units": 3}, {"num_units": 0}, {"axis": 3}),
    ),
    Case(
        layers.MultiHeadAttention,
        [STEPS, (5, 3)],
        {"head_size": 3, "num_heads": 2, "dropout": 0.1},
        **STEPWISE,
        bad=({"head_size": 0}, {"num_heads": -1}, {"output_size": 0}, {"dropout": 1.0}),
    ),
    Case(
        layers.MultiHeadAttention,
        [(3, 4), (5, 3), (5, 2)],
        {"head_size": 3, "num_heads": 2, "output_size": 5, "return_attn_coef": True},
        "coefficients",
        **SEQUENCE,
    ),
    Case(
        layers.NetVLAD,
        [STEPS],
        {"num_clusters": 3},
        free_axes=(1,),
        skips_masked=True,
        bad=({"num_clusters": 0},),
    ),
    Case(
        layers.NoisyDense,
        [STEPS],
        {"units": 3, "activation": "tanh", "activity_regularizer": "l2"},
        **STEPWISE,
        bad=({"units": 0}, {"sigma": -1}, {"activation": "nothing"}),
    ),
    Case(layers.NoisyDense, [(4,)], {"units": 3, "use_bias": False}, "unbiased"),
    Case(
        layers.PoincareNormalize,
        [STEPS],
        {"axis": -1},
        **STEPWISE,
        channels_first={"axis": [1]},
        bad=({"axis": 3}, {"axis": []}, {"epsilon": 1.0}),
    ),
    Case(
        layers.PolynomialCrossing,
        [STEPS, STEPS],
        {"projection_dim": 2, "diag_scale": 0.1},
        **STEPWISE,
        bad=({"projection_dim": -1}, {"diag_scale": "1"}),
    ),
    Case(layers.Snake, [STEPS], **STEPWISE, bad=({"frequency_initializer": "nothing"},)),
    Case(layers.Sparsemax, [STEPS], **STEPWISE, channels_first={"axis": 1}, bad=({"axis": 3},)),
    Case(
        layers.SpatialPyramidPooling2D,
        [IMAGE],
        {"bins": [1, (2, 3)]},
        free_axes=(1, 2),
        channels_first=FIRST,
        bad=({"bins": []}, {"bins": 2}, {"bins": [0]}, {"bins": [6]}, {"bins": [(1, 2, 3)]}),
    ),
    Case(
        layers.SpectralNormalization,
        [STEPS],
        _wrapping(lambda: L.Dense(3), power_iterations=2),
        **STEPWISE,
        bad=({"power_iterations": 0}, {"layer": "dense"}, {"layer": L.Flatten()}),
    ),
    Case(
        layers.SpectralNormalization,
        [Ids((5,), 7)],
        _wrapping(lambda: L.Embedding(7, 3)),
        "embedding",
        free_axes=(1,),
    ),
    Case(
        layers.StochasticDepth,
        [STEPS, STEPS],
        {"survival_probability": 0.9},
        **STEPWISE,
        bad=({"survival_probability": 1.5},),
    ),
    Case(
        layers.TLU,
        [STEPS],
        {"affine": True, "tau_regularizer": "l1"},
        **STEPWISE,
        bad=({"affine": "yes"}, {"alpha_regularizer": "nothing"}),
    ),
    Case(
        layers.WeightNormalization,
        [STEPS],
        _wrapping(lambda: L.Dense(3, "tanh")),
        **STEPWISE,
        bad=({"data_init": "no"}, {"layer": None}, {"layer": L.LayerNormalization()}),
    ),
    Case(
        layers.WeightNormalization,
        [IMAGE],
        _wrapping(lambda: L.Conv2DTranspose(3, 2)),
        "transposed",
        free_axes=(1, 2),
    ),
    Case(
        layers.WeightNormalization,
        [STEPS],
        _wrapping(lambda: L.GRU(3), data_init=False),
        "recurrent",
        free_axes=(1,),
        skips_masked=True,
    ),
    _cell(
        rnn.ESNCell,
        {"connectivity": 1.1},
        {"spectral_radius": -1},
        variant="alone",
        connectivity=0.9,
    ),
    _cell(rnn.LayerNormLSTMCell, {"norm_epsilon": -1}, *BAD_DROPOUT, **DROPOUT),
    _cell(
        rnn.LayerNormSimpleRNNCell,
        {"layernorm_epsilon": -1},
        *BAD_DROPOUT,
        variant="simple",
        **DROPOUT,
    ),
    _cell(rnn.NASCell, {"projection": 0}, projection=2, use_bias=True),
    _cell(rnn.PeepholeLSTMCell, *BAD_DROPOUT, variant="peephole", **DROPOUT),
]
