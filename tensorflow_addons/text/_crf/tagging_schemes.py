"""Which tags may follow which, in the usual schemes for marking spans."""

import re
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

import numpy as np

# For each prefix: whether its tag may be the first of a span, whether it may be the last, and
# whether the span may go on after it. Only a tag that cannot be the first continues a span.
_FIRST, _MIDDLE, _LAST = (True, False, True), (False, False, True), (False, True, False)
_ALONE = True, True, False
_SCHEMES = {
    "BIO": {"B": (True, True, True), "I": (False, True, True)},
    "BIOUL": {"B": _FIRST, "I": _MIDDLE, "L": _LAST, "U": _ALONE},
    "BIOES": {"B": _FIRST, "I": _MIDDLE, "E": _LAST, "S": _ALONE},
    "BMES": {"B": _FIRST, "M": _MIDDLE, "E": _LAST, "S": _ALONE},
}
_LABEL = re.compile(r"(?P<prefix>[A-Z])(?:[-_](?P<kind>.+))?")


class AllowedTransitions(NamedTuple):
    """The paths that a CRF may take, as boolean arrays.

    Attributes:
        starts: `[tags]`, whether a sequence may start with each tag.
        steps: `[tags, tags]`, whether the column's tag may follow the row's.
        ends: `[tags]`, whether a sequence may end with each tag.
    """

    starts: np.ndarray
    steps: np.ndarray
    ends: np.ndarray


def allowed_transitions(
    scheme: str, labels: Iterable[str | None] | Mapping[int, str | None]
) -> AllowedTransitions:
    """Finds the starts, steps and ends that give well-formed spans, for `tfa.layers.CRF`.

    >>> allowed = tfa.text.allowed_transitions("BIO", ["O", "B-PER", "I-PER"])
    >>> print(allowed.starts, allowed.steps[0], allowed.steps[1])
    [ True  True False] [ True  True False] [ True  True  True]

    Args:
        scheme: "BIO", "BIOUL", "BIOES" or "BMES".
        labels: The label of each tag, in the order of their ids or as a dict from those. A label
            is "O", or one of the scheme's other letters, alone or before a type as in "B-PER" or
            "B_PER". None stands for a tag that no sequence has, such as that of padding.

    Returns:
        New arrays, which you may change before you pass them on.
    """
    if not isinstance(scheme, str) or scheme.upper() not in _SCHEMES:
        raise ValueError(f"`scheme` must be one of {list(_SCHEMES)}, got {scheme!r}.")
    roles, kinds = zip(*(_parse(label, scheme.upper()) for label in _by_id(labels)), strict=True)
    starts, ends, goes_on = np.array(roles).T.copy()
    continues = ~starts & (ends | goes_on)
    same_kind = np.array(kinds)[:, None] == np.array(kinds)
    steps = np.outer(ends, starts) | (np.outer(goes_on, continues) & same_kind)
    return AllowedTransitions(starts, steps, ends)


def _by_id(labels: object) -> list[object]:
    if isinstance(labels, Mapping):
        if set(labels) != set(range(len(labels))):
            raise ValueError(f"The keys of `labels` must count from 0, got {labels!r:.200}.")
        labels = [labels[tag] for tag in range(len(labels))]
    if isinstance(labels, (str, bytes, Set)) or not isinstance(labels, Iterable):
        raise TypeError(f"`labels` must list the tags in the order of ids, got {labels!r:.200}.")
    found = list(labels)
    if not found:
        raise ValueError("`labels` must not be empty.")
    return found


def _parse(label: object, scheme: str) -> tuple[tuple[bool, bool, bool], str]:
    """The label's entry in its scheme, and the type of its span."""
    if label is None:
        return (False, False, False), ""
    text = label.decode() if isinstance(label, bytes) else label
    if text == "O":
        return _ALONE, ""
    match = _LABEL.fullmatch(text) if isinstance(text, str) else None
    if not match or match["prefix"] not in _SCHEMES[scheme]:
        raise ValueError(
            f'For {scheme}, each of `labels` must be "O", one of {list(_SCHEMES[scheme])} with or '
            f'without a type as in "B-PER", or None for a tag that is never used; got {label!r}.'
        )
    return _SCHEMES[scheme][match["prefix"]], match["kind"] or ""
