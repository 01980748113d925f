"""The decorators that compile Python to machine code, each for its annotated signature only.

A `kernel` is compiled and cached by itself. Other kernels call it through a pointer, so a caller
never compiles its callees again. An `inline` function is copied into its callers instead.
"""

import ctypes
import importlib
import inspect
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast, get_args, get_origin

from llvmlite import binding, ir
from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing import templates

from carom.native import cache, parallel_compile
from carom.native.record import POINTER, storage_of

Function = TypeVar("Function", bound=Callable[..., Any])


def _type_of(annotation: Any) -> Any:
    if annotation is None:
        return types.none
    if get_origin(annotation) is tuple:
        return types.Tuple([_type_of(item) for item in get_args(annotation)])
    return storage_of(annotation).kind


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a caller, which optimises and assembles it."""

    def _optimize_functions(self, _module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Compiled:
    """What kernels and inline functions share."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self.__doc__ = function.__doc__

    @cached_property
    def signature(self) -> Any:
        declared = inspect.signature(self.function)
        arguments = [_type_of(parameter.annotation) for parameter in declared.parameters.values()]
        return templates.signature(_type_of(declared.return_annotation), *arguments)

    @cached_property
    def _numba_type_(self) -> Any:
        lower_builtin(self, *self.signature.args)(self._emit_call)
        return types.Function(templates.make_concrete_template(self.name, self, [self.signature]))

    def _emit_call(self, context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
        raise NotImplementedError

    def _compile(self, library: Any = None, **options: bool) -> Any:
        flags = compiler.Flags()
        flags.error_model = "numpy"  # dividing by zero gives inf, not a test and a branch
        flags.no_cfunc_wrapper = True
        flags.nrt = False
        for option, value in options.items():
            setattr(flags, option, value)
        return compiler.compile_extra(
            cpu_target.typing_context,
            cpu_target.target_context,
            self.function,
            self.signature.args,
            self.signature.return_type,
            flags,
            {},
            library,
        )

    def callees(self) -> Iterator["Compiled"]:
        for name in self.function.__code__.co_names:
            found = self.function.__globals__.get(name)
            if isinstance(found, Compiled):
                yield found


class Inline(Compiled):
    @cached_property
    def _compiled(self) -> Any:
        library = _Fragment(cpu_target.target_context.codegen(), self.name)
        return self._compile(library, no_compile=True, no_cpython_wrapper=True, forceinline=True)

    def _emit_call(self, context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
        context.add_linking_libs([self._compiled.library])
        return context.call_internal(builder, self._compiled.fndesc, signature, args)


class Kernel(Compiled):
    """A compiled function. Python passes it numbers, and records by their address."""

    def __init__(self, function: Callable[..., Any], *, optional: bool, nogil: bool) -> None:
        super().__init__(function)
        self.optional, self._nogil = optional, nogil
        # Taken now, while the files on disk are still the ones that were imported.
        self._file = f"{self.name}-{cache.digest(function.__module__)}"
        self._pointer = ctypes.c_void_p()
        self._compiled: Any = None
        self.call: Callable[..., Any] = self._first_call
        binding.add_symbol(self.name, ctypes.addressof(self._pointer))
        KERNELS.append(self)

    def __call__(self, *args: Any) -> Any:
        return self.call(*args)

    def _first_call(self, *args: Any) -> Any:
        load([self])
        self.call = self._compiled.entry_point
        return self.call(*args)

    def _emit_call(self, context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
        module, convention = builder.module, context.call_conv
        cell = module.globals.get(self.name) or ir.GlobalVariable(module, POINTER, self.name)
        address = builder.load(cell)
        if self.optional:
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, address)):
                convention.return_user_exc(builder, RuntimeError, (f"{self.name} is not loaded",))
        kind = convention.get_function_type(signature.return_type, signature.args)
        status, result = convention.call_function(
            builder,
            builder.bitcast(address, kind.as_pointer()),
            signature.return_type,
            signature.args,
            args,
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    def _adopt(self, compiled: Any) -> None:
        self._pointer.value = compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)
        self._compiled = compiled

    def fetch(self) -> bool:
        """Load this kernel alone from the cache; false if it has to be compiled."""
        payload = None if self._compiled else cache.read(self._file)
        if payload is not None:
            parts = pickle.loads(payload)
            self._adopt(compiler.CompileResult._rebuild(cpu_target.target_context, *parts))
        return self._compiled is not None

    def build(self) -> None:
        """Compile this kernel alone, and cache it."""
        library = cpu_target.target_context.codegen().create_library(self.name)
        library.enable_object_caching()
        compiled = self._compile(library, release_gil=self._nogil)
        cache.write(self._file, pickle.dumps(compiled._replace(type_annotation="")._reduce()))
        self._adopt(compiled)


KERNELS: list[Kernel] = []
Progress = Callable[[int, int, str], object]


def load(roots: Sequence[Any], progress: Progress | None = None) -> None:
    """Make kernels ready to run, with all that they call but for optional ones.

    `progress(done, total, name)` counts those that have to be compiled.
    """
    needed: list[Compiled] = list(roots)
    for caller in needed:
        for callee in caller.callees():
            if callee not in needed and not (isinstance(callee, Kernel) and callee.optional):
                needed.append(callee)
    with global_compiler_lock:
        missing = [item for item in needed if isinstance(item, Kernel) and not item.fetch()]
        with parallel_compile.compiling([item.name for item in missing]):
            for done, item in enumerate(missing):
                if progress:
                    progress(done, len(missing), item.name)
                if not item.fetch():  # another process may have built it meanwhile
                    item.build()
        if missing and progress:
            progress(len(missing), len(missing), "")


def build_named(names: Sequence[str]) -> None:
    """Compile kernels into the cache, up to the first that is there already."""
    for name in names:
        module, _, function = name.rpartition(".")
        item = getattr(importlib.import_module(module), function)
        with global_compiler_lock:
            if item.fetch():
                return
            item.build()


def inline(function: Function) -> Function:
    """A small function that only kernels call."""
    return cast(Function, Inline(function))


def kernel(function: Function) -> Function:
    """A function that kernels or Python call."""
    return cast(Function, Kernel(function, optional=False, nogil=False))


def nogil_kernel(function: Function) -> Function:
    """A kernel that lets other Python threads run meanwhile."""
    return cast(Function, Kernel(function, optional=False, nogil=True))


def optional_kernel(function: Function) -> Function:
    """A feature's kernel, which is not loaded with its callers: the feature must `load` it."""
    return cast(Function, Kernel(function, optional=True, nogil=False))
