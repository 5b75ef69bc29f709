// Turns a thread's registers and stack into native frames, with libdwfl.
#ifndef HARNESS_SUBJECTS_FRAMES_UNWINDER_H_
#define HARNESS_SUBJECTS_FRAMES_UNWINDER_H_

#include <functional>
#include <list>

#include "harness/process/scratch.h"
#include "harness/subjects/frames/details.h"
#include "harness/symbolize/binary.h"
#include "plumbline/frames_core.h"

namespace plumbline::harness {

/// Places in x86-64's `user_regs_struct`.
inline constexpr size_t kProgramCounter = 16;
inline constexpr size_t kStackPointer = 19;
inline constexpr size_t kThreadPointer = 21;
inline constexpr size_t kRegisterCount = 27;

/// All of a thread that is unwound, so that it can run on in the meantime.
struct StackCopy {
  StackCopy(frames::Memory& memory, std::vector<uint64_t> its_registers);

  std::vector<uint64_t> registers;
  uint64_t start;
  Bytes bytes;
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

  /// A frame that holds one of `evaluations` is shown as an evaluation frame.
  NativeStack Unwind(const StackCopy& stack, std::vector<uint64_t> evaluations);

 private:
  struct Module {
    Unwinder* owner;
    frames::Mapping first;
    uint64_t end = 0;
    std::string file;
    bool opened = false;
    std::unique_ptr<Binary> binary;
  };
  struct Activation {
    uint64_t address;  // In the instruction that is running, or that calls.
    uint64_t stack_pointer;
  };

  void AddVdsoAt(uint64_t address);
  std::vector<Activation> Activations(std::string& problem);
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
  std::map<uint64_t, std::vector<NativeFrame>> frames_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_UNWINDER_H_
