import functools

import numpy as np
import tensorflow as tf
from scipy import special

from tensorflow_addons import activations
from tensorflow_addons.tests.contract.row import Row

LOWER, UPPER = -0.75, 0.25

ORACLES = {
    "hardshrink": lambda x: np.where((x >= LOWER) & (x <= UPPER), 0, x),
    "softshrink": lambda x: x - np.clip(x, LOWER, UPPER),
    "tanhshrink": lambda x: x - np.tanh(x),
    "lisht": lambda x: x * np.tanh(x),
    "mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "gelu": lambda x: x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2,
    "gelu-exact": lambda x: x * special.ndtr(x),
}
CALLS = {
    "hardshrink": functools.partial(activations.hardshrink, lower=LOWER, upper=UPPER),
    "softshrink": functools.partial(activations.softshrink, lower=LOWER, upper=UPPER),
    "tanhshrink": activations.tanhshrink,
    "lisht": activations.lisht,
    "mish": activations.mish,
    "gelu": activations.gelu,
    "gelu-exact": functools.partial(activations.gelu, approximate=False),
}


def make_row(key):
    name, _, label = key.partition("-")
    function = getattr(activations, name)
    bad = [("`x`", lambda: function(["a"])), ("`x`", lambda: function(None))]
    raw = [("`gradients`", lambda ops: getattr(ops, f"addons_{name}_grad")(tf.ones(2), tf.ones(3)))]
    if name in ("hardshrink", "softshrink"):
        bad += [
            ("`lower`.*2.0", lambda: function([1.0], 2.0, 1.0)),
            ("`lower`.*nan", lambda: function([1.0], np.nan)),
            ("`lower`.*2", lambda: function([1.0], tf.constant(2.0))),
            ("`upper`", lambda: function([1.0], upper="high")),
        ]
        raw += [
            ("`lower`.*2", lambda ops: getattr(ops, f"addons_{name}")([1.0], 2.0, 1.0)),
            ("`float64_bounds`", lambda ops: getattr(ops, f"addons_{name}")([1.0], 0.0, 1.0, [1])),
        ]
    return Row(
        op_name=f"activations.{name}",
        label=label,
        call=lambda x: CALLS[key](x),
        oracle=ORACLES[key],
        inputs=lambda rng, large: [2 * rng.normal(size=(301, 499) if large else (3, 7))],
        tolerance=1e-6,
        bad_calls=bad,
        bad_raw_calls=raw,
    )


ROWS = [make_row(key) for key in CALLS]
