"""Parameters of which CI runs one case of every kind. `--exhaustive` runs them all."""

import zlib

import pytest


def cases(argnames, values, kind):
    """Parametrizes over tuples of `values`, with one in CI for each `kind(*value)` but None.

    A hash picks it, so that the kinds get different ones, and keep them when others are added.
    """

    def name(value):
        return "-".join(map(str, value)).replace(" ", "_")

    values, chosen = list(values), {}
    for value in sorted(values, key=lambda value: zlib.crc32(name(value).encode())):
        chosen.setdefault(kind(*value), name(value))
    chosen.pop(None, None)
    in_ci, slow = set(chosen.values()), pytest.mark.exhaustive
    params = [pytest.param(*x, id=name(x), marks=() if name(x) in in_ci else slow) for x in values]
    return pytest.mark.parametrize(argnames, params)


def one_for_each_op(rows):
    return cases("row", zip(rows), lambda row: row.op_name)
