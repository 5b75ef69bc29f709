#include "objects.h"

#include <algorithm>
#include <cstring>

namespace plumbline::frames {
namespace {

// A torn length fails at its first unreadable piece, before it costs memory.
constexpr uint64_t kPieceSize = uint64_t{64} * 1024;
constexpr uint32_t kLastCodePoint = 0x10ffff;
constexpr int kDeepestSubclass = 64;

void AppendUtf8(uint32_t code_point, std::string& utf8) {
  if (code_point < 0x80) {
    utf8 += static_cast<char>(code_point);
    return;
  }
  int tail = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  const uint32_t lead = (0xff80U >> tail) & 0xff;
  utf8 += static_cast<char>(lead | (code_point >> (6 * tail)));
  while (tail-- > 0) {
    utf8 += static_cast<char>(0x80 | ((code_point >> (6 * tail)) & 0x3f));
  }
}

bool ToUtf8(const std::string& characters, uint32_t width, std::string& utf8) {
  utf8.clear();
  for (size_t i = 0; i < characters.size(); i += width) {
    uint32_t code_point = 0;
    std::memcpy(&code_point, characters.data() + i, width);
    if (code_point > kLastCodePoint) return false;
    AppendUtf8(code_point, utf8);
  }
  return true;
}

bool IsAscii(const std::string& text) {
  uint8_t bits = 0;
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return bits < 0x80;
}

bool IsName(const Record& text, std::string_view name) {
  Offset at = 0;
  for (const char c : name) {
    if (text.Get<char>(at++) != c) return false;
  }
  return text.Get<char>(at) == '\0';
}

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
      } else if (IsName(text, name_)) {
        address_ = type;
        return true;
      }
    }
    type = record.Get(fields.base);
  }
  return false;
}

MaybeFault ObjectReader::Spend(uint64_t bytes, uint64_t address) {
  if (bytes > budget_) return Fault{FaultKind::kOverLimit, address};
  budget_ -= bytes;
  return std::nullopt;
}

MaybeFault ObjectReader::ReadData(Memory& memory, uint64_t address,
                                  uint64_t size, std::string& data) {
  if (size > budget_) return Fault{FaultKind::kOverLimit, address};
  if (size == 0) data.clear();
  for (uint64_t done = 0; done < size; done += kPieceSize) {
    const uint64_t piece = std::min(size - done, kPieceSize);
    budget_ -= piece;
    data.resize(done + piece);
    auto* out = reinterpret_cast<uint8_t*>(data.data()) + done;
    if (!memory.Read(address + done, {out, piece})) {
      return Fault{FaultKind::kUnreadable, address + done};
    }
  }
  return std::nullopt;
}

MaybeFault ObjectReader::ReadStr(Memory& memory, uint64_t address,
                                 std::string& utf8) {
  const Layout::Str& fields = layout_.str;
  Record head;
  if (auto fault = head.Read(memory, address, fields.state + 4)) return fault;
  if (!str_type_.Includes(memory, layout_, head.Get(layout_.object.type))) {
    return Fault{FaultKind::kWrongType, address};
  }
  const Fault impossible = {FaultKind::kBadString, address};
  const auto state =
      head.GetBits(fields.state, 7U << fields.kind_shift | fields.ascii_flag |
                                     fields.compact_flag);
  const uint32_t width = (state >> fields.kind_shift) & 7;
  const bool ascii = (state & fields.ascii_flag) != 0;
  if (ascii ? width != 1 : !std::has_single_bit(width)) return impossible;
  const uint64_t length = head.Get(fields.length);
  if (length > limits_.name_length) {
    return Fault{FaultKind::kOverLimit, address};
  }

  uint64_t data = At(address, ascii ? fields.ascii_data : fields.compact_data);
  if ((state & fields.compact_flag) == 0) {  // An instance of a subclass.
    if (auto fault = ReadWord(memory, At(address, fields.data_pointer), data)) {
      return fault;
    }
  }
  if (auto fault =
          ReadData(memory, data, length * width, ascii ? utf8 : characters_)) {
    return fault;
  }
  if (ascii ? IsAscii(utf8) : ToUtf8(characters_, width, utf8)) {
    return std::nullopt;
  }
  return impossible;
}

MaybeFault ObjectReader::ReadBytesLength(Memory& memory, uint64_t address,
                                         uint64_t& length) {
  Record head;
  if (auto fault = head.Read(memory, address, layout_.bytes.data)) return fault;
  // Without this test a one-character str reads as the table [231].
  if (!bytes_type_.Includes(memory, layout_, head.Get(layout_.object.type))) {
    return Fault{FaultKind::kWrongType, address};
  }
  length = head.Get(layout_.object.length);
  return std::nullopt;
}

MaybeFault ObjectReader::ReadBytes(Memory& memory, uint64_t address,
                                   std::string& bytes) {
  uint64_t length = 0;
  if (auto fault = ReadBytesLength(memory, address, length)) return fault;
  return ReadData(memory, At(address, layout_.bytes.data), length, bytes);
}

}  // namespace plumbline::frames
