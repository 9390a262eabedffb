"""What an optimizer's config can refer to in this process, and no file can hold."""

import dataclasses
from typing import Any, NoReturn

import numpy as np


@dataclasses.dataclass(frozen=True, eq=False)
class Link:
    """Stands in a config for `source`. It can be shown and passed to `from_config`, but not saved.

    Attributes:
        source: The function or variable.
        problem: Says what it is, and what to do instead.
    """

    source: Any
    problem: str = dataclasses.field(repr=False)

    def __float__(self) -> float:
        return float(np.asarray(self.source() if callable(self.source) else self.source))

    def __eq__(self, other: object) -> bool:
        return self.source is other.source if isinstance(other, Link) else float(self) == other

    def __hash__(self) -> int:
        return id(self.source)

    def get_config(self) -> NoReturn:
        """Every format of Keras calls this to store an object."""
        raise ValueError(
            f"Cannot save the optimizer: {self.problem} Or use `save_weights`, a "
            "`tf.train.Checkpoint`, or `include_optimizer=False` where the format has it."
        )
