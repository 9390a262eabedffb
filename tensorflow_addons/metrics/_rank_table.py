"""A table of counts whose bins follow a stream of pairs, in bounded memory.

Each distinct value has a bin of its own while there are enough. After that, neighbours merge into
bins of about equal weight, and a bin stands for its median. Only the order of the values matters,
so outliers and skew do no harm.

A summary is the table with a last column for the rows' values and a last row for the columns'.
Its corner holds 1, and so shows by how much a summary was scaled when it was shared out.
"""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.metrics._tables import count_pairs

_LARGEST = 1e300  # Stands for infinity, which a segment's maximum would not keep.


def pooled(summaries: tf.Tensor, x: tf.Tensor, y: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """One summary of a stack of them and of more pairs."""
    count, height, width = summaries.shape.as_list()
    height, width = height - 1, width - 1
    tables, shares = summaries[:, :height, :width], summaries[:, height, width, None]
    # NaN goes into the table through the weights, and must not reach the sort.
    is_nan = (tf.math.is_nan(x) | tf.math.is_nan(y)) & tf.not_equal(weights, 0)
    weights = tf.where(is_nan, tf.constant(float("nan"), tf.float64), weights)

    def side(stored: tf.Tensor, masses: tf.Tensor, values: tf.Tensor) -> list[tf.Tensor]:
        size = stored.shape.as_list()[1]
        values = tf.where(tf.math.is_nan(values), tf.zeros((), tf.float64), values)
        stored = tf.reshape(tf.math.divide_no_nan(stored, shares), [-1])
        values = tf.clip_by_value(tf.concat([stored, values], 0), -_LARGEST, _LARGEST)
        masses = tf.concat([tf.reshape(masses, [-1]), weights], 0)
        bins, medians = _regroup(_coarse(values) if count > 1 else values, masses, size)
        old = count * size
        new = tf.gather(bins, old + tf.range(tf.size(weights)))
        return [tf.reshape(tf.gather(bins, tf.range(old)), [count, size]), new, medians]

    old_rows, rows, row_values = side(summaries[:, :height, width], tf.reduce_sum(tables, 2), x)
    old_columns, columns, column_values = side(
        summaries[:, height, :width], tf.reduce_sum(tables, 1), y
    )
    table = count_pairs(rows, columns, weights, (height, width))
    for index in range(count):
        by_rows = tf.math.unsorted_segment_sum(tables[index], old_rows[index], height)
        by_both = tf.math.unsorted_segment_sum(tf.transpose(by_rows), old_columns[index], width)
        table += tf.transpose(by_both)
    last_row = tf.concat([column_values, tf.ones([1], tf.float64)], 0)
    return tf.concat([tf.concat([table, row_values[:, None]], 1), last_row[None]], 0)


def table_of(summaries: tf.Tensor) -> tf.Tensor:
    """The counts of all that a stack of summaries has seen."""
    if checks.known_size(summaries, 0) == 1:
        return summaries[0, :-1, :-1]
    return pooled(summaries, *[tf.zeros([0], tf.float64)] * 3)[:-1, :-1]


def _coarse(values: tf.Tensor) -> tf.Tensor:
    """Rounds off four bits, so that a value which was shared out still ties with its equals."""
    return tf.bitcast(tf.bitwise.bitwise_and(tf.bitcast(values, tf.int64) + 8, -16), tf.float64)


def _regroup(values: tf.Tensor, masses: tf.Tensor, size: int) -> tuple[tf.Tensor, tf.Tensor]:
    """The bin of each weighted value among `size` ascending ones, and the bins' medians."""
    lowest, zero = tf.constant(-_LARGEST, tf.float64), tf.zeros((), tf.float64)
    masses = tf.where(tf.math.is_finite(masses), tf.abs(masses), tf.ones((), tf.float64))
    # What has no weight joins the largest value, and so takes no bin.
    values = tf.where(masses > 0, values, tf.reduce_max(tf.where(masses > 0, values, lowest)))
    count = tf.size(values)
    values, order = tf.math.top_k(-values, count)
    values, masses = -values, tf.gather(masses, order)

    previous = tf.gather(values, tf.maximum(tf.range(count) - 1, 0))
    levels = tf.cumsum(tf.cast(values > previous, tf.int32))
    # A common value needs only enough room to keep its bin to itself.
    room = tf.math.unsorted_segment_sum(masses, levels, count)
    room = tf.minimum(room, 2 * tf.reduce_sum(masses) / size)
    places = tf.math.divide_no_nan(_middles(room), tf.reduce_sum(room))
    cells = tf.clip_by_value(tf.cast(places * size, tf.int32), 0, size - 1)
    bins = tf.where(tf.reduce_max(levels) < size, levels, tf.gather(cells, levels))

    totals = tf.math.unsorted_segment_sum(masses, bins, size)
    in_lower_half = tf.cumsum(masses, exclusive=True) <= tf.gather(_middles(totals), bins)
    medians = tf.maximum(
        tf.math.unsorted_segment_max(tf.where(in_lower_half, values, lowest), bins, size),
        tf.math.unsorted_segment_min(values, bins, size),
    )
    return tf.math.unsorted_segment_sum(bins, order, count), tf.where(totals > 0, medians, zero)


def _middles(masses: tf.Tensor) -> tf.Tensor:
    return tf.cumsum(masses) - masses / 2
