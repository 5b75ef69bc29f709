#include "oracles/frames/object_writer.h"

#include <algorithm>
#include <cstdlib>

namespace plumbline::oracle::frames {
namespace {

constexpr uint64_t kHugeLength = uint64_t{1} << 40;

// One entry for each unit. Lines step by less than 32, so a delta is one byte.
std::string EncodeLines(const Code& code, int python) {
  std::string table;
  int32_t previous = code.first_line;
  for (const std::optional<int32_t>& line : code.lines) {
    const int delta = line.value_or(previous) - previous;
    previous += delta;
    if (python == 310) {
      table += {2, static_cast<char>(line ? delta : -128)};
    } else if (line) {
      table += {'\xe8', static_cast<char>(2 * std::abs(delta) + (delta < 0))};
    } else {
      table += '\xf8';
    }
  }
  return table;
}

}  // namespace

ObjectWriter::ObjectWriter(size_t build, Heap& heap)
    : build_(build),
      heap_(heap),
      frame_type_(WriteType("frame", 0, false)),
      code_type_(WriteType("code", 0, false)),
      str_type_(WriteType("str", 0, false)),
      bytes_type_(WriteType("bytes", 0, false)) {}

uint64_t ObjectWriter::WriteType(std::string_view name, uint64_t base,
                                 bool on_heap) {
  const uint64_t text = Allocate();
  heap_.Reserve(text, 16);
  for (size_t i = 0; i < name.size(); ++i) {
    heap_.Put(text, static_cast<int>(i), static_cast<uint8_t>(name[i]), 1);
  }
  const uint64_t type = Allocate();
  Put(type, kTypeBase, base);
  Put(type, kTypeName, text);
  Put(type, kTypeFlags, on_heap ? Unsigned(kTypeHeapFlag[build_]) : 0);
  return type;
}

uint64_t ObjectWriter::WriteStr(const Text& text, Damage damage) {
  std::u32string characters = text.characters;
  if (damage == Damage::kNameNotAscii) characters = U"\xe9";
  if (damage == Damage::kNameBeyondUnicode) characters = {char32_t{0x110000}};
  char32_t widest = 0;
  for (const char32_t c : characters) widest = std::max(widest, c);
  const bool ascii = widest < 0x80 || damage == Damage::kNameNotAscii;
  const int width = widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4;
  const bool compact = !text.subclass && damage != Damage::kFileDataUnmapped;
  const int kind = damage == Damage::kNameWidthImpossible ? 3 : width;

  const uint64_t str = Allocate();
  // Large enough to be taken for any other object.
  heap_.Reserve(str, 256);
  // A static subclass, as NumPy has, whose name starts as its base's does.
  Put(str, kObjectType,
      text.subclass ? WriteType("str_", str_type_, false) : str_type_);
  Put(str, kStrLength,
      damage == Damage::kNameHuge ? kHugeLength : characters.size());
  Put(str, kStrState,
      Unsigned(kind << kStrKindShift[build_] |
               (ascii ? kStrAsciiFlag[build_] : 0) |
               (compact ? kStrCompactFlag[build_] : 0)),
      4);
  uint64_t data = str;
  int offset = (ascii ? kStrAsciiData : kStrCompactData)[build_];
  if (!compact) {
    data = Allocate();
    offset = 0;
    Put(str, kStrDataPointer, data);
  }
  if (damage == Damage::kFileDataUnmapped) {
    Put(str, kStrLength, 1);
    return str;
  }
  for (const char32_t c : characters) {
    heap_.Put(data, offset, c, width);
    offset += width;
  }
  return str;
}

uint64_t ObjectWriter::WriteName(const Text& text, Damage damage) {
  if (damage == Damage::kNameUnmapped) return Heap::kUnmapped;
  if (damage == Damage::kNameIsBytes) return WriteBytes(std::string(64, 'x'));
  const uint64_t name = WriteStr(text, damage);
  if (damage == Damage::kNameTypeIsImpostor) {
    Put(name, kObjectType, WriteType("str", 0, true));
  } else if (damage == Damage::kNameTypeLoops) {
    const uint64_t type = WriteType("loop", 0, true);
    Put(type, kTypeBase, type);
    Put(name, kObjectType, type);
  }
  return name;
}

uint64_t ObjectWriter::WriteBytes(const std::string& bytes, bool subclass) {
  const uint64_t object = Allocate();
  heap_.Reserve(object, kBytesData[build_]);
  Put(object, kObjectType,
      subclass ? WriteType("Table", bytes_type_, true) : bytes_type_);
  Put(object, kObjectLength, bytes.size());
  int offset = kBytesData[build_];
  for (const char byte : bytes) {
    heap_.Put(object, offset++, static_cast<uint8_t>(byte), 1);
  }
  return object;
}

uint64_t ObjectWriter::WriteTable(const Code& code, Damage damage) {
  if (damage == Damage::kTableIsStr) return WriteStr({U"x"});
  if (damage == Damage::kTableMalformed) return WriteBytes("\xe7");
  const uint64_t table =
      WriteBytes(EncodeLines(code, kPython[build_]), code.table_is_subclass);
  if (damage == Damage::kTableHuge) Put(table, kObjectLength, kHugeLength);
  return table;
}

uint64_t ObjectWriter::Bytecode(uint64_t code, int copy) const {
  return code + Unsigned(copy == 0 ? kCodeSize[build_] : 0x400 * copy);
}

uint64_t ObjectWriter::WriteCode(const Code& code, Damage damage) {
  if (damage == Damage::kCodeUnmapped) return Heap::kUnmapped;
  if (damage == Damage::kCodeIsStr) return WriteStr({U"x"});
  const bool in_file = damage == Damage::kFileDataUnmapped;
  const uint64_t object = Allocate();
  heap_.Reserve(object, kCodeSize[build_]);
  Put(object, kObjectType, code_type_);
  Put(object, kCodeName,
      WriteName(code.name, in_file ? Damage::kNone : damage));
  Put(object, kCodeFile, WriteStr(code.file, in_file ? damage : Damage::kNone));
  Put(object, kCodeLineTable, WriteTable(code, damage));
  Put(object, kCodeFirstLine, Unsigned(code.first_line), 4);
  Put(object, kCodeFirstTraceable, Unsigned(code.first_traceable), 4);
  if (kPython[build_] == 310) {
    Put(object, kCodeBytecodeObject,
        WriteBytes(std::string(2 * Unsigned(code.units), '\t')));
  } else {
    Put(object, kObjectLength, Unsigned(code.units));
  }
  if (kCodeCopies[build_] >= 0 && damage != Damage::kCopiesUnmapped) {
    const uint64_t copies = Allocate();
    Put(object, kCodeCopies, copies);
    Put(copies, kCopiesCount, kCopies);
    for (int i = 0; i < kCopies; ++i) {
      heap_.Put(copies, kCopiesEntries[build_] + 8 * i, Bytecode(object, i));
    }
  }
  return object;
}

}  // namespace plumbline::oracle::frames
