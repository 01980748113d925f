"""Tells PyInstaller what Carom imports by name, which files it reads, and what to leave out."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from carom.native.prebuilt import MANIFEST

if not MANIFEST:
    raise SystemExit(
        "This install of Carom is not compiled, so a frozen program could not run it. "
        "Install Carom without `-e`, then run PyInstaller again."
    )

_LEFT_OUT = ("carom._pyinstaller", "carom.native.backend", "carom.native.frontend")

hiddenimports = collect_submodules("carom", lambda name: not name.startswith(_LEFT_OUT))
excludedimports = [*_LEFT_OUT, "llvmlite", "numba"]
datas = collect_data_files("carom")
