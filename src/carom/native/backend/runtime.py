"""The few functions that all kernels share, in LLVM's text. Only these differ between systems."""

from carom.native.table import ALIGNMENT, HUGE_PAGE

_MADV_DONTNEED, _MADV_HUGEPAGE = 4, 14

# Moves a table's rows to a larger block, or returns false if there is no memory.
_GROW = f"""
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
%Header = type {{ptr, i64, i64, ptr}}

define i1 @carom.grow(ptr %table, i64 %wanted, i64 %row_size) {{
  %half = lshr i64 %wanted, 1
  %spare = add i64 %half, 16
  %capacity = add i64 %wanted, %spare
  %length = mul i64 %capacity, %row_size
  %is_huge = icmp uge i64 %length, {HUGE_PAGE}
  %alignment = select i1 %is_huge, i64 {HUGE_PAGE}, i64 {ALIGNMENT}
  %padded = add i64 %length, %alignment
  %block = call ptr @malloc(i64 %padded)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %refuse, label %move
refuse:
  ret i1 false
move:
  %address = ptrtoint ptr %block to i64
  %negated = sub i64 0, %address
  %padding = urem i64 %negated, %alignment
  %rows = getelementptr i8, ptr %block, i64 %padding
  call void @advise(ptr %rows, i64 %length, i32 {_MADV_HUGEPAGE})
  %old = load %Header, ptr %table
  %old_rows = extractvalue %Header %old, 0
  %count = extractvalue %Header %old, 1
  %old_capacity = extractvalue %Header %old, 2
  %old_block = extractvalue %Header %old, 3
  %used = mul i64 %count, %row_size
  call void @llvm.memcpy.p0.p0.i64(ptr %rows, ptr %old_rows, i64 %used, i1 false)
  %is_numpys = icmp eq ptr %old_block, null
  br i1 %is_numpys, label %finish, label %release
release:
  %old_length = mul i64 %old_capacity, %row_size
  call void @advise(ptr %old_rows, i64 %old_length, i32 {_MADV_DONTNEED})  ; free alone keeps them
  call void @free(ptr %old_block)
  br label %finish
finish:
  %with_rows = insertvalue %Header %old, ptr %rows, 0
  %with_capacity = insertvalue %Header %with_rows, i64 %capacity, 2
  %new = insertvalue %Header %with_capacity, ptr %block, 3
  store %Header %new, ptr %table
  ret i1 true
}}
"""

# What the wrappers return. A kernel that raises leaves a pickle of (class, arguments, place).
_PYTHON = """
@_Py_NoneStruct = external {imported} global i8
@PyExc_TypeError = external {imported} global ptr
@pickle = private constant [7 x i8] c"pickle\\00"
@loads = private constant [6 x i8] c"loads\\00"
@one_object = private constant [2 x i8] c"N\\00"
declare void @Py_IncRef(ptr)
declare void @Py_DecRef(ptr)
declare void @PyErr_SetString(ptr, ptr)
declare void @PyErr_SetObject(ptr, ptr)
declare ptr @PyImport_ImportModule(ptr)
declare ptr @PyBytes_FromStringAndSize(ptr, i64)
declare ptr @PyObject_CallMethod(ptr, ptr, ptr, ...)
declare ptr @PyTuple_GetItem(ptr, i64)

define ptr @carom.none() {{
  call void @Py_IncRef(ptr @_Py_NoneStruct)
  ret ptr @_Py_NoneStruct
}}

define ptr @carom.type_error(ptr %message) {{
  %class = load ptr, ptr @PyExc_TypeError
  call void @PyErr_SetString(ptr %class, ptr %message)
  ret ptr null
}}

define ptr @carom.raise(ptr %exception) {{
  %module = call ptr @PyImport_ImportModule(ptr @pickle)
  %no_module = icmp eq ptr %module, null
  br i1 %no_module, label %leave, label %unpickle
unpickle:
  %fields = load {{ptr, i32}}, ptr %exception
  %data = extractvalue {{ptr, i32}} %fields, 0
  %size = extractvalue {{ptr, i32}} %fields, 1
  %long_size = sext i32 %size to i64
  %bytes = call ptr @PyBytes_FromStringAndSize(ptr %data, i64 %long_size)
  %parts = call ptr (ptr, ptr, ptr, ...)
      @PyObject_CallMethod(ptr %module, ptr @loads, ptr @one_object, ptr %bytes)
  call void @Py_DecRef(ptr %module)
  %no_parts = icmp eq ptr %parts, null
  br i1 %no_parts, label %leave, label %raise
raise:
  %class = call ptr @PyTuple_GetItem(ptr %parts, i64 0)
  %arguments = call ptr @PyTuple_GetItem(ptr %parts, i64 1)
  call void @PyErr_SetObject(ptr %class, ptr %arguments)
  call void @Py_DecRef(ptr %parts)
  br label %leave
leave:
  ret ptr null
}}
"""

# `from module import name`, done once: the result stays in `cell`.
_IMPORTED = """
declare ptr @PyObject_GetAttrString(ptr, ptr)

define private ptr @imported(ptr %cell, ptr %module_name, ptr %name) {
  %known = load ptr, ptr %cell
  %is_first = icmp eq ptr %known, null
  br i1 %is_first, label %import, label %leave
import:
  %module = call ptr @PyImport_ImportModule(ptr %module_name)
  %no_module = icmp eq ptr %module, null
  br i1 %no_module, label %leave, label %find
find:
  %found = call ptr @PyObject_GetAttrString(ptr %module, ptr %name)
  call void @Py_DecRef(ptr %module)
  store ptr %found, ptr %cell
  ret ptr %found
leave:
  ret ptr %known
}
"""

# Python gets a kernel's `Vec` as a `Vec2`. That adds nothing to a tuple's layout, so a new `pair`
# becomes one as by `Py_SET_TYPE`, without the two further tuples of `tuple.__new__(Vec2, pair)`.
_VECTOR = """
@vec2_module = private constant [20 x i8] c"carom.geometry.vec2\\00"
@vec2_name = private constant [5 x i8] c"Vec2\\00"
@vec2 = private global ptr null

define ptr @carom.vector(ptr %pair) {
  %class = call ptr @imported(ptr @vec2, ptr @vec2_module, ptr @vec2_name)
  %no_class = icmp eq ptr %class, null
  br i1 %no_class, label %fail, label %make
make:
  call void @Py_IncRef(ptr %class)
  %type = getelementptr ptr, ptr %pair, i64 1
  store ptr %class, ptr %type
  ret ptr %pair
fail:
  call void @Py_DecRef(ptr %pair)
  ret ptr null
}
"""

# Python gives a kernel's `Vec` as any pair of finite numbers. A tuple of floats or ints is read
# here. All else goes to `checks.pair`, which makes such a tuple of it or says what is wrong.
_PY_TPFLAGS_TUPLE_SUBCLASS = 1 << 26
_PAIR = """
@PyFloat_Type = external {imported} global i8
@PyLong_Type = external {imported} global i8
@checks_module = private constant [13 x i8] c"carom.checks\\00"
@pair_name = private constant [5 x i8] c"pair\\00"
@name_and_value = private constant [3 x i8] c"sO\\00"
@check_pair = private global ptr null
declare double @PyFloat_AsDouble(ptr)
declare i64 @PyLong_AsLongLongAndOverflow(ptr, ptr)
declare i32 @PyType_GetFlags(ptr)
declare i64 @PyTuple_Size(ptr)
declare ptr @PyObject_CallFunction(ptr, ptr, ...)

define private ptr @type_of(ptr %object) {{
  %field = getelementptr ptr, ptr %object, i64 1
  %type = load ptr, ptr %field
  ret ptr %type
}}

define private i1 @read_number(ptr %pair, i64 %index, ptr %numbers) {{
  %overflow = alloca i32
  %number = getelementptr double, ptr %numbers, i64 %index
  %item = call ptr @PyTuple_GetItem(ptr %pair, i64 %index)
  %type = call ptr @type_of(ptr %item)
  %is_float = icmp eq ptr %type, @PyFloat_Type
  br i1 %is_float, label %float, label %other
float:
  %real = call double @PyFloat_AsDouble(ptr %item)
  store double %real, ptr %number
  %zero_if_finite = fsub double %real, %real
  %is_finite = fcmp oeq double %zero_if_finite, 0.0
  ret i1 %is_finite
other:
  %is_int = icmp eq ptr %type, @PyLong_Type
  br i1 %is_int, label %int, label %refuse
int:
  %whole = call i64 @PyLong_AsLongLongAndOverflow(ptr %item, ptr %overflow)
  %converted = sitofp i64 %whole to double
  store double %converted, ptr %number
  %overflowed = load i32, ptr %overflow
  %fits = icmp eq i32 %overflowed, 0
  ret i1 %fits
refuse:
  ret i1 false
}}

define private i1 @read_pair(ptr %value, ptr %numbers) {{
  %type = call ptr @type_of(ptr %value)
  %flags = call i32 @PyType_GetFlags(ptr %type)
  %flag = and i32 %flags, {tuple_flag}
  %is_tuple = icmp ne i32 %flag, 0
  br i1 %is_tuple, label %measure, label %refuse
measure:
  %size = call i64 @PyTuple_Size(ptr %value)
  %is_pair = icmp eq i64 %size, 2
  br i1 %is_pair, label %read, label %refuse
read:
  %has_x = call i1 @read_number(ptr %value, i64 0, ptr %numbers)
  %has_y = call i1 @read_number(ptr %value, i64 1, ptr %numbers)
  %has_both = and i1 %has_x, %has_y
  ret i1 %has_both
refuse:
  ret i1 false
}}

define i1 @carom.pair(ptr %name, ptr %value, ptr %numbers) {{
  %is_plain = call i1 @read_pair(ptr %value, ptr %numbers)
  br i1 %is_plain, label %succeed, label %find
find:
  %check = call ptr @imported(ptr @check_pair, ptr @checks_module, ptr @pair_name)
  %no_check = icmp eq ptr %check, null
  br i1 %no_check, label %fail, label %convert
convert:
  %pair = call ptr (ptr, ptr, ...)
      @PyObject_CallFunction(ptr %check, ptr @name_and_value, ptr %name, ptr %value)
  %refused = icmp eq ptr %pair, null
  br i1 %refused, label %fail, label %read
read:
  call i1 @read_pair(ptr %pair, ptr %numbers)
  call void @Py_DecRef(ptr %pair)
  br label %succeed
succeed:
  ret i1 true
fail:
  ret i1 false
}}
"""

# Tells Linux about the whole huge pages of a large table.
_ADVISE = f"""
declare i32 @madvise(ptr, i64, i32)

define private void @advise(ptr %rows, i64 %length, i32 %advice) {{
  %whole = and i64 %length, -{HUGE_PAGE}
  %is_small = icmp eq i64 %whole, 0
  br i1 %is_small, label %leave, label %tell
tell:
  call i32 @madvise(ptr %rows, i64 %whole, i32 %advice)
  br label %leave
leave:
  ret void
}}
"""
_NO_ADVICE = "define private void @advise(ptr, i64, i32) { ret void }"

_YIELD = """
declare i32 @{function}()

define void @carom.yield_thread() {{
  call i32 @{function}()
  ret void
}}
"""

_POSIX_CLOCK = """
declare i32 @clock_gettime(i32, ptr)

define double @carom.seconds() {{
  %cell = alloca {{i64, i64}}
  call i32 @clock_gettime(i32 {clock}, ptr %cell)
  %time = load {{i64, i64}}, ptr %cell
  %seconds = extractvalue {{i64, i64}} %time, 0
  %nanoseconds = extractvalue {{i64, i64}} %time, 1
  %whole = mul i64 %seconds, 1000000000
  %total = add i64 %whole, %nanoseconds
  %real = sitofp i64 %total to double
  %result = fmul double %real, 1.0e-9
  ret double %result
}}
"""
_CLOCK_MONOTONIC, _CLOCK_UPTIME_RAW = 1, 8  # Linux's and macOS's

_WINDOWS_CLOCK = """
declare i32 @QueryPerformanceCounter(ptr)
declare i32 @QueryPerformanceFrequency(ptr)

define double @carom.seconds() {
  %cell = alloca i64
  call i32 @QueryPerformanceCounter(ptr %cell)
  %ticks = load i64, ptr %cell
  call i32 @QueryPerformanceFrequency(ptr %cell)
  %rate = load i64, ptr %cell
  %real_ticks = sitofp i64 %ticks to double
  %real_rate = sitofp i64 %rate to double
  %result = fdiv double %real_ticks, %real_rate
  ret double %result
}
"""


def runtime_text(system: str, imported: str = "") -> str:
    """`system` is a value of `sys.platform`; `imported` qualifies data that Python defines."""
    if system == "win32":
        clock, yielder = _WINDOWS_CLOCK, "SwitchToThread"
    else:
        which = _CLOCK_UPTIME_RAW if system == "darwin" else _CLOCK_MONOTONIC
        clock, yielder = _POSIX_CLOCK.format(clock=which), "sched_yield"
    advise = _ADVISE if system == "linux" else _NO_ADVICE
    pair = _PAIR.format(imported=imported, tuple_flag=_PY_TPFLAGS_TUPLE_SUBCLASS)
    python = [_PYTHON.format(imported=imported), _IMPORTED, _VECTOR, pair]
    return "\n".join([_GROW, advise, *python, clock, _YIELD.format(function=yielder)])
