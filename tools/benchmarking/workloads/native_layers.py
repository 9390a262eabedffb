"""The layers with native kernels: cost volumes and embedding bags."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    tf,
    tfa,
    torch,
    workload,
)


def _add_correlation(name: str, depths: tuple[int, int], reach: int, step: int) -> None:
    corners = list(itertools.product(range(0, 2 * reach + 1, step), repeat=2))

    def products(a: Any, padded: Any) -> Iterator[Any]:
        _, height, width, _ = a.shape
        return (a * padded[:, y : y + height, x : x + width] for y, x in corners)

    def torch_costs(a: Any, b: Any) -> Any:
        padded = torch.nn.functional.pad(b, (0, 0, *[reach] * 4))
        return torch.stack([product.mean(3) for product in products(a, padded)], 3)

    def xla_costs(a: Any, b: Any) -> Any:
        padded = tf.pad(b, [(0, 0), (reach, reach), (reach, reach), (0, 0)])
        return tf.stack([tf.reduce_mean(product, 3) for product in products(a, padded)], 3)

    @workload(name, headline=name == "correlation_cost_train")
    def contenders(size: Size) -> dict[str, Contender]:
        shape = size.shape((4, 48, 64, depths[0]), (3, 45, 61, depths[1]), grow=1)
        maps = gaussian_noise(shape), gaussian_noise(shape, seed=2)

        def addons() -> Step:
            layer = tfa.layers.CorrelationCost(1, reach, 1, step, reach, "channels_last")
            return in_tensorflow(lambda *pair: layer(list(pair)), *maps, trained=2)()

        return {
            "addons": addons,
            "PyTorch": in_torch(torch_costs, *maps, trained=2),
            "XLA": in_tensorflow(xla_costs, *maps, trained=2, xla=True),
        }


_add_correlation("correlation_cost_train", (96, 100), reach=4, step=1)
_add_correlation("correlation_cost_far_train", (32, 35), reach=20, step=2)
_add_correlation("correlation_cost_rgb_train", (3, 3), reach=4, step=1)


def _bags(size: Size, rows: int) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    """Indices, their weights and the shape of the table."""
    shape = size.shape((16384, 32), (16001, 29), grow=1)
    table = (rows + 3, 60) if size.odd else (rows, 64)
    return np.random.default_rng(0).integers(table[0], size=shape), gaussian_noise(shape), table


def _filled_layer(shape: tuple[int, int]) -> Callable:
    layer = tfa.layers.EmbeddingBag(*shape, embeddings_initializer="zeros")
    layer(tf.zeros((1, 1), tf.int64))
    layer.set_weights([gaussian_noise(shape)])
    return layer


def _look_up(size: Size, rows: int) -> dict[str, Contender]:
    ids, weights, table = _bags(size, rows)

    def bags(ids: Any, rows: Any, weights: Any) -> Any:
        return torch.nn.functional.embedding_bag(ids, rows, mode="sum", per_sample_weights=weights)

    return {
        "addons": lambda: in_tensorflow(_filled_layer(table), ids, weights)(),
        "PyTorch": lambda: in_torch(bags, ids, gaussian_noise(table), weights)(),
    }


workload("embedding_bag")(lambda size: _look_up(size, 100_000))
workload("embedding_bag_cached", headline=False)(lambda size: _look_up(size, 1000))


def _add_training_step(name: str, rows: int) -> None:
    """The same bags with a step of SGD, whose cost should not follow the size of the table."""

    @workload(name, headline=False)
    def contenders(size: Size) -> dict[str, Contender]:
        ids, weights, table = _bags(size, rows)

        def addons() -> Step:
            layer: Any = _filled_layer(table)
            optimizer = tf.keras.optimizers.SGD(1e-6)

            def step(*inputs: object) -> None:
                with tf.GradientTape() as tape:
                    loss = tf.reduce_sum(layer(*inputs) ** 2)
                optimizer.apply_gradients(
                    [(tape.gradient(loss, layer.embeddings), layer.embeddings)]
                )

            return in_tensorflow(step, ids, weights)()

        def pytorch() -> Step:
            values = torch.from_numpy(gaussian_noise(table))
            layer = torch.nn.EmbeddingBag.from_pretrained(values, False, mode="sum", sparse=True)
            optimizer = torch.optim.SGD(layer.parameters(), 1e-6)

            def step(ids: Any, weights: Any) -> None:
                optimizer.zero_grad()
                (layer(ids, per_sample_weights=weights) ** 2).sum().backward()
                optimizer.step()

            return in_torch(step, ids, weights)()

        return {"addons": addons, "PyTorch": pytorch}


_add_training_step("embedding_bag_small_table_step", 10_000)
_add_training_step("embedding_bag_huge_table_step", 4_000_000)
