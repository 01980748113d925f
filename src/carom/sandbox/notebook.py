"""`show` in Jupyter and its kin, where a window would open on the wrong machine or not at all."""

from __future__ import annotations

import base64
import importlib
import sys
import tempfile
from pathlib import Path

from carom.sandbox.session import Program

_SECONDS = 5


def is_running() -> bool:
    """Whether this is a notebook's kernel. IPython in a terminal is not."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def animate(program: Program) -> None:
    """Display the next few seconds below the cell."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.gif")
        program.record(path, _SECONDS)
        data = base64.b64encode(path.read_bytes()).decode()
    # As HTML, since not every front end shows the type image/gif.
    html = f'<img alt="A Carom world in motion" src="data:image/gif;base64,{data}">'
    importlib.import_module("IPython.display").display({"text/html": html}, raw=True)
