cc_library(
    name = "sampling",
    hdrs = glob(["*.h"]),
    visibility = ["//custom_ops:__subpackages__"],
    deps = [
        "//custom_ops/runtime/algorithms",
        "//custom_ops/runtime/simd:headers",
    ],
)
