"""What benchmark.py times: our kernels' calls, and the same work in PyTorch."""

import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
import torchvision
from torch.nn import functional

from tools.benchmarking.workload import gaussian_noise
from tools.benchmarking.workloads.sampling import jittered_grid


@dataclasses.dataclass(frozen=True)
class Workload:
    """`calls` holds each op's inputs. PyTorch differentiates by its first `trained` inputs."""

    calls: Mapping[str, Sequence[object]]
    attributes: Mapping[str, object]
    peer: Callable = torch.clone
    peer_inputs: Sequence[np.ndarray] = ()
    trained: int = 0
    dtype: str = "float32"


def _planes(images: np.ndarray) -> np.ndarray:
    """With the channels first, as PyTorch takes them."""
    return np.ascontiguousarray(np.moveaxis(images, -1, 1))


def _activation(op: str, dtype: str) -> Workload:
    x = gaussian_noise((64, 1024, 1024))
    bounds = {"lower": -0.5, "upper": 0.5, "float64_bounds": (), "approximate": False}
    peer = getattr(functional, op.lower())
    return Workload({op: [x], f"{op}Grad": [x, x]}, bounds, peer, [x], 1, dtype)


def _hsv() -> Workload:
    images = gaussian_noise((32, 512, 512, 3))
    calls = {"AdjustHsvInYiq": [images, 0.3, 0.8, 1.1]}
    return Workload(calls, {}, torch.matmul, [images, gaussian_noise((3, 3))])


def _distance(zeros: float) -> Workload:
    masks = np.random.default_rng(0).random((16, 512, 512, 1)) > zeros
    return Workload({"EuclideanDistanceTransform": [masks]}, {})


def _resampler(shape: tuple[int, ...], trained: int, spread: float = 1) -> Workload:
    images, (batch, side, _, _) = gaussian_noise(shape), shape
    pixels = np.indices((side, side)).T + 3 * gaussian_noise((batch, side, side, 2), seed=2)
    points = np.ascontiguousarray(pixels * spread)
    calls = {"Resampler": [images, points]}
    if trained:
        calls["ResamplerGrad"] = [images, points, images]
    peer = partial(functional.grid_sample, align_corners=True)
    return Workload(calls, {}, peer, [_planes(images), points * 2 / (side - 1) - 1], trained)


def _grid_sample(shape: tuple[int, ...], mode: str, gradients: Sequence[str] = ()) -> Workload:
    images, grid = gaussian_noise(shape), jittered_grid(shape)
    calls = {"GridSample": [images, grid]}
    calls |= {f"GridSampleGrad{input}": [images, grid, images] for input in gradients}
    options = {"mode": mode, "padding_mode": "zeros", "align_corners": False}
    peer = partial(functional.grid_sample, **options)
    return Workload(calls, options, peer, [_planes(images), grid], len(gradients))


def _rotate() -> Workload:
    images, cos, sin = gaussian_noise((32, 512, 512, 3)), np.cos(0.3), np.sin(0.3)
    transform = [cos, -sin, 256 * (1 - cos + sin), sin, cos, 256 * (1 - cos - sin), 0, 0]

    def peer(planes: torch.Tensor, matrices: torch.Tensor) -> torch.Tensor:
        grid = functional.affine_grid(matrices, planes.shape, align_corners=True)
        return functional.grid_sample(planes, grid, align_corners=True)

    return Workload(
        {"ProjectiveTransform": [images, [transform], [512, 512], [0]]},
        {
            "interpolation": "bilinear",
            "fill_mode": "constant",
            "motion": "transform",
            "blend_seam": True,
        },
        peer,
        [_planes(images), np.tile([[cos, -sin, 0], [sin, cos, 0]], (32, 1, 1))],
    )


def _crops(shape: tuple[int, ...], count: int, side: int) -> Workload:
    random, images = np.random.default_rng(0), gaussian_noise(shape)
    starts, extents = random.uniform(0, 0.6, (count, 2)), random.uniform(0, 0.4, (count, 2))
    boxes, owners = np.hstack([starts, starts + extents]), random.integers(shape[0], size=count)
    upstream = gaussian_noise((count, side, side, shape[3]))
    calls: dict[str, list[object]] = {
        "CropAndResize": [images, boxes, owners, [side, side], 0],
        "CropAndResizeGradImage": [shape, boxes, owners, upstream],
    }
    peer = partial(torchvision.ops.roi_align, output_size=side, sampling_ratio=1, aligned=True)
    regions = np.column_stack([owners, boxes * shape[1]])
    return Workload(calls, {"method": "bilinear"}, peer, [_planes(images), regions], 1)


def _correlation(channels: int, reach: int, step: int) -> Workload:
    a, b = (gaussian_noise((8, 48, 64, channels), seed) for seed in (0, 1))
    corners = list(itertools.product(range(0, 2 * reach + 1, step), repeat=2))

    def peer(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        b = functional.pad(b, (0, 0, *[reach] * 4))
        return torch.stack([(a * b[:, y : y + 48, x : x + 64]).mean(3) for y, x in corners], 1)

    upstream = gaussian_noise((8, len(corners), 48, 64))
    settings = {"kernel_size": 1, "max_displacement": reach, "stride_1": 1, "stride_2": step}
    calls = {"CorrelationCost": [a, b], "CorrelationCostGrad": [a, b, upstream]}
    return Workload(calls, {**settings, "pad": reach, "data_format": "NHWC"}, peer, [a, b], 2)


def _bags(trained: int, skewed: bool = False) -> Workload:
    random, shape, rows = np.random.default_rng(0), (16384, 32), 1_000_000
    ids = random.zipf(1.2, shape) % rows if skewed else random.integers(rows, size=shape)
    table, weights = gaussian_noise((rows, 64)), gaussian_noise(shape)
    upstream = gaussian_noise((shape[0], 64))
    calls: dict[str, list[object]] = {"EmbeddingBag": [ids, table, weights]}
    if trained:
        calls["EmbeddingBagSparseGrad"] = [ids, rows, weights, upstream]
        calls["EmbeddingBagWeightsGrad"] = [ids, table, upstream]

    def peer(table: torch.Tensor, weights: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        return functional.embedding_bag(ids, table, mode="sum", per_sample_weights=weights)

    return Workload(
        calls, {"combiner": "SUM", "padded": False}, peer, [table, weights, ids], trained
    )


def _gaussian(taps: int) -> Workload:
    images, weights = gaussian_noise((32, 512, 512, 3)), np.full(taps, 1 / taps)

    def peer(planes: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        padded, weights = functional.pad(planes, [taps // 2] * 4, "reflect"), weights.expand(3, -1)
        down = functional.conv2d(padded, weights.reshape(3, 1, -1, 1), groups=3)
        return functional.conv2d(down, weights.reshape(3, 1, 1, -1), groups=3)

    calls = {"SeparableFilter": [images, weights, weights, 0]}
    return Workload(calls, {"padding": "REFLECT"}, peer, [_planes(images), weights])


def _median(side: int) -> Workload:
    images = gaussian_noise((4, 512, 512, 3))

    def peer(planes: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(planes, [side // 2] * 4, "reflect")
        return padded.unfold(2, side, 1).unfold(3, side, 1).flatten(4).median(4).values

    attributes = {"filter_shape": (side, side), "padding": "REFLECT"}
    return Workload({"MedianFilter": [images, 0]}, attributes, peer, [_planes(images)])


def _crf(decode: bool) -> Workload:
    scores, transitions = gaussian_noise((64, 128, 32)), gaussian_noise((32, 32))
    inputs = [scores, np.full(64, 128), transitions]

    def peer(scores: torch.Tensor, transitions: torch.Tensor) -> torch.Tensor:
        reduce = (lambda x: x.max(1).values) if decode else (lambda x: x.logsumexp(1))
        alphas = scores[:, 0]
        for step in scores.unbind(1)[1:]:
            alphas = reduce(alphas[:, :, None] + transitions) + step
        return reduce(alphas)

    calls = {"CrfLogNorm": inputs, "CrfLogNormGrad": [*inputs, np.ones(64)]}
    calls = {"CrfDecode": inputs} if decode else calls
    return Workload(calls, {}, peer, [scores, transitions], 0 if decode else 2)


def _deformable_columns() -> Workload:
    images, mask = gaussian_noise((16, 64, 64, 64)), gaussian_noise((16, 64, 64, 1, 3, 3))
    inputs = [images, 2 * gaussian_noise((*mask.shape, 2)), mask]
    backward = [*inputs, gaussian_noise((16, 64, 64, 3, 3, 64))]
    calls = {"DeformableColumns": inputs}
    calls |= {f"DeformableColumnsGrad{name}": backward for name in ("Images", "Offsets")}
    options = {"strides": (1, 1), "dilations": (1, 1), "padding": (1, 1), "same_padding": False}
    planes = [_planes(x.reshape(16, 64, 64, -1)) for x in inputs]

    # One filter keeps torchvision's matrix products, which it cannot leave out, small.
    def peer(
        x: torch.Tensor, by: torch.Tensor, mask: torch.Tensor, w: torch.Tensor
    ) -> torch.Tensor:
        return torchvision.ops.deform_conv2d(x, by, w, padding=1, mask=mask)

    return Workload(calls, options, peer, [*planes, gaussian_noise((1, 64, 3, 3))], 3)


def _transducer() -> Workload:
    """The peer is only the softmax, which any transducer loss has to compute."""
    logits = gaussian_noise((8, 200, 51, 1024))
    inputs = [logits, np.ones((8, 50)), np.full(8, 200), np.full(8, 50)]
    calls = {"RnntLoss": inputs, "RnntLossGrad": [*inputs, np.ones((8, 200, 51, 4)), np.ones(8)]}
    return Workload(calls, {"blank": 0}, partial(functional.log_softmax, dim=3), [logits], 1)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "softshrink_train": partial(_activation, "Softshrink", "float32"),
    "mish_train": partial(_activation, "Mish", "float32"),
    "mish_train_half": partial(_activation, "Mish", "float16"),
    "gelu_train_bfloat16": partial(_activation, "Gelu", "bfloat16"),
    "adjust_hsv_in_yiq": _hsv,
    "euclidean_dist_transform": partial(_distance, 0.01),
    "gaussian_filter2d_7": partial(_gaussian, 7),
    "median_filter2d_3": partial(_median, 3),
    "median_filter2d_5": partial(_median, 5),
    "median_filter2d_9": partial(_median, 9),
    "rotate": _rotate,
    "resampler_rgb": partial(_resampler, (32, 512, 512, 3), 0),
    "resampler_rgb_train": partial(_resampler, (32, 512, 512, 3), 2),
    "resampler_train": partial(_resampler, (32, 64, 64, 64), 2),
    "resampler_zoomed_train": partial(_resampler, (32, 512, 512, 3), 2, spread=0.02),
    "grid_sample_bicubic": partial(_grid_sample, (16, 512, 512, 3), "bicubic"),
    "grid_sample_train": partial(_grid_sample, (32, 64, 64, 64), "bilinear", ["Images", "Grid"]),
    "grid_sample_3d_train": partial(
        _grid_sample, (2, 128, 128, 128, 1), "bilinear", ["Images", "Grid"]
    ),
    "crop_and_resize_train": partial(_crops, (2, 100, 100, 256), 1024, 14),
    "crop_and_resize_rgb_train": partial(_crops, (8, 512, 512, 3), 64, 128),
    "correlation_cost_train": partial(_correlation, 96, 4, 1),
    "correlation_cost_far_train": partial(_correlation, 256, 20, 2),
    "embedding_bag": partial(_bags, 0),
    "embedding_bag_train": partial(_bags, 2),
    "embedding_bag_skewed_train": partial(_bags, 2, skewed=True),
    "crf_log_norm_train": partial(_crf, False),
    "deformable_columns_train": _deformable_columns,
    "rnnt_loss_train": _transducer,
    "crf_decode": partial(_crf, True),
}
