"""How the build differs between Linux, macOS and Windows."""

load("@local_config//:config.bzl", "MACHINE")

_EXPORTS = "//custom_ops/runtime:exports.lds"
_LINUX_STUB = "//third_party/tensorflow:libtensorflow_framework.so.2"
_MACOS_STUB = "//third_party/tensorflow:macos_stub"

def by_system(linux = [], macos = [], windows = []):
    return select({
        "@platforms//os:macos": macos,
        "@platforms//os:windows": windows,
        "//conditions:default": linux,
    })

def on_x86_64(items):
    return by_system(linux = items if MACHINE == "x86_64" else [], windows = items)

LINKER_INPUTS = by_system(linux = [_LINUX_STUB, _EXPORTS], macos = [_MACOS_STUB])

LINKOPTS = by_system(
    linux = [
        "$(location %s)" % _LINUX_STUB,
        "-Wl,--version-script=$(location %s)" % _EXPORTS,
        "-Wl,-z,defs",
    ],
    macos = [
        "$(location %s)" % _MACOS_STUB,
        # From tensorflow_addons/custom_ops/<area>. TensorFlow is usually loaded already.
        "-Wl,-rpath,@loader_path/../../../tensorflow",
        "-Wl,-dead_strip",
    ],
)

# auditwheel makes a manylinux wheel of the first.
WHEEL_PLATFORM = by_system(
    linux = "linux_" + MACHINE,
    macos = "macosx_12_0_arm64",
    windows = "win_amd64",
)
