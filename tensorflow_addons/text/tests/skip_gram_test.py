import itertools

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorflow_addons.tests import support
from tensorflow_addons.text import skip_gram_sample, skip_gram_sample_with_text_vocab
from tensorflow_addons.text._skip_gram.skip_gram_op import _LIBRARY

pytestmark = pytest.mark.keras_independent

ITSELF = {"min_skips": 0, "max_skips": 0, "emit_self_as_target": True}


@pytest.fixture(autouse=True)
def _forget_the_global_seed():
    yield
    tf.random.set_seed(None)


def pairs(result):
    return list(zip(*(part.numpy().tolist() for part in result), strict=True))


def table(counts, dtype=tf.int64):
    keys, values = tf.constant(list(counts), tf.int64), tf.constant(list(counts.values()), dtype)
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1)


@pytest.mark.parametrize("skips", [2**31 - 1, 2**70, np.int64(2**40)])
def test_any_window_size(skips, implementation):
    expected = list(itertools.permutations([1, 2, 3], 2))
    assert pairs(skip_gram_sample([1, 2, 3], skips, skips, limit=skips)) == expected


def test_a_dtype_without_a_kernel():
    assert pairs(skip_gram_sample([0.5, 1.5])) == [(0.5, 1.5), (1.5, 0.5)]


def test_windows_are_uniform(implementation):
    tokens, _ = skip_gram_sample(tf.range(9000), 1, 3, seed=1)
    sizes, counts = np.unique(np.bincount(tokens)[3:-3], return_counts=True)
    assert sizes.tolist() == [2, 4, 6]
    assert counts == pytest.approx([3000] * 3, rel=0.06)


def test_a_seed_gives_the_same_changing_samples_on_both_implementations():
    def two_calls(kind):
        tf.random.set_seed(3)
        with support.only(kind):
            return [pairs(skip_gram_sample(tf.range(n), seed=7)) for n in (5001, 50, 50)]

    first = two_calls("native")
    assert first[1] != first[2]
    assert first == two_calls("native") == two_calls("python")


def test_without_a_seed_each_kernel_draws_its_own(implementation):
    def sample():
        return pairs(tf.function(lambda: skip_gram_sample(tf.range(99)), autograph=False)())

    assert sample() != sample()


def test_a_pair_is_a_stateless_seed():
    def sample(seed):
        options = {"vocab_subsampling": 0.1, "corpus_size": 9, "seed": seed}
        counts = table(dict.fromkeys(range(50), 5))
        return skip_gram_sample(tf.range(50), vocab_freq_table=counts, **options)

    first = pairs(sample((1, 2)))
    assert first == pairs(sample([1, 2])) != pairs(sample((1, 3)))
    assert first == pairs(tf.function(sample, autograph=False)(tf.constant([1, 2])))


@pytest.mark.parametrize("seed", [None, 5])
def test_branches_draw_apart_and_repeat_from_run_to_run(seed, implementation):
    def run():
        def sample(flag):
            draw, skip = lambda: skip_gram_sample(tf.range(99), seed=seed)[0], lambda: tf.range(0)
            return [tf.cond(flag, draw, skip) for _ in range(2)]

        tf.random.set_seed(1)
        return [x.numpy().tolist() for x in tf.function(sample, autograph=False)(tf.constant(True))]

    first = run()
    assert first[0] != first[1]
    assert first == run()


def test_ids_are_never_merged(kept):
    with pytest.raises(ValueError, match="`input_tensor`"):
        skip_gram_sample(np.uint64([2**64 - 1]), vocab_freq_table=table({-1: 2}))
    with pytest.raises(ValueError, match="`input_tensor`"):
        skip_gram_sample([2.0**24, 2.0**24 + 1])
    odd = 2**53 + 1
    assert kept(f"{odd}.0,1", [odd - 1, odd], vocab_token_dtype=tf.int64) == [odd]


def test_a_graph_checks_tensors(implementation):
    specs = [tf.TensorSpec([], tf.int32)] * 2
    traced = tf.function(
        lambda skips, start: skip_gram_sample(tf.range(10**5), skips, 10**5, start),
        specs,
        autograph=False,
    )
    for skips, start, name in (1, -9, "`start`"), (-1, 99990, "`min_skips`"), (1, 0, "limit"):
        with pytest.raises(tf.errors.InvalidArgumentError, match=name):
            traced(skips, start)


@settings(max_examples=30, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from([(5,), (2,), (1,), (0,), (9,), (2, 1)]),
    st.sampled_from([1, 2, 0, 2**31 - 1, -1]),
    st.sampled_from([0, 1, 4, 5, 2**31 - 1, -1]),
    st.sampled_from([-1, 3, 1, 0, 2**31 - 1, -(2**31)]),
    st.booleans(),
)
def test_edge_cases(shape, skips, start, limit, with_self):
    tokens = np.arange(np.prod(shape)).reshape(shape)
    used = tokens[start:][: None if limit < 0 else limit].ravel().tolist()
    expected = [(a, b) for a in used for b in used if abs(a - b) <= skips and (with_self or a != b)]
    raw = _LIBRARY.ops.addons_skip_gram_generate_candidates
    for kind, sample in ("native", raw), ("native", skip_gram_sample), ("python", skip_gram_sample):
        with support.preferring(kind):
            if len(shape) == 1 and min(skips, start) >= 0:
                assert pairs(sample(tokens, skips, skips, start, limit, with_self)) == expected
            else:
                with pytest.raises(support.CLEAR_ERROR):
                    sample(tokens, skips, skips, start, limit, with_self)


def test_unknown_and_rare_tokens_go_before_start_counts():
    options = {"vocab_freq_table": table({1: 0.7, 2: 0.1, 3: 0.9}, tf.float32), **ITSELF}
    tokens, _ = skip_gram_sample([9, 2, 3, 1, 2, 3], start=1, vocab_min_count=0.7, **options)
    assert tokens.numpy().tolist() == [1, 3]


def test_subsampling_keeps_the_stated_share():
    options = {"vocab_subsampling": 0.01, "corpus_size": 100, "seed": 1, **ITSELF}
    tokens, _ = skip_gram_sample([0, 1] * 20000, vocab_freq_table=table({0: 50, 1: 2}), **options)
    assert np.bincount(tokens) / 20000 == pytest.approx([0.02**0.5 + 0.02, 1], abs=0.008)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("vocab_freq_table", {"vocab_freq_table": None, "vocab_min_count": 1}),
        ("vocab_freq_table", {"vocab_freq_table": {1: 2}}),
        ("corpus_size", {"vocab_subsampling": 0.1}),
        ("corpus_size", {"vocab_subsampling": 0.1, "corpus_size": 0}),
        ("vocab_subsampling", {"vocab_subsampling": -1, "corpus_size": 9}),
        ("vocab_min_count", {"vocab_min_count": np.nan}),
        ("input_tensor", {"input_tensor": ["a"]}),
    ],
)
def test_bad_vocabulary_arguments(name, options):
    with pytest.raises(support.CLEAR_ERROR, match=f"`{name}`"):
        skip_gram_sample(**{"input_tensor": [1], "vocab_freq_table": table({1: 2}), **options})


@pytest.fixture
def kept(tmp_path):
    """Which of `tokens` survive a vocabulary file with this content."""

    def run(content, tokens=("a",), **options):
        path = tmp_path / "vocabulary.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        result, _ = skip_gram_sample_with_text_vocab(list(tokens), path, **ITSELF, **options)
        return [x.decode() if isinstance(x, bytes) else x for x in result.numpy().tolist()]

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(encoding, line_end, kept):
    rows = [
        "café,5",
        "",
        '"a,b",6',
        '",7',
        " , ",
        '"say ""hi""", 8.0 ,',
        "日\u2028本,1e3",
        "rare,1",
    ]
    tokens = ["café", "a,b", '"', 'say "hi"', "日\u2028本"]
    content = line_end.join([*rows, "café,5"]).encode(encoding)
    assert kept(content, [*tokens, "rare", "a"], vocab_min_count=5) == tokens


def test_other_columns_and_dtypes(kept):
    layout = {"vocab_token_index": 2, "vocab_freq_index": 0, "vocab_delimiter": "\t"}
    dtypes = {"vocab_token_dtype": tf.int32, "vocab_freq_dtype": "int64"}
    assert kept("4\tx\t-7\n0\t\t8\tnote\n", [8, 9, -7], **layout, **dtypes) == [8, -7]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("b", "2 columns"),
        ("word,count", "header"),
        ("b,nan", "number"),
        ("b,-1", "negative"),
        ("b,1.5", "int32"),
        ("b,3000000000", "int32"),
        ("b,1,234", "Quote"),
        ("a,2", "another count"),
        ("caf\xe9,2", "UTF-8"),
    ],
)
def test_a_bad_row_gets_its_line_number(row, problem, kept):
    with pytest.raises(ValueError, match=f"vocabulary.csv, line 3: .*{problem}"):
        kept(f"a,1\r\n\r\n{row}\r\nc,1".encode("cp1252"), vocab_freq_dtype=tf.int32)


@pytest.mark.parametrize(
    "options",
    [
        {"vocab_token_index": -1},
        {"vocab_freq_index": 0},
        {"vocab_delimiter": ", "},
        {"vocab_token_dtype": tf.float32},
        {"vocab_freq_dtype": "nothing"},
        {"corpus_size": 2},
    ],
)
def test_bad_file_arguments(options, kept):
    with pytest.raises(support.CLEAR_ERROR, match=f"`{next(iter(options))}`"):
        kept("a,3", **options)


def test_a_file_in_a_dataset_subsamples_by_its_total(tmp_path, implementation):
    path = tmp_path / "vocabulary.csv"
    path.write_text("a,50\nb,50\n")

    @tf.autograph.experimental.do_not_convert
    def sample(tokens):
        return skip_gram_sample_with_text_vocab(
            tokens, path, vocab_subsampling=0.01, seed=1, **ITSELF
        )

    ((tokens, _),) = tf.data.Dataset.from_tensors(["a", "z"] * 10000).map(sample)
    assert len(tokens) / 10000 == pytest.approx(0.02**0.5 + 0.02, abs=0.012)
