load("//custom_ops:op_library.bzl", "COPTS")

cc_library(
    name = "algorithms",
    hdrs = glob(["*.h"]),
    visibility = ["//custom_ops:__subpackages__"],
    deps = ["//custom_ops/runtime/core:headers"],
)

cc_test(
    name = "algorithms_test",
    size = "small",
    srcs = ["algorithms_test.cc"],
    copts = COPTS + ["-O1"],
    deps = ["//custom_ops/runtime/testing"],
)
