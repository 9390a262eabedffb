load("//custom_ops:op_library.bzl", "COPTS")

# With implementation_deps, a library that links this one cannot include XLA's interface.
cc_library(
    name = "xla",
    srcs = [
        "context.cc",
        "handler.cc",
    ],
    copts = COPTS,
    implementation_deps = [
        ":headers",
        "//custom_ops/runtime/hosts/threads",
    ],
    visibility = ["//custom_ops:__subpackages__"],
    deps = ["//custom_ops/runtime/core:library"],
    alwayslink = True,
)

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//custom_ops/runtime/core:headers",
        "//custom_ops/runtime/cuda:headers",
        "//third_party/xla:ffi",
    ],
)

cc_test(
    name = "handler_test",
    size = "small",
    srcs = ["handler_test.cc"],
    copts = COPTS + ["-O1"],
    linkstatic = True,
    deps = [
        ":headers",
        ":xla",
        "//custom_ops/runtime/testing",
    ],
)
