"""The tiles of a tile layer, from any of Tiled's encodings."""

import base64
import sys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.formats.node import Node


def size(block: Node) -> tuple[int, int]:
    """The rows and columns of a layer or a chunk."""
    return block["height"].integer(0, 2**31), block["width"].integer(0, 2**31)


def decode(layer: Node, block: Node) -> NDArray[np.uint32]:
    """The tile ids of a layer, or of one of its chunks, by row and column."""
    data, (rows, columns) = block["data"], size(block)
    if isinstance(data.value, str) and layer.get("encoding").value == "base64":
        packed = _unpacked(data, layer.get("compression", ""), 4 * rows * columns)
        ids = np.frombuffer(packed, "<u4", len(packed) // 4)
    else:
        if isinstance(data.value, str):
            data = block.child("data", data.value.replace(",", " ").split())
        ids = _listed(data)
    if len(ids) != rows * columns:
        found = "more" if len(ids) > rows * columns else f"{len(ids):,}"
        data.fail(f"expected {columns} by {rows} tiles, but there are {found}")
    return ids.reshape(rows, columns)


def _listed(data: Node) -> NDArray[np.uint32]:
    if isinstance(data.value, list) and set(map(type, data.value)) <= {int, str}:
        try:
            ids = np.array(list(map(int, data.value)), np.int64)
            if not (ids >> 32).any():
                return ids.astype(np.uint32)
        except (ValueError, OverflowError):
            pass  # The slow way finds which one is wrong.
    return np.array([item.integer(0, 2**32 - 1) for item in data], np.uint32)


def _unpacked(data: Node, compression: Node, expected: int) -> bytes:
    """Never unpacks more than one tile past what the layer has room for."""
    with data.blamed():
        packed = base64.b64decode("".join(data.value.split()), validate=True)
    method = compression.choice(("", "zlib", "gzip", "zstd"), "compression")
    if not method:
        return packed
    stream: Any = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either header
    damage: type[Exception] = zlib.error
    if method == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        stream, damage = zstd.ZstdDecompressor(), zstd.ZstdError
    try:
        unpacked: bytes = stream.decompress(packed, expected + 4)
    except damage as error:
        data.fail(f"the {method} data is damaged: {error}")
    if len(unpacked) <= expected and not stream.eof:
        data.fail(f"the {method} data is cut short")
    return unpacked
