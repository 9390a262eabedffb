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


def over_tiles(
    step: Callable[..., tuple[_State, tf.Tensor]],
    state: _State,
    operands: Sequence[tf.Tensor],
    output_like: tf.Tensor,
    ways: int = 1,
) -> tuple[_State, tf.Tensor]:
    """Runs `state, output = step(state, *operands)` on a few tags at a time, and joins the outputs.

    The tags are the last axis but one, of the operands and of the output. The last tile is filled
    up with zeros. A step that keeps several `ways` to each tag gets as many times fewer tags.
    """
    tags = checks.known_size(operands[0], -2)
    tile = max(_TILE // ways, 1)
    if tags is None or tags <= 2 * tile:
        return step(state, *operands)
    count = -(-tags // tile)

    def split(x: tf.Tensor) -> tf.Tensor:
        *outer, _, inner = dims(x)
        rank = len(outer)
        filled = tf.pad(x, [*[[0, 0]] * rank, [0, count * tile - tags], [0, 0]])
        tiles = tf.reshape(filled, [*outer, count, tile, inner])
        return tf.transpose(tiles, [rank, *range(rank), rank + 1, rank + 2])

    def one_tile(state: _State, *parts: tf.Tensor) -> tuple[_State, list[tf.Tensor]]:
        state, output = step(state, *parts)
        return state, [output]

    sequences, like = [split(x) for x in operands], output_like[..., :tile, :]
    state, (tiles,) = loops.scan(one_tile, state, sequences, [like])
    *outer, _, inner = dims(output_like)
    rank = len(outer)
    tiles = tf.transpose(tiles, [*range(1, rank + 1), 0, rank + 1, rank + 2])
    return state, tf.reshape(tiles, [*outer, count * tile, inner])[..., :tags, :]
