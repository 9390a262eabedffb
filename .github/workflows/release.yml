name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: The tag is the version
        run: grep -F "\"${GITHUB_REF_NAME#v}\"" tensorflow_addons/version.py
      - run: tools/release
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  # The build has run the Windows wheel under Wine, and the macOS wheel not at all.
  real-systems:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        tensorflow: ["2.16", "2.22"]
        include:
          - {os: macos-latest, wheel: macosx_12_0_arm64}
          - {os: windows-latest, wheel: win_amd64}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: python -m pip install absl-py uv
      - name: The demo, --check and the contract's values, on the kernels
        run: >-
          python -m tools.try_wheel --this_python --keras=3.12.0 --wheel dist/*-${{ matrix.wheel }}.whl
          --pytest='tests/systems_test.py tests/contract/contract_test.py
          -k "systems_test or values_match or symbolic or any_thread_count"' ${{ matrix.tensorflow }}
      - name: The Python-only wheel
        if: matrix.tensorflow == '2.22'
        run: >-
          python -m tools.try_wheel --this_python --wheel dist/*-any.whl
          --pytest='--doctest-modules --ignore-glob=*tests*' 2.22

  publish:
    needs: [test, real-systems]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
          gh release upload "$GITHUB_REF_NAME" dist/*
