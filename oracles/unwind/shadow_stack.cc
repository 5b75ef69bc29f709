#include "oracles/unwind/shadow_stack.h"

namespace plumbline::oracle::unwind {
namespace {

constexpr uint64_t kLongestInstruction = 15;
// From a handler's return address to the interrupted address in its ucontext_t.
constexpr uint64_t kSavedRip = 176;
// The root's own frame, which is all zeros.
constexpr uint64_t kRootFrame = 64;

}  // namespace

ShadowStack::ShadowStack(const Registers& registers, Reader read)
    : read_(std::move(read)) {
  Push(registers[kRsp].value(), registers);
  Visit(registers);
}

uint64_t ShadowStack::Word(uint64_t address) const {
  uint64_t word = 0;
  read_(address, {reinterpret_cast<uint8_t*>(&word), sizeof word});
  return word;
}

// A handler may change the address at which the interrupted code will go on.
Addresses ShadowStack::Truth(uint64_t leaf) const {
  Addresses truth = {leaf};
  for (auto each = calls_.rbegin(); each != calls_.rend(); ++each) {
    const Call& call = **each;
    truth.push_back(call.interrupts ? Word(call.slot)
                                    : call.caller[kRip].value());
  }
  return truth;
}

void ShadowStack::Push(uint64_t slot, Registers caller) {
  caller[kRip] = Word(slot);
  caller[kRsp] = slot + sizeof slot;
  calls_.push_back(std::make_shared<Call>(Call{slot, caller}));
}

bool ShadowStack::Follow(const Registers& registers, bool signalled) {
  const uint64_t rip = registers[kRip].value();
  const uint64_t rsp = registers[kRsp].value();
  const auto is_next = [&](uint64_t address) {
    return address - last_[kRip].value() <= kLongestInstruction;
  };
  if (signalled) {
    calls_.push_back(
        std::make_shared<Call>(Call{rsp + kSavedRip, last_, true}));
    Push(rsp, registers);
  } else if (rsp + sizeof rsp == last_[kRsp] && is_next(Word(rsp)) &&
             Word(rsp) != rip) {
    Push(rsp, registers);
  } else if (!is_next(rip) || rip == calls_.back()->caller[kRip]) {
    // Only at a jump: vfork holds its return address in a register, and
    // longjmp moves the stack pointer first.
    const std::shared_ptr<Call> newest = calls_.back();
    while (!calls_.empty() && calls_.back()->slot < rsp) calls_.pop_back();
    if (calls_.empty()) return false;
    if (newest != calls_.back() && !newest->interrupts &&
        rip != newest->caller[kRip])
      newest->destination = Truth(rip);
  }
  Visit(registers);
  return true;
}

void ShadowStack::Visit(const Registers& registers) {
  last_ = registers;
  const auto [truth, is_new] = visited_.insert(Truth(registers[kRip].value()));
  if (!is_new) return;
  Sample sample = {registers, registers[kRsp].value() - kRedZone};
  sample.stack.resize(calls_[0]->caller[kRsp].value() + kRootFrame -
                      sample.stack_address);
  read_(sample.stack_address, sample.stack);
  states.push_back(
      {std::move(sample), *truth, {calls_.rbegin(), calls_.rend()}});
}

}  // namespace plumbline::oracle::unwind
