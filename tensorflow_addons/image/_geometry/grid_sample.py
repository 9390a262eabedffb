"""Sampling at a grid of normalised coordinates, as spatial transformers do."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _output_sides, _shapes, _single_op
from tensorflow_addons.image._geometry import grid_sample_op, grid_sample_py, sampling
from tensorflow_addons.image._select import rounded
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def grid_sample(
    images: TensorLike,
    grid: TensorLike,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
    name: str | None = None,
) -> tf.Tensor:
    """Samples images or volumes at a grid, as PyTorch does; differentiable in both.

    >>> row = tf.reshape([1.0, 3.0], [1, 1, 2, 1])
    >>> grid = [[[[-0.5, 0.0], [0.0, 0.0], [1.0, 0.0]]]]
    >>> print(tfa.image.grid_sample(row, grid).numpy().ravel())
    [1.  2.  1.5]

    Args:
        images: Of shape `[batch, height, width, channels]`, or with a depth before the height.
            A boolean mask is true where its interpolated value exceeds one half.
        grid: Points `(x, y)` or `(x, y, z)`, of shape `[batch, ..., 2 or 3]`. Each coordinate runs
            from -1 to 1 across the image. A grid whose batch is 1 serves all the images.
        mode: "bilinear", "nearest" or "bicubic".
        padding_mode: What lies beyond the image: "zeros", "border" or "reflection".
        align_corners: Whether -1 and 1 are the centres of the outermost pixels, not their edges.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, ..., channels]` and the dtype of `images`.
    """
    mode = arguments.one_of(mode, "mode", ("bilinear", "nearest", "bicubic"))
    padding_mode = arguments.one_of(padding_mode, "padding_mode", ("zeros", "border", "reflection"))
    align_corners = layer_checks.flag(align_corners, "align_corners")
    with _single_op.scope(name or "grid_sample"):
        given = checks.as_real_tensor(images, "images")
        dtype = _intensity.float_dtype(given.dtype)
        pixels, points = tf.cast(given, dtype), _single_op.as_numbers(grid, "grid", dtype)

        def check(*_: object) -> None:
            grid_sample_py.check_shapes(pixels.shape, points.shape)

        options = mode, padding_mode, align_corners
        output = _single_op.run(grid_sample_op.GRID_SAMPLE, check, pixels, points, *options)
        return _intensity.narrow(output, given.dtype)


@accepts_keras_tensors
def affine_grid(
    theta: TensorLike, size: TensorLike, align_corners: bool = False, name: str | None = None
) -> tf.Tensor:
    """The grid at which `grid_sample` applies affine maps; differentiable in `theta`.

    >>> zoom = [[[0.5, 0.0, 0.0], [0.0, 0.5, 0.0]]]
    >>> print(tfa.image.affine_grid(zoom, (1, 2)).numpy().tolist())
    [[[[-0.25, 0.0], [0.25, 0.0]]]]

    Args:
        theta: Maps from the output's `(x, y, 1)` to the input's `(x, y)`, of shape `[batch, 2, 3]`;
            for volumes `[batch, 3, 4]`.
        size: The output's `(height, width)` or `(depth, height, width)`.
        align_corners: As in `grid_sample`, which should get the same.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, *size, 2 or 3]`: float64 if `theta` is, and otherwise float32.
    """
    align_corners = layer_checks.flag(align_corners, "align_corners")
    with tf.name_scope(name or "affine_grid"):
        maps = tensors.as_real(theta, "theta", 3)
        maps = tf.cast(maps, arguments.coordinate_dtype(maps))
        sizes = _output_sides.as_size(size, "size", maps.shape.as_list()[:2], maps.dtype)
        axes = sizes.shape.num_elements()
        axes = maps.shape.as_list()[1] if axes is None else axes
        if axes not in (2, 3):
            raise ValueError(f"`size` must hold 2 or 3 sizes, got shape {sizes.shape}.")
        sides = _output_sides.as_sides(sizes, axes, "size")
        message = f"`theta` must have shape [batch, {axes}, {axes + 1}] for this `size`"
        _shapes.require_size(maps, 1, [axes], message)
        _shapes.require_size(maps, 2, [axes + 1], message)
        batch = _shapes.size(maps, 0)
        memory.require_fits([batch, *sides, axes], maps.dtype, "`size`")

        maps = _shapes.cut_to(_shapes.cut_to(maps, 1, axes), 2, axes + 1)
        # A matrix product would be rounded to TF32 on a GPU.
        maps = tf.reshape(maps, [batch, *[1] * axes, axes, axes + 1])
        *columns, grid = tf.unstack(maps, axes + 1, axis=-1)
        for i, (side, column) in enumerate(zip(sides, columns[::-1], strict=True)):
            centres = _centres(side, align_corners, maps.dtype)
            grid += rounded(column * tf.reshape(centres, [side, *[1] * (axes - i)]))
        grid.set_shape(_shapes.known_sizes([batch, *sides, axes]))
        return grid


def _centres(side: checks.Size, align_corners: bool, dtype: tf.DType) -> tf.Tensor:
    """The normalised coordinates of the pixels along one axis."""
    count = sampling.as_number(side, dtype)
    doubled = 2 * tf.cast(tf.range(side), dtype) - (count - 1)
    span = tf.maximum(count - 1, 1) if align_corners else count
    # A compiler would multiply by the reciprocal of a constant, and so move points off their ties.
    return doubled / tf.where(doubled < count, span, doubled)
