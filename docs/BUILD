load("//tools:pytest.bzl", "pytest_test")

pytest_test(
    name = "docs_test",
    data = glob(["**"]) + [
        "//:CHANGELOG.md",
        "//:CONTRIBUTING.md",
        "//:cpu_wheel",
        "//:metadata",
        "//custom_ops/image/hsv_in_yiq:sources",
        "//tensorflow_addons:tests/contract/color_rows.py",
        "//tensorflow_addons:tests/contract/converter_limits.py",
        "//tools:scripts",
    ],
    paths = ["docs/docs_test.py"],
)
