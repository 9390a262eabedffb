load("//custom_ops:op_library.bzl", "COPTS", "DEFINES")
load("//third_party/cuda:nvcc.bzl", "cuda_objects")

package(default_visibility = ["//visibility:public"])

exports_files(["no_exports.lds"])

config_setting(
    name = "emulate_avx512",
    define_values = {"emulate_avx512": "true"},
)

config_setting(
    name = "sanitize",
    define_values = {"sanitize": "true"},
)

filegroup(
    name = "header_files",
    srcs = glob(["*.h"]),
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
    deps = ["//third_party/tensorflow:c_api"],
)

# Everything that works without TensorFlow.
cc_library(
    name = "core",
    srcs = [
        "isa.cc",
        "old_libstdcxx.cc",
        "shape.cc",
        "threads.cc",
    ],
    copts = COPTS,
    linkopts = ["-pthread"],
    deps = [":headers"],
    alwayslink = True,
)

cc_library(
    name = "adapter",
    srcs = [
        "kernel.cc",
        "schema.cc",
        "tf_internals.cc",
    ],
    copts = COPTS,
    # Before glibc 2.34, dlsym lives here.
    linkopts = ["-l:libdl.so.2"],
    deps = [":headers"],
    alwayslink = True,
)

cuda_objects(
    name = "cuda_sort_objects",
    srcs = ["cuda_sort.cu"],
    defines = DEFINES,
    tags = ["manual"],
    deps = [":headers"],
)

# An archive, so only the libraries that sort take it in.
cc_library(
    name = "cuda_sort",
    srcs = [":cuda_sort_objects"],
    linkstatic = True,
    tags = ["manual"],
)

cc_library(
    name = "testing",
    srcs = ["testing.cc"],
    copts = COPTS,
    deps = [":headers"],
    alwayslink = True,
)

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = ["runtime_test.cc"],
    copts = COPTS,
    deps = [
        ":core",
        ":testing",
    ],
)
