"""PyInstaller finds the hook in this folder through an entry point."""

from pathlib import Path


def get_hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
