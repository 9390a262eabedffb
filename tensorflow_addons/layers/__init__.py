"""Keras layers."""

from tensorflow_addons.layers._deformable_conv import DeformableConv2D
from tensorflow_addons.layers.adaptive_pooling import (
    AdaptiveAveragePooling1D,
    AdaptiveAveragePooling2D,
    AdaptiveAveragePooling3D,
    AdaptiveMaxPooling1D,
    AdaptiveMaxPooling2D,
    AdaptiveMaxPooling3D,
)
from tensorflow_addons.layers.crf import CRF
from tensorflow_addons.layers.custom_layer import CustomLayer
from tensorflow_addons.layers.embedding_bag import EmbeddingBag
from tensorflow_addons.layers.esn import ESN
from tensorflow_addons.layers.gelu import GELU
from tensorflow_addons.layers.max_unpooling_2d import MaxUnpooling2D
from tensorflow_addons.layers.max_unpooling_2d_v2 import MaxUnpooling2DV2
from tensorflow_addons.layers.maxout import Maxout
from tensorflow_addons.layers.multihead_attention import MultiHeadAttention
from tensorflow_addons.layers.netvlad import NetVLAD
from tensorflow_addons.layers.noisy_dense import NoisyDense
from tensorflow_addons.layers.normalizations import (
    FilterResponseNormalization,
    GroupNormalization,
    InstanceNormalization,
)
from tensorflow_addons.layers.optical_flow import CorrelationCost
from tensorflow_addons.layers.poincare import PoincareNormalize
from tensorflow_addons.layers.polynomial import PolynomialCrossing
from tensorflow_addons.layers.snake import Snake
from tensorflow_addons.layers.sparsemax import Sparsemax
from tensorflow_addons.layers.spatial_pyramid_pooling import SpatialPyramidPooling2D
from tensorflow_addons.layers.spectral_normalization import SpectralNormalization
from tensorflow_addons.layers.stochastic_depth import StochasticDepth
from tensorflow_addons.layers.tlu import TLU
from tensorflow_addons.layers.wrappers import WeightNormalization

__all__ = [
    "CRF",
    "ESN",
    "GELU",
    "TLU",
    "AdaptiveAveragePooling1D",
    "AdaptiveAveragePooling2D",
    "AdaptiveAveragePooling3D",
    "AdaptiveMaxPooling1D",
    "AdaptiveMaxPooling2D",
    "AdaptiveMaxPooling3D",
    "CorrelationCost",
    "CustomLayer",
    "DeformableConv2D",
    "EmbeddingBag",
    "FilterResponseNormalization",
    "GroupNormalization",
    "InstanceNormalization",
    "MaxUnpooling2D",
    "MaxUnpooling2DV2",
    "Maxout",
    "MultiHeadAttention",
    "NetVLAD",
    "NoisyDense",
    "PoincareNormalize",
    "PolynomialCrossing",
    "Snake",
    "Sparsemax",
    "SpatialPyramidPooling2D",
    "SpectralNormalization",
    "StochasticDepth",
    "WeightNormalization",
]
