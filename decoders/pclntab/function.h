// One physical function: its `_func` record, its value tables and its inline
// tree.
#ifndef DECODERS_PCLNTAB_FUNCTION_H_
#define DECODERS_PCLNTAB_FUNCTION_H_

#include <algorithm>

#include "decoders/pclntab/module.h"

namespace plumbline::pclntab::internal {

inline constexpr std::string_view kNoFile = "?";
inline constexpr uint32_t kNearby = 256;  // Bytes of code.

/// From a function's `_func` on. Empty unless its fixed part is there.
inline Bytes RecordOf(const Module& module, size_t function) {
  const size_t size = module.layout.reference_size;
  const uint8_t* stored = &module.functions[(2 * function + 1) * size];
  const uint64_t offset = module.layout.has_pointers() ? Load<uint64_t>(stored)
                                                       : Load<uint32_t>(stored);
  if (!Holds(module.functions, offset, module.layout.function_id() + 4, 1)) {
    return {};
  }
  return module.functions.subspan(offset);
}

/// Steps through a value table, which says from where each value holds.
struct Cursor {
  /// Moves on to `offset` in the function. False at a bad varint.
  [[nodiscard]] bool Seek(uint64_t offset, const Module& module) {
    const uint8_t* end = module.values.data() + module.values.size();
    // Copies, which the compiler can keep in registers.
    Cursor step = *this;
    bool whole = true;
    while (whole && step.until <= offset)
      whole = step.Next(end, module.quantum);
    *this = step;
    return whole;
  }

  const uint8_t* next = nullptr;
  uint64_t until = UINT64_MAX;  ///< Where `value` stops holding.
  int32_t value = -1;

 private:
  // Inlined, so that Seek's copy stays in registers.
  [[gnu::always_inline]] bool Next(const uint8_t* end, uint32_t quantum) {
    uint32_t change = 0;
    uint32_t length = 0;
    if (next != end && *next == 0 && until != 0) {
      // At the entry, 0 is a change that keeps -1. Later it ends the table.
      until = UINT64_MAX;
      value = -1;
      return true;
    }
    if (!Varint(end, change) || !Varint(end, length)) return false;
    value = static_cast<int32_t>(static_cast<uint32_t>(value) +
                                 ((change >> 1) ^ (0 - (change & 1))));
    until += uint64_t{length} * quantum;
    return true;
  }

  [[gnu::always_inline]] bool Varint(const uint8_t* end, uint32_t& number) {
    if (next != end && *next < 0x80) {
      number = *next++;
      return true;
    }
    for (unsigned shift = 0; next != end; shift += 7) {
      if (shift == 28 && *next > 0x0f) return false;
      number |= (*next & 0x7fU) << shift;
      if (*next++ < 0x80) return true;
    }
    return false;
  }
};

/// The three value tables that a frame needs.
struct Position {
  Cursor file;
  Cursor line;
  Cursor call;  ///< An index into the inline tree.
};

/// Each method returns false after it has set the error.
class Function {
 public:
  Function(const Module& module, std::optional<Error>& error)
      : module_(module), error_(error) {}

  [[nodiscard]] bool Open(size_t index) {
    constexpr size_t kInlineIndex = 2;  // Among the pcdata.
    const Layout& layout = module_.layout;
    entry_ = module_.first_address + module_.starts[index];
    size_ = module_.starts[index + 1] - module_.starts[index];
    record_ = RecordOf(module_, index);
    if (record_.empty()) {
      return Outside(
          &module_.functions[(2 * index + 1) * layout.reference_size],
          "a function's record is outside its table");
    }
    const uint8_t* fields = &record_[layout.reference_size];
    const uint64_t pcdata_count = Load<uint32_t>(fields + 24);
    const size_t pcdata = layout.function_id() + 4;
    return FindTree(pcdata + 4 * pcdata_count) &&
           Begin(fields + 16, start_.file) && Begin(fields + 20, start_.line) &&
           (tree_.empty() || pcdata_count <= kInlineIndex ||
            Begin(&record_[pcdata + 4 * kInlineIndex], start_.call));
  }

  /// Reads the frame at `offset`, to which `position` may only move on. Gives
  /// its parent's offset in `mark`, if it was inlined.
  [[nodiscard]] bool Read(uint32_t offset, Position& position, Frame& frame,
                          std::optional<uint32_t>& mark) const {
    frame.address = entry_ + offset;
    return Seek(position.file, offset) && Seek(position.line, offset) &&
           Seek(position.call, offset) && ReadPlace(position, frame) &&
           ReadCall(position.call.value, frame, mark);
  }

  /// Hands `take` the depth and each frame at `address`. Gives their number.
  size_t Walk(uint64_t address, auto take) const {
    std::optional<uint32_t> offset = static_cast<uint32_t>(address - entry_);
    // A cycle comes back to the offset of some depth that is a power of two.
    std::optional<uint32_t> seen;
    size_t depth = 0;
    // Most inline marks lie a little before the code, so few parents need the
    // tables read from their start again.
    uint32_t near = *offset - std::min(*offset, kNearby);
    Position at_near = start_;
    if (!at_near.file.Seek(near, module_) ||
        !at_near.line.Seek(near, module_) ||
        !at_near.call.Seek(near, module_)) {
      near = UINT32_MAX;  // The fault is met again, in the usual order.
    }
    for (Frame frame; offset; take(depth++, frame)) {
      if (offset == seen || depth == inlining::kMaxInlineDepth) {
        Fail(ErrorKind::kEndlessChain, tree_.data(),
             "inlined calls form a cycle, or a chain of over 1,024");
        return 0;
      }
      if (std::has_single_bit(depth)) seen = offset;
      Position position = *offset >= near ? at_near : start_;
      if (!Read(*offset, position, frame, offset)) return 0;
    }
    return depth;
  }

  [[nodiscard]] const Position& start() const { return start_; }

 private:
  bool Fail(ErrorKind kind, const uint8_t* at, const char* message) const {
    error_ = module_.image.Fault(kind, at, message);
    return false;
  }

  bool Outside(const uint8_t* at, const char* message) const {
    return Fail(ErrorKind::kOutOfBounds, at, message);
  }

  bool FindTree(uint64_t funcdata) {
    constexpr size_t kInlineTree = 3;  // Among the funcdata.
    const Layout& layout = module_.layout;
    const uint64_t address =
        module_.functions_address + (module_.functions.size() - record_.size());
    const size_t count = record_[layout.function_id() + 3];
    if (layout.has_pointers() && count > 0)
      funcdata += (address + funcdata) & 4;
    if (!Holds(record_, funcdata, count, layout.reference_size)) {
      return Outside(record_.data(), "a function's record runs past its table");
    }
    if (count <= kInlineTree) return true;
    const size_t at = funcdata + kInlineTree * layout.reference_size;
    if (layout.has_pointers()) {
      const uint64_t tree = module_.image.Pointer(address + at, &record_[at]);
      if (tree == 0) return true;
      tree_ = module_.image.From(tree);
    } else {
      const auto offset = Load<uint32_t>(&record_[at]);
      if (offset == UINT32_MAX) return true;
      tree_ = module_.image.From(module_.funcdata_base + offset);
    }
    return !tree_.empty() ||
           Outside(&record_[at], "an inline tree is outside the file");
  }

  bool Begin(const uint8_t* field, Cursor& cursor) const {
    const auto offset = Load<uint32_t>(field);
    if (offset == 0) return true;
    if (offset >= module_.values.size()) {
      return Outside(field, "a value table starts outside its table");
    }
    cursor.next = &module_.values[offset];
    cursor.until = 0;
    return true;
  }

  bool Seek(Cursor& cursor, uint32_t offset) const {
    return cursor.Seek(offset, module_) ||
           Fail(ErrorKind::kBadVarint, cursor.next,
                "a number in a value table is cut, or too long");
  }

  bool ReadName(Bytes table, const uint8_t* field,
                std::string_view& name) const {
    const auto offset = Load<uint32_t>(field);
    if (offset >= table.size()) {
      return Outside(field, "a name starts outside its table");
    }
    const auto* first = reinterpret_cast<const char*>(&table[offset]);
    const void* nul = std::memchr(first, 0, table.size() - offset);
    if (nul == nullptr) {
      return Fail(ErrorKind::kMissingNul, &table[offset], "a name has no end");
    }
    name = {first, static_cast<const char*>(nul)};
    return true;
  }

  bool ReadPlace(const Position& position, Frame& frame) const {
    frame.file = kNoFile;
    frame.line = 0;
    if (position.file.value == -1 || position.line.value == -1) return true;
    frame.line = position.line.value;
    const uint8_t* unit = &record_[module_.layout.reference_size + 28];
    const uint64_t slot = uint64_t{Load<uint32_t>(unit)} +
                          static_cast<uint32_t>(position.file.value);
    if (slot >= module_.units.size() / 4) {
      return Outside(unit, "a file's number is outside its table");
    }
    const uint8_t* field = &module_.units[4 * slot];
    const bool dropped = Load<uint32_t>(field) == UINT32_MAX;
    return dropped || ReadName(module_.files, field, frame.file);
  }

  bool ReadCall(int32_t index, Frame& frame,
                std::optional<uint32_t>& mark) const {
    const Layout& layout = module_.layout;
    const uint8_t* name = &record_[layout.reference_size];
    const uint8_t* start_line = name + 32;
    uint8_t id = record_[layout.function_id()];
    mark.reset();
    if (index >= 0) {
      const uint64_t at = layout.call_size * static_cast<uint64_t>(index);
      if (!Holds(tree_, at, layout.call_size, 1)) {
        return Outside(tree_.data(), "an inlined call is outside the file");
      }
      name = &tree_[at + layout.call_name];
      start_line = name + 8;
      id = tree_[at + layout.call_id];
      mark = Load<uint32_t>(name + 4);
      if (*mark >= size_) {
        return Fail(ErrorKind::kBadMark, name + 4,
                    "an inlined call is made outside its function");
      }
    }
    frame.start_line = layout.has_start_lines ? Load<int32_t>(start_line) : 0;
    frame.wrapper = module_.lacks_runtime ? id != 0 : id == module_.wrapper_id;
    return ReadName(module_.names, name, frame.function);
  }

  const Module& module_;
  std::optional<Error>& error_;
  uint64_t entry_ = 0;
  uint32_t size_ = 0;
  Bytes record_;
  Bytes tree_;  // To the end of its segment, as its length is not stored.
  Position start_;
};

}  // namespace plumbline::pclntab::internal

#endif  // DECODERS_PCLNTAB_FUNCTION_H_
