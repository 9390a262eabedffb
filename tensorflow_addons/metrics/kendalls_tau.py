"""The name that `KendallsTauB` had in older versions."""

import warnings

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics.streaming_correlations import KendallsTauB
from tensorflow_addons.utils.types import AcceptableDTypes


@register
class KendallsTau(KendallsTauB):
    """Deprecated: use `KendallsTauB`, which takes the same arguments."""

    def __init__(
        self,
        actual_min: float = 0.0,
        actual_max: float = 1.0,
        preds_min: float = 0.0,
        preds_max: float = 1.0,
        actual_cutpoints: int = 100,
        preds_cutpoints: int = 100,
        name: str | None = "kendalls_tau",
        dtype: AcceptableDTypes = None,
    ) -> None:
        message = "`KendallsTau` is deprecated: use `KendallsTauB`."
        warnings.warn(message, DeprecationWarning, stacklevel=2)
        ranges = actual_min, actual_max, preds_min, preds_max
        super().__init__(*ranges, actual_cutpoints, preds_cutpoints, name, dtype)
