"""Linear-chain conditional random fields.

A path gives one tag to each step of a sequence. Its score is the sum of the scores of those tags
and of the transitions between them. The functions share these arguments:

    inputs, potentials: `[batch, steps, tags]`, the score of each tag at each step.
    transition_params: `[tags, tags]`, the score of going from the row's tag to the column's.
    sequence_lengths, sequence_length: `[batch]`, each from 0 to `steps`. The steps past a
        sequence's length are padding, which affects no value and no gradient.
    tag_indices: `[batch, steps]`, one path for each sequence.
    tag_bitmap: `[batch, steps, tags]`, true where a tag is allowed.

A score of minus infinity forbids a tag or a transition.
"""

from tensorflow_addons.text._crf.crf_decode import (
    crf_constrained_decode,
    crf_decode,
    crf_decode_top_k,
)
from tensorflow_addons.text._crf.crf_forward import (
    crf_forward,
    crf_log_likelihood,
    crf_log_norm,
    crf_marginals,
    crf_multitag_sequence_score,
)
from tensorflow_addons.text._crf.crf_scores import (
    crf_binary_score,
    crf_filtered_inputs,
    crf_sequence_score,
    crf_unary_score,
)
from tensorflow_addons.text._crf.tagging_schemes import AllowedTransitions, allowed_transitions
from tensorflow_addons.text._crf.viterbi_steps import (
    CrfDecodeForwardRnnCell,
    crf_decode_backward,
    crf_decode_forward,
    viterbi_decode,
)

__all__ = [
    "AllowedTransitions",
    "CrfDecodeForwardRnnCell",
    "allowed_transitions",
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
    "viterbi_decode",
]
