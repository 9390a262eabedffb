"""How both Kerases list and name weights in an `.h5` file."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import h5py


def text(value: str | bytes) -> str:
    """An HDF5 string, which older files hold as bytes."""
    return value.decode() if isinstance(value, bytes) else str(value)


def listed_in(group: "h5py.Group", attribute: str) -> list[str]:
    """A list of names, which Keras splits over numbered attributes if it is long."""
    if attribute in group.attrs:
        return [text(name) for name in group.attrs[attribute]]
    names: list[str] = []
    for part in range(len(group.attrs)):
        names += map(text, group.attrs.get(f"{attribute}{part}", ()))
    return names


def role_of(name: str) -> str:
    """The part of a weight's name that both Kerases share: `kernel` for `dense/kernel:0`."""
    return name.rpartition("/")[2].partition(":")[0].removeprefix("depthwise_")
