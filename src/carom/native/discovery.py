"""Finds every kernel, including those of modules that `import carom` leaves for later."""

import importlib
import re
from pathlib import Path

from carom.native.kernel import KERNELS, Kernel
from carom.native.prebuilt import MANIFEST

_USES_A_DECORATOR = re.compile(rb"^from carom\.(native\.kernel|view\.compiling) import", re.M)


def all_kernels() -> list[Kernel]:
    """Import the modules that might define kernels. A wheel has nothing to compile, so none."""
    package = Path(__file__).parents[1]
    for path in [] if MANIFEST else sorted(package.rglob("*.py")):
        if package / "native" not in path.parents and _USES_A_DECORATOR.search(path.read_bytes()):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            importlib.import_module(name.removesuffix(".__init__"))
    return KERNELS
