// Turns a thread's registers and stack into native frames, with libdwfl.
#ifndef HARNESS_TOOLS_STACKS_UNWINDER_H_
#define HARNESS_TOOLS_STACKS_UNWINDER_H_

#include <array>
#include <functional>
#include <list>

#include "harness/process/scratch.h"
#include "harness/symbolize/binary.h"
#include "harness/tools/stacks/details.h"
#include "plumbline/frames_linux.h"

namespace plumbline::harness {

/// Of x86-64's `user_regs_struct`.
inline constexpr size_t kThreadPointer = 21;
inline constexpr size_t kRegisterCount = 27;

/// In DWARF's order.
using Registers = std::array<std::optional<uint64_t>, 17>;
std::optional<Registers> RegistersOf(const frames::KernelThread& stopped);
Registers RegistersOf(const frames::Sleep& sleep);

/// All of a thread that is unwound, so that it can run on in the meantime.
struct StackCopy {
  StackCopy(frames::Memory& memory, const Registers& its_registers,
            uint64_t pthread);
  StackCopy(const Registers& its_registers, uint64_t its_start, Bytes its_bytes)
      : registers(its_registers),
        start(its_start),
        bytes(std::move(its_bytes)) {}

  Registers registers;
  uint64_t start;
  Bytes bytes;
};

struct Unwound {
  struct Activation {
    uint64_t address;  ///< In the instruction that is running, or that calls.
    uint64_t stack_pointer;
  };
  std::vector<Activation> activations;  ///< Leaf first.
  std::string problem;                  ///< Why some may be missing.
};

class Unwinder {
 public:
  using FileOf = std::function<std::string(const frames::Mapping&)>;

  /// What `file_of` does not find is taken from `memory`, which must outlive
  /// this.
  Unwinder(frames::Memory& memory, std::vector<frames::Mapping> mappings,
           FileOf file_of, BinaryOptions debug_search);
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  Unwound Unwind(const StackCopy& stack);

  /// `evaluations` has the EvaluationAddresses of each interpreter that the
  /// thread is in. Each gets the frames that run its code, or that it called.
  std::vector<std::optional<NativeStack>> Name(
      const Unwound& unwound,
      const std::vector<std::vector<uint64_t>>& evaluations);

 private:
  struct Module {
    Unwinder* owner;
    frames::Mapping first;
    uint64_t end = 0;
    std::string file;
    bool opened = false;
    std::unique_ptr<Binary> binary;
  };
  enum class Row : uint8_t { kMissing, kRoot, kHasCaller };

  Module* ModuleAt(uint64_t address);
  void AddVdsoAt(uint64_t address);
  Dwfl* Session();
  std::shared_ptr<Dwarf_Frame> FindRow(uint64_t address, uint64_t& start);
  Row RowAt(uint64_t address);
  bool IsEntryPoint(uint64_t address, const Unwound& callees);
  std::optional<Registers> Caller();
  std::vector<uint64_t> LikelyFramePointers();
  Unwound UnwindFrom(Registers registers);
  const std::string& FileFor(Module& module);
  const std::vector<NativeFrame>& FramesAt(uint64_t address);

  frames::Memory& memory_;
  std::vector<frames::Mapping> mappings_;
  FileOf file_of_;
  BinaryOptions debug_search_;
  std::optional<ScratchFolder> scratch_;
  std::list<Module> modules_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  const StackCopy* stack_ = nullptr;
  Registers callee_;
  std::map<uint64_t, std::vector<NativeFrame>> frames_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_UNWINDER_H_
