"""The function through which Python calls a kernel.

It follows METH_FASTCALL and uses only the stable ABI, so one build serves every Python version.
"""

import inspect
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np.arrayobj import populate_array

from carom.native.frontend.intrinsics import IR_F64, IR_I32, IR_I64, POINTER, call_c
from carom.native.frontend.records import RecordType
from carom.native.frontend.values import VEC
from carom.native.kernel import Kernel

_VOID = ir.VoidType()
_FASTCALL = ir.FunctionType(POINTER, [POINTER, POINTER.as_pointer(), IR_I64])
_BUFFER = ir.ArrayType(POINTER, 10)  # a Py_buffer, in words
_BUFFER_DATA, _BUFFER_SHAPE = 0, 6
_PYBUF_ND = 8
_NUMBERS = (types.float64, types.int64, types.boolean)


def _can_pass(kind: Any) -> bool:
    return kind in (*_NUMBERS, VEC) or isinstance(kind, RecordType | types.Array)


def _can_return(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_can_return, kind))
    return kind in (*_NUMBERS, VEC, types.none)


class _Wrapper:
    def __init__(self, context: Any, function: Any) -> None:
        self.context, self.builder = context, ir.IRBuilder(function.append_basic_block())

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        return call_c(self.builder, name, result, *arguments)

    def refuse(self, message: str) -> None:
        text = self.context.insert_const_string(self.builder.module, message)
        self.builder.ret(self.call("carom.type_error", POINTER, text))

    def leave_if(self, failed: Any) -> None:
        with cgutils.if_unlikely(self.builder, failed):
            self.builder.ret(POINTER(None))

    def checked(self, value: Any, suspect: Any) -> Any:
        """Python's conversions signal failure by a value that may also be a true one."""
        with cgutils.if_unlikely(self.builder, suspect):
            self.leave_if(cgutils.is_not_null(self.builder, self.call("PyErr_Occurred", POINTER)))
        return value

    def unbox(self, name: str, kind: Any, item: Any) -> Any:
        builder = self.builder
        if kind == VEC:
            text = self.context.insert_const_string(builder.module, name)
            vector = cgutils.alloca_once(builder, ir.VectorType(IR_F64, 2))
            numbers = builder.bitcast(vector, POINTER)
            self.leave_if(builder.not_(self.call("carom.pair", ir.IntType(1), text, item, numbers)))
            return builder.load(vector)
        if kind == types.float64:
            value = self.call("PyFloat_AsDouble", IR_F64, item)
            return self.checked(value, builder.fcmp_ordered("==", value, IR_F64(-1)))
        if kind == types.boolean:
            value = self.call("PyObject_IsTrue", IR_I32, item)
            self.leave_if(builder.icmp_signed("<", value, IR_I32(0)))
            return cgutils.is_not_null(builder, value)
        if isinstance(kind, types.Array):
            return self.unbox_array(kind, item)
        number = self.call("PyNumber_Long", POINTER, item)
        self.leave_if(cgutils.is_null(builder, number))
        value = self.call("PyLong_AsSsize_t", IR_I64, number)  # quicker than `PyLong_AsLongLong`
        self.call("Py_DecRef", _VOID, number)
        self.checked(value, builder.icmp_signed("==", value, IR_I64(-1)))
        return value if kind == types.int64 else builder.inttoptr(value, POINTER)

    def unbox_array(self, kind: Any, item: Any) -> Any:
        builder, context = self.builder, self.context
        view = cgutils.alloca_once(builder, _BUFFER)
        status = self.call("PyObject_GetBuffer", IR_I32, item, view, IR_I32(_PYBUF_ND))
        self.leave_if(cgutils.is_not_null(builder, status))
        data, sizes = (
            builder.load(cgutils.gep_inbounds(builder, view, 0, word))
            for word in (_BUFFER_DATA, _BUFFER_SHAPE)
        )
        sizes = builder.bitcast(sizes, IR_I64.as_pointer())
        shape = [builder.load(builder.gep(sizes, [IR_I64(axis)])) for axis in range(kind.ndim)]
        self.call("PyBuffer_Release", _VOID, view)  # the caller keeps the array alive
        strides = [IR_I64(kind.dtype.bitwidth // 8)]
        for size in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], size))
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(data, array.data.type)
        populate_array(array, data, shape, strides, strides[-1], meminfo=None)
        return array._getvalue()

    def box(self, kind: Any, value: Any) -> Any:
        builder = self.builder
        if kind == types.none:
            return self.call("carom.none", POINTER)
        if kind == types.float64:
            return self.call("PyFloat_FromDouble", POINTER, value)
        if kind == types.int64:
            return self.call("PyLong_FromLongLong", POINTER, value)
        if kind == types.boolean:
            return self.call("PyBool_FromLong", POINTER, builder.zext(value, IR_I64))
        if kind == VEC:
            parts = [(types.float64, builder.extract_element(value, IR_I32(i))) for i in (0, 1)]
            return self.call("carom.vector", POINTER, self.box_tuple(parts))
        return self.box_tuple(list(zip(kind, cgutils.unpack_tuple(builder, value), strict=True)))

    def box_tuple(self, parts: list[tuple[Any, Any]]) -> Any:
        builder, result = self.builder, self.call("PyTuple_New", POINTER, IR_I64(len(parts)))
        self.leave_if(cgutils.is_null(builder, result))
        for index, part in enumerate(parts):
            item = self.box(*part)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, item)):
                self.call("Py_DecRef", _VOID, result)
                builder.ret(POINTER(None))
            self.call("PyTuple_SetItem", IR_I32, result, IR_I64(index), item)
        return result


def wrapper_module(context: Any, kernel: Kernel, description: Any, name: str) -> Any:
    """A module that defines `name`, which calls the function of Numba's `description`."""
    module = context.create_module(name)
    function = ir.Function(module, _FASTCALL, name)
    wrapper, kinds, result = _Wrapper(context, function), description.argtypes, description.restype
    if not (all(map(_can_pass, kinds)) and _can_return(result)):
        wrapper.refuse(f"only kernels can call {kernel.name}")
        return module
    builder, (_, items, count) = wrapper.builder, function.args
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", count, IR_I64(len(kinds)))):
        wrapper.refuse(f"{kernel.name} takes {len(kinds)} arguments")
    names = list(inspect.signature(kernel.function).parameters)
    arguments = [
        wrapper.unbox(names[index], kind, builder.load(builder.gep(items, [IR_I64(index)])))
        for index, kind in enumerate(kinds)
    ]
    convention = context.call_conv
    callee = ir.Function(
        module, convention.get_function_type(result, kinds), description.mangled_name
    )
    if kernel.nogil:
        thread = wrapper.call("PyEval_SaveThread", POINTER)
    status, value = convention.call_function(
        builder, callee, result, kinds, arguments, ["noinline"]
    )
    if kernel.nogil:
        wrapper.call("PyEval_RestoreThread", _VOID, thread)
    with cgutils.if_unlikely(builder, status.is_error):
        builder.ret(wrapper.call("carom.raise", POINTER, status.excinfoptr))
    builder.ret(wrapper.box(result, value))
    return module
