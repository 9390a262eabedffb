cc_library(
    name = "algorithms",
    hdrs = glob(["*.h"]),
    visibility = ["//custom_ops:__subpackages__"],
    deps = ["//custom_ops/runtime/core:headers"],
)
