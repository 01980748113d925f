"""Turns portable LLVM code into machine code, and runs it in this process."""
