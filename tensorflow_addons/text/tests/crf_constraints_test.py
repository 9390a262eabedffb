"""Allowed transitions, against every path enumerated and the spans that it spells."""

import itertools
import re

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import layers, text
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests.contract import converters

no_keras = pytest.mark.keras_independent
exhaustive = pytest.mark.exhaustive
SPANS = {"BIO": "BI*", "BIOUL": "BI*L|U", "BIOES": "BI*E|S", "BMES": "BM*E|S"}
# The tag 0 can neither follow itself nor end a sequence, so it cannot lead through padding.
LABELS = list("BMES")
ALLOWED = text.allowed_transitions("BMES", LABELS)
MASK = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 1, 1, 1], [0, 0, 1, 0], [0, 0, 0, 0]]) > 0
WORDS = np.where(MASK, [1, 2, 3, 4], 0).astype("int32")
TAGS = np.array([[0, 2, 0, 2], [0, 2, 9, 9], [9, 3, 0, 2], [1, -1, 3, 1], [1, 1, 1, 1]])


@pytest.fixture(autouse=True)
def _seeded():
    keras.utils.set_random_seed(0)


def is_well_formed(scheme, labels):
    spans = [re.sub("[A-Z]", rf"(?:\g<0>{kind} )", SPANS[scheme]) for kind in ("", "-X", "-X-Y")]
    return bool(re.fullmatch(f"(?:O |{'|'.join(spans)})*", "".join(f"{x} " for x in labels)))


def legal_paths(length):
    paths = itertools.product(range(4), repeat=length)
    legal = [path for path in paths if is_well_formed("BMES", [LABELS[tag] for tag in path])]
    return np.array(legal, int)


def tagger(allowed=ALLOWED, **options):
    base = keras.Sequential([keras.layers.Embedding(5, 4, mask_zero=True)])
    return text.CRFModelWrapper(base, 4, allowed_transitions=allowed, **options)


@no_keras
@pytest.mark.parametrize("scheme", SPANS)
def test_a_scheme_allows_exactly_the_paths_that_spell_whole_spans(scheme):
    labels = [f"{letter}{kind}" for letter in scheme.replace("O", "") for kind in ("-X", "-X-Y")]
    labels = [None, *labels, "O"]
    starts, steps, ends = text.allowed_transitions(scheme, labels)
    for path in (p for n in (1, 2, 3) for p in itertools.product(range(len(labels)), repeat=n)):
        is_allowed = starts[path[0]] and steps[path[:-1], path[1:]].all() and ends[path[-1]]
        assert is_allowed == is_well_formed(scheme, [labels[tag] for tag in path]), path


@no_keras
def test_labels_come_in_several_forms():
    expected = text.allowed_transitions("BIO", ["O", "B-A", "I-A"])
    for labels in {2: "I", 0: "O", 1: "B"}, np.array([b"O", b"B_A", b"I_A"]):
        np.testing.assert_equal(text.allowed_transitions("bio", labels), expected)
    for labels in [], {"O"}, "BIO", {"O": 0}, ["[PAD]"], ["L-A"], ["B-"], [0], None:
        with pytest.raises((TypeError, ValueError), match="`labels`"):
            text.allowed_transitions("BIO", labels)
    with pytest.raises(ValueError, match="`scheme`"):
        text.allowed_transitions("IOB1", ["O"])


@pytest.mark.parametrize(
    "allowed",
    [
        "BIO",
        ALLOWED.steps,
        [(0, 1), (1, 2), (2, 0)],
        text.allowed_transitions("BIO", ["B", "I", "O"]),
        ALLOWED._replace(steps=np.where(ALLOWED.steps, 0, -np.inf)),
        ALLOWED._replace(ends=[False] * 4),
        {"starts": "1001"},
    ],
)
def test_bad_constraints_are_named(allowed):
    with pytest.raises((TypeError, ValueError), match="`allowed_transitions`"):
        layers.CRF(4, allowed_transitions=allowed)


def check_against_all_paths(layer, x, mask, tags, marginals, paths, scores, likelihoods=None):
    for b, steps in enumerate(mask):
        emitted, legal = np.float64(x[b, steps]), legal_paths(steps.sum())
        if layer.use_boundary:
            emitted[:1] += layer.left_boundary.numpy()
            emitted[-1:] += layer.right_boundary.numpy()
        totals = emitted[np.arange(len(emitted)), legal].sum(1)
        totals += layer.chain_kernel.numpy()[legal[:, :-1], legal[:, 1:]].sum(1)
        order, k = np.argsort(-totals), paths.shape[1]
        ranked, shares = np.zeros((k, len(steps))), np.zeros((len(steps), 4))
        ranked[:, steps] = np.concatenate([legal[order], -np.ones((k, steps.sum()))])[:k]
        shares[steps] = np.tensordot(special.softmax(totals), np.eye(4)[legal], 1)
        assert_array_equal(tags[b], ranked[0])
        assert_array_equal(paths[b], ranked)
        assert_allclose(scores[b], [*totals[order], *[-np.inf] * k][:k], atol=1e-5)
        assert_allclose(marginals[b], shares, atol=1e-5)
        assert_array_equal(np.equal(marginals[b], 0), shares == 0)
        if likelihoods is not None:
            is_gold = (legal == TAGS[b, steps]).all(1)
            assert_allclose(likelihoods[b], special.log_softmax(totals)[is_gold][0], atol=1e-5)


@pytest.mark.parametrize(
    ("use_boundary", "jit"), [(True, False), (False, False), pytest.param(1, 1, marks=exhaustive)]
)
def test_layer_agrees_with_the_legal_paths(use_boundary, jit, implementation):
    layer = layers.CRF(4, "normal", use_boundary, "normal", False, allowed_transitions=ALLOWED)
    x = np.random.standard_normal((5, 4, 4)).astype("float32")

    def run(x, mask):
        with tf.GradientTape() as tape:
            tags, potentials, lengths, transitions = layer(x, mask=mask)
            likelihoods = text.crf_log_likelihood(potentials, TAGS, lengths, transitions)[0]
        readouts = layer.marginals(x, mask), *layer.decode_top_k(x, 5, mask)
        return tags, *readouts, likelihoods, tape.gradient(likelihoods, layer.weights)

    run = tf.function(run, jit_compile=True, autograph=False) if jit else run
    *found, gradients = run(tf.constant(x), tf.constant(MASK))
    check_against_all_paths(layer, x, MASK, *found)
    assert all(np.isfinite(each).all() for each in gradients)
    assert_array_equal(gradients[0].numpy()[~ALLOWED.steps], 0)
    if not jit:
        for short in x[:, :1], x[:, :2]:
            found = layer(short)[0], layer.marginals(short), *layer.decode_top_k(short, 3)
            check_against_all_paths(layer, short, np.ones(short.shape[:2], bool), *found)


def test_constraints_of_ones_own_may_leave_no_path_and_no_way_through_padding():
    in_pairs = [True, False], [[False, True], [True, False]], [False, True]
    layer, x = layers.CRF(2, allowed_transitions=in_pairs), tf.ones((2, 4, 3))
    mask = tf.sequence_mask([4, 3])
    assert_array_equal(layer(x, mask=mask)[0], [[0, 1, 0, 1], [-1, -1, -1, 0]])
    assert_array_equal(layer.marginals(x, mask)[1], 0)
    with pytest.raises(ValueError, match="`mask` must have its padding on the right"):
        layer(x, mask=mask[:, ::-1])


@pytest.mark.parametrize(
    ("policy", "jit"),
    [
        ("float32", False),
        pytest.param("mixed_float16", False, marks=exhaustive),
        pytest.param("mixed_bfloat16", True, marks=exhaustive),
    ],
)
def test_wrapper_learns_with_weight_decay(policy, jit):
    keras.mixed_precision.set_global_policy(policy)
    model = tagger()
    model.compile(keras.optimizers.AdamW(0.1, weight_decay=0.1, use_ema=True), jit_compile=jit)
    logs = model.fit(np.tile(WORDS, (30, 1)), np.tile(TAGS, (30, 1)), 5, 2, verbose=0).history
    assert logs["loss"][1] < logs["loss"][0] / 2 < np.inf
    assert all(np.isfinite(each).all() for each in model.get_weights())
    assert_array_equal(model(WORDS), np.where(MASK, TAGS, 0))


@pytest.mark.parametrize(
    ("row", "step", "tag"), [(0, 1, 0), (1, 1, 1), (2, 1, 2), (3, 2, 0)], ids=str
)
def test_labels_that_break_the_constraints_are_an_error_unless_they_have_no_weight(row, step, tag):
    model, y = tagger(), TAGS.copy()
    y[row, step] = tag
    internal, _ = model(tf.constant(WORDS), return_crf_internal=True)
    with pytest.raises(ValueError, match=rf"`y` .* the tag {tag} .* \[{row} {step}\]"):
        model.compute_crf_loss(*internal, y)
    assert np.isfinite(model.compute_crf_loss(*internal, y, np.float32(np.arange(5) != row)))


@pytest.mark.parametrize("jit", [False, True])
def test_fit_stops_at_such_labels_or_under_xla_logs_infinity_and_learns_nothing(jit):
    model, y = tagger(), np.ones_like(TAGS)
    model(WORDS)
    model.compile("sgd", jit_compile=jit)
    before = model.get_weights()
    if jit:
        assert model.fit(WORDS, y, verbose=0).history["loss"] == [np.inf]
    else:
        with pytest.raises(tf.errors.InvalidArgumentError, match="`y` must keep to"):
            model.fit(WORDS, y, verbose=0)
    np.testing.assert_equal(model.get_weights(), before)


def serving(model):
    words = keras.Input([None], dtype="int32")
    return keras.Model(words, [model(words), model.marginals(words), *model.decode_top_k(words, 5)])


def check_tagger(model, found):
    x = model.base_model(tf.constant(WORDS)).numpy()
    check_against_all_paths(model.crf_layer, x, MASK, *found)


def test_constraints_survive_files_and_export(tmp_path):
    model = tagger(use_kernel=False)
    served = serving(model)
    served.save(tmp_path / "model.keras")
    check_tagger(model, keras.models.load_model(tmp_path / "model.keras")(WORDS))
    served.export(str(tmp_path / "exported"))
    exported = tf.saved_model.load(str(tmp_path / "exported"))
    check_tagger(model, exported.serve(WORDS))


@pytest.mark.parametrize("owner", ["layer", "wrapper"][: 1 + KERAS_3])
def test_constraints_survive_h5(owner, tmp_path):
    model, path = tagger(use_kernel=False), str(tmp_path / "model.h5")
    expected = model(WORDS)
    if owner == "layer":
        words, crf = keras.Input([None], dtype="int32"), model.crf_layer
        x = model.base_model(words)
        keras.Model(words, [crf(x)[0], crf.marginals(x), *crf.decode_top_k(x, 5)]).save(path)
        check_tagger(model, keras.models.load_model(path)(WORDS))
    else:
        model.save(path)
        loaded = keras.models.load_model(path, {"CRFModelWrapper": text.CRFModelWrapper})
        check_tagger(model, [expected, loaded.marginals(WORDS), *loaded.decode_top_k(WORDS, 5)])


def test_weights_are_the_same_with_and_without_constraints(tmp_path):
    free, bound = tagger(None, use_kernel=False), tagger(use_kernel=False)
    free(WORDS), bound(WORDS)
    for source, target in (free, bound), (bound, free):
        source.save_weights(str(tmp_path / "model.weights.h5"))
        target.load_weights(str(tmp_path / "model.weights.h5"))
        check_tagger(free, [bound(WORDS), bound.marginals(WORDS), *bound.decode_top_k(WORDS, 5)])


@exhaustive
def test_constraints_hold_in_tflite(tmp_path):
    model = tagger(use_kernel=False)
    serving(model).export(str(tmp_path))
    flatbuffer = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    *found, scores = converters.run_tflite(flatbuffer, WORDS)
    check_tagger(model, [*found, np.where(scores == tf.float32.min, -np.inf, scores)])


@exhaustive
@pytest.mark.parametrize("has_mask", [False, True])
def test_constraints_hold_in_onnx(has_mask):
    """With fixed sizes and no mask, the lengths are constants."""
    layer = layers.CRF(4, use_kernel=False, allowed_transitions=ALLOWED)
    x, mask = np.random.standard_normal((5, 4, 4)).astype("float32"), MASK | (not has_mask)
    layer(x)

    def run(x, mask=None):
        return layer(x, mask=mask)[0], layer.marginals(x, mask), *layer.decode_top_k(x, 5, mask)

    found = converters.converted("ONNX", run, [x, mask][: 1 + has_mask], [0, 1] * has_mask)
    check_against_all_paths(layer, x, mask, *found)
