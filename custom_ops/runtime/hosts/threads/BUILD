load("//custom_ops:op_library.bzl", "COPTS")

cc_library(
    name = "threads",
    srcs = ["pool.cc"],
    hdrs = ["pool.h"],
    copts = COPTS,
    visibility = ["//custom_ops/runtime/hosts:__subpackages__"],
    deps = ["//custom_ops/runtime/core:headers"],
    alwayslink = True,
)

cc_test(
    name = "pool_test",
    size = "small",
    srcs = ["pool_test.cc"],
    copts = COPTS + ["-O1"],
    deps = [
        ":threads",
        "//custom_ops/runtime/testing",
    ],
)
