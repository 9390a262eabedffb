"""The macro that declares an op library."""

load("//third_party/cuda:nvcc.bzl", "CUDA_ENABLED", "CUDA_LINKOPTS", "cuda_objects")

# The old string ABI and unsized delete keep the libraries loadable on manylinux2014.
DEFINES = ["_GLIBCXX_USE_CXX11_ABI=0"]

COPTS = ["-D" + define for define in DEFINES] + [
    "-std=c++17",
    "-fno-sized-deallocation",
    "-fvisibility=hidden",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-Wall",
    "-Wno-psabi",
] + select({
    "//custom_ops/runtime:sanitize": ["-O1"],
    "//conditions:default": ["-O3"],
})

_AVX2 = ["-mavx2", "-mfma", "-mf16c", "-mbmi", "-mbmi2"]

# In rising order, which is also the link order. The linker keeps the first copy of an inline
# function, so code never calls a copy that was built for a higher instruction set than its own.
_ISA_COPTS = {
    "baseline": [],
    "avx2": ["-DTFA_BUILD_AVX2"] + _AVX2,
    "avx512": ["-DTFA_BUILD_AVX512"] + _AVX2 + select({
        "//custom_ops/runtime:emulate_avx512": [],
        "//conditions:default": ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"],
    }),
}

_RUNTIME = "//custom_ops/runtime"
_FRAMEWORK = "//third_party/tensorflow:libtensorflow_framework.so.2"
_EXPORTS = _RUNTIME + ":no_exports.lds"

def _shared_object(name, srcs, deps, linkopts = []):
    native.cc_binary(
        name = name,
        srcs = srcs,
        deps = deps,
        additional_linker_inputs = [_FRAMEWORK, _EXPORTS],
        linkopts = linkopts + [
            "$(location %s)" % _FRAMEWORK,
            "-Wl,--version-script=$(location %s)" % _EXPORTS,
            "-Wl,-z,defs",
            "-s",
        ],
        linkshared = True,
    )

def _simd_libraries(name, srcs, deps):
    if not srcs:
        return []
    for isa, copts in _ISA_COPTS.items():
        native.cc_library(
            name = "%s_%s" % (name, isa),
            srcs = srcs if isa == "baseline" else select({
                "@platforms//cpu:x86_64": srcs,
                "//conditions:default": [],
            }),
            copts = COPTS + copts,
            deps = deps,
            alwayslink = True,
        )
    return [":%s_%s" % (name, isa) for isa in _ISA_COPTS]

def custom_op_library(name, deps = []):
    """Builds `_<name>_ops.so`, and `_<name>_cuda.so` with `configure.py --cuda`.

    The files of the folder take their roles from their names:

        *.h            Arithmetic, geometry and declarations.
        *_op.cc        Schemas and CPU kernels.
        *_simd.cc      Loops without TensorFlow, compiled once for each instruction set.
        other *.cc     Code without TensorFlow, compiled once.
        *_op.cu        GPU kernels.
        *_test.cc      A test without TensorFlow.
        *_test.cu      A test without TensorFlow that needs a GPU, and skips without one.

    Args:
        name: The libraries' stem. They land in tensorflow_addons/custom_ops/<area>/.
        deps: Header-only libraries, such as another op folder's `:headers`.
    """
    public = ["//visibility:public"]
    native.cc_library(
        name = "headers",
        hdrs = native.glob(["*.h"], allow_empty = True),
        deps = deps + [_RUNTIME + ":headers"],
        visibility = public,
    )
    simd_srcs = native.glob(["*_simd.cc"], allow_empty = True)
    simd = _simd_libraries(name, simd_srcs, [":headers"])
    native.cc_library(
        name = "portable",
        srcs = native.glob(["*.cc"], exclude = ["*_op.cc", "*_simd.cc", "*_test.cc", "*_fuzzer.cc"], allow_empty = True),
        copts = COPTS,
        deps = [":headers"],
        alwayslink = True,
    )
    native.cc_library(
        name = "kernels",
        srcs = native.glob(["*_op.cc"]),
        copts = COPTS,
        deps = [":headers"],
        alwayslink = True,
    )
    host = [":portable", _RUNTIME + ":core"]
    adapter = [_RUNTIME + ":adapter"]
    _shared_object("_%s_ops.so" % name, [], [":kernels"] + adapter + host + simd)
    native.filegroup(name = "cpu", srcs = ["_%s_ops.so" % name], visibility = public)
    for test in native.glob(["*_test.cc"], allow_empty = True):
        native.cc_test(
            name = test.removesuffix(".cc"),
            size = "small",
            srcs = [test],
            copts = COPTS + ["-O1"],
            deps = [_RUNTIME + ":testing"] + host + simd,
        )

    cuda_srcs = native.glob(["*_op.cu"], allow_empty = True) if CUDA_ENABLED else []
    native.filegroup(name = "cuda", srcs = ["_%s_cuda.so" % name] if cuda_srcs else [], visibility = public)
    if not cuda_srcs:
        return
    sort = [_RUNTIME + ":cuda_sort"]
    cuda_objects(name = "cuda_kernels", srcs = cuda_srcs, defines = DEFINES, deps = [":headers"])
    _shared_object("_%s_cuda.so" % name, [":cuda_kernels"], adapter + host + sort, CUDA_LINKOPTS)
    for test in native.glob(["*_test.cu"], allow_empty = True):
        stem = test.removesuffix(".cu")
        cuda_objects(name = stem + "_objects", srcs = [test], defines = DEFINES, deps = [":headers"])
        native.cc_test(
            name = stem,
            size = "small",
            srcs = [stem + "_objects"],
            linkopts = CUDA_LINKOPTS,
            tags = ["cuda"],
            deps = [_RUNTIME + ":testing"] + host + sort,
        )
