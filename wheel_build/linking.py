"""Links object files into an extension module, with no header or library of the target's."""

import subprocess
import sys
from pathlib import Path

from wheel_build.targets import Target

_ZIG = [sys.executable, "-m", "ziglang"]

_MATHS = """acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp exp2 expm1 floor fmod log
log10 log1p log2 pow round sin sinh sqrt tan tanh trunc""".split()  # noqa: SIM905
_WINDOWS_IMPORTS = {
    "python3": """
        _Py_NoneStruct Py_DecRef Py_IncRef PyBool_FromLong PyBuffer_Release
        PyBytes_FromStringAndSize PyErr_Occurred PyErr_SetObject PyErr_SetString
        PyEval_RestoreThread PyEval_SaveThread PyExc_TypeError PyFloat_AsDouble PyFloat_FromDouble
        PyFloat_Type PyImport_ImportModule PyLong_AsLongLongAndOverflow PyLong_AsSsize_t
        PyLong_FromLongLong PyLong_Type PyModuleDef_Init PyNumber_Long PyObject_CallFunction
        PyObject_CallMethod PyObject_GetAttrString PyObject_GetBuffer PyObject_IsTrue
        PyTuple_GetItem PyTuple_New PyTuple_SetItem PyTuple_Size PyType_GetFlags""".split(),  # noqa: SIM905
    "ucrtbase": [
        *("free", "malloc", "memcpy", "memmove", "memset", "hypot", "_hypot", "ldexp"),
        *(name + precision for name in _MATHS for precision in ("", "f")),
    ],
    "kernel32": ["QueryPerformanceCounter", "QueryPerformanceFrequency", "SwitchToThread"],
    "ntdll": ["__chkstk"],
}
"""Windows binds each name to a DLL when it links. A name that is not here fails the build."""


def _windows_command(folder: Path, machine: str, output: Path) -> list[str]:
    for library, names in _WINDOWS_IMPORTS.items():
        (folder / f"{library}.def").write_text(
            "\n".join([f"LIBRARY {library}.dll", "EXPORTS", *names])
        )
        command = ["dlltool", "-m", machine, "-d", f"{library}.def", "-l", f"{library}.lib"]
        subprocess.run([*_ZIG, *command], cwd=folder, check=True)
    options = ["-dll", "-noentry", "-nodefaultlib", "-noimplib", "-Brepro", f"-out:{output}"]
    return [*_ZIG, "lld-link", *options, *(f"{library}.lib" for library in _WINDOWS_IMPORTS)]


def link(target: Target, folder: Path, stem: Path) -> None:
    """Link the objects in `folder` into the module whose path, but for its suffix, is `stem`."""
    output = stem.with_suffix(".pyd" if target.system == "win32" else ".abi3.so")
    libraries = []
    if target.zig is None:
        command, libraries = ["cc", "-shared", "-s", "-o", str(output)], ["-lm"]
    elif target.system == "win32":
        command = _windows_command(folder, target.zig, output)
    else:
        # Zig's own runtime would replace the system's maths functions, and so the last bits.
        options = ["-dynamic", "-lc", "-fno-compiler-rt", "-fallow-shlib-undefined", "-fstrip"]
        command = [*_ZIG, "build-lib", "-target", target.zig, *options, f"-femit-bin={output}"]
    objects = sorted(path.name for path in folder.glob("*.o"))
    subprocess.run([*command, *objects, *libraries], cwd=folder, check=True)
