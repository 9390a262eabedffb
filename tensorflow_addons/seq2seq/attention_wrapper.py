"""Attention mechanisms, and the cell that uses them."""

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
