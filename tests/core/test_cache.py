"""The cache of compiled kernels, tried on a copy of the compiler with a tiny engine of its own."""

import inspect
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import carom
from carom.native.backend import cache
from carom.native.kernel import KERNELS, Compiled
from carom.native.sources import sources

SOURCES = {
    "__init__": "",
    "constant": "OFFSET = 1\n",
    "callee": """
from carom.constant import OFFSET
from carom.native.kernel import inline

@inline
def shifted(x: int) -> int:
    return x + OFFSET
""",
    "caller": """
from carom.callee import shifted
from carom.native.kernel import kernel

@kernel
def answer(x: int) -> int:
    return 2 * shifted(x)
""",
}
PROGRAM = """
from carom.caller import answer
from carom.native.kernel import load

compiled = []
load([answer], lambda *report: compiled.append(report))
print(answer(20), "compiled" if compiled else "cached")
"""
DIE_WHILE_WRITING = """
import os, pathlib

def write_half(path, data, write=pathlib.Path.write_bytes):
    if len(data) < 32:  # the cache is only trying the folder
        return write(path, data)
    with open(path, "wb") as file:
        file.write(data[: len(data) // 2])
    os._exit(9)

pathlib.Path.write_bytes = write_half
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


class Install:
    def __init__(self, root):
        self.package, self.cache = root / "site" / "carom", root / "cache"
        native = Path(carom.__file__).parent / "native"
        shutil.copytree(native, self.package / "native", ignore=shutil.ignore_patterns("*.pyc"))
        for name, text in SOURCES.items():
            (self.package / f"{name}.py").write_text(text)
        self.environment = {
            **os.environ,
            "PYTHONPATH": str(self.package.parent),
            "CAROM_CACHE_DIR": str(self.cache),
            "TMPDIR": str(root),
        }

    def start(self, prelude=""):
        command = [sys.executable, "-B", "-c", prelude + PROGRAM]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def run(self, prelude=""):
        return self.start(prelude).communicate(timeout=300)[0].strip()

    def edit(self, name, old, new):
        """Keeps the file's size and time, so that only its text tells."""
        path = self.package / f"{name}.py"
        status = path.stat()
        path.write_text(SOURCES[name].replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_edit_to_anything_that_a_kernel_uses_takes_effect(install):
    assert [install.run(), install.run()] == ["42 compiled", "42 cached"]
    install.edit("constant", "1", "2")
    assert install.run() == "44 compiled"
    install.edit("callee", "+", "-")
    assert install.run() == "36 compiled"


def test_processes_that_compile_at_once_leave_one_whole_file_for_each_stage(install):
    racers = [install.start() for _ in range(2)]
    assert [racer.communicate(timeout=300)[0].split()[0] for racer in racers] == ["42", "42"]
    assert (install.run(), len(list(install.cache.iterdir()))) == ("42 cached", 2)


def test_process_that_dies_while_writing_does_no_harm(install):
    assert (install.run(DIE_WHILE_WRITING), len(list(install.cache.iterdir()))) == ("", 1)
    assert install.run() == "42 compiled"


def test_nothing_is_written_to_the_install_even_with_no_cache_folder(install):
    """Root may write anywhere, so look at what is written, and block the folder with a file."""
    install.cache.touch()
    files = set(install.package.rglob("*"))
    assert [install.run(), install.run()] == ["42 compiled", "42 cached"]
    assert set(install.package.rglob("*")) == files


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CAROM_CACHE_DIR", str(tmp_path / "deep" / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "deep" / "cache"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b"co", b"oc")]
)
def test_damaged_file_is_a_miss_until_it_is_written_again(folder, damage):
    cache.write("carom.a", b"code")
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.read("carom.a") is None
    cache.write("carom.a", b"code")
    assert cache.read("carom.a") == b"code"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that not even root can write")
def test_folder_that_takes_no_files_gives_way_to_the_spare(folder, monkeypatch):
    folder.mkdir(parents=True)
    descriptor = os.open(folder, os.O_RDONLY)
    folder.rmdir()  # it is still there for whoever holds it open, but can hold nothing
    monkeypatch.setenv("CAROM_CACHE_DIR", f"/dev/fd/{descriptor}")
    cache.write("carom.a", b"code")
    assert cache.read("carom.a") == b"code"
    os.close(descriptor)


@posix_only
@pytest.mark.parametrize("flaw", ["shared", "link"])
def test_spare_folder_that_others_could_fill_is_never_used(folder, tmp_path, flaw):
    folder.parent.touch()
    cache.write("carom.a", b"code")
    (spare,) = cache.folders()
    if flaw == "shared":
        spare.chmod(0o777)
    else:
        spare.symlink_to(spare.rename(tmp_path / "elsewhere"))
    cache.write("carom.b", b"code")
    assert (cache.read("carom.a"), len(list(spare.iterdir()))) == (None, 1)


@posix_only
def test_home_that_does_not_exist_gives_way_to_the_spare(folder, monkeypatch):
    monkeypatch.setenv("CAROM_CACHE_DIR", "~nobody-of-this-name/cache")
    cache.write("carom.a", b"code")
    assert cache.read("carom.a") == b"code"


def test_pruning_takes_only_our_files_and_only_those_long_unused(folder):
    cache.write("carom.used", b"code")
    cache.write("carom.unused", b"code")
    (folder / "notes.txt").touch()
    for path in folder.iterdir():
        os.utime(path, (time.time() - 40 * 24 * 3600,) * 2)
    cache.read("carom.used")
    cache._prune.cache_clear()  # as in a new process
    cache.write("carom.new", b"code")
    assert {path.stem for path in folder.iterdir()} == {"carom.used", "carom.new", "notes"}


def test_digest_of_every_kernel_covers_all_that_it_uses():
    """The digest follows only `from carom.x import name`, so any other import would go stale."""
    assert KERNELS
    for kernel in KERNELS:
        covered, used = sources(kernel.function.__module__), [kernel]
        for item in used:
            assert item.function.__module__ in covered, kernel.name
            used.extend(callee for callee in item.callees() if callee not in used)
            for name in item.function.__code__.co_names:
                found = item.function.__globals__.get(name)
                home = getattr(found, "__name__" if inspect.ismodule(found) else "__module__", "")
                if home.startswith("carom.") and not isinstance(found, Compiled):
                    assert home in covered, f"{item.name} uses {name}"


def test_import_loads_no_library_but_numpy():
    program = """
import sys, numpy
before = set(sys.modules)
import carom
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert set(loaded) - {"numpy"} == {"carom"}
