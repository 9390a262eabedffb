"""The loop of the CRF's Python implementations over tiles of the transitions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import loops

_State = TypeVar("_State")

# A step pairs every tag with those of one tile, so it takes the memory of this many steps' scores.
_TILE = 64
# Up to this many tags, one tile holds them all.
_UNTILED = 2 * _TILE


def over_tiles(
    step: Callable[..., tuple[_State, tf.Tensor]],
    state: _State,
    operands: Sequence[tf.Tensor],
    output_like: tf.Tensor,
) -> tuple[_State, tf.Tensor]:
    """Runs `state, output = step(state, *operands)` on a few tags at a time, and joins the outputs.

    The tags are the last axis but one, of the operands and of the output. The last tile is filled
    up with zeros.
    """
    tags = checks.known_size(operands[0], -2)
    if tags is None or tags <= _UNTILED:
        return step(state, *operands)
    count = -(-tags // _TILE)

    def split(x: tf.Tensor) -> tf.Tensor:
        *outer, _, inner = dims(x)
        rank = len(outer)
        filled = tf.pad(x, [*[[0, 0]] * rank, [0, count * _TILE - tags], [0, 0]])
        tiles = tf.reshape(filled, [*outer, count, _TILE, inner])
        return tf.transpose(tiles, [rank, *range(rank), rank + 1, rank + 2])

    def one_tile(state: _State, *tile: tf.Tensor) -> tuple[_State, list[tf.Tensor]]:
        state, output = step(state, *tile)
        return state, [output]

    sequences, like = [split(x) for x in operands], output_like[..., :_TILE, :]
    state, (tiles,) = loops.scan(one_tile, state, sequences, [like])
    *outer, _, inner = dims(output_like)
    rank = len(outer)
    tiles = tf.transpose(tiles, [*range(1, rank + 1), 0, rank + 1, rank + 2])
    return state, tf.reshape(tiles, [*outer, count * _TILE, inner])[..., :tags, :]
