load("//third_party/cuda:nvcc.bzl", "CUDA_ENABLED")
load("//tools:pytest.bzl", "pytest_test")

cc_binary(
    name = "libtensorflow_framework.so.2",
    srcs = [
        "stand_in.cc",
    ],
    copts = ["-std=c++17"],
    linkopts = ["-Wl,-soname,libtensorflow_framework.so.2"],
    linkshared = True,
    deps = [
        "//custom_ops/runtime:headers",
        "//third_party/tensorflow:stubs",
    ],
)

pytest_test(
    name = "kernels_test",
    data = glob(["**/*.py"]) + [
        ":libtensorflow_framework.so.2",
        "//custom_ops:cpu_libraries",
        "//custom_ops:cuda_libraries",
    ],
    paths = ["tools/gpu/tests"],
    tags = ["cuda"] if CUDA_ENABLED else ["manual"],
)
