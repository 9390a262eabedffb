"""What the decoding loop asks of a decoder, for annotations."""

from collections.abc import Callable
from typing import Protocol

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import DTypes, Nest, Shapes


class AnyDecoder(Protocol):
    """A `Decoder` or a `BaseDecoder`. Each decoder chooses the arguments of its methods."""

    @property
    def batch_size(self) -> checks.Size: ...
    @property
    def output_size(self) -> Shapes: ...
    @property
    def output_dtype(self) -> DTypes: ...
    @property
    def tracks_own_finished(self) -> bool: ...
    @property
    def initialize(self) -> Callable[..., tuple[tf.Tensor, Nest, Nest]]: ...
    @property
    def step(self) -> Callable[..., tuple[Nest, Nest, Nest, tf.Tensor]]: ...
    @property
    def finalize(self) -> Callable[..., tuple[Nest, Nest]]: ...
