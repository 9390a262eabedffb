"""The macro that declares an op library."""

load("//third_party/cuda:nvcc.bzl", "CUDA_ENABLED", "CUDA_LINKOPTS", "cuda_objects")
load(":systems.bzl", "LINKER_INPUTS", "LINKOPTS", "on_x86_64")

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
# tools/tests/instruction_sets_test.py checks the linked code for that.
_ISA_COPTS = {
    "baseline": [],
    "avx2": ["-DTFA_BUILD_AVX2"] + _AVX2,
    "avx512": ["-DTFA_BUILD_AVX512"] + _AVX2 + select({
        "//custom_ops/runtime:emulate_avx512": [],
        "//conditions:default": ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"],
    }),
}

_RUNTIME = "//custom_ops/runtime"
_HOSTS = [_RUNTIME + "/hosts/tensorflow", _RUNTIME + "/hosts/xla"]

# The roles of an op folder's files: see docs/adding_an_op.md. One in `_SPLIT` may have parts, which
# are called <op>_<role>_<part>.
_ROLES = [
    "geometry.h",
    "math.h",
    "kernels.h",
    "cpu.h",
    "simd.cc",
    "gpu.h",
    "op.cc",
    "op.cu",
    "reference.h",
    "test.cc",
    "gpu_test.cu",
    "fuzzer.cc",
]
_SPLIT = ["cpu_*.h", "cpu_*.cc", "simd_*.h", "simd_*.cc", "gpu_*.h"]

def _check_names(name):
    if native.package_name().split("/")[-1] != name:
        fail("The folder of the op library %s must have its name." % name)
    known = ["BUILD"] + ["%s_%s" % (name, role) for role in _ROLES + _SPLIT]
    strangers = native.glob(["*"], exclude = known, allow_empty = True)
    if strangers:
        fail("%s must be named %s_<role>, with a role from %s." % (strangers, name, _ROLES + _SPLIT))

def _shared_object(name, srcs, deps, linkopts, tags = []):
    native.cc_binary(
        name = name,
        srcs = srcs,
        deps = deps,
        additional_linker_inputs = LINKER_INPUTS,
        linkopts = linkopts + LINKOPTS,
        linkshared = True,
        tags = tags,
    )

def _simd_libraries(name, srcs, deps):
    if not srcs:
        return []
    for isa, copts in _ISA_COPTS.items():
        native.cc_library(
            name = "%s_%s" % (name, isa),
            srcs = srcs if isa == "baseline" else on_x86_64(srcs),
            copts = COPTS + copts,
            deps = deps,
            alwayslink = True,
        )
    return [":%s_%s" % (name, isa) for isa in _ISA_COPTS]

def _files(*patterns):
    return native.glob(list(patterns), allow_empty = True)

def _fake_gpu_library(name, deps):
    """The GPU kernels built for the host, for tools/test_fake_gpu."""
    sources, library = _files("*_op.cu"), "_%s_fake.so" % name
    manual = ["manual"]
    native.filegroup(name = "fake_gpu", srcs = [library] if sources else [], tags = manual, visibility = ["//visibility:public"])
    if not sources:
        return
    native.cc_library(
        name = "fake_gpu_kernels",
        srcs = [_RUNTIME + "/testing:fake_gpu_library.cc"],
        textual_hdrs = sources + [_RUNTIME + "/cuda:self_check.cu"],
        copts = COPTS + ["-O0", "-DTFA_GPU_SOURCE='\"%s/%s\"'" % (native.package_name(), sources[0])],
        tags = manual,
        deps = [":headers", _RUNTIME + "/testing:headers"],
        alwayslink = True,
    )
    _shared_object(library, [], [":fake_gpu_kernels"] + deps, ["-s"], manual)

def custom_op_library(name, deps = []):
    """Builds `_<name>_ops.so`, and `_<name>_cuda.so` with `configure.py --cuda`.

    Args:
        name: The op's name, which its folder and files share. The libraries land in
            tensorflow_addons/custom_ops/<area>/.
        deps: The `:headers` of other op folders.
    """
    _check_names(name)
    public = ["//visibility:public"]
    native.cc_library(
        name = "headers",
        hdrs = _files("*.h"),
        deps = deps + [_RUNTIME + ":headers"],
        visibility = ["//custom_ops:__subpackages__"],
    )
    simd = _simd_libraries(name, _files("*_simd.cc", "*_simd_*.cc"), [":headers"])
    for target, pattern in [("portable", "*_cpu_*.cc"), ("kernels", "*_op.cc")]:
        native.cc_library(
            name = target,
            srcs = _files(pattern),
            copts = COPTS,
            deps = [":headers"],
            alwayslink = True,
        )
    core = [_RUNTIME + "/core"]
    loops = [":portable", _RUNTIME + "/simd:isa"] + core + simd
    testing = [_RUNTIME + "/testing"]
    for group, file, linkopts in [("cpu", "_%s_ops.so", ["-s"]), ("unstripped", "%s_unstripped.so", [])]:
        _shared_object(file % name, [], [":kernels"] + _HOSTS + loops, linkopts)
        native.filegroup(name = group, srcs = [file % name], visibility = public)
    for test in _files("*_test.cc"):
        native.cc_test(
            name = test.removesuffix(".cc"),
            size = "small",
            srcs = [test],
            copts = COPTS + ["-O1"],
            deps = testing + loops,
        )

    _fake_gpu_library(name, _HOSTS + core)
    cuda_srcs = _files("*_op.cu") if CUDA_ENABLED else []
    native.filegroup(name = "cuda", srcs = ["_%s_cuda.so" % name] if cuda_srcs else [], visibility = public)
    if not cuda_srcs:
        return
    copy = _RUNTIME + "/cuda:copy_objects"
    sort = [_RUNTIME + "/cuda:sort"]
    cuda_objects(name = "cuda_kernels", srcs = cuda_srcs, defines = DEFINES, deps = [":headers"])
    _shared_object("_%s_cuda.so" % name, [":cuda_kernels", copy, _RUNTIME + "/cuda:self_check_objects"], _HOSTS + core + sort, CUDA_LINKOPTS + ["-s"])
    for test in _files("*_test.cu"):
        stem = test.removesuffix(".cu")
        cuda_objects(
            name = stem + "_objects",
            srcs = [test],
            defines = DEFINES,
            deps = [":headers", _RUNTIME + "/testing:headers"],
        )
        native.cc_test(
            name = stem,
            size = "small",
            srcs = [stem + "_objects", copy],
            linkopts = CUDA_LINKOPTS,
            tags = ["cuda"],
            deps = testing + sort,
        )

def cuda_probe(name):
    """Builds `_<name>_cuda.so` from `<name>.cu`, with `configure.py --cuda`.

    Args:
        name: Also that of a group that holds the library, or nothing without CUDA.
    """
    library = "_%s_cuda.so" % name
    native.filegroup(name = name, srcs = [library] if CUDA_ENABLED else [])
    if CUDA_ENABLED:
        cuda_objects(name = name + "_objects", srcs = [name + ".cu"], defines = DEFINES, deps = [":headers"])
        _shared_object(library, [name + "_objects"], [_RUNTIME + "/core"], CUDA_LINKOPTS + ["-s"])
