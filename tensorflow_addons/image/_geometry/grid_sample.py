"""Sampling at a grid of normalised coordinates, as spatial transformers do."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._geometry import grid_sample_op, sampling
from tensorflow_addons.utils.types import TensorLike


@arguments.without_autograph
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
        grid: Points `(x, y)` or `(x, y, z)`, of shape `[batch, ..., 2 or 3]`. Each coordinate runs
            from -1 to 1 across the image.
        mode: "bilinear", "nearest" or, except for volumes, "bicubic".
        padding_mode: What lies beyond the image: "zeros", "border" or "reflection".
        align_corners: Whether -1 and 1 are the centres of the outermost pixels, not their edges.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, ..., channels]` and the dtype of `images`.
    """
    mode = arguments.one_of(mode, "mode", ("bilinear", "nearest", "bicubic"))
    padding_mode = arguments.one_of(padding_mode, "padding_mode", ("zeros", "border", "reflection"))
    align_corners = layer_checks.flag(align_corners, "align_corners")
    with tf.name_scope(name or "grid_sample"):
        given = checks.as_real_tensor(images, "images", booleans=False)
        dtype = _intensity.float_dtype(given.dtype)
        points = arguments.as_coordinates(grid, "grid", dtype)
        axes = _count_axes(given, points)
        if mode == "bicubic" and axes == 3:
            raise ValueError("`mode` cannot be 'bicubic' for `images` of rank 5.")
        pixels = checks.with_rank(tf.cast(given, dtype), axes + 2, "images")
        if points.shape.rank is None:
            points = checks.with_rank(points, axes + 2, "grid")
        message = f"`grid` must have shape [batch, ..., {axes}]"
        checks.require(points.shape.rank >= 2, f"{message}, got shape", points.shape)
        arguments.require_size(points, -1, [axes], message)
        batch = arguments.size(pixels, 0)
        arguments.require_size(points, 0, [batch], "`grid` must have the batch size of `images`")
        count = points.shape.num_elements()
        arguments.require_pixels(pixels, tf.size(points) if count is None else count, "images")
        output = grid_sample_op.GRID_SAMPLE(pixels, points, mode, padding_mode, align_corners)
        return _intensity.narrow(output, given.dtype)


@arguments.without_autograph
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
        maps = checks.with_rank(checks.as_real_tensor(theta, "theta", booleans=False), 3, "theta")
        maps = tf.cast(maps, arguments.coordinate_dtype(maps))
        sizes = checks.with_rank(checks.as_tensor(size, "size"), 1, "size")
        axes = sizes.shape.num_elements()
        axes = maps.shape.as_list()[1] if axes is None else axes
        if axes not in (2, 3):
            raise ValueError(f"`size` must hold 2 or 3 sizes, got shape {sizes.shape}.")
        sides = arguments.as_sides(sizes, axes, "size")
        message = f"`theta` must have shape [batch, {axes}, {axes + 1}] for this `size`"
        arguments.require_size(maps, 1, [axes], message)
        arguments.require_size(maps, 2, [axes + 1], message)
        batch = arguments.size(maps, 0)
        memory.require_fits([batch, *sides, axes], maps.dtype, "`size`")

        # A matrix product would be rounded to TF32 on a GPU.
        maps = tf.reshape(maps, [batch, *[1] * axes, axes, axes + 1])
        *columns, grid = tf.unstack(maps, axes + 1, axis=-1)
        for i, (side, column) in enumerate(zip(sides, columns[::-1], strict=True)):
            centres = _centres(side, align_corners, maps.dtype)
            grid += column * tf.reshape(centres, [side, *[1] * (axes - i)])
        grid.set_shape(arguments.known_sizes([batch, *sides, axes]))
        return grid


def _count_axes(images: tf.Tensor, grid: tf.Tensor) -> int:
    if images.shape.rank is None:
        return 3 if grid.shape.rank and grid.shape.as_list()[-1] == 3 else 2
    if images.shape.rank not in (4, 5):
        raise ValueError(f"`images` must have rank 4 or 5, got shape {images.shape}.")
    return images.shape.rank - 2


def _centres(side: checks.Size, align_corners: bool, dtype: tf.DType) -> tf.Tensor:
    """The normalised coordinates of the pixels along one axis."""
    count = sampling.as_number(side, dtype)
    doubled = 2 * tf.cast(tf.range(side), dtype) - (count - 1)
    return doubled / (tf.maximum(count - 1, 1) if align_corners else count)
