/* Prints "group.field value" for each fact that a stack walk needs, as the
 * headers that this is compiled against define it. generate_layouts.py runs it.
 */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define MINOR PY_MINOR_VERSION
#if MINOR >= 14
#include <internal/pycore_interpframe.h>
#include <internal/pycore_stackref.h>
#endif
#if MINOR >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>
#endif

#define VALUE(name, value) printf("%s %lld\n", name, (long long)(value))
#define FIELD(name, type, field) VALUE(name, offsetof(type, field))
#define PUBLISHED(name, field) FIELD("published." name, _Py_DebugOffsets, field)

/* A bit field has no offset, so set it and see which bit changes. */
#define STATE_BIT(result, field)                 \
  do {                                           \
    PyASCIIObject text;                          \
    memset(&text, 0, sizeof text);               \
    text.state.field = 1;                        \
    memcpy(&(result), &text.state, sizeof(int)); \
  } while (0)

static void PrintThreads(void) {
  FIELD("runtime.interpreters", _PyRuntimeState, interpreters.head);
  FIELD("interpreter.id", PyInterpreterState, id);
  FIELD("interpreter.next", PyInterpreterState, next);
#if MINOR >= 11
  FIELD("interpreter.threads", PyInterpreterState, threads.head);
#else
  FIELD("interpreter.threads", PyInterpreterState, tstate_head);
#endif
  FIELD("thread.next", PyThreadState, next);
  FIELD("thread.interpreter", PyThreadState, interp);
  FIELD("thread.id", PyThreadState, thread_id);
#if MINOR >= 11
  FIELD("thread.native_id", PyThreadState, native_thread_id);
#endif
#if MINOR >= 13
  FIELD("thread.frame", PyThreadState, current_frame);
#elif MINOR >= 11
  FIELD("thread.cframe", PyThreadState, cframe);
  FIELD("cframe.frame", _PyCFrame, current_frame);
  FIELD("cframe.previous", _PyCFrame, previous);
#else
  FIELD("thread.frame", PyThreadState, frame);
  FIELD("thread.cframe", PyThreadState, cframe);
  FIELD("cframe.previous", CFrame, previous);
#endif
#if MINOR <= 12
  FIELD("thread.root_cframe", PyThreadState, root_cframe);
#endif
#if MINOR >= 15
  FIELD("thread.base_frame", PyThreadState, base_frame);
#endif
}

#if MINOR >= 11
static void PrintFrames(void) {
  FIELD("frame.size", _PyInterpreterFrame, localsplus);
  FIELD("frame.previous", _PyInterpreterFrame, previous);
#if MINOR >= 13
  FIELD("frame.code", _PyInterpreterFrame, f_executable);
#else
  FIELD("frame.code", _PyInterpreterFrame, f_code);
#endif
#if MINOR >= 14
  VALUE("frame.code_tag_bits", Py_TAG_BITS);
#endif
#if MINOR >= 13
  FIELD("frame.instruction", _PyInterpreterFrame, instr_ptr);
#else
  FIELD("frame.instruction", _PyInterpreterFrame, prev_instr);
  VALUE("frame.lowest_offset", -(int)sizeof(_Py_CODEUNIT));
#endif
  FIELD("frame.owner", _PyInterpreterFrame, owner);
#if MINOR == 11
  FIELD("frame.is_entry", _PyInterpreterFrame, is_entry);
#endif
#if MINOR >= 14 && defined(Py_GIL_DISABLED)
  FIELD("frame.bytecode_copy", _PyInterpreterFrame, tlbc_index);
#endif
  VALUE("owner.thread", FRAME_OWNED_BY_THREAD);
  VALUE("owner.generator", FRAME_OWNED_BY_GENERATOR);
#if MINOR >= 14
  VALUE("owner.shim", FRAME_OWNED_BY_INTERPRETER);
#elif MINOR >= 12
  VALUE("owner.shim", FRAME_OWNED_BY_CSTACK);
#endif
#if MINOR == 14
  VALUE("owner.hidden", FRAME_OWNED_BY_CSTACK);
#endif
  FIELD("code.size", PyCodeObject, co_code_adaptive);
}
#else
static void PrintFrames(void) {
  FIELD("frame.size", PyFrameObject, f_blockstack);
  FIELD("frame.previous", PyFrameObject, f_back);
  FIELD("frame.code", PyFrameObject, f_code);
  FIELD("frame.instruction_index", PyFrameObject, f_lasti);
  FIELD("frame.generator", PyFrameObject, f_gen);
  FIELD("frame.stack_depth", PyFrameObject, f_stackdepth);
  VALUE("frame.lowest_offset", -(int)sizeof(_Py_CODEUNIT));
  VALUE("code.size", sizeof(PyCodeObject));
}
#endif

static void PrintObjects(void) {
  unsigned kind = 0, compact = 0, ascii = 0;
  STATE_BIT(kind, kind);
  STATE_BIT(compact, compact);
  STATE_BIT(ascii, ascii);

  FIELD("code.name", PyCodeObject, co_name);
  FIELD("code.file", PyCodeObject, co_filename);
  FIELD("code.first_line", PyCodeObject, co_firstlineno);
  FIELD("code.line_table", PyCodeObject, co_linetable);
#if MINOR >= 11
  FIELD("code.qualified_name", PyCodeObject, co_qualname);
  FIELD("code.first_traceable", PyCodeObject, _co_firsttraceable);
#else
  FIELD("code.bytecode_object", PyCodeObject, co_code);
#endif
#if MINOR >= 14 && defined(Py_GIL_DISABLED)
  FIELD("code.copies", PyCodeObject, co_tlbc);
  FIELD("copies.count", _PyCodeArray, size);
  FIELD("copies.entries", _PyCodeArray, entries);
#endif
#if MINOR >= 12
  FIELD("code.version", PyCodeObject, co_version);
#endif
  FIELD("object.type", PyObject, ob_type);
  FIELD("object.length", PyVarObject, ob_size);
  FIELD("type.name", PyTypeObject, tp_name);
  FIELD("type.flags", PyTypeObject, tp_flags);
  FIELD("type.base", PyTypeObject, tp_base);
  VALUE("type.heap_flag", Py_TPFLAGS_HEAPTYPE);
  FIELD("type.basic_size", PyTypeObject, tp_basicsize);
  FIELD("type.subclasses", PyTypeObject, tp_subclasses);
  FIELD("bytes.data", PyBytesObject, ob_sval);
  FIELD("str.length", PyASCIIObject, length);
  FIELD("str.state", PyASCIIObject, state);
  VALUE("str.kind_shift", __builtin_ctz(kind));
  VALUE("str.compact_flag", compact);
  VALUE("str.ascii_flag", ascii);
  VALUE("str.ascii_data", sizeof(PyASCIIObject));
  VALUE("str.compact_data", sizeof(PyCompactUnicodeObject));
  FIELD("str.data_pointer", PyUnicodeObject, data);
}

static void PrintPublished(void) {
#if MINOR >= 13
  VALUE("published.size", sizeof(_Py_DebugOffsets));
  PUBLISHED("runtime_interpreters", runtime_state.interpreters_head);
  PUBLISHED("interpreter_id", interpreter_state.id);
  PUBLISHED("interpreter_next", interpreter_state.next);
  PUBLISHED("interpreter_threads", interpreter_state.threads_head);
  PUBLISHED("thread_next", thread_state.next);
  PUBLISHED("thread_interpreter", thread_state.interp);
  PUBLISHED("thread_id", thread_state.thread_id);
  PUBLISHED("thread_native_id", thread_state.native_thread_id);
  PUBLISHED("thread_frame", thread_state.current_frame);
#if MINOR >= 15
  PUBLISHED("thread_base_frame", thread_state.base_frame);
#endif
  PUBLISHED("frame_previous", interpreter_frame.previous);
  PUBLISHED("frame_code", interpreter_frame.executable);
  PUBLISHED("frame_instruction", interpreter_frame.instr_ptr);
  PUBLISHED("frame_owner", interpreter_frame.owner);
  PUBLISHED("code_size", code_object.co_code_adaptive);
  PUBLISHED("code_name", code_object.name);
  PUBLISHED("code_file", code_object.filename);
  PUBLISHED("code_first_line", code_object.firstlineno);
  PUBLISHED("code_line_table", code_object.linetable);
  PUBLISHED("object_type", pyobject.ob_type);
  PUBLISHED("str_state", unicode_object.state);
  PUBLISHED("interpreter_gil", interpreter_state.ceval_gil);
  PUBLISHED("interpreter_modules", interpreter_state.imports_modules);
#endif
}

static void PrintInspected(void) {
#if MINOR >= 12
  FIELD("gil.in_interpreter", PyInterpreterState, ceval.gil);
  FIELD("modules.in_interpreter", PyInterpreterState, imports.modules);
#else
  FIELD("gil.in_runtime", _PyRuntimeState, ceval.gil);
  FIELD("modules.in_interpreter", PyInterpreterState, modules);
#endif
  FIELD("gil.holder", struct _gil_runtime_state, last_holder);
  FIELD("gil.locked", struct _gil_runtime_state, locked);
  FIELD("modules.dict", PyModuleObject, md_dict);
  VALUE("frame_object.size", sizeof(PyFrameObject));
#if MINOR >= 11
  FIELD("frame_object.frame", PyFrameObject, f_frame);
#endif
}

static void PrintDicts(void) {
  FIELD("dict.keys", PyDictObject, ma_keys);
  FIELD("dict.values", PyDictObject, ma_values);
#if MINOR >= 11
  FIELD("dict.first_value", PyDictValues, values);
  FIELD("dict.log2_index_bytes", PyDictKeysObject, dk_log2_index_bytes);
  FIELD("dict.kind", PyDictKeysObject, dk_kind);
  FIELD("dict.entry_count", PyDictKeysObject, dk_nentries);
  FIELD("dict.indices", PyDictKeysObject, dk_indices);
#else
  /* From Objects/dict-common.h, which is not installed. */
  VALUE("dict.index_count", 8);
  VALUE("dict.entry_count", 32);
  VALUE("dict.indices", 40);
#endif
  FIELD("instance.dict_offset", PyTypeObject, tp_dictoffset);
#if MINOR >= 11
  FIELD("instance.shared_keys", PyHeapTypeObject, ht_cached_keys);
  VALUE("instance.managed_flag", Py_TPFLAGS_MANAGED_DICT);
#endif
#if MINOR >= 13
  VALUE("instance.dict_before", -MANAGED_DICT_OFFSET);
  VALUE("instance.inline_flag", Py_TPFLAGS_INLINE_VALUES);
#elif MINOR >= 11
  /* Their headers have these only in functions. */
  VALUE("instance.dict_before", 3 * sizeof(void*));
  VALUE("instance.values_before", (MINOR == 11 ? 4 : 3) * sizeof(void*));
#endif
}

/* Fields that no walk needs, but that other walkers read or check. */
static void PrintUnwalked(void) {
  FIELD("other.consts", PyCodeObject, co_consts);
  FIELD("other.names", PyCodeObject, co_names);
  FIELD("other.flags", PyCodeObject, co_flags);
  FIELD("other.stack_size", PyCodeObject, co_stacksize);
  FIELD("other.str_hash", PyASCIIObject, hash);
#if MINOR >= 11
  FIELD("other.local_names", PyCodeObject, co_localsplusnames);
  FIELD("other.local_kinds", PyCodeObject, co_localspluskinds);
  FIELD("other.handlers", PyCodeObject, co_exceptiontable);
  FIELD("other.globals", _PyInterpreterFrame, f_globals);
  FIELD("other.builtins", _PyInterpreterFrame, f_builtins);
#else
  FIELD("other.local_names", PyCodeObject, co_varnames);
  FIELD("other.free_names", PyCodeObject, co_freevars);
  FIELD("other.cell_names", PyCodeObject, co_cellvars);
  FIELD("other.globals", PyFrameObject, f_globals);
  FIELD("other.builtins", PyFrameObject, f_builtins);
  FIELD("other.value_stack", PyFrameObject, f_valuestack);
#endif
#if MINOR >= 12
  FIELD("other.function", _PyInterpreterFrame, f_funcobj);
  FIELD("other.frame_size", PyCodeObject, co_framesize);
#elif MINOR == 11
  FIELD("other.function", _PyInterpreterFrame, f_func);
#endif
#if MINOR >= 14
  FIELD("other.value_stack", _PyInterpreterFrame, stackpointer);
#elif MINOR >= 11
  FIELD("other.stack_top", _PyInterpreterFrame, stacktop);
#endif
#ifdef Py_GIL_DISABLED
  FIELD("other.references", PyObject, ob_ref_local);
  FIELD("other.shared_references", PyObject, ob_ref_shared);
  FIELD("other.owning_thread", PyObject, ob_tid);
#if MINOR >= 14
  FIELD("other.unique_id", PyCodeObject, _co_unique_id);
#endif
#else
  FIELD("other.references", PyObject, ob_refcnt);
#endif
}

int main(void) {
  VALUE("python", 100 * PY_MAJOR_VERSION + MINOR);
#ifdef Py_GIL_DISABLED
  VALUE("free_threaded", 1);
#else
  VALUE("free_threaded", 0);
#endif
  PrintThreads();
  PrintFrames();
  PrintObjects();
  PrintUnwalked();
  PrintPublished();
  PrintInspected();
  PrintDicts();
  return 0;
}
