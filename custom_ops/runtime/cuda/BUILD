load("//custom_ops:op_library.bzl", "DEFINES", "cuda_probe")
load("//third_party/cuda:nvcc.bzl", "cuda_objects")

package(default_visibility = ["//custom_ops:__subpackages__"])

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = ["//custom_ops/runtime/algorithms"],
)

cuda_objects(
    name = "copy_objects",
    srcs = ["copy.cu"],
    defines = DEFINES,
    tags = ["manual"],
    deps = [":headers"],
)

exports_files(["self_check.cu"])

cuda_objects(
    name = "self_check_objects",
    srcs = ["self_check.cu"],
    defines = DEFINES,
    tags = ["manual"],
    deps = [":headers"],
)

cuda_objects(
    name = "sort_objects",
    srcs = ["launcher_sort.cu"],
    defines = DEFINES,
    tags = ["manual"],
    deps = [":headers"],
)

# An archive, so only the libraries that sort take it in.
cc_library(
    name = "sort",
    srcs = [":sort_objects"],
    linkstatic = True,
    tags = ["manual"],
)

cuda_probe(name = "probe")
