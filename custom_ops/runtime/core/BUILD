load("//custom_ops:op_library.bzl", "COPTS")
load("//custom_ops:systems.bzl", "by_system")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "header_files",
    srcs = glob(
        ["*.h"],
        exclude = ["system.h"],
    ),
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
)

# Ops do not see it.
cc_library(
    name = "system",
    srcs = by_system(
        linux = [
            "old_libstdcxx.cc",
            "system_posix.cc",
        ],
        macos = ["system_posix.cc"],
        windows = ["system_windows.cc"],
    ),
    hdrs = ["system.h"],
    copts = COPTS,
    # Before glibc 2.34, dlsym and pthread_create live in the last two.
    linkopts = by_system(linux = [
        "-pthread",
        "-l:libdl.so.2",
        "-l:libpthread.so.0",
    ]),
    deps = [":headers"] + by_system(windows = ["//third_party/tensorflow:c_api_names"]),
    alwayslink = True,
)

cc_library(
    name = "core",
    srcs = [
        "shape.cc",
        "threads.cc",
    ],
    copts = COPTS,
    implementation_deps = [":system"],
    deps = [":headers"],
    alwayslink = True,
)

# Needs an op's Declare.
cc_library(
    name = "library",
    srcs = ["library.cc"],
    copts = COPTS,
    deps = [":headers"],
    alwayslink = True,
)

cc_test(
    name = "core_test",
    size = "small",
    srcs = ["core_test.cc"],
    copts = COPTS,
    deps = ["//custom_ops/runtime/testing"],
)
