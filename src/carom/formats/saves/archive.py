"""The container of a save: a zip file, written atomically and read within the limits."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from carom.errors import FormatError
from carom.formats import limits, parsing
from carom.writing import replacing

MAGIC = b"PK\x03\x04"
MODEL = "model.json"
_SMALL = 2**24  # bytes that any save may unpack to, however well it packs
_OVERHEAD = 2**24  # bytes that the zip may add to its entries
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError)


def _excess(sizes: Mapping[str, int], packed: int) -> str | None:
    total = sum(sizes.values())
    texts = [size for name, size in sizes.items() if name.endswith(".json")]
    if total > limits.SAVE_BYTES or max(texts, default=0) > limits.MODEL_BYTES:
        most = f"{limits.SAVE_BYTES >> 20:,} MiB, and {limits.MODEL_BYTES >> 20} MiB for its model"
        return f"too large when unpacked: the limit is {most}"
    if total > max(limits.PACKING * packed, _SMALL):
        return f"too large when unpacked: the limit is {limits.PACKING} times its own size"
    return None


def _pack(entries: Mapping[str, bytes], method: int) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in entries.items():  # with no date, so that equal worlds give equal files
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=1)
    return file.getvalue()


def write(path: Path, entries: Mapping[str, bytes]) -> None:
    """Refuses to write what `read` would refuse. The old file is whole until the new one is."""
    sizes = {name: len(data) for name, data in entries.items()}
    if excess := _excess(sizes, limits.SAVE_BYTES):
        raise ValueError(f"this world's save would be {excess}")
    packed = _pack(entries, zipfile.ZIP_DEFLATED)
    if _excess(sizes, len(packed)):  # It packs so well that `read` would take it for a bomb.
        packed = _pack(entries, zipfile.ZIP_STORED)
    try:
        with replacing(path) as draft:
            draft.write_bytes(packed)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def read(path: Path) -> dict[str, bytes]:
    """Every entry, checked against its checksum."""
    parsing.check_file(path, limits.SAVE_BYTES + _OVERHEAD)
    packed, entries = path.read_bytes(), {}
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            infos = archive.infolist()
            sizes = {info.filename: info.file_size for info in infos}
            if excess := _excess(sizes, len(packed)):
                raise FormatError(f"{path}: {excess}")
            if MODEL not in sizes:
                raise FormatError(f"{path}: not a Carom save: it holds no {MODEL}")
            # The list of entries has no checksum, but the zip's last record says how long it is.
            listed = struct.unpack_from("<H", packed, packed.rindex(b"PK\x05\x06") + 10)[0]
            if len(sizes) < len(infos) or listed != min(len(infos), 0xFFFF):
                raise ValueError("its list of entries is wrong")
            for info in infos:
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError(f"{info.filename} has an unknown compression")
                with archive.open(info) as entry:  # Asking for a size bounds what is unpacked.
                    entries[info.filename] = entry.read(info.file_size + 1)
    except FormatError:
        raise
    except (*_DAMAGE, OverflowError) as error:
        raise FormatError(f"{path}: this save is cut short or damaged: {error}") from None
    return entries
