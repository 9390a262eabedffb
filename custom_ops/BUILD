load(":op_library.bzl", "op_packages")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "cpu_libraries",
    srcs = [package + ":cpu" for package in op_packages()] + ["//custom_ops/runtime/cpu_info:cpu"],
)

filegroup(
    name = "cuda_libraries",
    srcs = [package + ":cuda" for package in op_packages()],
)
