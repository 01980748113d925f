"""Compiling kernels and inline functions, and calls between them."""

import functools
import inspect
from collections.abc import Sequence
from typing import Annotated, Any, cast, get_args, get_origin

import numba
from llvmlite import binding, ir
from numba.core import cgutils, compiler, event, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import typeof_impl

from carom.native.formula import FORMULAS
from carom.native.frontend.intrinsics import POINTER, template
from carom.native.frontend.records import teach_record, type_of
from carom.native.frontend.values import teach_formula
from carom.native.frontend.wrappers import wrapper_module
from carom.native.kernel import WATCHERS, Array, Compiled, GenericInline, Kernel
from carom.native.record import Record, storage_of


class _Unoptimized(JITCodeLibrary):  # type: ignore[misc]
    """Numba would optimise and assemble for this processor. That is left to the backend."""

    def add_linking_library(self, library: Any) -> None:
        if library.name != "nrt":  # Numba's reference counting, which kernels do not use
            super().add_linking_library(library)

    def _optimize_functions(self, _module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _annotated_type(annotation: Any) -> Any:
    if annotation is None:
        return types.none
    if get_origin(annotation) is tuple:
        return types.Tuple([_annotated_type(item) for item in get_args(annotation)])
    array = get_args(annotation)[-1] if get_origin(annotation) is Annotated else annotation
    if isinstance(array, Array):
        return types.Array(numba.from_dtype(array.dtype), array.ndim, "C")
    return type_of(storage_of(annotation))


@functools.cache
def _signature(item: Compiled) -> Any:
    if isinstance(item, Kernel) and item.arrays:
        return types.none(*map(_annotated_type, item.arrays))
    declared = inspect.signature(item.function)
    arguments = [_annotated_type(each.annotation) for each in declared.parameters.values()]
    return templates.signature(_annotated_type(declared.return_annotation), *arguments)


def _compile(item: Compiled, arguments: Sequence[Any], result: Any) -> Any:
    flags = compiler.Flags()
    flags.error_model = "numpy"  # dividing by zero gives inf, not a test and a branch
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.forceinline = not isinstance(item, Kernel)
    context = cpu_target.target_context
    library = _Unoptimized(context.codegen(), item.name)
    return compiler.compile_extra(
        cpu_target.typing_context, context, item.function, arguments, result, flags, {}, library
    )


_compile_inline = functools.cache(_compile)


def _call_inline(item: Compiled, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    result = None if isinstance(item, GenericInline) else signature.return_type
    compiled = _compile_inline(item, signature.args, result)
    context.add_linking_libs([compiled.library])
    return context.call_internal(builder, compiled.fndesc, signature, args)


def _call_kernel(item: Kernel, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    module, convention = builder.module, context.call_conv
    cell = module.globals.get(item.name) or ir.GlobalVariable(module, POINTER, item.name)
    address = builder.load(cell)
    if item.optional:
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, address)):
            convention.return_user_exc(builder, RuntimeError, (f"{item.name} is not loaded",))
    kind = convention.get_function_type(signature.return_type, signature.args)
    callee = builder.bitcast(address, kind.as_pointer())
    status, result = convention.call_function(
        builder, callee, signature.return_type, signature.args, args
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@functools.cache
def _function_type(item: Compiled) -> Any:
    call: Any = _call_kernel if isinstance(item, Kernel) else _call_inline
    lower_builtin(item, types.VarArg(types.Any))(lambda *arguments: call(item, *arguments))
    if isinstance(item, GenericInline):
        return types.Function(
            template(item, lambda *kinds: _compile_inline(item, kinds, None).signature.return_type)
        )
    return types.Function(templates.make_concrete_template(item.name, item, [_signature(item)]))


typeof_impl.register(Compiled)(lambda item, _purpose: _function_type(item))


def portable_code(kernel: Kernel, entry: str, wrapper: str) -> bytes:
    """Unoptimised bitcode that defines just a kernel, as `entry`, and its `wrapper`."""
    with global_compiler_lock:
        for record in Record.__subclasses__():
            teach_record(cast(Any, record))
        for function in FORMULAS:
            teach_formula(function)
        signature = _signature(kernel)
        compiled = _compile(kernel, signature.args, signature.return_type)
        library, description = compiled.library, compiled.fndesc
        library.add_ir_module(wrapper_module(compiled.target_context, kernel, description, wrapper))
        library.finalize()
        module = library._final_module
        module.get_function(description.mangled_name).name = entry
        for symbol in (*module.functions, *module.global_variables):
            if not symbol.is_declaration and symbol.name not in (entry, wrapper):
                symbol.linkage = binding.Linkage.internal
        return bytes(module.as_bitcode())


class _PassListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _event: Any) -> None:
        for callback in WATCHERS:
            callback()

    def on_end(self, _event: Any) -> None:
        pass


event.register("numba:run_pass", _PassListener())
