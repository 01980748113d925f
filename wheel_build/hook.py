"""The Hatch build hook, which adds the package `carom.native.compiled` to a wheel."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

from wheel_build.linking import link
from wheel_build.stubs import stub
from wheel_build.targets import Target, chosen_target

ROOT = Path(__file__).parents[1]
MAX_PROCESSES = 8
"""Bounds the memory that the processes take, as each loads Numba and LLVM."""


def _start(folder: Path, width: int, share: int, shares: int) -> subprocess.Popen[bytes]:
    path = [str(ROOT / "src"), str(ROOT), os.environ.get("PYTHONPATH")]
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
        "CAROM_LANES": str(width),
        "NUMBA_BOUNDSCHECK": "0",
    }
    command = [sys.executable, "-m", "wheel_build.objects", str(folder), str(share), str(shares)]
    return subprocess.Popen(command, env=os.environ | settings)


def _compile_objects(folder: Path, width: int) -> None:
    """A process can compile for one width only, as the width is fixed when Carom is imported."""
    shares, children = min(os.cpu_count() or 1, MAX_PROCESSES), []
    try:
        for share in range(shares):
            children.append(_start(folder, width, share, shares))
        if any(child.wait() for child in children):
            raise RuntimeError("Carom's kernels did not compile; the cause is printed above")
    finally:
        for child in children:
            child.kill()
            child.wait()


def compile_package(target: Target, scratch: Path) -> Path:
    """Make the package in a folder under `scratch`."""
    package = scratch / "compiled"
    package.mkdir()
    for width in target.processors:  # in turn, so that each finds in the cache what they share
        folder = scratch / f"lanes{width}"
        folder.mkdir()
        _compile_objects(folder, width)
        link(target, folder, package / folder.name)
    shutil.copy(folder / "manifest.py", package / "__init__.py")
    return package


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        target = None if version == "editable" else chosen_target()
        if target is None:
            build_data["dependencies"] += self.metadata.core.optional_dependencies["jit"]
            return
        package = compile_package(target, Path(self._scratch.name))
        for path in package.iterdir():
            build_data["force_include"][str(path)] = f"carom/native/compiled/{path.name}"
        for path in sorted((ROOT / "src" / "carom" / "engine").rglob("*.py")):
            name = path.relative_to(ROOT / "src").as_posix()
            emptied = Path(self._scratch.name, name.replace("/", "."))
            emptied.write_text(stub(path.read_text("utf-8")), "utf-8")
            build_data["force_include"][str(emptied)] = name
        build_data.update(pure_python=False, tag=f"cp311-abi3-{target.tag}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
