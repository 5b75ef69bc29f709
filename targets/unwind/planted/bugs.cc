#include "targets/unwind/planted/bugs.h"

#include <dwarf.h>

namespace plumbline::targets::unwind {
namespace {

using model::kRbp;
using model::kRbx;
using model::kRip;
using model::kRsp;

// A damaged stack may go round.
constexpr size_t kDeepest = 256;

bool IsLeafAlsoACaller(model::Tables& tables, const model::Sample& sample) {
  const model::Addresses right = UnwindByTables(tables, sample).addresses;
  return std::ranges::count(right, right[0]) > 1;
}

// It falls back on the frame pointer, as framehop does.
model::Registers CallerByRspAndRbp(const model::Row& row,
                                   const model::Registers& callee,
                                   const model::Sample& sample) {
  model::Registers few;
  for (const size_t number : {kRsp, kRbp, kRip}) few[number] = callee[number];
  model::Registers caller = row.Caller(few, sample);
  const bool reads =
      std::ranges::count(row.frame_address, DW_OP_deref, &Dwarf_Op::atom) > 0;
  if (!caller[kRbp]) caller[kRbp] = callee[kRbp];
  if (caller[kRip] && !reads) return caller;
  const uint64_t frame = callee[kRbp].value_or(0);
  few[kRbp] = sample.Word(frame);
  few[kRip] = sample.Word(frame + 8);
  few[kRsp] = frame + 16;
  return few;
}

}  // namespace

std::vector<PlantedBug> PlantedBugs() {
  return {
      {"rbx_forgotten",
       "rbx is lost if a callee's row does not mention it, as in libdwfl"},
      {"cache_mixes_addresses",
       "an interrupted address that is also a return address gets the row "
       "before it, as from libunwind's cache"},
      {"row_before",
       "an interrupted instruction gets the row before it, as if it were a "
       "return address"},
      {"row_after",
       "a return address is looked up as it is, and not in its call"},
      {"cfa_not_restored",
       "DW_CFA_restore_state brings back the registers' rules, but not the "
       "CFA"},
      {"no_red_zone",
       "nothing below the stack pointer is read, though a row may point there"},
      {"only_rsp_and_rbp",
       "a row that needs another register or a load, as a signal frame does, "
       "is passed over for the frame pointer"},
      {"stops_at_signal", "it stops at a signal frame"},
      {"frame_pointers_only", "it follows rbp, and reads no table"}};
}

model::Sample WithoutRedZone(model::Sample sample) {
  const uint64_t size =
      std::min<uint64_t>(model::kRedZone, sample.stack.size());
  sample.stack.erase(sample.stack.begin(),
                     sample.stack.begin() + static_cast<ptrdiff_t>(size));
  sample.stack_address += size;
  return sample;
}

Answer UnwindByFramePointers(const model::Sample& sample) {
  Answer answer = {{sample.registers[kRip].value()}};
  model::Value frame = sample.registers[kRbp];
  for (; frame && sample.Word(*frame + 8) && answer.addresses.size() < kDeepest;
       frame = sample.Word(*frame))
    answer.addresses.push_back(sample.Word(*frame + 8).value());
  answer.whole = frame == 0U;
  return answer;
}

Answer UnwindByTables(model::Tables& tables, model::Sample sample,
                      const Planting& bugs) {
  if (bugs.contains("frame_pointers_only"))
    return UnwindByFramePointers(sample);
  if (bugs.contains("no_red_zone")) sample = WithoutRedZone(std::move(sample));
  Answer answer;
  model::Registers registers = sample.registers;
  for (bool interrupted = true;
       registers[kRip] && answer.addresses.size() < kDeepest;) {
    const uint64_t address = answer.addresses.emplace_back(*registers[kRip]);
    const bool looks_back = interrupted
                                ? bugs.contains("row_before") ||
                                      (bugs.contains("cache_mixes_addresses") &&
                                       IsLeafAlsoACaller(tables, sample))
                                : !bugs.contains("row_after");
    const uint64_t instruction = address - (looks_back ? 1 : 0);
    const model::Row* row = tables.RowAt(instruction);
    answer.whole = row != nullptr && row->rules[kRip].empty();
    if (row == nullptr || answer.whole) break;
    model::Row unrestored;
    if (const auto rule = bugs.contains("cfa_not_restored")
                              ? UnrestoredFrameAddress(tables, instruction)
                              : std::nullopt) {
      row = &(unrestored = *row);
      unrestored.frame_address = {*rule};
    }
    interrupted = row->is_signal;
    if (interrupted && bugs.contains("stops_at_signal")) break;
    registers = bugs.contains("only_rsp_and_rbp")
                    ? CallerByRspAndRbp(*row, registers, sample)
                    : row->Caller(registers, sample);
    if (bugs.contains("rbx_forgotten") && row->rules[kRbx].empty())
      registers[kRbx].reset();
  }
  return answer;
}

}  // namespace plumbline::targets::unwind
