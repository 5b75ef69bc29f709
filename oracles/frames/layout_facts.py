"""Measures, in one interpreter's own headers, each fact that a stack walk needs."""

import os
import re
import subprocess
import tempfile

# A fact's name is followed by the ways to get it, of which the first that applies is used: a
# STRUCT.FIELD, or else a C expression. A way may start with the releases that it is for, as in
# "[11-]" or "[11-12]", where "t" means only their free-threaded builds. Groups, and the facts of a
# group, are in the order of frames_layout.h. "other" is for what only other walkers read.
FACTS = """
runtime.interpreters    _PyRuntimeState.interpreters.head
interpreter.id          Interpreter.id
interpreter.next        Interpreter.next
interpreter.threads     [11-] Interpreter.threads.head | Interpreter.tstate_head
thread.next             PyThreadState.next
thread.interpreter      PyThreadState.interp
thread.id               PyThreadState.thread_id
thread.native_id        [11-] PyThreadState.native_thread_id
thread.frame            [13-] PyThreadState.current_frame | [10] PyThreadState.frame
thread.cframe           [10-12] PyThreadState.cframe
thread.root_cframe      [10-12] PyThreadState.root_cframe
thread.base_frame       [15-] PyThreadState.base_frame
cframe.frame            [11-12] _PyCFrame.current_frame
cframe.previous         [11-12] _PyCFrame.previous | [10] CFrame.previous
frame.size              [11-] Frame.localsplus | Frame.f_blockstack
frame.previous          [11-] Frame.previous | Frame.f_back
frame.code              [13-] Frame.f_executable | Frame.f_code
frame.code_tag_bits     [14-] Py_TAG_BITS
frame.instruction_index [10] Frame.f_lasti
frame.generator         [10] Frame.f_gen
frame.stack_depth       [10] Frame.f_stackdepth
frame.instruction       [13-] Frame.instr_ptr | [11-] Frame.prev_instr
frame.lowest_offset     [10-12] -(int)sizeof(_Py_CODEUNIT)
frame.owner             [11-] Frame.owner
frame.is_entry          [11] Frame.is_entry
frame.bytecode_copy     [14-t] Frame.tlbc_index
owner.thread            [11-] FRAME_OWNED_BY_THREAD
owner.generator         [11-] FRAME_OWNED_BY_GENERATOR
owner.shim              [14-] FRAME_OWNED_BY_INTERPRETER | [12-] FRAME_OWNED_BY_CSTACK
owner.hidden            [14] FRAME_OWNED_BY_CSTACK
code.size               [11-] PyCodeObject.co_code_adaptive | sizeof(PyCodeObject)
code.name               PyCodeObject.co_name
code.file               PyCodeObject.co_filename
code.first_line         PyCodeObject.co_firstlineno
code.line_table         PyCodeObject.co_linetable
code.qualified_name     [11-] PyCodeObject.co_qualname
code.bytecode_object    [10] PyCodeObject.co_code
code.first_traceable    [11-] PyCodeObject._co_firsttraceable
code.copies             [14-t] PyCodeObject.co_tlbc
code.version            [12-] PyCodeObject.co_version
copies.count            [14-t] _PyCodeArray.size
copies.entries          [14-t] _PyCodeArray.entries
object.type             PyObject.ob_type
object.length           PyVarObject.ob_size
type.name               PyTypeObject.tp_name
type.flags              PyTypeObject.tp_flags
type.base               PyTypeObject.tp_base
type.heap_flag          Py_TPFLAGS_HEAPTYPE
type.basic_size         PyTypeObject.tp_basicsize
type.subclasses         PyTypeObject.tp_subclasses
bytes.data              PyBytesObject.ob_sval
str.length              PyASCIIObject.length
str.state               PyASCIIObject.state
str.kind_shift          __builtin_ctz(STATE_BIT(kind))
str.compact_flag        STATE_BIT(compact)
str.ascii_flag          STATE_BIT(ascii)
str.ascii_data          sizeof(PyASCIIObject)
str.compact_data        sizeof(PyCompactUnicodeObject)
str.data_pointer        PyUnicodeObject.data
published.size                  [13-] sizeof(Published)
published.runtime_interpreters  [13-] Published.runtime_state.interpreters_head
published.interpreter_id        [13-] Published.interpreter_state.id
published.interpreter_next      [13-] Published.interpreter_state.next
published.interpreter_threads   [13-] Published.interpreter_state.threads_head
published.thread_next           [13-] Published.thread_state.next
published.thread_interpreter    [13-] Published.thread_state.interp
published.thread_id             [13-] Published.thread_state.thread_id
published.thread_native_id      [13-] Published.thread_state.native_thread_id
published.thread_frame          [13-] Published.thread_state.current_frame
published.thread_base_frame     [15-] Published.thread_state.base_frame
published.frame_previous        [13-] Published.interpreter_frame.previous
published.frame_code            [13-] Published.interpreter_frame.executable
published.frame_instruction     [13-] Published.interpreter_frame.instr_ptr
published.frame_owner           [13-] Published.interpreter_frame.owner
published.code_size             [13-] Published.code_object.co_code_adaptive
published.code_name             [13-] Published.code_object.name
published.code_file             [13-] Published.code_object.filename
published.code_first_line       [13-] Published.code_object.firstlineno
published.code_line_table       [13-] Published.code_object.linetable
published.object_type           [13-] Published.pyobject.ob_type
published.str_state             [13-] Published.unicode_object.state
published.interpreter_gil       [13-] Published.interpreter_state.ceval_gil
published.interpreter_modules   [13-] Published.interpreter_state.imports_modules
gil.in_runtime          [10-11] _PyRuntimeState.ceval.gil
gil.in_interpreter      [12-] Interpreter.ceval.gil
gil.holder              Gil.last_holder
gil.locked              Gil.locked
modules.in_interpreter  [12-] Interpreter.imports.modules | Interpreter.modules
modules.dict            PyModuleObject.md_dict
frame_object.size       sizeof(PyFrameObject)
frame_object.frame      [11-] PyFrameObject.f_frame
dict.keys               PyDictObject.ma_keys
dict.values             PyDictObject.ma_values
dict.first_value        [11-] PyDictValues.values
# 3.10 has its keys in Objects/dict-common.h, which is not installed.
dict.index_count        [10] 8
dict.log2_index_bytes   [11-] PyDictKeysObject.dk_log2_index_bytes
dict.kind               [11-] PyDictKeysObject.dk_kind
dict.entry_count        [11-] PyDictKeysObject.dk_nentries | 32
dict.indices            [11-] PyDictKeysObject.dk_indices | 40
instance.dict_offset    PyTypeObject.tp_dictoffset
instance.shared_keys    [11-] PyHeapTypeObject.ht_cached_keys
instance.managed_flag   [11-] Py_TPFLAGS_MANAGED_DICT
# The headers of 3.11 and 3.12 have these two only in functions.
instance.dict_before    [13-] -MANAGED_DICT_OFFSET | [11-] 3 * sizeof(void*)
instance.values_before  [11] 4 * sizeof(void*) | [12] 3 * sizeof(void*)
instance.inline_flag    [13-] Py_TPFLAGS_INLINE_VALUES
other.consts            PyCodeObject.co_consts
other.names             PyCodeObject.co_names
other.flags             PyCodeObject.co_flags
other.stack_size        PyCodeObject.co_stacksize
other.local_names       [11-] PyCodeObject.co_localsplusnames | PyCodeObject.co_varnames
other.local_kinds       [11-] PyCodeObject.co_localspluskinds
other.handlers          [11-] PyCodeObject.co_exceptiontable
other.free_names        [10] PyCodeObject.co_freevars
other.cell_names        [10] PyCodeObject.co_cellvars
other.frame_size        [12-] PyCodeObject.co_framesize
other.unique_id         [14-t] PyCodeObject._co_unique_id
other.str_hash          PyASCIIObject.hash
other.globals           Frame.f_globals
other.builtins          Frame.f_builtins
other.function          [12-] Frame.f_funcobj | [11] Frame.f_func
other.value_stack       [14-] Frame.stackpointer | [10] Frame.f_valuestack
other.stack_top         [11-13] Frame.stacktop
other.references        [13-t] PyObject.ob_ref_local | PyObject.ob_refcnt
other.shared_references [13-t] PyObject.ob_ref_shared
other.owning_thread     [13-t] PyObject.ob_tid
"""

HEADERS = """
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#include <internal/pycore_stackref.h>
#endif
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>
#define Frame _PyInterpreterFrame
#else
#define Frame PyFrameObject
#endif
#define Gil struct _gil_runtime_state
#define Interpreter PyInterpreterState
#define Published _Py_DebugOffsets
/* A bit field has no offset, so set it and see which bit changes. */
#define STATE_BIT(field) \\
  ({ static PyASCIIObject text = {.state.field = 1}; *(unsigned*)&text.state; })
"""
IDENTIFY = """import sys, sysconfig
print(sys.version_info[1], int("t" in sys.abiflags), sysconfig.get_path("include"))"""
READ_PUBLISHED = """import ctypes, sys
print(*(ctypes.c_uint64 * int(sys.argv[1])).in_dll(ctypes.pythonapi, "_PyRuntime"))"""

Facts = dict[str, int]


def expressions(minor: int, free_threaded: bool) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for name, ways in re.findall(r"^(\w\S*) +(.*)", FACTS, re.MULTILINE):
        for first, dash, last, flag, way in re.findall(
                r"(?:\[(\d+)(-?)(\d*)(t?)\] )?(\w[^|]*|-[^|]*)", ways):
            newest = int(last or (minor if dash or not first else first))
            if int(first or 0) <= minor <= newest and (free_threaded or not flag):
                chosen.setdefault(name, re.sub(r"^(\w+)\.(.*)", r"offsetof(\1, \2)", way))
    return chosen


def measure(python: str) -> Facts:
    minor, free_threaded, include = subprocess.check_output(
        [python, "-c", IDENTIFY], text=True).strip().split(maxsplit=2)
    wanted = expressions(int(minor), free_threaded == "1")
    prints = "".join(f'printf("%lld ", (long long)({each}));\n' for each in wanted.values())
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "print_layout")
        subprocess.run(
            [os.environ.get("CC", "cc"), "-DNDEBUG", f"-I{include}", f"-I{include}/internal",
             f"-I{include}/internal/mimalloc", "-x", "c", "-", "-o", program],
            input=f"{HEADERS}int main(void) {{\n{prints}}}", text=True, check=True)
        values = subprocess.check_output([*os.environ.get("EMULATOR", "").split(), program])
    facts = {"python": 300 + int(minor), "free_threaded": int(free_threaded)}
    facts.update(zip(wanted, map(int, values.split())))
    if count := facts.get("published.size", 0) // 8:
        words = subprocess.check_output([python, "-c", READ_PUBLISHED, str(count)]).split()
        facts.update({f"published {i}": int(word) for i, word in enumerate(words)})
        # The version, as that of the series' first release.
        facts["published 1"] = facts["published 1"] & ~0xffff | 0xf0
    return facts
