load("//custom_ops:op_library.bzl", "custom_op_library")

custom_op_library(name = "rotated_boxes")
