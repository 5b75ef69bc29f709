// The true callers at each instruction of a program that is being stepped. It
// watches what each instruction does, and reads no unwind table.
#ifndef ORACLES_UNWIND_SHADOW_STACK_H_
#define ORACLES_UNWIND_SHADOW_STACK_H_

#include <functional>
#include <set>

#include "oracles/unwind/tables.h"

namespace plumbline::oracle::unwind {

/// The running instruction's, and then each return address.
using Addresses = std::vector<uint64_t>;

/// One that has not returned. A signal counts as two: one from the interrupted
/// instruction, and one from the restorer.
struct Call {
  uint64_t slot;     ///< Where its return address is.
  Registers caller;  ///< As they were before it, but for the return address.
  bool interrupts = false;
  /// If it ends by longjmp or an exception: the stack that it lands on.
  Addresses destination;
};

/// The first visit to an instruction under certain callers.
struct State {
  Sample sample;
  Addresses truth;
  std::vector<std::shared_ptr<const Call>> calls;  ///< The newest first.
};

class ShadowStack {
 public:
  using Reader = std::function<void(uint64_t address, std::span<uint8_t> out)>;

  /// The root has just called the function that `registers` are at.
  ShadowStack(const Registers& registers, Reader read);

  /// After each instruction, or delivery of a signal. False once the root's
  /// call has returned.
  bool Follow(const Registers& registers, bool signalled);

  std::vector<State> states;

 private:
  [[nodiscard]] uint64_t Word(uint64_t address) const;
  [[nodiscard]] Addresses Truth(uint64_t leaf) const;
  void Push(uint64_t slot, Registers caller);
  void Visit(const Registers& registers);

  Reader read_;
  Registers last_;
  std::vector<std::shared_ptr<Call>> calls_;  // The root's first.
  std::set<Addresses> visited_;
};

}  // namespace plumbline::oracle::unwind

#endif  // ORACLES_UNWIND_SHADOW_STACK_H_
