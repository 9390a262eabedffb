"""Sequence-to-sequence models: attention, samplers, decoders, beam search and losses."""

from tensorflow_addons.seq2seq._transducer import RNNTHypotheses
from tensorflow_addons.seq2seq._transducer_beam import rnnt_beam_search
from tensorflow_addons.seq2seq._transducer_greedy import rnnt_greedy_search
from tensorflow_addons.seq2seq.attention_wrapper import (
    AttentionMechanism,
    AttentionWrapper,
    AttentionWrapperState,
    BahdanauAttention,
    BahdanauMonotonicAttention,
    LuongAttention,
    LuongMonotonicAttention,
    hardmax,
    monotonic_attention,
    safe_cumprod,
)
from tensorflow_addons.seq2seq.basic_decoder import BasicDecoder, BasicDecoderOutput
from tensorflow_addons.seq2seq.beam_search_decoder import (
    BeamSearchDecoder,
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
    gather_tree,
    gather_tree_from_array,
    tile_batch,
)
from tensorflow_addons.seq2seq.decoder import BaseDecoder, Decoder, dynamic_decode
from tensorflow_addons.seq2seq.loss import SequenceLoss, sequence_loss
from tensorflow_addons.seq2seq.sampler import (
    CustomSampler,
    GreedyEmbeddingSampler,
    InferenceSampler,
    SampleEmbeddingSampler,
    Sampler,
    ScheduledEmbeddingTrainingSampler,
    ScheduledOutputTrainingSampler,
    TrainingSampler,
)

__all__ = [
    "AttentionMechanism",
    "AttentionWrapper",
    "AttentionWrapperState",
    "BahdanauAttention",
    "BahdanauMonotonicAttention",
    "BaseDecoder",
    "BasicDecoder",
    "BasicDecoderOutput",
    "BeamSearchDecoder",
    "BeamSearchDecoderOutput",
    "BeamSearchDecoderState",
    "CustomSampler",
    "Decoder",
    "FinalBeamSearchDecoderOutput",
    "GreedyEmbeddingSampler",
    "InferenceSampler",
    "LuongAttention",
    "LuongMonotonicAttention",
    "RNNTHypotheses",
    "SampleEmbeddingSampler",
    "Sampler",
    "ScheduledEmbeddingTrainingSampler",
    "ScheduledOutputTrainingSampler",
    "SequenceLoss",
    "TrainingSampler",
    "dynamic_decode",
    "gather_tree",
    "gather_tree_from_array",
    "hardmax",
    "monotonic_attention",
    "rnnt_beam_search",
    "rnnt_greedy_search",
    "safe_cumprod",
    "sequence_loss",
    "tile_batch",
]
