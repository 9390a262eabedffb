name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: tools/test
      - run: .venv/bin/bazel build //:cpu_wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: bazel-bin/cpu_wheel/*.whl
          if-no-files-found: error
