"""Skip-gram sampling (Mikolov et al., arXiv:1301.3781)."""

import os

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.text._skip_gram import skip_gram_op, vocabulary_file
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike


@accepts_keras_tensors
def skip_gram_sample(
    input_tensor: TensorLike,
    min_skips: TensorLike = 1,
    max_skips: TensorLike = 5,
    start: TensorLike = 0,
    limit: TensorLike = -1,
    emit_self_as_target: bool | TensorLike = False,
    vocab_freq_table: tf.lookup.StaticHashTable | None = None,
    vocab_min_count: FloatTensorLike | None = None,
    vocab_subsampling: FloatTensorLike | None = None,
    corpus_size: FloatTensorLike | None = None,
    seed: seeds.Seed = None,
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Pairs each token with its neighbours, in a window whose size is drawn for each token.

    >>> tokens, labels = tfa.text.skip_gram_sample([7, 8, 9], max_skips=1)
    >>> print(tokens.numpy(), labels.numpy())
    [7 8 8 9] [8 7 9 8]

    Args:
        input_tensor: A vector of tokens.
        min_skips: The least number of neighbours on each side, from 0 to `max_skips`.
        max_skips: The greatest number.
        start: The first token to use, counted after the vocabulary has dropped some.
        limit: How many tokens to use. A negative number means all.
        emit_self_as_target: Whether to pair each token with itself as well.
        vocab_freq_table: A lookup table from tokens to counts or proportions. Tokens that get its
            default value are dropped.
        vocab_min_count: Tokens that are rarer than this, in the table's units, are dropped.
        vocab_subsampling: A proportion `t`, such as 1e-3. A token that makes up `f` of the corpus
            is kept with probability `sqrt(t / f) + t / f`.
        corpus_size: The total of the table's counts. Give it together with `vocab_subsampling`.
        seed: An integer, as for `tf.random.uniform`, or a pair of them, which always gives the
            same sample.
        name: A name scope.

    Returns:
        Tokens and labels, two vectors with the dtype of `input_tensor`. More than `2**28` pairs
        are an error.
    """
    if (vocab_subsampling is None) != (corpus_size is None):
        raise ValueError(
            "`vocab_subsampling` and `corpus_size` must be given together, got "
            f"{vocab_subsampling!r} and {corpus_size!r}."
        )
    if vocab_freq_table is None and not (vocab_min_count is None and corpus_size is None):
        raise ValueError(
            "`vocab_min_count`, `vocab_subsampling` and `corpus_size` need a `vocab_freq_table`."
        )
    seed = seeds.check(seed)
    with tf.name_scope(name or "skip_gram_sample"):
        tokens = _as_tokens(input_tensor)
        if vocab_freq_table is not None:
            counts, keep = _look_up(tokens, vocab_freq_table, vocab_min_count)
            if vocab_subsampling is not None:
                keep &= _subsample(counts, vocab_subsampling, corpus_size, seed)
            tokens = tf.boolean_mask(tokens, keep)
        return skip_gram_op.generate(
            tokens, min_skips, max_skips, start, limit, emit_self_as_target, seed
        )


@accepts_keras_tensors
def skip_gram_sample_with_text_vocab(
    input_tensor: TensorLike,
    vocab_freq_file: str | os.PathLike,
    vocab_token_index: int = 0,
    vocab_token_dtype: AcceptableDTypes = tf.string,
    vocab_freq_index: int = 1,
    vocab_freq_dtype: AcceptableDTypes = tf.float64,
    vocab_delimiter: str = ",",
    vocab_min_count: FloatTensorLike | None = None,
    vocab_subsampling: FloatTensorLike | None = None,
    corpus_size: FloatTensorLike | None = None,
    min_skips: TensorLike = 1,
    max_skips: TensorLike = 5,
    start: TensorLike = 0,
    limit: TensorLike = -1,
    emit_self_as_target: bool | TensorLike = False,
    seed: seeds.Seed = None,
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """`skip_gram_sample` with a vocabulary from a file that has a row for each token.

    The file is read at each eager call, and once when a function is traced. A functional model
    keeps its content, and does not need the file again.

    Args:
        input_tensor: A vector of tokens.
        vocab_freq_file: A path that `tf.io.gfile` opens, to delimited text without a header.
        vocab_token_index: The column of the tokens, from 0.
        vocab_token_dtype: Their dtype: a string or an integer.
        vocab_freq_index: The column of the counts.
        vocab_freq_dtype: Their dtype: an integer or a float.
        vocab_delimiter: The character between columns.
        vocab_min_count: As for `skip_gram_sample`.
        vocab_subsampling: Likewise.
        corpus_size: By default the total of the file's counts, and never less than that.
        min_skips: As for `skip_gram_sample`.
        max_skips: Likewise.
        start: Likewise.
        limit: Likewise.
        emit_self_as_target: Likewise.
        seed: Likewise.
        name: Likewise.

    Returns:
        The same as `skip_gram_sample`.

    Raises:
        ValueError: If a row is bad. The message gives its line number.
    """
    layout = vocabulary_file.Layout(
        layer_checks.integer(vocab_token_index, "vocab_token_index", 0),
        _as_dtype(vocab_token_dtype, "vocab_token_dtype"),
        layer_checks.integer(vocab_freq_index, "vocab_freq_index", 0),
        _as_dtype(vocab_freq_dtype, "vocab_freq_dtype"),
        vocab_delimiter,
    )
    table, total = vocabulary_file.load(vocab_freq_file, layout)
    if corpus_size is None:
        corpus_size = total
    else:
        # Proportions that were rounded for the file may add up to a little over 1.
        size = _as_number(corpus_size, "corpus_size")
        message = f"`corpus_size` must be at least the file's total of {total}, got"
        checks.require(size >= total * (1 - 1e-6), message, size)
    return skip_gram_sample(
        input_tensor,
        min_skips,
        max_skips,
        start,
        limit,
        emit_self_as_target,
        table,
        vocab_min_count,
        vocab_subsampling,
        None if vocab_subsampling is None else corpus_size,
        seed,
        name or "skip_gram_sample_with_text_vocab",
    )


def _as_tokens(value: TensorLike) -> tf.Tensor:
    tokens = checks.with_rank(checks.as_tensor(value, "input_tensor"), 1, "input_tensor")
    if tokens.dtype.is_floating and isinstance(value, (list, tuple)):
        given = [token for token in value if isinstance(token, (int, float))]
        if len(np.unique(np.array(given, np.float32))) < len(set(given)):
            raise ValueError(
                "`input_tensor` holds tokens that float32 cannot tell apart. Pass integers."
            )
    return tokens


def _as_dtype(value: object, name: str) -> tf.DType:
    try:
        return tf.as_dtype(value)
    except TypeError:
        raise TypeError(f"`{name}` must be a dtype, got {value!r}.") from None


def _as_number(value: object, name: str, hint: tf.DType = tf.float64) -> tf.Tensor:
    number = tf.cast(tensors.as_real(value, name, 0, hint), tf.float64)
    checks.require(~tf.math.is_nan(number), f"`{name}` must be a number, got", number)
    return number


def _look_up(
    tokens: tf.Tensor, table: tf.lookup.StaticHashTable, min_count: TensorLike | None
) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns the float64 count of each token, and whether it is known and frequent enough."""
    if not (hasattr(table, "lookup") and hasattr(table, "default_value")):
        raise TypeError(f"`vocab_freq_table` must be a static lookup table, got {table!r:.200}.")
    if tokens.dtype.is_integer and table.key_dtype == tf.int64:
        tokens = checks.as_integer_tensor(tokens, "input_tensor", tf.int64)
    if tokens.dtype != table.key_dtype:
        raise TypeError(
            f"`input_tensor` must have the dtype of the vocabulary's tokens, "
            f"{table.key_dtype.name}, got {tokens.dtype.name}."
        )
    found = table.lookup(tokens)
    keep = tf.not_equal(found, table.default_value)
    counts = tf.cast(found, tf.float64)
    if min_count is not None:
        # A threshold of 0.1 must admit the float32 count that was written as 0.1.
        hint = found.dtype if found.dtype.is_floating else tf.float64
        keep &= counts >= _as_number(min_count, "vocab_min_count", hint)
    return counts, keep


def _subsample(
    counts: tf.Tensor, proportion: object, corpus_size: object, seed: seeds.Seed
) -> tf.Tensor:
    threshold: float | tf.Tensor = 1.0
    for value, name in (proportion, "vocab_subsampling"), (corpus_size, "corpus_size"):
        number = _as_number(value, name)
        checks.require(number > 0, f"`{name}` must be positive, got", number)
        threshold *= number
    rarity = threshold / counts
    # With the same seed, these draws would repeat those of the windows.
    own = seed + 1 if isinstance(seed, int) else seeds.fold(seed, 1)
    draws = seeds.uniform(tf.shape(counts), dtype=tf.float64, seed=own)
    return draws < tf.sqrt(rarity) + rarity
