"""Changes of hue, saturation and value in the YIQ colour space."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._color import hsv_in_yiq_op
from tensorflow_addons.utils.types import TensorLike

__all__ = ["adjust_hsv_in_yiq", "random_hsv_in_yiq"]


@accepts_keras_tensors
def adjust_hsv_in_yiq(
    image: TensorLike,
    delta_hue: TensorLike = 0,
    scale_saturation: TensorLike = 1,
    scale_value: TensorLike = 1,
    name: str | None = None,
) -> tf.Tensor:
    """Turns the hue and scales the saturation and value of RGB images, in YIQ.

    The change is linear, so floats may have any range, and are not clipped. The three adjustments
    are scalars that are read as float32; tensors get gradients.

    >>> red = tf.constant([[[200, 0, 0]]], tf.uint8)
    >>> print(tfa.image.adjust_hsv_in_yiq(red, scale_saturation=0).numpy())
    [[[60 60 60]]]

    Args:
        image: Of rank 3 or more, with red, green and blue on the last axis.
        delta_hue: The angle in radians by which to turn the chroma (I, Q).
        scale_saturation: The factor for the chroma.
        scale_value: The factor for the whole colour.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`. Integers are rounded and saturate.
    """
    with tf.name_scope(name or "adjust_hsv_in_yiq"):
        pixels = _as_rgb(image)
        adjustments = (
            _intensity.as_scalar(delta_hue, "delta_hue", tf.float32),
            _intensity.as_scalar(scale_saturation, "scale_saturation", tf.float32),
            _intensity.as_scalar(scale_value, "scale_value", tf.float32),
        )
        return hsv_in_yiq_op.OP(pixels, *adjustments)


@accepts_keras_tensors
def random_hsv_in_yiq(
    image: TensorLike,
    max_delta_hue: TensorLike = 0,
    lower_saturation: TensorLike = 1,
    upper_saturation: TensorLike = 1,
    lower_value: TensorLike = 1,
    upper_value: TensorLike = 1,
    seed: int | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """Calls `adjust_hsv_in_yiq` with three independent uniform draws, which a batch shares.

    Args:
        image: Of rank 3 or more, with red, green and blue on the last axis.
        max_delta_hue: The hue turns by at most this many radians, either way.
        lower_saturation: The least factor for the saturation, zero or more.
        upper_saturation: The greatest factor for the saturation.
        lower_value: The least factor for the value, zero or more.
        upper_value: The greatest factor for the value.
        seed: The op-level seed; see `tf.random.set_seed`.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "random_hsv_in_yiq"):
        turn = _as_non_negative(max_delta_hue, "max_delta_hue")
        saturation = _as_interval(lower_saturation, upper_saturation, "saturation")
        value = _as_interval(lower_value, upper_value, "value")
        lower, upper = (
            tf.stack(ends) for ends in zip((-turn, turn), saturation, value, strict=True)
        )
        # One op, because three with the same seed would draw the same number.
        draws = lower + (upper - lower) * tf.random.uniform([3], seed=seed)
        return hsv_in_yiq_op.OP(_as_rgb(image), *tf.unstack(draws))


def _as_rgb(image: TensorLike) -> tf.Tensor:
    pixels = checks.as_real_tensor(image, "image")
    message = "`image` must have rank 3 or more and 3 channels, got shape"
    if pixels.shape.rank is not None and (
        pixels.shape.rank < 3 or checks.known_size(pixels, -1) is not None
    ):
        checks.require(
            pixels.shape.rank >= 3 and checks.known_size(pixels, -1) == 3, message, pixels.shape
        )
    else:
        shape = tf.shape(pixels)
        checks.require(
            (tf.size(shape) >= 3) & tf.reduce_all(tf.equal(shape[-1:], 3)), message, shape
        )
    return pixels


def _as_non_negative(value: TensorLike, name: str) -> tf.Tensor:
    scalar = _intensity.as_scalar(value, name, tf.float32)
    checks.require(scalar >= 0, f"`{name}` must be zero or more, got", scalar)
    return scalar


def _as_interval(lower: TensorLike, upper: TensorLike, name: str) -> tuple[tf.Tensor, tf.Tensor]:
    least = _as_non_negative(lower, f"lower_{name}")
    most = _intensity.as_scalar(upper, f"upper_{name}", tf.float32)
    checks.require(
        least <= most, f"`lower_{name}` must not exceed `upper_{name}`; got", least, most
    )
    return least, most
