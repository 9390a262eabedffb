import calendar
import datetime

import numpy as np
import tensorflow as tf
from scipy import special

from tensorflow_addons import text
from tensorflow_addons.tests.contract.row import WIDENED, Row


def crf_inputs(rng, large):
    """Scores, transitions, lengths and tags."""
    batch, steps, tags = (23, 70, 21) if large else (3, 3, 3)
    lengths = np.array([steps, 0, *rng.integers(2, steps + 1, batch - 2)], "int32")
    scores, transitions = rng.normal(size=(batch, steps, tags)), rng.normal(size=(tags, tags))
    return [scores, transitions, lengths, rng.integers(0, tags, (batch, steps))]


def log_norm(scores, transitions, lengths):
    def one(sequence):
        onward = np.zeros(len(transitions))
        for row in sequence[:0:-1]:
            onward = special.logsumexp(transitions + row + onward, axis=1)
        return special.logsumexp(sequence[0] + onward) if len(sequence) else 0.0

    return np.array([one(x[:n]) for x, n in zip(scores, lengths, strict=True)])


def log_likelihood(scores, transitions, lengths, paths):
    given = [
        x[np.arange(n), path[:n]].sum() + transitions[path[:n][:-1], path[:n][1:]].sum()
        for x, n, path in zip(scores, lengths, paths, strict=True)
    ]
    return given - log_norm(scores, transitions, lengths)


def decode(scores, transitions, lengths):
    paths, best = np.zeros(scores.shape[:2], "int32"), np.zeros(len(scores))
    for i, n in enumerate(lengths):
        paths[i, :n], best[i] = text.viterbi_decode(scores[i, :n], transitions)
    return paths, best


def marginals(scores, transitions, lengths):
    shares = np.zeros_like(scores)
    for b, n in enumerate(lengths):
        before, after = np.zeros((2, n, len(transitions)))
        for t in range(1, n):
            before[t] = special.logsumexp(transitions.T + scores[b, t - 1] + before[t - 1], 1)
            after[-1 - t] = special.logsumexp(transitions + scores[b, n - t] + after[-t], 1)
        shares[b, :n] = special.softmax(before + scores[b, :n] + after, 1)
    return shares


def top_two(scores, transitions, lengths):
    """The second path is the best of those that differ from the first at some step."""
    paths, best = decode(scores, transitions, lengths)
    second, second_best = np.zeros_like(paths), np.zeros_like(best)
    for b, n in enumerate(lengths):
        banned = np.repeat(scores[b : b + 1], n, 0)
        banned[np.arange(n), np.arange(n), paths[b, :n]] = -np.inf
        others, totals = decode(banned, transitions, [n] * n)
        second[b], second_best[b] = others[totals.argmax()], totals.max()
    return np.stack([paths, second], 1), np.stack([best, second_best], 1)


def no_empty_sequence(rng, large):
    """That has no second path. Short sequences keep the oracle quick."""
    scores, transitions, lengths, _ = crf_inputs(rng, large)
    return [scores, transitions, np.clip(lengths, 1, 12)]


X, T, N, Y = tf.zeros((1, 2, 3)), tf.zeros((3, 3)), [2], [[0, 1]]


def crf_row(name, arity, call, oracle, names=("inputs", "sequence_lengths"), **options):
    scores, lengths = (f"`{argument}`" for argument in names)
    good = {"x": X, "t": T, "n": N, "y": Y}
    both = [
        (f"{scores}.*rank 3", {"x": X[0]}),
        (f"{scores}.*one tag", {"x": X[..., :0], "t": T[:0, :0]}),
        (r"`transition_params`.*\[3, 2\]", {"t": T[:, :2]}),
        (f"{lengths}.*3", {"n": [3]}),
        (f"{lengths}.*-1", {"n": [-1]}),
        (f"{lengths}.*{2**32}", {"n": [2**32]}),
        (f"{lengths}.*shape", {"n": [2, 2]}),
    ]
    if arity == 4:
        both += [(f"`tag_indices`.*{tag}", {"y": [[0, tag]]}) for tag in (3, -1, 2**32)]
        both += [("`tag_indices`.*shape", {"y": [[0]]})]

    def public(changes):
        return lambda: call(*list({**good, **changes}.values())[:arity])

    def raw(changes, suffix="", *more):
        x, t, n, y = {**good, **changes}.values()
        return lambda ops: getattr(ops, f"addons_{name}{suffix}")(*[x, n, t, y][:arity], *more)

    k = [2] * name.endswith("top_k")
    bad_raw_calls = [(pattern, raw(changes, "", *k)) for pattern, changes in both]
    if k:
        bad_raw_calls += [("`k`.*0", raw({}, "", 0))]
    if name.startswith("crf_log"):
        bad_raw_calls += [(pattern, raw(changes, "_grad", [1.0])) for pattern, changes in both]
        bad_raw_calls += [("`gradients`", raw({}, "_grad", [1.0, 1.0]))]
    both += [(scores, {"x": [[["a"]]]}), (f"{lengths}.*1.5", {"n": [1.5]})]
    return Row(
        op_name=f"text.{name}",
        call=call,
        oracle=oracle,
        inputs=no_empty_sequence if k else lambda rng, large: crf_inputs(rng, large)[:arity],
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(0, 2, 3)[: arity - 1],
        bad_calls=[(pattern, public(changes)) for pattern, changes in both],
        bad_raw_calls=bad_raw_calls,
        **options,
    )


TIME_FORMAT = "%Y-%m-%d %H:%M"


def time_inputs(rng, large):
    minutes = rng.integers(-(10**8), 10**8, (900, 3) if large else (2, 3))
    write = np.vectorize(
        lambda m: f"{datetime.datetime(1970, 1, 1) + datetime.timedelta(minutes=m):{TIME_FORMAT}}"
    )
    return [write(minutes.astype(float))]


@np.vectorize
def unix_milliseconds(string):
    return 1000 * calendar.timegm(
        datetime.datetime.strptime(string.decode(), TIME_FORMAT).timetuple()
    )


def skip_grams(tokens):
    pairs = [(i, j) for i in range(1, len(tokens)) for j in range(i - 2, i + 3) if j != i]
    return tuple(tokens[np.array([(i, j) for i, j in pairs if 1 <= j < len(tokens)]).T])


def raw_skip_grams(tokens=(1, 2), min_skips=1, start=0):
    arguments = tf.constant(tokens), min_skips, 1, start, -1, False
    return lambda ops: ops.addons_skip_gram_generate_candidates(*arguments)


ROWS = [
    crf_row(
        "crf_log_norm",
        3,
        lambda x, t, n: text.crf_log_norm(x, n, t),
        log_norm,
        output_dtypes=[WIDENED],
    ),
    crf_row(
        "crf_log_likelihood",
        4,
        lambda x, t, n, y: text.crf_log_likelihood(x, y, n, t)[0],
        log_likelihood,
        output_dtypes=[WIDENED],
    ),
    crf_row(
        "crf_decode",
        3,
        lambda x, t, n: text.crf_decode(x, t, n),
        decode,
        names=("potentials", "sequence_length"),
        output_dtypes=(tf.int32, WIDENED),
    ),
    crf_row(
        "crf_decode_top_k",
        3,
        lambda x, t, n: text.crf_decode_top_k(x, t, n, 2),
        top_two,
        names=("potentials", "sequence_length"),
        output_dtypes=(tf.int32, WIDENED),
    ),
    crf_row(
        "crf_marginals",
        3,
        text.crf_marginals,
        marginals,
        ("potentials", "sequence_length"),
        native_part={"differentiable": ()},
    ),
    Row(
        op_name="text.parse_time",
        call=lambda strings: text.parse_time(strings, TIME_FORMAT, "MILLISECOND"),
        oracle=unix_milliseconds,
        inputs=time_inputs,
        output_dtypes=(tf.int64,),
        differentiable=(),
        bad_calls=[
            ("`time_string`.*noon", lambda: text.parse_time(["1", "noon"], "%H", "SECOND")),
            ("`time_string`", lambda: text.parse_time([1], "%H", "SECOND")),
            ("`time_format`.*%Q", lambda: text.parse_time("1", "%Q", "SECOND")),
            ("`time_format`", lambda: text.parse_time("1", None, "SECOND")),
            ("`output_unit`.*HOUR", lambda: text.parse_time("1", "%H", "HOUR")),
        ],
        bad_raw_calls=[
            ("`time_string`.*24", lambda ops: ops.addons_parse_time("24", "%H", "SECOND")),
            ("`time_format`.*%Q", lambda ops: ops.addons_parse_time("1", "%Q", "SECOND")),
        ],
    ),
    Row(
        op_name="text.skip_gram_sample",
        call=lambda tokens: text.skip_gram_sample(tokens, 2, 2, start=1),
        oracle=skip_grams,
        inputs=lambda rng, large: [rng.integers(0, 999, 10001 if large else 7)],
        differentiable=(),
        static_shape=False,
        bad_calls=[
            ("`input_tensor`", lambda: text.skip_gram_sample([[1, 2]])),
            ("`start`.*-2", lambda: text.skip_gram_sample([1, 2], start=-2)),
            ("`min_skips`.*-1", lambda: text.skip_gram_sample([1, 2], -1)),
            ("`min_skips`.*6", lambda: text.skip_gram_sample([1, 2], 6)),
            ("`min_skips` must be a scalar", lambda: text.skip_gram_sample([1, 2], [1, 2])),
            ("`max_skips`.*1.5", lambda: text.skip_gram_sample([1, 2], 1, 1.5)),
            ("`limit`", lambda: text.skip_gram_sample([1, 2], limit=None)),
            ("`seed`", lambda: text.skip_gram_sample([1, 2], seed="a")),
            (
                "268435456.*`max_skips`",
                lambda: text.skip_gram_sample(tf.range(10**5), 10**5, 10**5),
            ),
        ],
        bad_raw_calls=[
            ("`input_tensor`", raw_skip_grams(tokens=1)),
            ("`start`.*-2", raw_skip_grams(start=-2)),
            ("`min_skips`.*2", raw_skip_grams(min_skips=2)),
            ("`min_skips`.*rank", raw_skip_grams(min_skips=[1])),
        ],
    ),
]
