load("//tools:packaging/package.bzl", "installed_libraries")
load("//tools:pytest.bzl", "pytest_on_both_kerases", "pytest_test")

package(default_visibility = ["//visibility:public"])

exports_files([
    "tests/contract/color_rows.py",
    "tests/contract/converter_limits.py",
])

filegroup(
    name = "sources",
    srcs = ["py.typed"] + glob(
        ["**/*.py"],
        exclude = [
            "conftest.py",
            "**/tests/**",
        ],
    ),
)

installed_libraries(
    name = "libraries",
    srcs = [
        "//custom_ops:cpu_libraries",
        "//custom_ops:cuda_libraries",
    ],
)

filegroup(
    name = "tensorflow_addons",
    srcs = [":sources"],
    data = [":libraries"],
)

TEST_FILES = ["conftest.py"] + glob(
    ["**/tests/**"],
    exclude = ["**/__pycache__/**"],
)

# One process for each subpackage, since importing TensorFlow is slow.
[
    pytest_on_both_kerases(
        name = area,
        data = TEST_FILES,
        paths = ["tensorflow_addons/" + area],
    )
    for area in [path.split("/")[0] for path in glob(["*/tests/__init__.py"])]
]

# As one process, the contract suite would end long after all others.
[
    pytest_test(
        name = "contract_" + path.split("/")[-1].removesuffix(".py"),
        data = TEST_FILES,
        paths = ["tensorflow_addons/" + path],
    )
    for path in glob(["tests/contract/*_test.py"])
]

pytest_test(
    name = "contract_tf_keras_test",
    data = TEST_FILES,
    legacy_keras = "1",
    paths = ["tensorflow_addons/tests/contract"],
)

pytest_on_both_kerases(
    name = "package",
    data = TEST_FILES + [
        "//custom_ops/runtime/core:header_files",
        "//custom_ops/runtime/hosts/tensorflow:eigen_layout.h",
        "//third_party/tensorflow:c_api.h",
        "//third_party/xla:ffi.h",
    ],
    paths = ["tensorflow_addons/" + path for path in ["options.py"] + glob(["tests/*_test.py"])],
)
