"""The ops behind `transform`, `rotate` and their relatives, and their gradients."""

import functools

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _output_sides, _ranks, _single_op
from tensorflow_addons.image._geometry import grid_sample_op, resampler_op, transform_py
from tensorflow_addons.image._geometry.transform_py import MOTIONS, Options
from tensorflow_addons.utils.types import TensorLike

_FILL_MODES = ("constant", "nearest", "reflect", "wrap", "wrap_unblended")


def move(
    motion: str,
    images: TensorLike,
    parameters: TensorLike,
    fill: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    output_shape: TensorLike | None = None,
) -> tf.Tensor:
    """Runs the public function called `motion`. `parameters` are its angles, shifts or the like."""
    names = MOTIONS[motion]
    is_plain = type(interpolation) is str and type(fill_mode) is str
    options = (_remembered_options if is_plain else _options)(motion, interpolation, fill_mode)
    with _single_op.scope(name or motion):
        pixels = checks.as_real_tensor(images, names.images, booleans=False)
        dtype = pixels.dtype
        amounts = _single_op.as_numbers(
            parameters, names.parameters, arguments.coordinate_dtype(pixels)
        )
        colour = _single_op.as_numbers(fill, names.fill, dtype)
        size = None
        if output_shape is not None:
            count, _, _, channels = _ranks.batch_shape(pixels.shape, names.images).as_list()
            size = _output_sides.as_size(output_shape, "output_shape", [count, channels], dtype)

        op = _bicubic if options.interpolation == "bicubic" else TRANSFORM
        output = _single_op.run(
            op, transform_py.check_known, pixels, amounts, size, colour, options
        )
        if size is not None and pixels.shape.rank is not None:
            shape, first = pixels.shape.as_list(), int(pixels.shape.rank == 4)
            shape[first : first + 2] = _output_sides.known_sides(size) or [None, None]
            output.set_shape(shape)
        return output


def _options(motion: str, interpolation: str, fill_mode: str) -> Options:
    interpolation = arguments.one_of(
        interpolation, "interpolation", ("nearest", "bilinear", "bicubic")
    )
    fill_mode = arguments.one_of(fill_mode, "fill_mode", _FILL_MODES)
    return Options(interpolation, fill_mode.removesuffix("_unblended"), motion, fill_mode == "wrap")


_remembered_options = functools.lru_cache(_options)


def _bicubic(
    images: tf.Tensor,
    parameters: tf.Tensor,
    size: tf.Tensor | None,
    fill: tf.Tensor,
    options: Options,
) -> tf.Tensor:
    if images.dtype in BICUBIC.dtypes:
        return BICUBIC(images, parameters, size, fill, options)
    dtype = _intensity.float_dtype(images.dtype)
    pixels, parameters, fill = (tf.cast(x, dtype) for x in (images, parameters, fill))
    return _intensity.narrow(BICUBIC(pixels, parameters, size, fill, options), images.dtype)


def _own_size() -> tf.Tensor:
    """Has the kernels keep the sides of their input."""
    return tf.constant([], tf.int32)


_remembered_own_size = functools.cache(_own_size)


def _size_to_return_to(op: tf.Operation) -> tf.Tensor | list[int]:
    """The sides of the op's input. A constant spares XLA a wait for the GPU."""
    images, size = op.inputs[0], op.inputs[2]
    if size.shape.is_fully_defined() and size.shape.num_elements() == 0:
        return _own_size()
    rank = _ranks.rank_of(images)
    first = tf.cast(tf.equal(rank, 4), tf.int32) if tf.is_tensor(rank) else int(rank == 4)
    if not tf.is_tensor(first) and images.shape[first : first + 2].is_fully_defined():
        return images.shape[first : first + 2].as_list()
    return tf.shape(images)[first : first + 2]


def _declare(
    name: str,
    op_type: str,
    library: Library,
    kernel: str,
    dtypes: tuple[tf.DType, ...],
    example: str,
) -> Op:
    """Makes an op whose wrapper in `library.ops` is `kernel`, and registers all its derivatives."""

    def native(
        images: tf.Tensor,
        parameters: tf.Tensor,
        size: tf.Tensor | None,
        fill: tf.Tensor,
        options: Options,
    ) -> tf.Tensor:
        if size is None:
            size = _remembered_own_size() if tf_private.executing_eagerly() else _own_size()
        return getattr(library.ops, kernel)(images, parameters, size, fill, *options)

    def transpose(
        op: tf.Operation, upstream: tf.Tensor, wrapper: str, *fill: tf.Tensor
    ) -> tf.Tensor:
        options = map(op.get_attr, Options._fields)
        size = _size_to_return_to(op)
        result = getattr(library.ops, wrapper)(upstream, op.inputs[1], size, *fill, *options)
        result.set_shape(op.inputs[0].shape)
        return result

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        return [transpose(op, upstream, f"{kernel}_grad"), None, None, None]

    @tf.RegisterGradient(f"{op_type}Grad")
    def second_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        # Without its fill a transform is linear in the image, and each op is the other's transpose.
        return [transpose(op, upstream, kernel, tf.zeros([], upstream.dtype)), None, None]

    return Op(
        name=name,
        op_type=op_type,
        library=library,
        native=native,
        python=transform_py.transform,
        dtypes=dtypes,
        example=lambda: (
            resampler_op.example_images(),
            tf.constant([0.3, -1.1]),
            None,
            tf.constant(0.5),
            Options(example, "constant", "rotate", True),
        ),
        cuda=True,
        size_arguments=[2],
    )


TRANSFORM = _declare(
    "image.transform",
    "Addons>ProjectiveTransform",
    resampler_op.LIBRARY,
    "addons_projective_transform",
    resampler_op.PIXEL_DTYPES,
    example="bilinear",
)
BICUBIC = _declare(
    "image.transform[bicubic]",
    "Addons>BicubicTransform",
    grid_sample_op.LIBRARY,
    "addons_bicubic_transform",
    (tf.float32, tf.float64, tf.uint8),
    example="bicubic",
)
