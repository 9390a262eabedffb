"""Attention mechanisms, and the cell that uses them."""

from tensorflow_addons.seq2seq import _alignments, _memory, _monotonic_attention, _scores, _wrapper
from tensorflow_addons.seq2seq._alignments import hardmax, monotonic_attention, safe_cumprod
from tensorflow_addons.seq2seq._mechanism import AttentionMechanism
from tensorflow_addons.seq2seq._monotonic_attention import (
    BahdanauMonotonicAttention,
    LuongMonotonicAttention,
)
from tensorflow_addons.seq2seq._soft_attention import BahdanauAttention, LuongAttention
from tensorflow_addons.seq2seq._states import AttentionWrapperState
from tensorflow_addons.seq2seq._wrapper import AttentionWrapper

__all__ = [
    "AttentionMechanism",
    "AttentionWrapper",
    "AttentionWrapperState",
    "BahdanauAttention",
    "BahdanauMonotonicAttention",
    "LuongAttention",
    "LuongMonotonicAttention",
    "hardmax",
    "monotonic_attention",
    "safe_cumprod",
]

# Private in 0.23, but custom mechanisms and cells import them.
_BaseAttentionMechanism = AttentionMechanism
_BaseMonotonicAttentionMechanism = _monotonic_attention.MonotonicMechanism
_bahdanau_score = _scores.bahdanau_score
_compute_attention = _wrapper.compute_attention
_luong_score = _scores.luong_score
_maybe_mask_score = _memory.mask_score
_monotonic_probability_fn = _alignments.monotonic_probabilities
_prepare_memory = _memory.prepare_memory
