#include <array>
#include <string>

#include "plumbline/frames.h"
#include "record.h"

namespace plumbline::frames {
namespace {

constexpr std::array kLayouts = {
#include "layouts.inc"
};

// Every `_Py_DebugOffsets` starts with a cookie, a version and a flag.
constexpr uint64_t kCookie = 0x7970677562656478;  // "xdebugpy"
constexpr Offset kVersionField = 8;
constexpr Offset kFreeThreadedField = 16;
constexpr int32_t kPreambleSize = 24;
constexpr uint8_t kReleaseCandidate = 0xc0;  // In the version's low byte.

// An interpreter's state takes a few hundred kilobytes.
constexpr uint64_t kFarthestField = uint64_t{1} << 24;
constexpr uint64_t kFarthestThreadField = Record::kCapacity - sizeof(uint64_t);

bool TakeOver(const Record& published, Layout& layout) {
  bool plausible = true;
  const auto take = [&](Offset place, Offset& field, uint64_t farthest) {
    if (!Has(place)) return;
    const uint64_t value = published.Get(place);
    if (value > farthest) plausible = false;
    field = static_cast<Offset>(value & INT32_MAX);
  };
  const Layout::Published& at = layout.published;
  take(at.runtime_interpreters, layout.runtime.interpreters, kFarthestField);
  take(at.interpreter_id, layout.interpreter.id, kFarthestField);
  take(at.interpreter_next, layout.interpreter.next, kFarthestField);
  take(at.interpreter_threads, layout.interpreter.threads, kFarthestField);
  take(at.interpreter_gil, layout.gil.in_interpreter, kFarthestField);
  take(at.interpreter_modules, layout.modules.in_interpreter, kFarthestField);
  Layout::Thread& thread = layout.thread;
  take(at.thread_next, thread.next, kFarthestThreadField);
  take(at.thread_interpreter, thread.interpreter, kFarthestThreadField);
  take(at.thread_id, thread.id, kFarthestThreadField);
  take(at.thread_native_id, thread.native_id, kFarthestThreadField);
  take(at.thread_frame, thread.frame, kFarthestThreadField);
  take(at.thread_base_frame, thread.base_frame, kFarthestThreadField);
  return plausible;
}

// These structs have fields that are not published, so a move of one that is
// cannot be corrected.
bool Agrees(const Record& published, const Layout& layout) {
  const Layout::Published& at = layout.published;
  const std::array<std::array<Offset, 2>, 11> pairs = {{
      {at.frame_previous, layout.frame.previous},
      {at.frame_code, layout.frame.code},
      {at.frame_instruction, layout.frame.instruction},
      {at.frame_owner, layout.frame.owner},
      {at.code_size, layout.code.size},
      {at.code_name, layout.code.name},
      {at.code_file, layout.code.file},
      {at.code_first_line, layout.code.first_line},
      {at.code_line_table, layout.code.line_table},
      {at.object_type, layout.object.type},
      {at.str_state, layout.str.state},
  }};
  return std::all_of(pairs.begin(), pairs.end(), [&](const auto& pair) {
    return published.Get<int64_t>(pair[0]) == pair[1];
  });
}

std::string KnownBuilds() {
  std::string names;
  for (const Layout& layout : Layouts()) {
    if (!names.empty()) names += ", ";
    names += BuildName(layout.python, layout.free_threaded);
  }
  return names;
}

}  // namespace

std::span<const Layout> Layouts() noexcept { return kLayouts; }

const Layout* FindLayout(int python, bool free_threaded) noexcept {
  for (const Layout& layout : kLayouts) {
    if (layout.python == python && layout.free_threaded == free_threaded) {
      return &layout;
    }
  }
  return nullptr;
}

std::string BuildName(int python, bool free_threaded) {
  return std::to_string(python / 100) + "." + std::to_string(python % 100) +
         (free_threaded ? "t" : "");
}

std::optional<Runtime> IdentifyRuntime(Memory& memory, uint64_t address) {
  Record preamble;
  if (preamble.ReadWhole(memory, address, kPreambleSize) ||
      preamble.Get(0) != kCookie) {
    return std::nullopt;
  }
  // PY_VERSION_HEX has the major version in its fourth byte.
  const int major = preamble.Get<uint8_t>(kVersionField + 3);
  const int minor = preamble.Get<uint8_t>(kVersionField + 2);
  return Runtime{.python = 100 * major + minor,
                 .free_threaded = preamble.Get(kFreeThreadedField) != 0,
                 .address = address};
}

std::optional<Layout> LayoutOf(Memory& memory, const Runtime& runtime,
                               std::string& why_not) {
  const auto refuse = [&](const std::string& reason) {
    why_not = "Python " + BuildName(runtime.python, runtime.free_threaded) +
              " " + reason;
    return std::nullopt;
  };
  const Layout* known = FindLayout(runtime.python, runtime.free_threaded);
  if (known == nullptr) {
    return refuse("is not supported; the known builds are " + KnownBuilds());
  }
  Layout layout = *known;
  if (layout.published.size == 0) return layout;

  // Whole, since a later release may check more of it in a stored snapshot.
  Record published;
  if (published.ReadWhole(memory, runtime.address, layout.published.size) ||
      IdentifyRuntime(memory, runtime.address) != runtime) {
    return refuse("was expected, but _PyRuntime does not say so");
  }
  // Until a release candidate, what is not published may differ too.
  if (published.Get<uint8_t>(kVersionField) < kReleaseCandidate)
    return refuse("is not supported in an alpha or beta release");
  if (!Agrees(published, layout) || !TakeOver(published, layout)) {
    return refuse(
        "in this build (is it patched?) publishes offsets that "
        "differ from the known layout");
  }
  return layout;
}

}  // namespace plumbline::frames
