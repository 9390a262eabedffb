"""One call is one op. Each TensorFlow op around a kernel costs about as much as a small photo."""

import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops import dispatch
from tensorflow_addons.layers._embedding_bag_op import embedding_bag
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
image, text = tfa.image, tfa.text


def spec(*shape, dtype=tf.float32):
    return tf.TensorSpec(shape, dtype)


def ints(*shape):
    return spec(*shape, dtype=tf.int32)


PHOTO, BATCH, MASK = spec(8, 9, 3, dtype=tf.uint8), spec(2, 8, 9, 3), spec(8, 9, dtype=tf.uint8)
FLOW, POINTS, CRF = spec(2, 8, 9, 2), spec(2, 5, 2), [spec(2, 4, 3), spec(3, 3), ints(2)]
VOLUMES = spec(2, 3, 8, 9, 1)
# A function, its inputs, and its ops other than constants: with known sizes, and with unknown ones.
CALLS = {
    **{
        name: (getattr(tfa.activations, name), [BATCH], 1, 1)
        for name in ("gelu", "hardshrink", "lisht", "mish", "softshrink", "tanhshrink")
    },
    "rotate": (lambda x: image.rotate(x, 0.3, "bilinear"), [PHOTO], 1, 1),
    "rotate by a tensor": (image.rotate, [BATCH, spec(2)], 1, 1),
    "bicubic rotate": (lambda x: image.rotate(x, 0.3, "bicubic"), [PHOTO], 1, 1),
    "translate": (lambda x: image.translate(x, [1, 2]), [PHOTO], 1, 1),
    "translate_xy": (lambda x: image.translate_xy(x, [1, 2], 0), [PHOTO], 1, 1),
    "shear_x": (lambda x, level: image.shear_x(x, level, 0), [PHOTO, spec()], 1, 1),
    "shear_y": (lambda x: image.shear_y(x, 0.2, [1, 2, 3]), [PHOTO], 1, 1),
    "transform": (image.transform, [PHOTO, spec(8)], 1, 1),
    "gaussian_filter2d": (lambda x, s: image.gaussian_filter2d(x, 5, s), [PHOTO, spec()], 1, 1),
    "mean_filter2d": (image.mean_filter2d, [PHOTO], 1, 1),
    "median_filter2d": (image.median_filter2d, [MASK], 1, 1),
    "dilation": (lambda x: image.dilation(x, 3), [PHOTO], 1, 1),
    "opening": (lambda x: image.opening(x, [[0, 1], [1, 1]]), [MASK], 1, 1),
    "equalize": (image.equalize, [PHOTO], 1, 1),
    "sharpness": (image.sharpness, [PHOTO, spec()], 1, 1),
    "blend": (image.blend, [PHOTO, PHOTO, spec()], 1, 1),
    "cutout": (lambda x: image.cutout(x, 2, (3, 3)), [BATCH], 1, 1),
    "random_cutout": (lambda x: image.random_cutout(x, 2), [BATCH], 2, 5),
    "adjust_hsv_in_yiq": (image.adjust_hsv_in_yiq, [PHOTO, spec()], 1, 1),
    "random_hsv_in_yiq": (lambda x: image.random_hsv_in_yiq(x, 0.1, 0.5), [PHOTO], 2, 2),
    "clahe": (image.clahe, [PHOTO], 1, 1),
    "connected_components": (image.connected_components, [MASK], 1, 1),
    "euclidean_dist_transform": (image.euclidean_dist_transform, [MASK], 1, 1),
    "distances in a volume": (
        lambda x, s: image.euclidean_dist_transform(x, spacing=s),
        [VOLUMES, spec(2, 3)],
        1,
        1,
    ),
    "remove_small_components": (lambda x: image.remove_small_components(x, 3), [MASK], 1, 1),
    "largest_component": (image.largest_component, [MASK], 1, 1),
    # Two kernels each, between reshapes.
    "gaussian_filter3d": (lambda x: image.gaussian_filter3d(x, 3, (1, 2, 2)), [VOLUMES], 5, 16),
    "resize_volumes": (lambda x: image.resize_volumes(x, (4, 4, 4)), [VOLUMES], 5, 93),
    "resampler": (image.resampler, [BATCH, POINTS], 1, 1),
    "interpolate_bilinear": (image.interpolate_bilinear, [BATCH, POINTS], 1, 1),
    "dense_image_warp": (image.dense_image_warp, [BATCH, FLOW], 1, 1),
    "grid_sample": (image.grid_sample, [BATCH, FLOW], 1, 1),
    "crop_and_resize": (
        lambda *args: image.crop_and_resize(*args, (4, 4)),
        [BATCH, spec(5, 4), ints(5)],
        1,
        1,
    ),
    "roi_align": (lambda *args: image.roi_align(*args, 4, 0.1), [BATCH, spec(5, 4), ints(5)], 1, 1),
    "rotated_iou": (image.rotated_iou, [spec(3, 5), spec(2, 4, 5)], 1, 1),
    "rotated_non_max_suppression": (
        lambda *args: image.rotated_non_max_suppression(*args, 3),
        [spec(2, 4, 5), spec(2, 4)],
        1,
        1,
    ),
    # With unknown sizes TensorFlow multiplies the columns, and must plan their bands too.
    "deform_conv2d": (image.deform_conv2d, [BATCH, FLOW, spec(1, 1, 3, 4)], 3, 201),
    "CorrelationCost": (
        lambda a, b: tfa.layers.CorrelationCost(1, 1, 1, 1, 1, "channels_last").call([a, b]),
        [BATCH, BATCH],
        1,
        1,
    ),
    "EmbeddingBag": (
        lambda *args: embedding_bag(*args, None, "SUM"),
        [spec(5, 3), ints(2, 4)],
        1,
        3,
    ),
    "linear_sum_assignment": (tfa.losses.linear_sum_assignment, [spec(2, 3, 4)], 1, 5),
    "assignment with counts": (
        tfa.losses.linear_sum_assignment,
        [spec(2, 3, 4), ints(2), ints(2)],
        1,
        1,
    ),
    "soft_dtw": (tfa.losses.soft_dtw, [POINTS, POINTS], 1, 1),
    "soft_dtw with lengths": (
        tfa.losses.soft_dtw,
        [POINTS, POINTS, ints(2), ints(2), spec()],
        1,
        1,
    ),
    # These kernels take int64, so each input of int32 is a cast.
    "rnnt_loss": (tfa.losses.rnnt_loss, [spec(2, 4, 3, 5), ints(2, 2), ints(2), ints(2)], 4, 4),
    "crf_decode": (text.crf_decode, CRF, 2, 2),
    "crf_decode_top_k": (lambda *args: text.crf_decode_top_k(*args, 2), CRF, 2, 2),
    "crf_marginals": (text.crf_marginals, CRF, 2, 2),
    "crf_log_norm": (lambda x, t, n: text.crf_log_norm(x, n, t), CRF, 2, 2),
    "crf_log_likelihood": (
        lambda x, t, n, y: text.crf_log_likelihood(x, y, n, t)[0],
        [*CRF, ints(2, 4)],
        3,
        3,
    ),
    "gather_tree": (tfa.seq2seq.gather_tree, [ints(3, 2, 2), ints(3, 2, 2), ints(2), ints()], 1, 1),
    "parse_time": (lambda x: text.parse_time(x, "%H", "SECOND"), [spec(2, dtype=tf.string)], 1, 1),
    "skip_gram_sample": (text.skip_gram_sample, [ints(7)], 1, 1),
}


def ops_of(function, specs, has_sizes):
    specs = [x if has_sizes else spec(*[None] * x.shape.rank, dtype=x.dtype) for x in specs]
    with support.only("native"):
        graph = tf.function(function, autograph=False).get_concrete_function(*specs).graph
    free = {*(x.op for x in (*graph.inputs, *graph.outputs))}
    return [
        op.type
        for op in graph.get_operations()
        if op not in free and op.type not in ("Const", "NoOp")
    ]


@pytest.mark.parametrize("function, specs, known, unknown", CALLS.values(), ids=CALLS)
def test_count(function, specs, known, unknown):
    found = [ops_of(function, specs, has_sizes) for has_sizes in (True, False)]
    assert list(map(len, found)) == [known, unknown], found


def test_every_kernel_is_counted():
    with support.recording() as calls:
        for function, specs, *_ in CALLS.values():
            ops_of(function, specs, True)
    assert {name for name, _ in calls} == set(dispatch.OPS)
