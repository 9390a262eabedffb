"""Losses for classification, detection, speech, series, quantiles and metric learning."""

from tensorflow_addons.losses import metric_learning as metric_learning
from tensorflow_addons.losses._linear_sum_assignment import linear_sum_assignment
from tensorflow_addons.losses._rnnt import RNNTLoss, rnnt_loss
from tensorflow_addons.losses._soft_dtw import SoftDTWLoss, soft_dtw
from tensorflow_addons.losses.contrastive import ContrastiveLoss, contrastive_loss
from tensorflow_addons.losses.focal_loss import SigmoidFocalCrossEntropy, sigmoid_focal_crossentropy
from tensorflow_addons.losses.giou_loss import GIoULoss, giou_loss
from tensorflow_addons.losses.kappa_loss import WeightedKappaLoss
from tensorflow_addons.losses.lifted import LiftedStructLoss, lifted_struct_loss
from tensorflow_addons.losses.npairs import (
    NpairsLoss,
    NpairsMultilabelLoss,
    npairs_loss,
    npairs_multilabel_loss,
)
from tensorflow_addons.losses.quantiles import PinballLoss, pinball_loss
from tensorflow_addons.losses.sparsemax_loss import SparsemaxLoss, sparsemax_loss
from tensorflow_addons.losses.triplet import (
    TripletHardLoss,
    TripletSemiHardLoss,
    triplet_hard_loss,
    triplet_semihard_loss,
)

__all__ = [
    "ContrastiveLoss",
    "GIoULoss",
    "LiftedStructLoss",
    "NpairsLoss",
    "NpairsMultilabelLoss",
    "PinballLoss",
    "RNNTLoss",
    "SigmoidFocalCrossEntropy",
    "SoftDTWLoss",
    "SparsemaxLoss",
    "TripletHardLoss",
    "TripletSemiHardLoss",
    "WeightedKappaLoss",
    "contrastive_loss",
    "giou_loss",
    "lifted_struct_loss",
    "linear_sum_assignment",
    "npairs_loss",
    "npairs_multilabel_loss",
    "pinball_loss",
    "rnnt_loss",
    "sigmoid_focal_crossentropy",
    "soft_dtw",
    "sparsemax_loss",
    "triplet_hard_loss",
    "triplet_semihard_loss",
]
