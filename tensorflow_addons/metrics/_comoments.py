"""The exact moments of a stream of pairs.

A summary is `[[weight, sum of x, sum of y], [xx, yy, xy]]`. The second row sums products of
deviations from the means, since plain products would cancel for values with a large mean.
"""

import tensorflow as tf

from tensorflow_addons._runtime.checks import targets

SHAPE = (2, 3)

# Values whose spread is below this share of their mean differ by float64 rounding alone.
ROUNDING = 2.0**-46


def pooled(summaries: tf.Tensor, x: tf.Tensor, y: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """One summary of a stack of them and of more pairs."""
    earlier = summaries[:, 0, 0]
    weights = tf.concat([earlier, weights], 0)
    weight = tf.reduce_sum(weights)

    def total(values: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.math.multiply_no_nan(values, weights))

    def centred(values: tf.Tensor, column: int) -> tuple[tf.Tensor, tf.Tensor]:
        # Each summary counts as one heavy pair at its means.
        values = tf.concat([tf.math.divide_no_nan(summaries[:, 0, column], earlier), values], 0)
        # The second pass removes the rounding error of the first, so a constant has no variance.
        mean = tf.math.divide_no_nan(total(values), weight)
        mean += tf.math.divide_no_nan(total(values - mean), weight)
        return values - mean, mean * weight

    (x, x_sum), (y, y_sum) = centred(x, 1), centred(y, 2)
    products = tf.stack([total(x * x), total(y * y), total(x * y)])
    products += tf.reduce_sum(summaries[:, 1], 0)
    return tf.stack([tf.stack([weight, x_sum, y_sum]), products])


def correlation(summaries: tf.Tensor) -> tf.Tensor:
    """The linear correlation of all that a stack of summaries has seen."""
    sums, products = tf.unstack(pooled(summaries, *[tf.zeros([0], tf.float64)] * 3), 2)
    spreads = tf.sqrt(products[:2])
    varies = tf.reduce_all(spreads * tf.sqrt(sums[0]) > ROUNDING * tf.abs(sums[1:]))
    return targets.nan_unless(varies, products[2] / spreads[0] / spreads[1])
