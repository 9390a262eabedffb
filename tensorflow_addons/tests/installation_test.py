from importlib import metadata

import pytest

from tensorflow_addons._runtime import installation

pytestmark = pytest.mark.keras_independent


@pytest.mark.parametrize(
    "versions, remedy",
    [
        ({"numpy": "1.26.4", "keras": "3.16.0", "tensorflow": "2.16.2"}, '"keras<3.16"'),
        ({"numpy": "1.26.4", "keras": "3.15.1", "tensorflow": "2.16.2"}, None),
        ({"numpy": "2.0.0rc1", "keras": "3.16.0", "tensorflow-cpu": "2.22.0"}, None),
        ({"numpy": "2.4.6", "tf-nightly": "2.23.0.dev1"}, None),
        (
            {"numpy": "2.4.6", "tensorflow": "2.22.0", "tensorflow-cpu": "2.21.0"},
            "pip uninstall tensorflow tensorflow-cpu",
        ),
    ],
)
def test_packages_that_clash_get_a_remedy(versions, remedy, monkeypatch):
    def version(package):
        if package not in versions:
            raise metadata.PackageNotFoundError(package)
        return versions[package]

    monkeypatch.setattr(metadata, "version", version)
    assert [remedy in text for text in installation.problems()] == [True] * bool(remedy)
