"""The text of a StableHLO module that makes one custom call. It needs no more than NumPy."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

# A dtype is TensorFlow's number for it.
Attribute: TypeAlias = bool | int | float | str | Sequence[int]

_ELEMENTS = {"bool": "i1", "bfloat16": "bf16"}
_ELEMENTS |= {f"float{bits}": f"f{bits}" for bits in (16, 32, 64)}
_ELEMENTS |= {f"{u}int{bits}": f"{u}i{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}


class Array(NamedTuple):
    """The type of an operand or a result. XLA settles the sizes that are None as it compiles."""

    dtype: str
    sizes: Sequence[int | None]

    def __str__(self) -> str:
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.sizes)
        return f"tensor<{sizes}{_ELEMENTS[self.dtype]}>"


def wire_attributes(
    op_type: str, attributes: Mapping[str, Attribute], host_inputs: Mapping[int, np.ndarray | None]
) -> dict[str, str | int | list[int]]:
    """What custom_ops/runtime/hosts/xla reads. `host_inputs` has None for an unknown value."""
    wired: dict[str, str | int | list[int]] = {"op": op_type}
    for name, value in attributes.items():
        if isinstance(value, float):
            with np.errstate(over="ignore"):
                wired[name] = int(np.float32(value).view(np.uint32))
        elif isinstance(value, (str, int)):
            wired[name] = value if isinstance(value, str) else int(value)
        elif value:
            wired[name] = list(value)
    if fetched := [index for index, constant in host_inputs.items() if constant is None]:
        wired["fetched_inputs"] = fetched
    for index, constant in host_inputs.items():
        if constant is not None and (words := -(-constant.nbytes // 8)):
            padded = constant.tobytes().ljust(8 * words, b"\0")
            wired[f"input_{index}"] = list(struct.unpack(f"{words}q", padded))
    return wired


def module(
    attributes: Mapping[str, str | int | list[int]],
    operands: Sequence[Array],
    results: Sequence[Array],
    note: object,
) -> str:
    """A module whose `main` takes the platform, the operands, and one empty array more.

    After an axis of size 0, that array has an axis for each unknown size of the results.

    Args:
        attributes: From `wire_attributes`.
        operands: The op's inputs.
        results: Its outputs.
        note: Plain data, which `note_of` gives back.
    """
    unknown = sum(size is None for result in results for size in result.sizes)
    sizes = Array("int8", [0, *[None] * unknown])
    values = [f"%x{i}" for i in range(len(operands))]
    parameters = [f"{value}: {operand}" for value, operand in zip(values, operands, strict=True)]
    call = {
        "call_target_name": json.dumps(attributes["op"]),
        "api_version": "4 : i32",
        "backend_config": _dictionary({k: _literal(v) for k, v in attributes.items()}),
    }
    types, body = list(operands), []
    if unknown:
        body = _shape_operands(results, sizes)
        indices = list(range(len(operands), len(operands) + len(results)))
        call["indices_of_shape_operands"] = f"dense<{indices}> : tensor<{len(indices)}xi64>"
        values += [f"%shape{i}" for i in range(len(results))]
        types += [Array("int32", [len(result.sizes)]) for result in results]
    call |= {"operand_layouts": _row_major(types), "result_layouts": _row_major(results)}
    outputs, returned = _join([f"%y{i}" for i in range(len(results))]), _join(results)
    signature = _join(["%platform: tensor<i32>", *parameters, f"%sizes: {sizes}"])
    return "\n".join(
        [
            f"// {json.dumps(note)}",
            "module @addons attributes {jax.uses_shape_polymorphism = true} {",
            f"func.func public @main({signature}) -> ({returned}) {{",
            *body,
            f'{outputs} = "stablehlo.custom_call"({_join(values)}) {_dictionary(call)}',
            f"    : ({_join(types)}) -> ({returned})",
            f"return {outputs} : {returned}",
            "}}",
        ]
    )


def note_of(text: bytes) -> dict[str, Attribute]:
    """The note that `module` was given."""
    return json.loads(text.partition(b"\n")[0].removeprefix(b"//"))


def _shape_operands(results: Sequence[Array], sizes: Array) -> list[str]:
    one, lines, axis = "tensor<1xi32>", [], 0
    for i, result in enumerate(results):
        parts = [f"%size{i}_{k}" for k in range(len(result.sizes))]
        for part, size in zip(parts, result.sizes, strict=True):
            if size is not None:
                lines.append(f"{part} = stablehlo.constant dense<{size}> : {one}")
                continue
            axis += 1
            lines += [
                f'%axis{axis} = "stablehlo.get_dimension_size"(%sizes)',
                f"    {{dimension = {axis} : i64}} : ({sizes}) -> tensor<i32>",
                f"{part} = stablehlo.reshape %axis{axis} : (tensor<i32>) -> {one}",
            ]
        lines += [
            f'%shape{i} = "stablehlo.concatenate"({_join(parts)}) {{dimension = 0 : i64}}',
            f"    : ({_join([one] * len(parts))}) -> tensor<{len(parts)}xi32>",
        ]
    return lines


def _row_major(arrays: Sequence[Array]) -> str:
    def layout(rank: int) -> str:
        return f"dense<{list(range(rank))[::-1] or ''}> : tensor<{rank}xindex>"

    return f"[{_join([layout(len(array.sizes)) for array in arrays])}]"


def _literal(value: str | int | list[int]) -> str:
    if isinstance(value, list):
        return f"array<i64: {_join(value)}>"
    return json.dumps(value) if isinstance(value, str) else f"{value} : i64"


def _dictionary(entries: Mapping[str, str]) -> str:
    return f"{{{_join([f'{name} = {value}' for name, value in entries.items()])}}}"


def _join(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
