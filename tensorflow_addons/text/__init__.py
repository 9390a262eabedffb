"""Conditional random fields, skip-gram sampling and time parsing."""

from tensorflow_addons.text import crf
from tensorflow_addons.text.crf import (
    AllowedTransitions,
    CrfDecodeForwardRnnCell,
    allowed_transitions,
    crf_binary_score,
    crf_constrained_decode,
    crf_decode,
    crf_decode_backward,
    crf_decode_forward,
    crf_decode_top_k,
    crf_filtered_inputs,
    crf_forward,
    crf_log_likelihood,
    crf_log_norm,
    crf_marginals,
    crf_multitag_sequence_score,
    crf_sequence_score,
    crf_unary_score,
    viterbi_decode,
)
from tensorflow_addons.text.crf_wrapper import CRFModelWrapper
from tensorflow_addons.text.parse_time_op import parse_time
from tensorflow_addons.text.skip_gram_ops import skip_gram_sample, skip_gram_sample_with_text_vocab

__all__ = [
    "AllowedTransitions",
    "CRFModelWrapper",
    "CrfDecodeForwardRnnCell",
    "allowed_transitions",
    "crf",
    "crf_binary_score",
    "crf_constrained_decode",
    "crf_decode",
    "crf_decode_backward",
    "crf_decode_forward",
    "crf_decode_top_k",
    "crf_filtered_inputs",
    "crf_forward",
    "crf_log_likelihood",
    "crf_log_norm",
    "crf_marginals",
    "crf_multitag_sequence_score",
    "crf_sequence_score",
    "crf_unary_score",
    "parse_time",
    "skip_gram_sample",
    "skip_gram_sample_with_text_vocab",
    "viterbi_decode",
]
