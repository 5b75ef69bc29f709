// Reads dicts, modules and attributes. What cannot be read is empty, or 0.
#ifndef DECODERS_FRAMES_DICTS_H_
#define DECODERS_FRAMES_DICTS_H_

#include "objects.h"

namespace plumbline::frames {

struct DictEntry {
  uint64_t hash = 0;  ///< An int below 2^61 is its own hash.
  uint64_t key = 0;
  uint64_t value = 0;
};

class DictReader {
 public:
  DictReader(Memory& memory, const Layout& layout)
      : memory_(memory), layout_(layout) {
    objects_.ResetBudget();
  }

  std::vector<DictEntry> OfDict(uint64_t dict) {
    if (!dict_type_.Includes(memory_, layout_, Word(dict, layout_.object.type)))
      return {};
    // A dict that grows frees its keys.
    while (left_ > 0) {
      const uint64_t keys = Word(dict, layout_.dict.keys);
      auto entries = Entries(keys, Word(dict, layout_.dict.values));
      if (keys == Word(dict, layout_.dict.keys)) return entries;
      left_ /= 2;
    }
    return {};
  }

  /// `sys.modules`, in the interpreter of `thread`.
  std::vector<DictEntry> Modules(const Thread& thread) {
    return OfDict(Word(Word(thread.state, layout_.thread.interpreter),
                       layout_.modules.in_interpreter));
  }

  std::vector<DictEntry> OfModule(uint64_t module) {
    return OfDict(Word(module, layout_.modules.dict));
  }

  std::vector<DictEntry> OfInstance(uint64_t object) {
    const Layout::Instance& fields = layout_.instance;
    const uint64_t type = Word(object, layout_.object.type);
    const uint64_t flags = Word(type, layout_.type.flags);
    if ((flags & fields.managed_flag) == 0)
      return OfDict(Word(object + Word(type, fields.dict_offset)));
    const uint64_t dict = Word(object, -fields.dict_before);
    if (dict != 0 && dict % 2 == 0) return OfDict(dict);
    const uint64_t values =
        (flags & fields.inline_flag) != 0
            ? object + Word(type, layout_.type.basic_size)
            : Word(object, -fields.values_before) + dict % 2;
    return Entries(Word(type, fields.shared_keys), values);
  }

  uint64_t Find(const std::vector<DictEntry>& entries, std::string_view key) {
    for (const DictEntry& entry : entries) {
      if (Word(entry.key, layout_.str.length) == key.size() &&
          Text(entry.key) == key)
        return entry.value;
    }
    return 0;
  }

  std::optional<std::string> Text(uint64_t address) {
    std::string text;
    if (objects_.ReadStr(memory_, address, text)) return std::nullopt;
    return text;
  }

  uint64_t Word(uint64_t address, Offset field = 0) {
    return WordAt(memory_, address, field);
  }

 private:
  // `values` are those of an object whose keys are shared, or else null.
  std::vector<DictEntry> Entries(uint64_t keys, uint64_t values) {
    const Layout::Dict& fields = layout_.dict;
    Record head;
    if (head.Read(memory_, keys, fields.indices)) return {};
    const uint64_t indices = head.Get(fields.index_count);
    const uint64_t index_bytes =
        Has(fields.index_count)
            ? indices * (indices <= 0xff     ? 1
                         : indices <= 0xffff ? 2
                                             : 4)
            : uint64_t{1} << (head.Get<uint8_t>(fields.log2_index_bytes) & 63);
    const int32_t size = head.Get<uint8_t>(fields.kind) == 0 ? 24 : 16;
    std::vector<DictEntry> entries;
    Record entry;
    for (uint64_t i = 0; i < head.Get(fields.entry_count) && left_ > 0;
         ++i, --left_) {
      if (entry.Read(memory_, At(keys, fields.indices) + index_bytes + i * size,
                     size))
        break;
      entries.push_back({entry.Get(size - 24), entry.Get(size - 16),
                         values == 0
                             ? entry.Get(size - 8)
                             : Word(values + 8 * i, fields.first_value)});
    }
    return entries;
  }

  Memory& memory_;
  const Layout& layout_;
  ObjectReader objects_{layout_, {}};
  // Its head, a count, a tag, and the two pointers.
  BuiltinType dict_type_{"dict", layout_.dict.values + 8};
  uint64_t left_ = uint64_t{1} << 22;  // Entries, of all dicts together.
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_DICTS_H_
