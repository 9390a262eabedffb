load("//custom_ops:op_library.bzl", "COPTS")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "header_files",
    srcs = glob(["*.h"]),
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
)

cc_library(
    name = "core",
    srcs = [
        "old_libstdcxx.cc",
        "shape.cc",
        "threads.cc",
    ],
    copts = COPTS,
    linkopts = ["-pthread"],
    deps = [":headers"],
    alwayslink = True,
)

# Needs an op's Declare.
cc_library(
    name = "library",
    srcs = ["library.cc"],
    copts = COPTS,
    deps = [":headers"],
    alwayslink = True,
)

cc_test(
    name = "core_test",
    size = "small",
    srcs = ["core_test.cc"],
    copts = COPTS,
    deps = ["//custom_ops/runtime/testing"],
)
