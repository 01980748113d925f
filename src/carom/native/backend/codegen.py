"""From a kernel to an object file, with each stage cached."""

from typing import Any

from llvmlite import binding

from carom.native.backend import cache
from carom.native.kernel import Kernel
from carom.native.sources import sha256

METH_FASTCALL = 0x80

binding.initialize_all_targets()
binding.initialize_all_asmprinters()


def entry_name(kernel: str) -> str:
    """The symbol of a kernel's code. The kernel's own name is that of a cell that points to it."""
    return f"{kernel}.entry"


def wrapper_name(kernel: str) -> str:
    return f"{kernel}.wrapper"


def portable_module(kernel: Kernel) -> Any:
    """A kernel's LLVM code before it is optimised, which every processor and system shares."""
    key = cache.key(kernel)
    code = cache.read(key)
    if code is None:
        from carom.native.frontend.functions import portable_code

        code = portable_code(kernel, entry_name(kernel.name), wrapper_name(kernel.name))
        cache.write(key, code)
    return binding.parse_bitcode(code)


class CodeGenerator:
    """Makes machine code for one processor and system. The options are llvmlite's."""

    def __init__(self, triple: str, **options: Any) -> None:
        self.triple = triple
        self.machine = binding.Target.from_triple(triple).create_target_machine(opt=3, **options)
        self._digest = sha256(repr((triple, options)).encode())[:12]

    def _key(self, kernel: Kernel) -> str:
        return f"{cache.key(kernel)}-{self._digest}"

    def cached(self, kernel: Kernel) -> bytes | None:
        return cache.read(self._key(kernel))

    def compile(self, kernel: Kernel) -> bytes:
        """A kernel's object file, which is also left in the cache."""
        module = self.adopt(portable_module(kernel))
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        passes = binding.create_pass_builder(self.machine, tuning)
        passes.getModulePassManager().run(module, passes)
        for function in module.functions:
            if function.is_declaration and function.name.startswith(("numba_", "NRT_")):
                raise TypeError(f"{kernel.name} needs {function.name}, which only Numba has")
        code = self.emit(module)
        cache.write(self._key(kernel), code)
        return code

    def adopt(self, module: Any) -> Any:
        module.triple, module.data_layout = self.triple, str(self.machine.target_data)
        return module

    def emit(self, module: Any) -> bytes:
        return bytes(self.machine.emit_object(module))

    def assemble(self, text: str) -> bytes:
        module = self.adopt(binding.parse_assembly(text))
        module.verify()
        return self.emit(module)
