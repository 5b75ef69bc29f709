// Reads sys.modules["threading"]._active[ident]._name.
#include "objects.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::frames {
namespace {

// For all the dicts of one call.
constexpr uint64_t kMostEntries = uint64_t{1} << 22;

struct DictEntry {
  uint64_t hash = 0;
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
    return Entries(Word(dict, layout_.dict.keys),
                   Word(dict, layout_.dict.values));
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
  uint64_t left_ = kMostEntries;
};

}  // namespace

std::map<uint64_t, std::string> ThreadNames(Memory& memory,
                                            const Layout& layout,
                                            const Thread& thread) {
  DictReader reader(memory, layout);
  const uint64_t interpreter =
      reader.Word(thread.state, layout.thread.interpreter);
  const uint64_t threading = reader.Find(
      reader.OfDict(reader.Word(interpreter, layout.modules.in_interpreter)),
      "threading");
  const uint64_t active = reader.Find(
      reader.OfDict(reader.Word(threading, layout.modules.dict)), "_active");
  std::map<uint64_t, std::string> names;
  for (const DictEntry& entry : reader.OfDict(active)) {
    // An int below 2^61 is its own hash.
    if (auto name =
            reader.Text(reader.Find(reader.OfInstance(entry.value), "_name")))
      names[entry.hash] = std::move(*name);
  }
  return names;
}

}  // namespace plumbline::frames
