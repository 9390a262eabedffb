"""Two replicas, in one process or in two, give the result of one device."""

import contextlib
import functools
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

from tensorflow_addons import metrics
from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons.optimizers.tests import cases, distributed_program
from tensorflow_addons.tests import support

JOBS = [
    *[f"custom_loop:{name}" for name in cases.MAIN],
    *[f"fit:{name}" for name in distributed_program.FITTED],
    *[f"metric:{name}" for name in distributed_program.METRICS],
    "batch_norm:",
    "statistics:",
]
IN_CI = ["custom_loop:AdamW", "custom_loop:SWA-Ranger", "metric:F1Score", "metric:RSquare"]


def launch(kind, jobs, **environment):
    program = ["-m", distributed_program.__name__, kind, *jobs]
    done = support.run_python(None, *program, CUDA_VISIBLE_DEVICES="", **environment)
    return json.loads(done.stdout.splitlines()[-1])


def selected(request, test):
    """The jobs of the tests that are to run, so that one launch serves them all."""
    items = [item for item in request.session.items if getattr(item, "function", None) is test]
    return [item.callspec.params["name"] for item in items]


@functools.cache
def on_one_device(job):
    return distributed_program.run(tf.distribute.get_strategy(), job)


def assert_as_on_one_device(results, job):
    assert not isinstance(results[job], str), results[job]
    cases.assert_all_close(results[job], on_one_device(job))


@pytest.fixture(scope="module")
def mirrored(request):
    return launch("mirrored", selected(request, test_two_logical_cpus))


@pytest.fixture(scope="module")
def workers(request):
    with contextlib.ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in free]}

    def worker(index):
        config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
        jobs = selected(request, test_two_worker_processes)
        return launch("multi_worker", jobs, TF_CONFIG=json.dumps(config), no_grpc_proxy="127.0.0.1")

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(worker, range(2)))


def test_every_metric_has_a_job():
    assert set(distributed_program.METRICS) == {
        name for name in metrics.__all__ if name[0].isupper()
    }


@cases.over(JOBS, [*IN_CI, "fit:plain", "fit:scaled_outside"])
def test_two_logical_cpus(mirrored, name):
    assert_as_on_one_device(mirrored, name)


# Keras 3's `fit` does not run on several workers, whatever the optimizer.
@pytest.mark.parametrize(
    "name", [job for job in JOBS if not (KERAS_3 and job.startswith(("fit", "batch_norm")))]
)
@pytest.mark.exhaustive
def test_two_worker_processes(workers, name):
    for results in workers:
        assert_as_on_one_device(results, name)
