"""Runs pytest under Bazel."""

load("@local_config//:config.bzl", "CXX", "NVCC")

_KERASES = {"keras3": "0", "tf_keras": "1"}

def pytest_test(name, paths, data, legacy_keras = "0", tags = []):
    """One pytest process.

    Args:
        name: The test's name.
        paths: What to collect tests and doctests from, relative to the workspace.
        data: The files that they need besides the package.
        legacy_keras: The value of TF_USE_LEGACY_KERAS.
        tags: Bazel's tags.
    """
    native.py_test(
        name = name,
        size = "medium",
        timeout = "long",
        srcs = ["//tools:run_pytest.py"],
        main = "//tools:run_pytest.py",
        args = paths,
        tags = tags,
        data = data + ["//:pyproject.toml", "//tensorflow_addons"],
        env = {
            "CXX": CXX,
            "TFA_BUILT_WITH_CUDA": "1" if NVCC else "",
            "TF_CPP_MIN_LOG_LEVEL": "3",
            "TF_USE_LEGACY_KERAS": legacy_keras,
        },
    )

def pytest_on_both_kerases(name, **kwargs):
    """Declares `<name>_keras3_test` and `<name>_tf_keras_test`."""
    for keras, legacy_keras in _KERASES.items():
        pytest_test("%s_%s_test" % (name, keras), legacy_keras = legacy_keras, **kwargs)
