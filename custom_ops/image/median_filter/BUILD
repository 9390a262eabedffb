load("//custom_ops:op_library.bzl", "custom_op_library")

custom_op_library(
    name = "median_filter",
    deps = ["//custom_ops/image/separable_filter:headers"],
)
