// A CPython child's memory as it stands, with none of a walker's checks. It
// says where things are; what the stacks are, the interpreter says.
#ifndef HARNESS_PROBE_PYTHON_MEMORY_H_
#define HARNESS_PROBE_PYTHON_MEMORY_H_

#include <map>
#include <set>

#include "plumbline/frames_linux.h"
#include "targets/frames/checks.h"

namespace plumbline::harness {

struct RawFrame {
  uint64_t address = 0;
  uint64_t code = 0;
  uint64_t owner = 0;
  int64_t unit = 0;  ///< Of its instruction.

  bool operator==(const RawFrame&) const = default;
};

class PythonMemory {
 public:
  /// Throws InputError unless it runs a build whose layout is known.
  explicit PythonMemory(pid_t pid);

  /// Forgets what was read, since the child has run.
  void Refresh() { process_.Begin(frames::Memory::Step::kLastChains); }
  /// 0 if it cannot be read, or if the build lacks the field.
  uint64_t Word(uint64_t object, frames::Offset field, size_t size = 8);

  /// The start of an ASCII str.
  std::string Text(uint64_t str);

  /// The addresses of each interpreter's thread states, in their order.
  std::map<uint64_t, std::vector<uint64_t>> Threads();
  /// Whatever the links lead to, leaf first.
  std::vector<RawFrame> Chain(uint64_t thread);
  [[nodiscard]] bool HasStarted(const RawFrame& frame);

  /// With the pages that hold the runtime's, interpreters' and threads' states,
  /// all that a frame or its code points to, and the types of the latter.
  targets::frames::RealMemory Record(
      std::vector<oracle::frames::Stacks> truths);

  [[nodiscard]] frames::LiveProcess& process() { return process_; }
  [[nodiscard]] const frames::Runtime& runtime() const { return runtime_; }
  [[nodiscard]] const frames::Layout& layout() const { return layout_; }

 private:
  bool IsObject(uint64_t address);
  void Keep(uint64_t address, uint64_t size);
  void KeepObject(uint64_t object);
  void KeepFrame(const RawFrame& frame);

  frames::LiveProcess process_;
  frames::Runtime runtime_;
  frames::Layout layout_;
  std::set<uint64_t> kept_;  // Pages, during a Record.
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_PYTHON_MEMORY_H_
