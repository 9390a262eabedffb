"""Each layer against its formula in NumPy, and on input at the edge of what is legal."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import layers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests.support import CLEAR_ERROR


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, "float32")


def randomize(layer, *inputs):
    layer(*inputs)
    layer.set_weights([normal(*w.shape, seed=i + 1) for i, w in enumerate(layer.weights)])
    return layer.get_weights()


def unit(x, axis):
    return x / np.linalg.norm(x, axis=axis, keepdims=True)


def with_unknown_sizes(layer, *inputs):
    specs = [tf.TensorSpec([None] * len(x.shape), x.dtype) for x in inputs]
    return tf.function(lambda *x: layer(*x), specs, autograph=False)(*inputs)


def pooled(x, bins, reduce):
    out = np.empty((len(x), *bins, x.shape[-1]), x.dtype)
    for index in itertools.product(*map(range, bins)):
        spans = zip(index, bins, x.shape[1:], strict=False)
        window = [slice(i * size // n, -(-(i + 1) * size // n)) for i, n, size in spans]
        out[(slice(None), *index)] = reduce(x[(slice(None), *window)], tuple(range(1, x.ndim - 1)))
    return out


@pytest.mark.parametrize(("kind", "reduce"), [("Average", np.mean), ("Max", np.max)])
@pytest.mark.parametrize(
    ("size", "bins"),
    [((7,), (3,)), ((2,), (5,)), ((6, 5), (3, 4)), ((4, 4), (1, 4)), ((3, 4, 5), (2, 2, 3))],
)
def test_adaptive_pooling(kind, reduce, size, bins):
    layer, x = getattr(layers, f"Adaptive{kind}Pooling{len(size)}D")(bins), normal(2, *size, 3)
    assert_allclose(layer(x), pooled(x, bins, reduce), atol=1e-6)
    assert_allclose(with_unknown_sizes(layer, x), pooled(x, bins, reduce), atol=1e-6)


@pytest.mark.parametrize("bins", [1, 3, 8])
@pytest.mark.parametrize("cls", [layers.AdaptiveAveragePooling1D, layers.AdaptiveMaxPooling1D])
def test_adaptive_pooling_leaves_padding_out(cls, bins):
    mask = np.array([[1] * 7, [1, 1, 1, 1, 1, 0, 0], [0, 0, 0, 1, 0, 0, 1], [0] * 7], bool)
    x, layer = np.where(mask[..., None], normal(4, 7, 2), 0), cls(bins)
    alone = [layer(row[None, kept])[0] for row, kept in zip(x[:3], mask, strict=False)]
    expected = [*alone, np.zeros((bins, 2))]

    def after_masking(layer):
        return keras.Sequential([keras.Input((None, 2)), keras.layers.Masking(), layer])(x)

    np.testing.assert_allclose(after_masking(cls.from_config(layer.get_config())), expected, 1e-5)
    compiled = tf.function(lambda x, mask: layer(x, mask=mask), jit_compile=True, autograph=False)
    if bins == 3:
        np.testing.assert_allclose(
            compiled(np.where(mask[..., None], x, np.nan), mask), expected, 1e-5
        )
    stored = cls.from_config({"output_size": bins})
    np.testing.assert_allclose(after_masking(stored), layer(x), 1e-5)


def test_a_frozen_noisy_dense_draws_noise_only_when_told():
    layer, x = layers.NoisyDense(3, trainable=False), tf.ones((1, 2))
    first, before = layer(x), layer.mu_kernel.numpy()
    np.testing.assert_array_equal(layer(x, training=True), first)
    layer.reset_noise()
    assert not np.allclose(layer(x), first)
    np.testing.assert_array_equal(layer.mu_kernel.numpy(), before)


@pytest.mark.parametrize("cls", [layers.AdaptiveAveragePooling1D, layers.AdaptiveMaxPooling1D])
def test_adaptive_pooling_gradient_and_edge_cases(cls):
    layer = cls(3, dtype="float64")
    theory, numeric = tf.test.compute_gradient(layer, [normal(1, 5, 1).astype("float64")])
    assert_allclose(theory, numeric, atol=1e-8)
    assert_array_equal(
        np.ravel(layer(np.array([1, np.inf, 1, 1, 1.0])[None, :, None])), [np.inf, np.inf, 1]
    )
    with pytest.raises(ValueError, match="`inputs`"):
        layer(np.zeros((1, 0, 1)))


def test_spatial_pyramid_sees_every_pixel_except_in_a_config_from_before_it_did():
    layer, x = layers.SpatialPyramidPooling2D([1, (2, 3)]), normal(2, 5, 7, 3)
    cells = [x[:, r : r + 3, c : c + 3] for r in (0, 2) for c in (0, 2, 4)]
    expected, config = np.stack([cell.mean((1, 2)) for cell in [x, *cells]], 1), layer.get_config()
    assert_allclose(type(layer).from_config(config)(x), expected, atol=1e-6)
    assert_allclose(with_unknown_sizes(layer, x), expected, atol=1e-6)
    del config["adaptive"]
    expected[:, 1:] = x[:, :4, :6].reshape(2, 2, 2, 3, 2, 3).mean((2, 4)).reshape(2, 6, 3)
    assert_allclose(type(layer).from_config(config)(x), expected, atol=1e-6)
    with pytest.raises(CLEAR_ERROR, match="`bins`"):
        with_unknown_sizes(layer, x[:, :1])


@pytest.mark.parametrize(
    "layer", [layers.AdaptiveAveragePooling2D(2), layers.SpatialPyramidPooling2D([2])]
)
def test_averages_of_integers_do_not_wrap(layer):
    assert_array_equal(layer(np.full((1, 4, 4, 1), 200, "uint8")), 200)


@pytest.mark.parametrize(("groups", "axis"), [(1, -1), (2, -1), (-1, -1), (3, 1), (6, -3), (2, 2)])
def test_group_normalization(groups, axis):
    layer, x = layers.GroupNormalization(groups, axis, epsilon=0.1), 100 + normal(2, 6, 4, 6)
    gamma, beta = randomize(layer, x)
    last = np.moveaxis(x, axis, -1).astype("float64")
    split = last.reshape(2, -1, layer.groups, len(gamma) // layer.groups)
    split -= split.mean((1, 3), keepdims=True)
    split /= np.sqrt(split.var((1, 3), keepdims=True) + 0.1)
    assert_allclose(
        np.moveaxis(layer(x), axis, -1), split.reshape(last.shape) * gamma + beta, atol=2e-4
    )


def test_instance_normalization_warns_of_groups_but_not_from_a_config(recwarn):
    layer = layers.InstanceNormalization()
    assert_allclose(layer(normal(2, 50, 3)).numpy().std(1), 1, atol=1e-3)
    layers.InstanceNormalization.from_config(layer.get_config())
    assert not [warning for warning in recwarn if "groups" in str(warning.message)]
    with pytest.warns(UserWarning, match="groups"):
        layers.InstanceNormalization(groups=2)


def test_filter_response_normalization():
    layer, x = layers.FilterResponseNormalization(0.1, learned_epsilon=True), normal(2, 3, 4, 5)
    _, gamma, beta = randomize(layer, x)
    layer.eps_learned.assign([-0.5])
    power = (x**2).mean((1, 2), keepdims=True) + 0.6
    assert_allclose(layer(x), gamma * x / np.sqrt(power) + beta, atol=1e-5)


def test_elementwise_layers():
    x = normal(3, 6)
    tlu, snake = layers.TLU(affine=True), layers.Snake()
    (tau, alpha), (frequency,) = randomize(tlu, x), randomize(snake, x)
    assert_allclose(tlu(x), np.maximum(x, alpha * x + tau), atol=1e-6)
    assert_allclose(snake(x), x + np.sin(frequency * x) ** 2 / frequency, atol=1e-5)
    assert_allclose(layers.GELU(approximate=False)(x), x * special.ndtr(x), atol=1e-6)
    assert_allclose(layers.Sparsemax(axis=0)(x).numpy().sum(0), 1, atol=1e-6)
    assert_array_equal(layers.Maxout(3)(x), np.maximum(x[:, :3], x[:, 3:]))
    assert_array_equal(with_unknown_sizes(layers.Maxout(3), x), np.maximum(x[:, :3], x[:, 3:]))


def test_snake_learns_its_way_out_of_a_zero_frequency():
    layer, x = layers.Snake("zeros"), normal(3, 6)
    with tf.GradientTape() as tape:
        y = layer(x)
    assert_allclose(y, x)
    assert_allclose(tape.gradient(y, layer.frequency), (x**2).sum(), rtol=1e-5)


def test_poincare_normalize():
    x = tf.constant([[3.0, 4.0], [0.3, 0.4], [0.0, 0.0]])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = layers.PoincareNormalize(epsilon=0.1)(x)
    assert_allclose(y, [[0.54, 0.72], [0.3, 0.4], [0, 0]], atol=1e-6)
    assert_allclose(tape.gradient(y, x)[1:], 1, atol=1e-6)
    assert_allclose(np.linalg.norm(layers.PoincareNormalize(None, 0.5)(x)), 0.5, atol=1e-6)


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_poincare_normalize_stays_inside_the_ball_in_half_precision(policy):
    y = layers.PoincareNormalize(dtype=policy)(10 * normal(200, 3))
    assert np.linalg.norm(tf.cast(y, tf.float64), axis=1).max() < 1


@pytest.mark.parametrize("rank", [None, 3])
def test_polynomial_crossing(rank):
    layer, x0, x = layers.PolynomialCrossing(rank, 0.5), normal(2, 4), normal(2, 4, seed=9)
    *factors, bias = randomize(layer, [x0, x])
    mixed = np.linalg.multi_dot([x, *factors]) + 0.5 * x
    assert_allclose(layer((x0, x)), x0 * mixed + bias + x, atol=1e-5)


@pytest.mark.parametrize("cls", [layers.PolynomialCrossing, layers.StochasticDepth])
@pytest.mark.parametrize("inputs", [normal(2, 4), [normal(2, 4)] * 3, [normal(2, 4), normal(2, 3)]])
def test_a_pair_is_required(cls, inputs):
    with pytest.raises(ValueError, match=r"`(inputs|x)`"):
        cls()(inputs)


def test_stochastic_depth_draws_once_for_a_batch():
    layer, pair = layers.StochasticDepth(0.25), [tf.ones((3, 1)), tf.fill((3, 1), 4.0)]
    traced = tf.function(lambda training: layer(pair, training=training), autograph=False)
    tf.random.set_seed(0)
    draws = np.stack([traced(tf.constant(True)) for _ in range(400)])
    assert set(np.unique(draws)) == {1, 5}
    assert_array_equal(draws.std(1), 0)
    assert 0.15 < (draws == 5).mean() < 0.35
    assert_array_equal(traced(tf.constant(False)), 2)


@pytest.mark.parametrize("mask_shape", [(3, 5), (2, 3, 5), (2, 2, 3, 5), (2, 1, 5)])
def test_multi_head_attention(mask_shape):
    layer = layers.MultiHeadAttention(3, 2, return_attn_coef=True)
    query, key, value = inputs = [normal(2, 3, 4), normal(2, 5, 6), normal(2, 5, 7)]
    to_query, to_key, to_value, projection, bias = randomize(layer, inputs)
    mask = normal(*mask_shape) > 0
    mask[..., 0] = True
    logits = (query[:, None] @ to_query) @ (key[:, None] @ to_key).swapaxes(-1, -2) / np.sqrt(3)
    allowed = mask[:, None] if mask.ndim == 3 else mask
    coefficients = special.softmax(np.where(allowed, logits, -np.inf), -1)
    expected = (coefficients @ (value[:, None] @ to_value) @ projection).sum(1) + bias
    for given in mask, mask.astype("float32"):
        outputs = layer(inputs, mask=given)
        assert_allclose(outputs[0], expected, atol=1e-4)
        assert_allclose(outputs[1], coefficients, atol=1e-5)


def test_multi_head_attention_edge_cases():
    layer, x = layers.MultiHeadAttention(3, 2, dropout=0.5, return_attn_coef=True), normal(2, 4, 5)
    assert_allclose(layer([x, x], mask=np.zeros((4, 4)))[1], 0.25)
    assert not np.allclose(layer.query_kernel, layer.key_kernel)
    assert not np.allclose(layer([x, x], training=True)[0], layer([x, x])[0])
    for shape in (4,), (4, 3), (3, 4, 4), (1, 2, 2, 4, 4):
        with pytest.raises(ValueError, match="`mask`"):
            layer([x, x], mask=np.ones(shape))
    for inputs in x, [x], [x, x, x[:, :2]]:
        with pytest.raises(ValueError, match="`inputs`"):
            layer(inputs)


def test_multi_head_attention_leaves_padding_out_beside_a_mask():
    layer, x = layers.MultiHeadAttention(3, 2), normal(2, 3, 5)
    padded, causal = keras.layers.Masking()(np.pad(x, [(0, 0), (1, 0), (0, 0)])), np.tri(4)
    outputs = layer([padded, padded], mask=causal)
    assert_allclose(outputs[:, 1:], layer([x, x], mask=np.tri(3)), atol=1e-6)
    assert_array_equal(outputs._keras_mask, padded._keras_mask)
    config = layer.get_config()
    del config["keep_masks"]
    stored = type(layer).from_config(config)
    assert_array_equal(*(stored([y, y], mask=causal) for y in (padded, padded.numpy())))


def test_seeded_layers_draw_apart_when_training_is_a_tensor():
    keras.utils.set_random_seed(1)
    x, blocks = tf.constant(normal(1, 4, 2)), [layers.StochasticDepth(0.5) for _ in range(6)]
    heads = [layers.MultiHeadAttention(2, 1, dropout=0.5, kernel_initializer="ones") for _ in "ab"]
    step = tf.function(lambda on: [each([x, x], training=on) for each in blocks + heads])
    drawn = np.array([step(tf.constant(True)) for _ in range(5)])
    assert (drawn[:, :6] != drawn[:, :1]).any() and (drawn[:, 6] != drawn[:, 7]).any()


def test_netvlad():
    layer, x = layers.NetVLAD(3), normal(2, 5, 4)
    centers, kernel, bias = randomize(layer, x)
    shares = special.softmax(x @ kernel + bias, -1)
    offsets = (shares[:, :, None] * (x[..., None] - centers[:, None])).sum(1)
    assert_allclose(layer(x), unit(unit(offsets, 1).reshape(2, 12), 1), atol=1e-5)
    assert_array_equal(layer(x, mask=np.zeros((2, 5), bool)), 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda **k: layers.GroupNormalization(2, **k),
        layers.InstanceNormalization,
        lambda **k: layers.FilterResponseNormalization(axis=[1], **k),
        lambda **k: layers.PoincareNormalize(-1, **k),
        lambda **k: layers.AdaptiveAveragePooling1D(3, **k),
        lambda **k: layers.NetVLAD(1, **k),
        lambda **k: layers.MultiHeadAttention(2, 1, kernel_initializer="ones", **k),
    ],
)
def test_float16_activations_whose_sums_overflow(make):
    x = (400 * normal(1, 500, 4) + 500).astype("float16")
    reference, half = make(), make(dtype="mixed_float16")
    inputs = [x, x] if isinstance(half, layers.MultiHeadAttention) else x
    expected = reference(inputs).numpy()
    half(inputs)
    half.set_weights(reference.get_weights())
    assert_allclose(half(inputs), expected, atol=5e-3 * abs(expected).max())


@pytest.mark.parametrize("factorised", [True, False])
def test_noisy_dense(factorised):
    keras.utils.set_random_seed(0)
    layer, x = layers.NoisyDense(50, 0.3, factorised), normal(2, 100)
    first = layer(x)
    sigma, mu, sigma_bias, mu_bias, eps, eps_bias = layer.get_weights()
    assert_allclose(first, x @ (mu + sigma * eps) + mu_bias + sigma_bias * eps_bias, atol=1e-5)
    assert_allclose(sigma, 0.03 if factorised else 0.017, rtol=1e-6)
    assert_allclose(abs(mu).max(), 0.1 if factorised else np.sqrt(0.03), rtol=1e-2)
    assert np.linalg.matrix_rank(np.vstack([eps, eps_bias])) == (1 if factorised else 50)
    assert_allclose(layer(tf.sparse.from_dense(x)), first, atol=1e-5)

    layer.remove_noise()
    assert_allclose(layer(x), x @ mu + mu_bias, atol=1e-5)
    reset, seen = tf.function(layer.reset_noise, autograph=False), [eps]
    for _ in range(2):
        reset()
        seen.append(layer.eps_kernel.numpy())
    assert len({noise[0, 0] for noise in seen}) == 3


@pytest.mark.parametrize(
    ("size", "window", "padding", "make"),
    [
        ((4, 6), 2, "SAME", layers.MaxUnpooling2D),
        ((5, 7), 3, "VALID", lambda: layers.MaxUnpooling2D(3, 2, "valid")),
        ((5, 7), 2, "SAME", lambda: layers.MaxUnpooling2DV2((8, 5, 7, 3))),
    ],
)
def test_unpooling_sums_values_at_their_positions(size, window, padding, make):
    x = normal(2, *size, 3)
    values, positions = tf.nn.max_pool_with_argmax(x, window, 2, padding)
    expected = np.zeros((2, x[0].size), "float32")
    np.add.at(expected, (np.arange(2).reshape(2, 1, 1, 1), positions), values)
    assert_allclose(make()(values, positions), expected.reshape(x.shape), atol=1e-6)
    assert_allclose(
        with_unknown_sizes(make(), values, positions), expected.reshape(x.shape), atol=1e-6
    )


@pytest.mark.parametrize("position", [-1, 4, 2**32])
def test_unpooling_never_writes_into_another_image(position):
    layer, values = layers.MaxUnpooling2D(), tf.ones((2, 1, 1, 1))
    positions = tf.reshape(tf.constant([position, 1], tf.int64), values.shape)
    for call in layer, lambda *inputs: with_unknown_sizes(layer, *inputs):
        with pytest.raises(CLEAR_ERROR, match="`mask`"):
            call(values, positions)
    compiled = tf.function(layer, jit_compile=True, autograph=False)
    assert np.isnan(compiled(values, positions)).all()


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize(("window", "stride"), [(2, 2), (3, 2), (3, 3), (2, 3), (3, 1)])
def test_unpooling_is_right_or_refuses_at_any_size(window, stride, padding):
    layer = layers.MaxUnpooling2D(window, stride, padding)
    for height, width in (9, 9), (10, 10), (11, 11), (9, 12):
        values, positions = tf.nn.max_pool_with_argmax(
            normal(2, height, width, 2), window, stride, padding
        )
        shape = layer.compute_output_shape(values.shape)
        if shape[2] != width:
            with pytest.raises(CLEAR_ERROR, match="MaxUnpooling2DV2"):
                layer(values, positions)
            continue
        expected = layers.MaxUnpooling2DV2(shape)(values, positions)
        assert_array_equal(layer(values, positions), expected)
        if padding == "SAME":  # There the size of the window does not matter.
            assert_array_equal(layers.MaxUnpooling2D(2, stride)(values, positions), expected)


def test_unpooling_of_an_odd_width_under_xla_and_from_an_old_config():
    layer, pooled = (
        layers.MaxUnpooling2D(),
        tf.nn.max_pool_with_argmax(normal(1, 5, 5, 1), 2, 2, "SAME"),
    )
    assert np.isnan(tf.function(layer, jit_compile=True, autograph=False)(*pooled)).all()
    config = layer.get_config()
    del config["check_width"]
    assert_array_equal(np.ravel(type(layer).from_config(config)(*pooled))[pooled[1]], pooled[0])


def test_unpooling_takes_unsigned_positions_but_none_that_a_float_may_have_rounded():
    layer, one = layers.MaxUnpooling2DV2((1, 1, 5000, 1)), tf.ones((1, 1, 1, 1))
    assert np.argmax(layer(one, np.full(one.shape, 4097, "uint32"))) == 4097
    for positions in one / 2, tf.cast(4097 * one, tf.float16):
        with pytest.raises(CLEAR_ERROR, match="`mask`"):
            layer(one, positions)


def test_unpooling_keeps_float_positions_exact_under_mixed_precision():
    layer = layers.MaxUnpooling2DV2((1, 1, 5000, 1), dtype="mixed_float16")
    assert np.argmax(layer(tf.ones((1, 1, 1, 1)), tf.fill((1, 1, 1, 1), 4097.0))) == 4097


def test_esn_takes_a_state_and_a_mask_together_and_runs_both_ways():
    layer, x, state = layers.ESN(3, connectivity=1), normal(2, 4, 5), tf.ones((2, 3))
    padded = keras.layers.Masking()(np.pad(x, [(0, 0), (0, 2), (0, 0)]))
    assert_allclose(layer(padded, initial_state=state), layer(x, initial_state=state), atol=1e-6)
    assert not np.allclose(layer(x, initial_state=state), layer(x))
    assert keras.layers.Bidirectional(layers.ESN(3))(x).shape == (2, 6)
    assert layers.ESN.from_config({**layer.get_config(), "time_major": False}).units == 3


@pytest.mark.parametrize(
    "layer", [layers.NoisyDense(2), layers.NetVLAD(2), layers.GroupNormalization(2)]
)
def test_weights_need_a_known_number_of_channels(layer):
    with pytest.raises(ValueError, match="known size"):
        layer(keras.Input((3, None)))
