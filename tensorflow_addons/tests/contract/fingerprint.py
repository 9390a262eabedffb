"""Run in a new process: checks large inputs against the oracles, and prints the results' hashes."""

import hashlib
import json
import sys

import tensorflow as tf

from tensorflow_addons._runtime.ops import diagnosis
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import all_rows


def fingerprint(row, with_oracle):
    inputs = row.tensors(large=True)
    with support.only("native"):
        results = compare.values_and_gradients(row.kernels_alone, inputs)
        if with_oracle:
            compare.assert_matches_oracle(row, row.call(*inputs), inputs)
    content = b"".join(tf.io.serialize_tensor(result).numpy() for result in results)
    return hashlib.sha256(content).hexdigest()


def fingerprints(names, with_oracle):
    found = {}
    for row in all_rows():
        if str(row) in names:
            try:
                found[str(row)] = fingerprint(row, with_oracle)
            except AssertionError as error:
                found[str(row)] = f"FAILED {error}"
    return found


if __name__ == "__main__":
    isa, threads = diagnosis.cpu_info()
    hashes = fingerprints(sys.argv[2:], with_oracle=sys.argv[1] == "oracle")
    print(json.dumps({"isa": isa, "threads": threads, "hashes": hashes}))
