"""Teach Numba an operation by giving its LLVM code, which takes no time to compile."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing import templates

# Each is given the argument types. A Typer answers with the result's type, or None to decline.
Typer = Callable[..., Any]
# (context, builder, signature, arguments) -> LLVM value
Emitter = Callable[[Any, Any, Any, Sequence[Any]], Any]

ANYTHING = ((types.VarArg(types.Any),),)

IR_F32, IR_F64, IR_I32, IR_I64 = ir.FloatType(), ir.DoubleType(), ir.IntType(32), ir.IntType(64)
POINTER = ir.IntType(8).as_pointer()


def template(key: object, typer: Typer, receiver: Any = None) -> Any:
    """The typing rule of a function, or of a method of `receiver`."""

    def generic(_self: object, args: Sequence[Any], keywords: dict[str, Any]) -> Any:
        args = [types.unliteral(arg) for arg in args]
        result = None if keywords else typer(*args)
        return None if result is None else templates.signature(result, *args, recvr=receiver)

    return type("Primitive", (templates.AbstractTemplate,), {"key": key, "generic": generic})


def intrinsic(
    key: object, typer: Typer, emit: Emitter, patterns: Sequence[Sequence[Any]] = ANYTHING
) -> None:
    """Let kernels call `key`, for arguments that match one of `patterns`."""
    templates.infer_global(key, types.Function(template(key, typer)))
    for pattern in patterns:
        lower_builtin(key, *pattern)(emit)


def call_c(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of a function of Python's, or of `backend.runtime`."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def attributes(owner: type, resolve: Callable[[Any, str], Any]) -> None:
    """Type the attributes of a Numba type class with `resolve(type, name)`."""
    namespace = {"key": owner, "generic_resolve": lambda _self, value, name: resolve(value, name)}
    templates.infer_getattr(type("Attributes", (templates.AttributeTemplate,), namespace))
