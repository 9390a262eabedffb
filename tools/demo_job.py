"""Trains a small model on scikit-learn's digits, on the native kernels and on the fallback."""

import re
import sys

import numpy as np
import tensorflow as tf
from absl import app, flags
from sklearn import datasets, model_selection

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops.library import cpu_info

_THREADS = 2
_NATIVE = flags.DEFINE_bool("native", True, "Whether the kernels must run, or else must not.")


def _train(data: list[np.ndarray]) -> tuple[float, float, list[str]]:
    """Returns the test loss and accuracy, and the native ops that the model holds."""
    train_x, test_x, train_y, test_y = data
    keras = tf.keras
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input((64,)),
            keras.layers.Dense(64, tfa.activations.mish),
            keras.layers.Dense(32, tfa.activations.gelu),
            keras.layers.Dense(10, "softmax"),
        ]
    )
    model.compile(
        "adam", "sparse_categorical_crossentropy", metrics=["accuracy"], jit_compile=False
    )
    model.fit(train_x, train_y, epochs=20, verbose=0)
    loss, accuracy = model.evaluate(test_x, test_y, verbose=0)
    function = tf.function(lambda x: model(x), autograph=False)
    function(test_x)
    graph = function.get_concrete_function(test_x).graph
    return loss, accuracy, [op.type for op in graph.get_operations() if "Addons>" in op.type]


def _kernels_under_xla(images: np.ndarray) -> list[str]:
    """The kernels in XLA's program for a median filter, whose result must be the plain one."""
    function = tf.function(lambda x: tfa.image.median_filter2d(x), jit_compile=True)
    np.testing.assert_array_equal(function(images), tfa.image.median_filter2d(images))
    hlo = function.experimental_get_compiler_ir(images)(stage="optimized_hlo")
    return re.findall(r'custom_call_target="(Addons>\w+)"', hlo)


def main(argv: list[str]) -> str | None:
    tf.config.threading.set_intra_op_parallelism_threads(_THREADS)
    images, labels = datasets.load_digits(return_X_y=True)
    data = model_selection.train_test_split(np.float32(images / 16), labels, random_state=0)
    print(f"TensorFlow {tf.__version__}, TensorFlow Addons {tfa.__version__} from {tfa.__file__}")
    native = _train(data)
    with tfa.options.python_ops():
        fallback = _train(data)
    for name, (loss, accuracy, ops) in (("native", native), ("fallback", fallback)):
        print(f"{name:8}  loss {loss:.4f}  accuracy {accuracy:.4f}  native ops: {ops}")
    kernels = _kernels_under_xla(data[0].reshape(-1, 8, 8, 1))
    print(f"under XLA: {kernels or 'Python'}")
    release = tuple(map(int, tf.__version__.split(".")[:2]))
    if bool(kernels) != (_NATIVE.value and release >= (2, 18) and sys.platform != "win32"):
        return "XLA must call the kernel from TensorFlow 2.18 on, but not on Windows."
    if _NATIVE.value and cpu_info()[1] != _THREADS:
        return f"The kernels must run on {_THREADS} threads."
    if bool(native[2]) != _NATIVE.value or fallback[2]:
        return "A run used the wrong implementation."
    if native[1] < 0.9 or abs(native[0] - fallback[0]) > 1e-3:
        return "The two runs did not reach the same good result."
    return None


if __name__ == "__main__":
    app.run(main)
