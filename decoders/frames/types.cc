#include "types.h"

namespace plumbline::frames {
namespace {

constexpr int kDeepestSubclass = 64;

}  // namespace

bool BuiltinType::Search(Memory& memory, const Layout& layout, uint64_t type) {
  const Layout::Type& fields = layout.type;
  const int32_t size = std::max({fields.name, fields.flags, fields.base}) + 8;
  for (int depth = 0; depth < kDeepestSubclass && type != 0; ++depth) {
    if (type == address_) return true;
    Record record;
    if (record.Read(memory, type, size)) return false;
    // A class written in Python can take any name, but it is on the heap.
    if (address_ == 0 && (record.Get(fields.flags) & fields.heap_flag) == 0) {
      Record text;
      if (text.Read(memory, record.Get(fields.name),
                    static_cast<int32_t>(name_.size()) + 1)) {
        if (basic_size_ != 0 &&
            record.Get<int64_t>(fields.basic_size) == basic_size_)
          return true;
      } else if (IsName(text)) {
        address_ = type;
        return true;
      }
    }
    type = record.Get(fields.base);
  }
  return false;
}

bool BuiltinType::IsName(const Record& text) const {
  const auto length = static_cast<int32_t>(name_.size());
  for (int32_t i = 0; i < length; ++i) {
    if (text.Get<char>(i) != name_[static_cast<size_t>(i)]) return false;
  }
  return text.Get<char>(length) == '\0';
}

}  // namespace plumbline::frames
