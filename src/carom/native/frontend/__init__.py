"""Turns a kernel into LLVM code that suits any 64-bit processor and system, by way of Numba.

Importing these modules teaches Numba the language.
"""

from carom.native.frontend import gather, system, tables  # noqa: F401
