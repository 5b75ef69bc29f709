// Where one build of CPython keeps what a stack walk needs, on 64-bit Linux.
//
// Layouts are data: oracles/frames/generate_layouts.py writes them from each
// interpreter's own headers. The walker never looks at a version number; it
// uses a mechanism when the layout has the fields for it.
#ifndef PLUMBLINE_FRAMES_LAYOUT_H_
#define PLUMBLINE_FRAMES_LAYOUT_H_

#include <cstdint>
#include <span>

namespace plumbline::frames {

/// A field's distance from the start of its struct, or kAbsent.
using Offset = int32_t;
inline constexpr int32_t kAbsent = -1;

struct Layout {
  int python = 0;  ///< 100 * major + minor
  bool free_threaded = false;

  struct Runtime {
    Offset interpreters = kAbsent;
  } runtime;

  struct Interpreter {
    Offset id = kAbsent;
    Offset next = kAbsent;
    Offset threads = kAbsent;
  } interpreter;

  struct Thread {
    Offset next = kAbsent;
    Offset interpreter = kAbsent;
    Offset id = kAbsent;
    Offset native_id = kAbsent;
    Offset frame = kAbsent;  ///< Absent where the cframe holds it.
    Offset cframe = kAbsent;
    Offset root_cframe = kAbsent;  ///< Where the chain of cframes ends.
    Offset base_frame = kAbsent;   ///< Where every whole chain ends.
  } thread;

  /// What each native evaluation frame keeps on the C stack, up to 3.12.
  struct CFrame {
    Offset frame = kAbsent;
    Offset previous = kAbsent;
  } cframe;

  struct Frame {
    int32_t size = 0;  ///< Without the locals.
    Offset previous = kAbsent;
    Offset code = kAbsent;
    uint64_t code_tag_bits = 0;
    Offset instruction_index = kAbsent;  ///< Only where frames are objects.
    Offset generator = kAbsent;          ///< The same.
    Offset stack_depth = kAbsent;        ///< The same; -1 while it runs.
    Offset instruction = kAbsent;
    int32_t lowest_offset = 0;  ///< Of a frame that has not started.
    Offset owner = kAbsent;
    Offset is_entry = kAbsent;
    Offset bytecode_copy = kAbsent;  ///< An index into `code.copies`.
  } frame;

  /// The values of `frame.owner` that a running frame can have.
  struct Owner {
    int32_t thread = kAbsent;
    int32_t generator = kAbsent;
    int32_t shim = kAbsent;    ///< Stands where C entered the interpreter.
    int32_t hidden = kAbsent;  ///< Runs no Python code, and is no boundary.
  } owner;

  struct Code {
    int32_t size = 0;  ///< Without the bytecode.
    Offset name = kAbsent;
    Offset file = kAbsent;
    Offset first_line = kAbsent;
    Offset line_table = kAbsent;
    Offset bytecode_object = kAbsent;  ///< Absent where the bytecode is inline.
    Offset first_traceable = kAbsent;
    Offset copies = kAbsent;   ///< Thread-local copies of the bytecode.
    Offset version = kAbsent;  ///< Unless it is 0, no other code in its
                               ///< interpreter has had it.
  } code;

  struct Copies {
    Offset count = kAbsent;
    Offset entries = kAbsent;
  } copies;

  struct Object {
    Offset type = kAbsent;
    Offset length = kAbsent;
  } object;

  struct Type {
    Offset name = kAbsent;
    Offset flags = kAbsent;
    Offset base = kAbsent;
    uint64_t heap_flag = 0;
    Offset basic_size = kAbsent;
    Offset subclasses = kAbsent;
  } type;

  struct Bytes {
    Offset data = kAbsent;
  } bytes;

  struct Str {
    Offset length = kAbsent;
    Offset state = kAbsent;
    int32_t kind_shift = 0;
    uint32_t compact_flag = 0;
    uint32_t ascii_flag = 0;
    Offset ascii_data = kAbsent;
    Offset compact_data = kAbsent;
    Offset data_pointer = kAbsent;
  } str;

  /// Where `_Py_DebugOffsets` (3.13 and later) states the offsets above.
  struct Published {
    int32_t size = 0;
    Offset runtime_interpreters = kAbsent;
    Offset interpreter_id = kAbsent;
    Offset interpreter_next = kAbsent;
    Offset interpreter_threads = kAbsent;
    Offset thread_next = kAbsent;
    Offset thread_interpreter = kAbsent;
    Offset thread_id = kAbsent;
    Offset thread_native_id = kAbsent;
    Offset thread_frame = kAbsent;
    Offset thread_base_frame = kAbsent;
    Offset frame_previous = kAbsent;
    Offset frame_code = kAbsent;
    Offset frame_instruction = kAbsent;
    Offset frame_owner = kAbsent;
    Offset code_size = kAbsent;
    Offset code_name = kAbsent;
    Offset code_file = kAbsent;
    Offset code_first_line = kAbsent;
    Offset code_line_table = kAbsent;
    Offset object_type = kAbsent;
    Offset str_state = kAbsent;
    Offset interpreter_gil = kAbsent;
    Offset interpreter_modules = kAbsent;
  } published;

  // A walk needs none of the rest, which is for frames_inspect.h.

  struct Gil {
    Offset in_runtime = kAbsent;
    Offset in_interpreter = kAbsent;  ///< A pointer to it.
    Offset holder = kAbsent;
    Offset locked = kAbsent;
  } gil;

  struct Modules {
    Offset in_interpreter = kAbsent;  ///< `sys.modules`
    Offset dict = kAbsent;            ///< Of a module.
  } modules;

  struct FrameObject {
    int32_t size = 0;
    Offset frame = kAbsent;  ///< Absent where the object is the frame.
  } frame_object;

  struct Dict {
    Offset keys = kAbsent;
    Offset values = kAbsent;  ///< Null unless the keys are shared.
    Offset first_value = 0;
    // In the keys:
    Offset index_count = kAbsent;
    Offset log2_index_bytes = kAbsent;
    Offset kind = kAbsent;  ///< Unless it is 0, entries have no hash.
    Offset entry_count = kAbsent;
    Offset indices = kAbsent;
  } dict;

  /// Where an object's attributes are. Offsets and flags are its type's.
  struct Instance {
    Offset dict_offset = kAbsent;
    Offset shared_keys = kAbsent;
    uint64_t managed_flag = 0;
    int32_t dict_before = 0;    ///< How far before the object a pointer is.
    int32_t values_before = 0;  ///< If it is the same place, bit 0 says which.
    uint64_t inline_flag = 0;   ///< The values follow the object.
  } instance;
};

/// Every known layout, oldest first.
[[nodiscard]] std::span<const Layout> Layouts() noexcept;

/// The layout of that build, or null if it is not known.
[[nodiscard]] const Layout* FindLayout(int python, bool free_threaded) noexcept;

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_LAYOUT_H_
