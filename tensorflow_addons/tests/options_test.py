import runpy
import threading

import pytest

from tensorflow_addons import options

pytestmark = pytest.mark.keras_independent


def at_import(monkeypatch, platform="linux", **variables):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        patch.setattr("os.environ", variables)
        found = runpy.run_path(options.__file__)
    return found["TF_ADDONS_PY_OPS"], found["TF_ADDONS_CUDA_OPS"]


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_variables_in_any_case_and_their_defaults(platform, monkeypatch):
    for texts, value in (("1", "true", "TRUE", " True "), True), (("0", "false", "False"), False):
        for text in texts:
            both = {"TF_ADDONS_PY_OPS": text, "TF_ADDONS_CUDA_OPS": text}
            assert at_import(monkeypatch, platform, **both) == (value, value)
    assert at_import(monkeypatch, platform) == (platform != "linux", True)


@pytest.mark.parametrize("name", ["TF_ADDONS_PY_OPS", "TF_ADDONS_CUDA_OPS"])
@pytest.mark.parametrize("text", ["2", "yes", "None"])
def test_another_value_is_named(name, text, monkeypatch):
    with pytest.raises(ValueError, match=f"{name}.*'{text}'"):
        at_import(monkeypatch, **{name: text})


def test_functions_and_assignment_set_the_same_switch():
    options.disable_custom_kernel()
    assert options.TF_ADDONS_PY_OPS and options.is_custom_kernel_disabled()
    options.enable_custom_kernel()
    assert not options.TF_ADDONS_PY_OPS and not options.is_custom_kernel_disabled()
    options.TF_ADDONS_PY_OPS = True
    assert options.is_custom_kernel_disabled()


def test_python_ops_nests_unwinds_and_stays_in_its_thread():
    options.enable_custom_kernel()
    elsewhere = []
    with pytest.raises(KeyError), options.python_ops():
        with options.python_ops():
            thread = threading.Thread(
                target=lambda: elsewhere.append(options.is_custom_kernel_disabled())
            )
            thread.start()
            thread.join()
        assert options.is_custom_kernel_disabled()
        raise KeyError
    assert elsewhere == [False]
    assert not options.is_custom_kernel_disabled()


def test_warn_fallback_works_outside_an_exception():
    options.enable_custom_kernel()
    with pytest.warns(RuntimeWarning, match="my_op"):
        options.warn_fallback("my_op")
    assert options.TF_ADDONS_PY_OPS
