// The commonest mistake in reading .eh_frame: DW_CFA_restore_state brings back
// the registers' rules, but not the frame's address.
#include <dwarf.h>

#include "oracles/choices.h"
#include "targets/unwind/planted/bugs.h"

namespace plumbline::targets::unwind {

std::optional<Dwarf_Op> UnrestoredFrameAddress(model::Tables& tables,
                                               uint64_t address) {
  uint64_t place = 0;
  oracle::Choices bytes(tables.InstructionsAt(address, place));
  const auto number = [&] {
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
      value |= uint64_t{(byte = bytes.Byte()) & 0x7f} << shift % 64;
    return value;
  };
  Dwarf_Op rule = {DW_OP_bregx, model::kRsp, 8};
  bool restored = false;
  while (!bytes.empty() && place <= address) {
    const uint8_t code = bytes.Byte();
    if ((code & 0xc0) == DW_CFA_advance_loc) place += code & 0x3f;
    if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4)
      place += bytes.Number(size_t{1} << (code - DW_CFA_advance_loc1));
    if ((code & 0xc0) == DW_CFA_offset || code == DW_CFA_GNU_args_size)
      number();
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_register)
      rule.number = number();
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset)
      rule.number2 = number();
    restored |= code == DW_CFA_restore_state;
    // These are rare beside a remembered row, and are not followed.
    if ((code > DW_CFA_advance_loc4 && code < DW_CFA_remember_state) ||
        (code > DW_CFA_def_cfa_offset && code <= DW_CFA_val_expression))
      return std::nullopt;
  }
  return restored ? std::optional(rule) : std::nullopt;
}

}  // namespace plumbline::targets::unwind
