#include "codes.h"

#include <utility>

#include "plumbline/linetable.h"

namespace plumbline::frames {
namespace {

constexpr size_t kEntryCost = 256;
constexpr size_t kLineCost = 32;

}  // namespace

void CodeReader::Trim() {
  // Freed code piles up. Starting over costs one slower sample.
  if (held_ > 2 * used_ + spare_) {
    codes_.clear();
    names_.clear();
    tables_.clear();
    held_ = 0;
  }
}

void CodeReader::BeginPass() {
  used_ = 0;
  ++pass_;
  objects_.ResetBudget();
}

template <typename T>
void CodeReader::Update(Reading<T>& reading, T& value,
                        const MaybeFault& fault) {
  if (reading.read_in == 0 || reading.fault || fault ||
      reading.value != value) {
    reading.value = fault ? T{} : std::move(value);
    reading.changed_in = pass_;
    held_ += kEntryCost;
  }
  reading.fault = fault;
  reading.read_in = pass_;
  used_ += kEntryCost;
}

MaybeFault CodeReader::ReadHead(Memory& memory, uint64_t address, Head& head) {
  const Layout::Code& fields = layout_.code;
  Record code;
  if (auto fault = code.Read(memory, address, fields.size)) return fault;
  if (!code_type_.Includes(memory, layout_, code.Get(layout_.object.type))) {
    return Fault{FaultKind::kWrongType, address};
  }
  head.name = code.Get(fields.name);
  head.file = code.Get(fields.file);
  head.line_table = code.Get(fields.line_table);
  head.copies = code.Get(fields.copies);
  head.first_line = code.Get<int32_t>(fields.first_line);
  head.first_traceable = code.Get<int32_t>(fields.first_traceable);
  head.version = code.Get<uint32_t>(fields.version);
  if (Has(fields.bytecode_object)) {
    return objects_.ReadBytesLength(memory, code.Get(fields.bytecode_object),
                                    head.bytecode_size);
  }
  head.bytecode_size = uint64_t{code.Get<uint32_t>(layout_.object.length)} * 2;
  return std::nullopt;
}

MaybeFault CodeReader::Load(Memory& memory, uint64_t address, Texts& texts,
                            TextReader read, Text*& text) {
  if (text == nullptr || text->address != address) {
    text = &texts[address];
    text->address = address;
  }
  if (text->read_in != pass_) {
    Update(*text, scratch_, (objects_.*read)(memory, address, scratch_));
    used_ += text->value.capacity();
    if (text->changed_in == pass_) held_ += text->value.capacity();
  }
  news_ += text->changed_in == pass_;
  return text->fault;
}

MaybeFault CodeReader::LoadTexts(Memory& memory, Code& code) {
  const Head& head = code.value;
  const auto last_change = [&] {
    return std::max({code.changed_in, code.name->changed_in,
                     code.file->changed_in, code.table->changed_in});
  };
  // Its version shows that it is the very object whose texts were read.
  if (head.version != 0 && code.settled_in != 0 &&
      last_change() < code.settled_in) {
    used_ += 3 * kEntryCost + code.table->value.capacity();
    return std::nullopt;
  }
  constexpr TextReader kStr = &ObjectReader::ReadStr;
  if (auto fault = Load(memory, head.name, names_, kStr, code.name)) {
    return fault;
  }
  if (auto fault = Load(memory, head.file, names_, kStr, code.file)) {
    return fault;
  }
  if (auto fault = Load(memory, head.line_table, tables_,
                        &ObjectReader::ReadBytes, code.table)) {
    return fault;
  }
  code.settled_in = pass_;
  return std::nullopt;
}

MaybeFault CodeReader::FindOffset(Memory& memory, const Link& link,
                                  const Head& head, int32_t& offset) const {
  const Fault outside = {FaultKind::kBadOffset, link.address};
  uint64_t start = 0;
  // Copy 0 is the code object's own bytecode.
  if (link.bytecode_copy != 0) {
    uint64_t count = 0;
    if (auto fault =
            ReadWord(memory, At(head.copies, layout_.copies.count), count)) {
      return fault;
    }
    if (link.bytecode_copy >= count) return outside;
    const uint64_t entry = At(head.copies, layout_.copies.entries) +
                           sizeof start * link.bytecode_copy;
    if (auto fault = ReadWord(memory, entry, start)) return fault;
  } else if (Has(layout_.frame.instruction)) {
    start = At(link.code, layout_.code.size);
  }
  const auto distance = static_cast<int64_t>(link.instruction - start);
  const auto size =
      static_cast<int64_t>(std::min<uint64_t>(head.bytecode_size, INT32_MAX));
  if (distance < layout_.frame.lowest_offset || distance >= size ||
      distance % 2 != 0) {
    return outside;
  }
  offset = static_cast<int32_t>(distance);
  return std::nullopt;
}

MaybeFault CodeReader::FindLine(Code& code, int32_t offset,
                                std::optional<int32_t>& line) {
  if (code.lines_from < std::max(code.changed_in, code.table->changed_in)) {
    code.lines.clear();
    code.lines_from = pass_;
  }
  if (const auto known = code.lines.find(offset); known != code.lines.end()) {
    line = known->second;
    return std::nullopt;
  }
  const std::string& bytes = code.table->value;
  if (auto fault = objects_.Spend(bytes.size(), code.table->address)) {
    return fault;
  }
  const linetable::Table table = {
      // A layout newer than the line-table decoder gets the newest format.
      .format = linetable::FormatOf(layout_.python)
                    .value_or(linetable::Format::kLocations),
      .bytes = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()},
      .first_line = code.value.first_line};
  const linetable::Result<int32_t> found = linetable::LookupLine(table, offset);
  if (found.status == linetable::Status::kMalformed) {
    return Fault{FaultKind::kBadLineTable, code.table->address};
  }
  line = found.found() ? std::optional(found.value) : std::nullopt;
  code.lines.emplace(offset, line);
  held_ += kLineCost;
  return std::nullopt;
}

MaybeFault CodeReader::Resolve(Memory& memory, int64_t interpreter,
                               const Link& link, Frame& frame, bool& shown) {
  Code& code = codes_[link.code];
  if (code.read_in != pass_) {
    Head head{.interpreter = interpreter};
    Update(code, head, ReadHead(memory, link.code, head));
  }
  news_ += code.changed_in == pass_;
  if (code.fault) return code.fault;
  const Head& head = code.value;
  if (auto fault = FindOffset(memory, link, head, frame.offset)) return fault;
  shown = !Has(layout_.code.first_traceable) ||
          link.role == Link::Role::kGenerator ||
          frame.offset >= int64_t{head.first_traceable} * 2;
  if (!shown) return std::nullopt;

  if (auto fault = LoadTexts(memory, code)) return fault;
  frame.code = link.code;
  frame.function = code.name->value;
  frame.file = code.file->value;
  return FindLine(code, frame.offset, frame.line);
}

}  // namespace plumbline::frames
