name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      options:
        description: Arguments for tools/test.
        type: string
        default: ""

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ inputs.options && 360 || 60 }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Compile the CUDA sources too, with this system's GCC 13
        run: |
          tools/setup
          CUDA_HOME=$(.venv/bin/python -c 'from tools.packaging import cuda; print(cuda.fetched_toolkit())') \
            tools/setup --cuda --cuda_architectures=80
      - run: tools/test ${{ inputs.options }}
      - run: .venv/bin/bazel build //:cpu_wheel
      - uses: actions/upload-artifact@v7
        with:
          name: wheel
          path: bazel-bin/cpu_wheel/*.whl
          if-no-files-found: error
