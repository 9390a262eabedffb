load("//custom_ops:op_library.bzl", "custom_op_library")

custom_op_library(
    name = "roi_align",
    deps = ["//custom_ops/image/crop_and_resize:headers"],
)
