"""Seeds give fresh and repeatable draws wherever the draw runs."""

import gc

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.ops import seeds

pytestmark = pytest.mark.keras_independent

MODES = {
    "eager": lambda f: f,
    "graph": lambda f: tf.function(f, autograph=False),
    "xla": lambda f: tf.function(f, autograph=False, jit_compile=True),
}


@pytest.fixture(autouse=True)
def forget_seed():
    yield
    tf.random.set_seed(None)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("global_seed", "seed"), [(1, None), (1, 3)])
def test_draws_are_fresh_apart_and_repeatable(mode, global_seed, seed):
    def sites(flag):
        def draw():
            return seeds.uniform([2], seed=seed)

        branches = [tf.cond(flag, draw, lambda: tf.zeros(2)) for _ in range(2)]
        looped = tf.map_fn(lambda _: draw(), tf.zeros(2), parallel_iterations=1)
        return tf.concat([[draw(), draw(), *branches], looped], 0)

    def run():
        tf.random.set_seed(global_seed)
        step = MODES[mode](sites)
        first = step(tf.constant(True))
        gc.collect(0)
        return np.stack([first, step(tf.constant(True))])

    drawn = run()
    assert len(np.unique(drawn)) == drawn.size
    np.testing.assert_array_equal(run(), drawn)


def test_draws_in_a_dataset():
    def run():
        tf.random.set_seed(1)
        data = tf.data.Dataset.range(3).map(lambda _: [seeds.uniform([], seed=3) for _ in "ab"])
        return np.array(list(data.as_numpy_iterator()))

    drawn = run()
    assert len(np.unique(drawn)) == 6
    np.testing.assert_array_equal(run(), drawn)


@pytest.mark.parametrize("mode", ["eager", "graph"])
def test_a_lone_draw_is_that_of_tensorflow(mode):
    def run(draw):
        tf.random.set_seed(1)
        return MODES[mode](lambda: draw([3], seed=3))()

    np.testing.assert_array_equal(run(seeds.normal), run(tf.random.normal))


@pytest.mark.parametrize("mode", MODES)
def test_a_pair_is_stateless(mode):
    def draw(pair):
        given = pair, [1, 2], (pair[0], pair[1]), seeds.fold(pair, 1)
        ids = [seeds.categorical(tf.zeros((1, 99)), 4, seed=each) for each in given]
        values = [seeds.uniform([3], seed=each) for each in given]
        return values, ids, tf.random.stateless_uniform([3], [1, 2])

    values, ids, wanted = MODES[mode](draw)(tf.constant([1, 2]))
    np.testing.assert_array_equal(values[:3], [wanted] * 3)
    np.testing.assert_array_equal(ids[0], ids[1])
    assert not np.allclose(values[3], values[0])
    assert not np.array_equal(ids[3], ids[0])


@pytest.mark.parametrize("seed", ["1", 1.5, True, [1], (1, 2, 3), [1, None], [[1, 2], 3]])
def test_other_seeds_are_named(seed):
    with pytest.raises(TypeError, match="`seed`"):
        seeds.uniform([1], seed=seed)


def test_a_compiled_function_that_has_drawn_can_be_saved(tmp_path):
    module = tf.Module()
    module.draw = tf.function(lambda: seeds.uniform([2], seed=3), jit_compile=True)
    module.draw()
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert not np.array_equal(loaded.draw(), loaded.draw())
