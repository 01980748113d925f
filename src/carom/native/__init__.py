"""The small language that kernels are written in, and its compiler.

The modules here declare the language, and need only NumPy. Two packages compile it: `frontend`
turns Python into portable LLVM code with Numba, and `backend` turns that into machine code, for
this process or for a wheel. An installed wheel imports neither.
"""
