"""Keras callbacks."""

from tensorflow_addons.callbacks.average_model_checkpoint import AverageModelCheckpoint
from tensorflow_addons.callbacks.time_stopping import TimeStopping
from tensorflow_addons.callbacks.tqdm_progress_bar import TQDMProgressBar

__all__ = ["AverageModelCheckpoint", "TQDMProgressBar", "TimeStopping"]
