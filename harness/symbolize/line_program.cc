#include "harness/symbolize/line_program.h"

#include <dwarf.h>

#include <algorithm>
#include <utility>

namespace plumbline::harness {
namespace {

// Past the end, it reads zeros.
struct LineCursor {
  LineCursor Take(uint64_t size) {
    const ByteView taken = rest.first(std::min<uint64_t>(size, rest.size()));
    rest = rest.subspan(taken.size());
    return {taken, big_endian};
  }

  uint64_t Fixed(size_t size) {
    const ByteView bytes = Take(std::min<size_t>(size, 8)).rest;
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      number = number << 8 | bytes[big_endian ? i : bytes.size() - 1 - i];
    return number;
  }

  uint64_t Leb128(bool is_signed = false) {
    uint64_t number = 0;
    for (uint64_t weight = 1;; weight <<= 7) {
      const uint64_t byte = Fixed(1);
      number += (byte & 0x7f) * weight;
      if (byte < 0x80)
        return number - (is_signed ? (byte & 0x40) * 2 * weight : 0);
    }
  }

  ByteView rest;
  bool big_endian;
};

}  // namespace

std::vector<LineSequence> RunLineProgram(ByteView bytes, bool big_endian) {
  LineCursor section = {bytes, big_endian};
  const uint64_t length = section.Fixed(4);
  const bool is_64_bit = length == UINT32_MAX;
  LineCursor program = section.Take(is_64_bit ? section.Fixed(8) : length);
  const uint64_t version = program.Fixed(2);
  if (version >= 5) program.Take(2);  // The sizes of an address and a segment.
  LineCursor header = program.Take(program.Fixed(is_64_bit ? 8 : 4));
  const uint64_t quantum = header.Fixed(1);
  if (version >= 4 && header.Fixed(1) > 1) return {};  // Itanium's bundles.
  header.Take(1);                                      // default_is_stmt
  const auto line_base = static_cast<int8_t>(header.Fixed(1));
  const uint64_t line_range = header.Fixed(1);
  const uint64_t first_special = header.Fixed(1);
  const ByteView operands = header.Take(first_special - 1).rest;
  if (version < 2 || version > 5 || line_range == 0 ||
      operands.size() != first_special - 1)
    return {};

  std::vector<LineSequence> sequences;
  LineSequence open;
  LineRow row;
  while (!program.rest.empty()) {
    const uint64_t opcode = program.Fixed(1);
    if (opcode >= first_special) {
      row.address += (opcode - first_special) / line_range * quantum;
      row.line += static_cast<uint32_t>(line_base +
                                        (opcode - first_special) % line_range);
      open.rows.push_back(row);
    } else if (opcode == 0) {
      LineCursor extended = program.Take(program.Leb128());
      const uint64_t kind = extended.Fixed(1);
      if (kind == DW_LNE_set_address) {
        const bool all_ones = std::ranges::count(extended.rest, 0xff) ==
                              std::ssize(extended.rest);
        row.address = extended.Fixed(extended.rest.size());
        open.dropped |= row.address == 0 || all_ones;
      } else if (kind == DW_LNE_end_sequence) {
        open.rows.push_back(std::exchange(row, {}));
        sequences.push_back(std::exchange(open, {}));
      }
    } else if (opcode == DW_LNS_copy) {
      open.rows.push_back(row);
    } else if (opcode == DW_LNS_advance_pc) {
      row.address += program.Leb128() * quantum;
    } else if (opcode == DW_LNS_const_add_pc) {
      row.address += (255 - first_special) / line_range * quantum;
    } else if (opcode == DW_LNS_fixed_advance_pc) {
      row.address += program.Fixed(2);
    } else if (opcode == DW_LNS_advance_line) {
      row.line += static_cast<uint32_t>(program.Leb128(true));
    } else if (opcode == DW_LNS_set_file) {
      row.file = static_cast<uint32_t>(program.Leb128());
    } else {
      for (int i = 0; i < operands[opcode - 1]; ++i) program.Leb128();
    }
  }
  return sequences;
}

}  // namespace plumbline::harness
