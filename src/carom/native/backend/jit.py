"""Loads kernels into this process, compiling those that the cache lacks."""

import contextlib
import ctypes
import importlib
import sys
import threading
from collections.abc import Sequence
from typing import Any

from carom.native.kernel import KERNELS, Kernel, Progress
from carom.native.memory import C_RUNTIME

try:
    from llvmlite import binding
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "this copy of Carom is not compiled, so it needs Numba: run `pip install numba`, "
        "or install Carom without `-e`"
    ) from error

from carom.native.backend import parallel_compile
from carom.native.backend.codegen import METH_FASTCALL, CodeGenerator, entry_name, wrapper_name
from carom.native.backend.runtime import runtime_text


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class _Bar:
    """A progress bar on stderr that appears only if something has to be compiled."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, done: int, total: int, _name: str) -> None:
        if self._bar is None:
            from tqdm import tqdm

            layout = "Carom is compiling for this processor, once: {bar} {n}/{total} [{elapsed}]"
            self._bar = tqdm(
                total=total, bar_format=layout, mininterval=0.5, disable=not sys.stderr
            )
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()


def _host_generator() -> CodeGenerator:
    triple, features = binding.get_process_triple(), ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system
        features = binding.get_host_cpu_features().flatten()
    reloc = "static" if triple.startswith("x86") else "default"
    cpu = binding.get_host_cpu_name()
    return CodeGenerator(triple, cpu=cpu, features=features, reloc=reloc, jit=True)


_GENERATOR = _host_generator()
_ENGINE = binding.create_mcjit_compiler(binding.parse_assembly(""), _host_generator().machine)
_LOCK = threading.RLock()
_cells: dict[str, ctypes.c_void_p] = {}
_methods: dict[Kernel, _MethodDef] = {}
"""Of the kernels that are loaded. Python's functions point into these."""
# Those functions can outlive this module as the interpreter exits, so none of this is freed.
ctypes.pythonapi.Py_IncRef(ctypes.py_object((_ENGINE, _methods, _cells)))


def _link(code: bytes) -> None:
    _ENGINE.add_object_file(binding.ObjectFileRef.from_data(code))
    _ENGINE.finalize_object()


for _name in ("malloc", "free"):  # a process on Windows may hold several C runtimes
    binding.add_symbol(_name, ctypes.cast(C_RUNTIME[_name], ctypes.c_void_p).value)
_link(_GENERATOR.assemble(runtime_text(sys.platform)))


def _cell(name: str) -> ctypes.c_void_p:
    """Where its callers look for a kernel's address, which is null until it is loaded."""
    if name not in _cells:
        _cells[name] = ctypes.c_void_p()
        binding.add_symbol(name, ctypes.addressof(_cells[name]))
    return _cells[name]


def _install(kernel: Kernel, code: bytes | None) -> bool:
    if code is None:
        return False
    _link(code)
    _cell(kernel.name).value = _ENGINE.get_function_address(entry_name(kernel.name))
    wrapper = _ENGINE.get_function_address(wrapper_name(kernel.name))
    _methods[kernel] = _MethodDef(kernel.name.encode(), wrapper, METH_FASTCALL)
    return True


def load(kernels: Sequence[Kernel], progress: Progress | None) -> None:
    """Make kernels callable. All that they call must be among them, or optional."""
    progress = progress or _Bar()
    with _LOCK:
        for kernel in KERNELS:
            _cell(kernel.name)
        absent = [kernel for kernel in dict.fromkeys(kernels) if kernel not in _methods]
        missing = [kernel for kernel in absent if not _install(kernel, _GENERATOR.cached(kernel))]
        with parallel_compile.compiling([kernel.name for kernel in missing]):
            for done, kernel in enumerate(missing):
                progress(done, len(missing), kernel.name)
                # Another process may have compiled it meanwhile.
                _install(kernel, _GENERATOR.cached(kernel) or _GENERATOR.compile(kernel))
        if missing:
            progress(len(missing), len(missing), "")
        # Only now are their callees sure to be there.
        for kernel in kernels:
            kernel.call = _new_function(ctypes.addressof(_methods[kernel]), None, None)


def compile_named(names: Sequence[str]) -> None:
    """Compile kernels into the cache, up to the first that is there already."""
    for name in names:
        importlib.import_module(name.rpartition(".")[0])
        kernel = next(kernel for kernel in KERNELS if kernel.name == name)
        if _GENERATOR.cached(kernel):
            return
        _GENERATOR.compile(kernel)
