"""Finds every kernel, including those of modules that `import carom` leaves for later."""

import importlib
import re
from pathlib import Path

from carom.native.kernel import KERNELS, Kernel
from carom.native.prebuilt import MANIFEST

_USES_THE_BUILD = re.compile(rb"(?m)^from carom\.(native\.(kernel|sources)|view\.compiling) import")


def all_kernels() -> list[Kernel]:
    """Import each module that may define a kernel or ask for its digest. A wheel has none."""
    package = Path(__file__).parents[1]
    for path in [] if MANIFEST else sorted(package.rglob("*.py")):
        if package / "native" not in path.parents and _USES_THE_BUILD.search(path.read_bytes()):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            importlib.import_module(name.removesuffix(".__init__"))
    return KERNELS
