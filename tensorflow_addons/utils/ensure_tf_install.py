"""The range of TensorFlow releases that this package is tested with."""

from tensorflow_addons._runtime.ops import tf_private

_OLDEST, _NEWEST = tf_private.TESTED_VERSIONS

INCLUSIVE_MIN_TF_VERSION = f"{_OLDEST[0]}.{_OLDEST[1]}.0"
EXCLUSIVE_MAX_TF_VERSION = f"{_NEWEST[0]}.{_NEWEST[1] + 1}.0"
