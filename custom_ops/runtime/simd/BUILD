load("//custom_ops:op_library.bzl", "COPTS")

package(default_visibility = ["//custom_ops:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = ["//custom_ops/runtime/algorithms"],
)

cc_library(
    name = "isa",
    srcs = ["isa.cc"],
    copts = COPTS,
    deps = [":headers"],
    alwayslink = True,
)
