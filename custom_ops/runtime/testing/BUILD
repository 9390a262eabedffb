load("//custom_ops:op_library.bzl", "COPTS")

package(default_visibility = ["//custom_ops:__subpackages__"])

exports_files(["fake_gpu_library.cc"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = ["//custom_ops/runtime:headers"],
)

cc_library(
    name = "testing",
    srcs = ["testing.cc"],
    copts = COPTS,
    deps = [
        ":headers",
        "//custom_ops/runtime/core",
        "//custom_ops/runtime/simd:isa",
    ],
    alwayslink = True,
)
