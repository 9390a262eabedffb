"""Adam for large embedding tables."""

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.optimizers._adam import Adam
from tensorflow_addons.optimizers._arguments import Hyper


@register
class LazyAdam(Adam):
    """Adam that reads and writes only the rows that a sparse gradient names.

    The moments of the other rows do not decay, so a step costs what its rows cost, whatever the
    size of the table. With dense gradients it is Adam.

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        m = beta_1 * m + (1 - beta_1) * g
        v = beta_2 * v + (1 - beta_2) * g**2
        w -= lr * sqrt(1 - beta_2**t) / (1 - beta_1**t) * m / (sqrt(v) + epsilon)

    >>> table = tf.Variable([[1.0], [1.0]])
    >>> gradient = tf.IndexedSlices(tf.constant([[3.0]]), tf.constant([1]))
    >>> _ = tfa.optimizers.LazyAdam(0.5).apply_gradients([(gradient, table)])
    >>> table.numpy().round(3).tolist()
    [[1.0], [0.5]]

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        beta_1: The decay rate of the first moment.
        beta_2: The decay rate of the second moment.
        epsilon: Added to the root of the second moment.
        amsgrad: Whether to divide by the largest second moment so far.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    _LAZY = True

    def __init__(
        self,
        learning_rate: Hyper = 0.001,
        beta_1: Hyper = 0.9,
        beta_2: Hyper = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        name: str = "LazyAdam",
        **kwargs: object,
    ) -> None:
        super().__init__(learning_rate, beta_1, beta_2, epsilon, amsgrad, name, **kwargs)
