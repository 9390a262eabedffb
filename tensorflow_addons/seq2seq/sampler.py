"""Samplers, which choose the next input of a `BasicDecoder`."""

from tensorflow_addons.seq2seq import _dynamic_decode
from tensorflow_addons.seq2seq._inference_samplers import (
    CustomSampler,
    GreedyEmbeddingSampler,
    InferenceSampler,
    SampleEmbeddingSampler,
)
from tensorflow_addons.seq2seq._sampler import Sampler, bernoulli_sample, categorical_sample
from tensorflow_addons.seq2seq._training_samplers import (
    ScheduledEmbeddingTrainingSampler,
    ScheduledOutputTrainingSampler,
    TrainingSampler,
)

__all__ = [
    "CustomSampler",
    "GreedyEmbeddingSampler",
    "InferenceSampler",
    "SampleEmbeddingSampler",
    "Sampler",
    "ScheduledEmbeddingTrainingSampler",
    "ScheduledOutputTrainingSampler",
    "TrainingSampler",
    "bernoulli_sample",
    "categorical_sample",
]

# Private in 0.23, but custom samplers import it.
_transpose_batch_time = _dynamic_decode.swap_time_and_batch
