"""Object files that link into an extension module of Python's stable ABI."""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding

from carom.native.backend.codegen import METH_FASTCALL, CodeGenerator, entry_name, wrapper_name
from carom.native.backend.runtime import runtime_text

_MODULE = """
%Method = type {{ptr, ptr, i32, ptr}}
; A PyModuleDef: the object's head and three private words; name, doc, size, methods, four hooks.
%Module = type {{i64, ptr, [3 x ptr], ptr, ptr, i64, ptr, [4 x ptr]}}

@name = private constant {name}
@methods = private global [{count} x %Method] [{methods}, %Method zeroinitializer]
@module = private global %Module {{
  i64 1, ptr null, [3 x ptr] zeroinitializer,
  ptr @name, ptr null, i64 0, ptr @methods, [4 x ptr] zeroinitializer
}}
declare ptr @PyModuleDef_Init(ptr)

define {exported} ptr @PyInit_{module}() {{
  %definition = call ptr @PyModuleDef_Init(ptr @module)
  ret ptr %definition
}}
"""


def _c_string(text: str) -> str:
    return f'[{len(text.encode()) + 1} x i8] c"{text}\\00"'


class ExtensionGenerator(CodeGenerator):
    def __init__(self, system: str, triple: str, cpu: str) -> None:
        super().__init__(triple, cpu=cpu, reloc="pic", codemodel="small")
        self._system = system

    def emit(self, module: Any) -> bytes:
        """Hidden symbols are reached directly, not through the dynamic loader's tables."""
        for symbol in (*module.functions, *module.global_variables):
            if symbol.name.startswith("carom.") and symbol.linkage == binding.Linkage.external:
                symbol.visibility = binding.Visibility.hidden
        return super().emit(module)

    def module_object(self, module: str, kernels: Sequence[str]) -> bytes:
        """What joins the kernels' objects: the runtime, their cells, and the module for Python."""
        windows = self._system == "win32"
        parts, methods = [runtime_text(self._system, "dllimport" if windows else "")], []
        for number, name in enumerate(kernels):
            entry, wrapper = f'@"{entry_name(name)}"', f'@"{wrapper_name(name)}"'
            parts += [
                f"declare void {entry}()",
                f"declare void {wrapper}()",
                f'@"{name}" = constant ptr {entry}',
                f"@name{number} = private constant {_c_string(name)}",
            ]
            fields = f"ptr @name{number}, ptr {wrapper}, i32 {METH_FASTCALL}, ptr null"
            methods.append(f"%Method {{{fields}}}")
        if windows:  # a C runtime would define it; code that uses floats refers to it
            parts.append("@_fltused = constant i32 0")
        definition = _MODULE.format(
            module=module,
            name=_c_string(module),
            count=len(methods) + 1,
            methods=", ".join(methods),
            exported="dllexport" if windows else "",
        )
        return self.assemble("\n".join([*parts, definition]))
