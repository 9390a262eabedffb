load("//custom_ops:op_library.bzl", "COPTS")
load("//third_party/cuda:nvcc.bzl", "CUDA_ENABLED")
load("//tools:pytest.bzl", "pytest_test")

cc_binary(
    name = "host.so",
    srcs = ["host.cc"],
    copts = COPTS,
    linkshared = True,
    deps = ["//custom_ops/runtime/core"],
)

pytest_test(
    name = "kernels_test",
    data = glob([
        "*.py",
        "tests/*.py",
    ]) + [
        ":host.so",
        "//custom_ops:cpu_libraries",
        "//custom_ops:cuda_libraries",
        "//third_party/tensorflow:libtensorflow_framework.so.2",
    ],
    paths = ["tools/gpu/tests"],
    tags = ["cuda"] if CUDA_ENABLED else ["manual"],
)
