load(":pytest.bzl", "pytest_test")

exports_files([
    "packaging/wheel_file.py",
    "run_pytest.py",
])

pytest_test(
    name = "tools_test",
    data = glob(["**/*.py"]) + [
        "//:build_scripts",
        "//:cpu_wheel",
        "//:metadata",
    ],
    paths = ["tools/tests"],
)
