"""The ops that a converter cannot serve, and why. converted_test.py holds it to exactly these.

The support table's columns for TFLite and ONNX are made from this.
"""

UNSERVED = {
    "TFLite": {
        "losses.linear_sum_assignment": "float64",
        "text.parse_time": "strings",
        "text.skip_gram_sample": "ragged",
    },
    "ONNX": {
        "image.connected_components": "segments",
        "image.euclidean_dist_transform": "segments",
        "image.largest_component": "segments",
        "image.remove_small_components": "segments",
        "losses.linear_sum_assignment": "segments",
        "text.parse_time": "strings",
    },
}
# Those that need a later opset than tf2onnx takes by default.
OPSETS = {"image.roi_align": 16}
