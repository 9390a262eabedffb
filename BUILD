load("//custom_ops:systems.bzl", "WHEEL_PLATFORM")
load("//tools:packaging/package.bzl", "wheel")

package(default_visibility = ["//visibility:public"])

exports_files([
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "pyproject.toml",
])

filegroup(
    name = "metadata",
    srcs = [
        "LICENSE",
        "README.md",
        "pyproject.toml",
    ],
)

filegroup(
    name = "build_scripts",
    srcs = [
        ".bazelversion",
        "configure.py",
    ],
)

wheel(
    name = "wheel",
    srcs = [
        "//custom_ops:cpu_libraries",
        "//custom_ops:cuda_libraries",
        "//tensorflow_addons:sources",
    ],
    metadata = [":metadata"],
    platform = WHEEL_PLATFORM,
)

# The same without CUDA, whose runtime ties a wheel to the glibc that it was built with.
wheel(
    name = "cpu_wheel",
    srcs = [
        "//custom_ops:cpu_libraries",
        "//tensorflow_addons:sources",
    ],
    metadata = [":metadata"],
    platform = WHEEL_PLATFORM,
)
