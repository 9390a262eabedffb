package(default_visibility = ["//visibility:public"])

# Every folder below this one that has a BUILD file declares an op library.
OPS = ["//custom_ops/" + folder for folder in subpackages(
    include = ["**"],
    exclude = ["runtime"],
)]

filegroup(
    name = "cpu_libraries",
    srcs = [package + ":cpu" for package in OPS] + ["//custom_ops/runtime/cpu_info:cpu"],
)

filegroup(
    name = "cuda_libraries",
    srcs = [package + ":cuda" for package in OPS] + ["//custom_ops/runtime/cuda:probe"],
)

filegroup(
    name = "fake_gpu_libraries",
    srcs = [package + ":fake_gpu" for package in OPS],
    tags = ["manual"],
)

filegroup(
    name = "unstripped_libraries",
    srcs = [package + ":unstripped" for package in OPS],
)
