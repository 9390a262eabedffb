load("//tools:pytest.bzl", "pytest_test")

pytest_test(
    name = "docs_test",
    data = glob(["**"]) + [
        "//:CONTRIBUTING.md",
        "//:cpu_wheel",
        "//:metadata",
        "//tools:scripts",
    ],
    paths = ["docs/docs_test.py"],
)
