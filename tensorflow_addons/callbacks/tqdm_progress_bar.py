"""Progress bars for `fit` and `evaluate`, drawn by tqdm."""

import inspect
import time
from typing import Any, ClassVar, TypeAlias

import numpy as np

from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks

_Logs: TypeAlias = dict[str, Any] | None


class _Elementwise:
    """Applies a format such as `0.4f` to each entry of an array, on one line."""

    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __format__(self, spec: str) -> str:
        formatter: Any = {"all": lambda entry: format(entry, spec)}
        text = np.array2string(self._array, formatter=formatter, threshold=12, edgeitems=2)
        return " ".join(text.split())


@register
class TQDMProgressBar(RefusesDeadHooks, keras.callbacks.Callback):
    """Shows a bar over the epochs and one over the steps of each, as widgets in a notebook.

    It needs the `tqdm` package. Pass `verbose=0` to `fit` to turn Keras's own bar off.

    Args:
        metrics_separator: The text between two metrics.
        overall_bar_format: tqdm's `bar_format` for the bar over the epochs.
        epoch_bar_format: tqdm's `bar_format` for the bar over the steps. `{desc}` holds the
            metrics.
        metrics_format: The format of one metric, with the fields `name` and `value`.
        update_per_second: How often the bar over the steps may be redrawn.
        leave_epoch_progress: Whether a bar over the steps stays when it is done.
        leave_overall_progress: Whether the bar over the epochs stays when it is done.
        show_epoch_progress: Whether to show the bars over the steps.
        show_overall_progress: Whether to show the bar over the epochs.
    """

    _DEAD_HOOKS: ClassVar = {
        "on_epoch_begin": "_initialize_progbar",
        "on_batch_end": "_update_progbar",
        "on_epoch_end": "_clean_up_progbar",
    }

    def __init__(
        self,
        metrics_separator: str = " - ",
        overall_bar_format: str = (
            "{l_bar}{bar} {n_fmt}/{total_fmt} ETA: {remaining}s,  {rate_fmt}{postfix}"
        ),
        epoch_bar_format: str = "{n_fmt}/{total_fmt}{bar} ETA: {remaining}s - {desc}",
        metrics_format: str = "{name}: {value:0.4f}",
        update_per_second: float = 10,
        leave_epoch_progress: bool = True,
        leave_overall_progress: bool = True,
        show_epoch_progress: bool = True,
        show_overall_progress: bool = True,
    ) -> None:
        try:
            from tqdm.auto import tqdm
        except ImportError as error:
            raise ImportError("TQDMProgressBar needs tqdm: `pip install tqdm`.") from error
        if not update_per_second > 0:
            raise ValueError(f"`update_per_second` must be positive, got {update_per_second!r}.")
        super().__init__()
        self.tqdm = tqdm
        self.metrics_separator = metrics_separator
        self.overall_bar_format = overall_bar_format
        self.epoch_bar_format = epoch_bar_format
        self.metrics_format = metrics_format
        self.update_per_second = update_per_second
        self.leave_epoch_progress = leave_epoch_progress
        self.leave_overall_progress = leave_overall_progress
        self.show_epoch_progress = show_epoch_progress
        self.show_overall_progress = show_overall_progress
        self.overall_progress_tqdm: Any = None
        self.epoch_progress_tqdm: Any = None
        self.is_training = False
        self.num_epochs: int | None = None
        self._fit_params: Any = None
        self._steps_done = 0
        self._drawn_at = -np.inf

    @property
    def update_interval(self) -> float:
        """The least number of seconds between two drawings of the bar over the steps."""
        return 1 / self.update_per_second

    @update_interval.setter
    def update_interval(self, seconds: float) -> None:
        self.update_per_second = 1 / seconds if seconds > 0 else np.inf

    def on_train_begin(self, logs: _Logs = None) -> None:
        self.num_epochs = self.params.get("epochs")
        self._close_bars()
        self.is_training = True
        self._fit_params = self.params
        self._steps_done = 0

    def on_epoch_begin(self, epoch: int, logs: _Logs = None) -> None:
        epochs = self.params.get("epochs")
        # Opened only now, because `initial_epoch` is not known before.
        if self.show_overall_progress and self.overall_progress_tqdm is None:
            self.overall_progress_tqdm = self.tqdm(
                desc="Training",
                total=epochs,
                initial=epoch,
                unit="epochs",
                bar_format=self.overall_bar_format,
                leave=self.leave_overall_progress,
                dynamic_ncols=True,
            )
        if self.show_epoch_progress:
            self.tqdm.write(f"Epoch {epoch + 1}/{epochs}")
        # A dataset of unknown length is taken to be as long as in the epoch before.
        self._open_steps(self.params.get("steps") or self._steps_done or None)

    def on_batch_end(self, batch: int, logs: _Logs = None) -> None:
        bar = self.epoch_progress_tqdm
        if bar is None:
            return
        # With `steps_per_execution`, Keras may report a step beyond the last.
        self._steps_done = min(batch + 1, self.params.get("steps") or batch + 1)
        now = time.monotonic()
        if now - self._drawn_at >= self.update_interval:
            self._drawn_at = now
            self._draw(logs)

    def on_epoch_end(self, epoch: int, logs: _Logs = None) -> None:
        self._finish_steps(logs)
        if self.overall_progress_tqdm is not None:
            self.overall_progress_tqdm.update()

    def on_train_end(self, logs: _Logs = None) -> None:
        self._close_bars()

    def on_test_begin(self, logs: _Logs = None) -> None:
        # Validation keeps the parameters of its `fit`. New ones mean that it was interrupted.
        if not self.is_training or self.params is not self._fit_params:
            self._close_bars()
            self._open_steps(self.params.get("steps"))

    def on_test_batch_end(self, batch: int, logs: _Logs = None) -> None:
        if not self.is_training:
            self.on_batch_end(batch, logs)

    def on_test_end(self, logs: _Logs = None) -> None:
        if not self.is_training:
            self._finish_steps(logs)

    def _open_steps(self, total: int | None) -> None:
        self._steps_done, self._drawn_at = 0, -np.inf
        if self.show_epoch_progress:
            self.epoch_progress_tqdm = self.tqdm(
                total=total,
                unit="steps",
                bar_format=self.epoch_bar_format,
                leave=self.leave_epoch_progress,
                dynamic_ncols=True,
                mininterval=0,
                miniters=0,
            )

    def _draw(self, logs: _Logs) -> None:
        bar = self.epoch_progress_tqdm
        if bar.total is not None:
            bar.total = max(bar.total, self._steps_done)
        bar.set_description_str(self.format_metrics(logs), refresh=False)
        bar.update(self._steps_done - bar.n)

    def _finish_steps(self, logs: _Logs) -> None:
        if self.epoch_progress_tqdm is not None:
            if not self.params.get("steps"):
                self.epoch_progress_tqdm.total = self._steps_done
            self._draw(logs)
            self.epoch_progress_tqdm.close()
            self.epoch_progress_tqdm = None

    def _close_bars(self) -> None:
        for bar in self.epoch_progress_tqdm, self.overall_progress_tqdm:
            if bar is not None:
                bar.close()
        self.epoch_progress_tqdm = self.overall_progress_tqdm = None
        self.is_training = False

    def format_metrics(self, logs: _Logs = None, factor: float = 1) -> str:
        """The metrics as one line of text.

        Args:
            logs: Numbers or arrays by name. "batch" and "size" are left out.
            factor: A number by which each is divided.

        Returns:
            Each metric in `metrics_format`, joined by `metrics_separator`.
        """
        parts = []
        for name, value in (logs or {}).items():
            if name in ("batch", "size"):
                continue
            array = np.asarray(value)
            if array.dtype.kind in "OSU":
                parts.append(f"{name}: {value}")
                continue
            array = array.astype(float) / factor
            shown = array.item() if array.size == 1 else _Elementwise(array)
            parts.append(self.metrics_format.format(name=name, value=shown))
        return self.metrics_separator.join(parts)

    def get_config(self) -> dict[str, object]:
        """The arguments of the constructor."""
        return {name: getattr(self, name) for name in inspect.signature(TQDMProgressBar).parameters}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TQDMProgressBar":
        """Rebuilds the callback from the result of `get_config`."""
        return cls(**config)
