"""Public functions of `tf.compat.v1` that TensorFlow 1 had under a shorter name.

On Windows, reading one as an attribute of that module logs a false warning of deprecation.
"""

import tensorflow as tf

_names = vars(tf.compat.v1)

control_flow_v2_enabled = _names["control_flow_v2_enabled"]
executing_eagerly_outside_functions = _names["executing_eagerly_outside_functions"]
get_default_graph = _names["get_default_graph"]
get_seed = _names["get_seed"]
where = _names["where"]
