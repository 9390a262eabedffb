package(default_visibility = ["//custom_ops:__subpackages__"])

exports_files(["exports.lds"])

config_setting(
    name = "emulate_avx512",
    define_values = {"emulate_avx512": "true"},
)

config_setting(
    name = "sanitize",
    define_values = {"sanitize": "true"},
    visibility = ["//visibility:public"],
)

# All that the code of an op may include.
cc_library(
    name = "headers",
    deps = [
        "//custom_ops/runtime/algorithms",
        "//custom_ops/runtime/core:headers",
        "//custom_ops/runtime/cuda:headers",
        "//custom_ops/runtime/simd:headers",
    ],
)
