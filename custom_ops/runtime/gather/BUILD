# What the ops that gather rows of channels share.
cc_library(
    name = "gather",
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = ["//custom_ops/runtime:headers"],
)
