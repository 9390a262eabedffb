"""Has clang check the C++ of every op library, without generating code.

All systems times all instruction sets would take too long for CI, so each set is checked on one.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.packaging import toolchain
from tools.packaging.toolchain import ROOT

_AVX2 = "-mavx2 -mfma -mf16c -mbmi -mbmi2"
_AVX512 = f"{_AVX2} -mavx512f -mavx512bw -mavx512dq -mavx512vl"


def _jobs() -> Iterator[tuple[Path, list[str]]]:
    zig = toolchain.zig()
    # The driver alone takes this machine's libstdc++, as a user's clang++ does.
    linux = [str(zig), "clang", "-isystem", str(zig.parent / "lib/include"), "-fsyntax-only"]
    # Given -fsyntax-only itself, zig would go on to link.
    windows, macos = (
        [str(zig), "c++", "-target", target, "-E", "-Xclang", "-fsyntax-only"]
        for target in ("x86_64-windows-gnu", "aarch64-macos.12.0")
    )
    for source in sorted(ROOT.glob("custom_ops/**/*.cc")):
        if source.stem.endswith(("_test", "_fuzzer")) or source.parent.name == "testing":
            continue
        if "_simd" in source.stem:
            yield source, macos
            yield source, [*linux, "-DTFA_BUILD_AVX2", *_AVX2.split()]
            yield source, [*windows, "-DTFA_BUILD_AVX512", *_AVX512.split()]
        elif source.stem == "system_posix":
            yield from ((source, linux), (source, macos))
        elif source.stem == "old_libstdcxx":
            yield source, linux
        elif source.stem != "system_windows":  # It includes a file that Bazel generates.
            yield source, windows


def _passes(job: tuple[Path, list[str]]) -> bool:
    source, compiler = job
    command = [*compiler, "-std=c++17", "-w", f"-I{ROOT}", str(source)]
    cache = str(toolchain.zig().with_name("cache"))
    env = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        print(" ".join(command), done.stderr, sep="\n", flush=True)
    return not done.returncode


def main() -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(_passes, _jobs()))
    print(f"clang accepts {sum(results)} of {len(results)} compilations.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
