load("//custom_ops:op_library.bzl", "custom_op_library")

custom_op_library(
    name = "distance_transform",
    deps = ["//custom_ops/image/connected_components:headers"],
)
