"""Tells PyInstaller what Carom imports by name, which files it reads, and what to leave out."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from carom.native.prebuilt import MANIFEST, PACKAGE

if not MANIFEST:
    raise SystemExit(
        "This install of Carom is not compiled, so a frozen program could not run it. "
        "Install Carom without `-e`, then run PyInstaller again."
    )

hiddenimports = [*collect_submodules(PACKAGE), *collect_submodules("carom.scenes")]
excludedimports = ["carom.native.backend"]
datas = collect_data_files("carom")
