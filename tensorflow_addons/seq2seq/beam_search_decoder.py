"""Beam search."""

from tensorflow_addons.seq2seq import _beam_parts
from tensorflow_addons.seq2seq._beam_decoder import BeamSearchDecoder
from tensorflow_addons.seq2seq._beam_mixin import BeamSearchDecoderMixin
from tensorflow_addons.seq2seq._beam_scores import (
    attention_probs_from_attn_state,
    get_attention_probs,
)
from tensorflow_addons.seq2seq._beams import (
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
    gather_tree_from_array,
    tile_batch,
)
from tensorflow_addons.seq2seq._gather_tree import gather_tree

__all__ = [
    "BeamSearchDecoder",
    "BeamSearchDecoderMixin",
    "BeamSearchDecoderOutput",
    "BeamSearchDecoderState",
    "FinalBeamSearchDecoderOutput",
    "attention_probs_from_attn_state",
    "gather_tree",
    "gather_tree_from_array",
    "get_attention_probs",
    "tile_batch",
]

# Private in 0.23, but custom searches import them.
_beam_search_step = _beam_parts.beam_search_step
_get_scores = _beam_parts.get_scores
_gather_tree = gather_tree
