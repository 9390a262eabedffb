load("//custom_ops:op_library.bzl", "custom_op_library")

custom_op_library(name = "hsv_in_yiq")

# The manual quotes these.
filegroup(
    name = "sources",
    srcs = glob(["hsv_in_yiq_*"]),
    visibility = ["//docs:__pkg__"],
)
