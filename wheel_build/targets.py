"""The platforms that a wheel can be compiled for."""

import os
import shutil
import sys
import sysconfig
from typing import NamedTuple

VARIABLE = "CAROM_TARGET"
"""Names the platform to build for, if it is not just this machine."""


class Target(NamedTuple):
    system: str  # as in `sys.platform`
    triple: str  # LLVM's name for it
    zig: str | None  # the linker's name for it; None to link with this machine's `cc`
    tag: str  # the wheel's
    processors: dict[int, str]  # by lane width, the least that its library runs on


_X86 = {4: "x86-64-v2", 8: "x86-64-v3", 16: "x86-64-v4"}
TARGETS = {
    "linux-x86_64": Target(
        "linux", "x86_64-unknown-linux-gnu", "x86_64-linux-gnu.2.17", "manylinux_2_17_x86_64", _X86
    ),
    "linux-aarch64": Target(
        "linux",
        "aarch64-unknown-linux-gnu",
        "aarch64-linux-gnu.2.17",
        "manylinux_2_17_aarch64",
        {4: "generic"},
    ),
    "win32-x86_64": Target("win32", "x86_64-pc-windows-msvc", "i386:x86-64", "win_amd64", _X86),
    "darwin-x86_64": Target(
        "darwin", "x86_64-apple-macosx11.0.0", "x86_64-macos.11.0", "macosx_11_0_x86_64", _X86
    ),
    "darwin-aarch64": Target(
        "darwin",
        "arm64-apple-macosx11.0.0",
        "aarch64-macos.11.0",
        "macosx_11_0_arm64",
        {4: "apple-m1"},
    ),
}


def _architecture() -> str:
    """Of this Python, which may be 32-bit or emulated."""
    if sys.platform == "win32":
        return "x86_64" if sysconfig.get_platform() == "win-amd64" else ""
    return os.uname().machine.replace("arm64", "aarch64") if sys.maxsize > 2**32 else ""


def chosen_target() -> Target | None:
    """None if this Python can only compile kernels as it runs."""
    if name := os.environ.get(VARIABLE):
        if name not in TARGETS:
            raise ValueError(f"{VARIABLE} must be one of {', '.join(TARGETS)}, not {name!r}")
        return TARGETS[name]
    if sysconfig.get_config_var("Py_GIL_DISABLED"):  # such a build lacks the stable ABI
        return None
    target = TARGETS.get(f"{sys.platform}-{_architecture()}")
    if target and sys.platform == "linux" and shutil.which("cc"):  # Zig is a large download
        return target._replace(zig=None, tag=f"linux_{_architecture()}")
    return target
