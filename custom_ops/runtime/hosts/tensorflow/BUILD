load("//custom_ops:op_library.bzl", "COPTS")

exports_files(["eigen_layout.h"])

# With implementation_deps, a library that links this one cannot include the C API.
cc_library(
    name = "tensorflow",
    srcs = glob(["*.cc"]),
    copts = COPTS,
    implementation_deps = [
        ":headers",
        "//custom_ops/runtime/core:system",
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
        "//third_party/tensorflow:c_api",
    ],
)
