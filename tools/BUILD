load(":pytest.bzl", "pytest_test")

exports_files([
    "packaging/wheel_file.py",
    "run_pytest.py",
])

filegroup(
    name = "scripts",
    srcs = glob(
        ["**"],
        exclude = ["**/__pycache__/**"],
    ),
    visibility = ["//visibility:public"],
)

pytest_test(
    name = "tools_test",
    data = [
        ":scripts",
        "//:build_scripts",
        "//:cpu_wheel",
        "//:metadata",
        "//custom_ops:unstripped_libraries",
        "//third_party/tensorflow_stubs",
    ],
    paths = ["tools/tests"],
)
