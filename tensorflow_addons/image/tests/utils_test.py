import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons.image import utils
from tensorflow_addons.tests.support import CLEAR_ERROR

pytestmark = pytest.mark.keras_independent


def there_and_back(image):
    batch = utils.to_4D_image(image)
    assert batch.shape.rank == 4
    return batch, utils.from_4D_image(batch, utils.get_ndims(image))


of_any_rank = tf.function(there_and_back, input_signature=[tf.TensorSpec(None)], autograph=False)


@pytest.mark.parametrize("function", [there_and_back, of_any_rank], ids=["known", "unknown"])
@pytest.mark.parametrize(
    "shape, padded", [((2, 3), (1, 2, 3, 1)), ((2, 3, 4), (1, 2, 3, 4)), ((5, 2, 0, 4),) * 2]
)
def test_ranks_round_trip(function, shape, padded):
    image = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    batch, back = function(image)
    np.testing.assert_array_equal(batch, image.reshape(padded), strict=True)
    np.testing.assert_array_equal(back, image, strict=True)


def test_unwrap_paints_what_is_not_marked():
    wrapped = utils.wrap(np.full((1, 2, 3), 9, "uint8")).numpy()
    assert wrapped.tolist() == [[[9, 9, 9, 1]] * 2]
    wrapped[0, 1] = 0
    assert utils.unwrap(wrapped, [-4, 2.6, 300]).numpy().tolist() == [[[9, 9, 9], [0, 3, 255]]]
    assert utils.unwrap(wrapped, 7).numpy().tolist() == [[[9, 9, 9], [7, 7, 7]]]


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`image`.*rank", lambda: utils.to_4D_image(tf.zeros(3))),
        ("`image`.*rank", lambda: of_any_rank(tf.zeros([1] * 5))),
        ("`image`.*rank 4", lambda: utils.from_4D_image(tf.zeros([2, 2]), 2)),
        ("`image`.*reduced", lambda: utils.from_4D_image(tf.zeros([2] * 4), 3)),
        ("`ndims`.*5", lambda: utils.from_4D_image(tf.zeros([1] * 4), 5)),
        ("`image`.*rank", lambda: utils.wrap(tf.zeros([2, 2]))),
        ("`replace`", lambda: utils.unwrap(tf.zeros([2, 2, 4]), [1, 2])),
        ("`replace`", lambda: utils.unwrap(tf.zeros([2, 2, 4]), "grey")),
    ],
)
def test_bad_input_is_named(pattern, call):
    with pytest.raises(CLEAR_ERROR, match=pattern):
        call()
