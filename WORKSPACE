workspace(name = "tensorflow_addons")

local_repository(
    name = "rules_cc",
    path = "third_party/stubs/rules_cc",
)

load("//third_party/local_config:repository.bzl", "local_config")

local_config(name = "local_config")

register_toolchains("@local_config//:python_toolchain")
