"""Metrics for classification, regression and rank correlation."""

from tensorflow_addons.metrics.cohens_kappa import CohenKappa
from tensorflow_addons.metrics.f_scores import F1Score, FBetaScore
from tensorflow_addons.metrics.geometric_mean import GeometricMean
from tensorflow_addons.metrics.hamming import HammingLoss, hamming_distance, hamming_loss_fn
from tensorflow_addons.metrics.harmonic_mean import HarmonicMean
from tensorflow_addons.metrics.matthews_correlation_coefficient import (
    MatthewsCorrelationCoefficient,
)
from tensorflow_addons.metrics.multilabel_confusion_matrix import MultiLabelConfusionMatrix
from tensorflow_addons.metrics.r_square import RSquare
from tensorflow_addons.metrics.streaming_correlations import (
    KendallsTauB,
    KendallsTauC,
    PearsonsCorrelation,
    SpearmansRank,
)
from tensorflow_addons.metrics.utils import MeanMetricWrapper

__all__ = [
    "CohenKappa",
    "F1Score",
    "FBetaScore",
    "GeometricMean",
    "HammingLoss",
    "HarmonicMean",
    "KendallsTauB",
    "KendallsTauC",
    "MatthewsCorrelationCoefficient",
    "MeanMetricWrapper",
    "MultiLabelConfusionMatrix",
    "PearsonsCorrelation",
    "RSquare",
    "SpearmansRank",
    "hamming_distance",
    "hamming_loss_fn",
]
