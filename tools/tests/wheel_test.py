import platform
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from tools.packaging import backend, cuda, manylinux, wheel_file

MACHINE = platform.machine()
NOTE = "tensorflow_addons/custom_ops/runtime/why_no_cuda.txt"


@pytest.fixture(scope="module")
def wheel():
    (path,) = Path("cpu_wheel").glob("*.whl")
    return path


def names(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The flags of each build, which does not run, with a stand-in for CUDA 12 in `tmp_path`."""
    for name in ("bin/nvcc", "lib/libcudart_static.a"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("#!/bin/sh\necho release 12.4, compute_60")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    seen = []

    def build(folder, flags, variables):
        seen.append(flags)
        return wheel_file.write(backend.ROOT, {"tensorflow_addons/a.py": b""}, folder)

    monkeypatch.setattr(backend, "_build_with_bazel", build)
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setattr(cuda, "fetched_toolkit", lambda: tmp_path)
    monkeypatch.setattr(backend.toolchain, "release_compiler", lambda _: {"CXX": "/release/g++"})
    return seen


def test_auditwheel_finds_it_fit_for_the_oldest_manylinux(wheel, tmp_path):
    assert wheel.name == f"tensorflow_addons-1.1.0-py3-none-linux_{MACHINE}.whl"
    manylinux.certify(wheel, f"manylinux_2_17_{MACHINE}", tmp_path)
    (certified,) = tmp_path.glob(f"*manylinux_2_17_{MACHINE}.whl")
    assert {name for name in names(certified) if not name.endswith("/")} == names(wheel)


def test_a_wheel_that_earns_another_tag_is_not_released(wheel, tmp_path):
    with pytest.raises(SystemExit, match="must be fit for manylinux_2_5"):
        manylinux.certify(wheel, f"manylinux_2_5_{MACHINE}", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_setting_builds_for_another_system(builds, tmp_path, monkeypatch):
    monkeypatch.setenv("TFA_ZIG", "/some/zig")
    monkeypatch.setattr(cuda, "has_driver", lambda: True)
    backend.build_wheel(str(tmp_path), {"system": "macos"})
    assert {"--config=macos", "--repo_env=TFA_ZIG=/some/zig", "--repo_env=TFA_NVCC="} <= {
        *builds[0]
    }
    with pytest.raises(SystemExit, match="system must be"):
        backend.build_wheel(str(tmp_path), {"system": "win32"})


def test_an_editable_install_maps_the_package_alone(wheel, tmp_path, monkeypatch):
    root, site = tmp_path / "checkout", tmp_path / "site"
    (root / "tensorflow_addons/custom_ops").mkdir(parents=True)
    for name in ("LICENSE", "README.md", "pyproject.toml", "tensorflow_addons/version.py"):
        shutil.copyfile(name, root / name)
    for name in (
        "other.py",
        "tensorflow_addons/__init__.py",
        "tensorflow_addons/custom_ops/old.so",
    ):
        (root / name).touch()
    monkeypatch.setattr(backend, "ROOT", root)
    monkeypatch.setattr(backend, "_build_native", lambda to, _: Path(shutil.copy(wheel, to)))
    shutil.unpack_archive(tmp_path / backend.build_editable(str(tmp_path)), site, "zip")

    libraries = {path.relative_to(root).as_posix() for path in root.rglob("*.so")}
    assert libraries == {name for name in names(wheel) if name.endswith(".so")}
    look = "import importlib.util as u, site; site.addsitedir('.');"
    look += "print(u.find_spec('tensorflow_addons').origin, u.find_spec('other'))"
    found = subprocess.check_output([sys.executable, "-IS", "-c", look], cwd=site, text=True)
    assert found.split() == [str(root / "tensorflow_addons/__init__.py"), "None"]


def test_the_wheel_holds_libraries_and_no_tests(wheel):
    assert "tensorflow_addons/custom_ops/activations/_activation_ops.so" in names(wheel)
    assert not [name for name in names(wheel) if "test" in name]


@pytest.mark.parametrize("reason", ["no C\\+\\+ compiler", "on Linux"])
def test_a_python_only_wheel_says_so(reason, wheel, tmp_path, monkeypatch, capsys):
    if "compiler" in reason:
        monkeypatch.setenv("CXX", "no-such-compiler")
    else:
        monkeypatch.setattr(sys, "platform", "darwin")
    name = backend.build_wheel(str(tmp_path))
    with pytest.raises(SystemExit, match=reason):
        backend.build_wheel(str(tmp_path), {"cuda": "true"})
    monkeypatch.undo()
    assert name.endswith("-py3-none-any.whl") and "Python-only" in capsys.readouterr().err
    assert names(tmp_path / name) == {n for n in names(wheel) if not n.endswith(".so")}


def test_metadata_and_source_distribution(tmp_path, monkeypatch):
    monkeypatch.setattr(backend, "_SOURCES", "configure.py tools")
    with tarfile.open(tmp_path / backend.build_sdist(str(tmp_path))) as archive:
        assert "tensorflow_addons-1.1.0/tools/packaging/backend.py" in archive.getnames()
        metadata = archive.extractfile("tensorflow_addons-1.1.0/PKG-INFO").read().decode()
    lines = metadata.partition("\n\n")[0].splitlines()
    assert {"Name: tensorflow-addons", "Version: 1.1.0", "License-Expression: Apache-2.0"} <= {
        *lines
    }
    assert "Classifier: Typing :: Typed" in lines
    required = [line for line in lines if line.startswith("Requires-Dist") and "extra" not in line]
    wanted = "keras>=3.12", "numpy", "tensorflow>=2.16", "typing_extensions>=4.10"
    assert required == [f"Requires-Dist: {r}" for r in wanted]


@pytest.mark.parametrize(
    "driver, settings, architectures",
    [
        (False, {}, None),
        (True, {}, "60,70,80,90"),
        (True, {"cuda": "false"}, None),
        (False, {"cuda": "true"}, "60,70,80,90"),
        (False, {"cuda-architectures": "89,75"}, "75,89"),
    ],
)
def test_the_driver_or_a_setting_brings_the_cuda_kernels(
    driver, settings, architectures, builds, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(cuda, "has_driver", lambda: driver)
    wheel = tmp_path / backend.build_wheel(str(tmp_path), settings)
    (flags,) = builds
    assert ("--repo_env=TFA_CXX=/release/g++" in flags) == bool(architectures)
    assert (NOTE in names(wheel)) == (not driver and not settings)
    assert ("--repo_env=TFA_NVCC=" in flags) == (not architectures)
    assert not architectures or f"--repo_env=TFA_CUDA_ARCHITECTURES={architectures}" in flags
    assert ("Building the CUDA kernels" in capsys.readouterr().err) == bool(architectures)


def test_only_cuda_kernels_that_were_asked_for_can_fail_the_build(
    builds, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(cuda, "has_driver", lambda: True)
    monkeypatch.setattr(cuda, "fetched_nvcc", mock.Mock(side_effect=OSError("no network")))
    with zipfile.ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as archive:
        assert (
            b"no network" in archive.read(NOTE) and "tensorflow_addons/a.py" in archive.namelist()
        )
    assert "--repo_env=TFA_NVCC=" in builds[0] and "no network" in capsys.readouterr().err
    with pytest.raises(OSError, match="no network"):
        backend.build_wheel(".", {"cuda": "true"})


@pytest.mark.parametrize("release, fetched", [("11.8", True), ("12.4", False), ("13.0", True)])
def test_an_nvcc_of_another_cuda_is_passed_over(release, fetched, builds, tmp_path, monkeypatch):
    (tmp_path / "bin/nvcc").write_text(f"#!/bin/sh\necho tools, release {release}, V{release}.1")
    monkeypatch.setattr(cuda, "fetched_toolkit", lambda: Path("fetched"))
    assert cuda.suitable_nvcc() == ("fetched/bin/nvcc" if fetched else f"{tmp_path}/bin/nvcc")
