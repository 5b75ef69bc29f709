// Reads the Python stacks of a CPython process from outside it.
//
// The memory may be torn, stale or hostile. Types are checked, sizes are
// bounded and cycles end; a bad read gives the frames so far and a Fault.
#ifndef PLUMBLINE_FRAMES_H_
#define PLUMBLINE_FRAMES_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plumbline/frames_layout.h"

namespace plumbline::frames {

/// The target's address space.
class Memory {
 public:
  /// A walk reads in steps. A reader that fetches ahead can learn what each
  /// step needs from the walk before.
  enum class Step : uint8_t {
    kChains,      ///< Threads and frames; kCode comes next.
    kCode,        ///< Code objects, their names and their tables.
    kLastChains,  ///< Threads and frames; nothing comes next.
  };

  virtual ~Memory() = default;

  /// Fills all of `out`, or returns false. `address` can be anything.
  [[nodiscard]] virtual bool Read(uint64_t address, std::span<uint8_t> out) = 0;

  /// A step's bytes must be fetched later than those of the steps before it.
  virtual void Begin(Step /*step*/) {}

  /// Says that the last read was of a struct, most of which is not needed. A
  /// memory that keeps its reads zeroes its copy and gives it, and the reader
  /// puts back each field that it uses.
  virtual uint8_t* BlankLastRead() { return nullptr; }
};

/// Part of an address space.
struct Region {
  uint64_t start = 0;
  uint64_t end = 0;
};

/// Which CPython the target runs, and where.
struct Runtime {
  int python = 0;  ///< 100 * major + minor
  bool free_threaded = false;
  uint64_t address = 0;  ///< Of `_PyRuntime`.

  friend bool operator==(const Runtime&, const Runtime&) = default;
};

/// Such as "3.12" or "3.14t".
[[nodiscard]] std::string BuildName(int python, bool free_threaded);

/// The build that `_PyRuntime` says it belongs to (3.13 and later).
[[nodiscard]] std::optional<Runtime> IdentifyRuntime(Memory& memory,
                                                     uint64_t address);

/// The layout to walk `runtime` with, checked against the offsets that it
/// publishes (3.13 and later). Those of interpreters and threads, which a patch
/// release may move, are taken over; any other difference is refused. On
/// refusal, `why_not` names the version and the reason.
[[nodiscard]] std::optional<Layout> LayoutOf(Memory& memory,
                                             const Runtime& runtime,
                                             std::string& why_not);

enum class FaultKind : uint8_t {
  kUnreadable,
  kWrongType,     ///< A pointer leads to another kind of object.
  kBadOwner,      ///< No running frame has this owner.
  kBadOffset,     ///< The instruction is outside the frame's bytecode.
  kBadString,     ///< A name's header or characters are impossible.
  kBadLineTable,  ///< Malformed at or before the frame's instruction.
  kCycle,
  kOverLimit,
  kCutShort,    ///< The chain ends where no whole stack can.
  kChanged,     ///< Two readings disagreed; the frames are those of one.
  kHalfLinked,  ///< The interpreter is adding a frame, so no link is trusted.
};

/// A static string such as "wrong_type".
[[nodiscard]] const char* Name(FaultKind kind) noexcept;

/// A static phrase for people.
[[nodiscard]] const char* Describe(FaultKind kind) noexcept;

struct Fault {
  FaultKind kind = FaultKind::kUnreadable;
  uint64_t address = 0;  ///< Of the bytes or the object at fault.

  friend bool operator==(const Fault&, const Fault&) = default;
};

/// Names are UTF-8, with each surrogate as three bytes ("surrogatepass").
struct Frame {
  std::string_view function;  ///< `co_name`
  std::string_view file;
  std::optional<int32_t> line;
  uint64_t code = 0;   ///< The code object's address. Addresses are reused.
  int32_t offset = 0;  ///< Of the instruction, in bytes.
  /// Which native evaluation frame runs this one, counted from the leaf.
  uint32_t evaluation = 0;
  bool entry = false;  ///< The oldest frame shown of its evaluation.
};

struct Thread {
  int64_t interpreter_id = 0;
  uint64_t thread_id = 0;         ///< `threading.get_ident()`
  uint64_t native_thread_id = 0;  ///< As CPython noted it; 0 on 3.10.
  std::vector<Frame> frames;      ///< Leaf first.
  /// Native evaluation frames, with those that have no frame to show yet.
  uint32_t evaluations = 0;
  std::optional<Fault> fault;  ///< Set unless `frames` is the whole stack.
  uint64_t state = 0;          ///< The address of its `PyThreadState`.
  uint64_t root = 0;           ///< The address of its oldest frame.
  /// Only from WalkRunning: despite the fault, `frames` is the root end of the
  /// stack, which held still. Its first frame may have been calling others.
  bool callers_only = false;
};

struct Sample {
  std::vector<Thread> threads;
  std::optional<Fault> fault;  ///< Set if threads may be missing.

  /// True if nothing is missing from any stack.
  [[nodiscard]] bool whole() const noexcept;
};

/// Each limit holds for one sample. Past it, the fault is kOverLimit.
struct Limits {
  size_t frames = size_t{1} << 21;
  size_t threads = size_t{1} << 17;  ///< Threads and interpreters together.
  size_t name_length = size_t{1} << 20;
  /// Names and line tables read, plus line tables searched.
  size_t bytes = size_t{1} << 29;
  /// Not a limit on samples: roughly what is kept for code that has returned.
  size_t cache_bytes = size_t{1} << 24;
};

struct Options {
  /// Read each chain twice, or five times if it is new, and each code object
  /// until it has been the same twice. Memory that cannot change does not need
  /// this.
  bool confirm = true;
  Limits limits;
};

/// Takes samples of one process. Not thread-safe, and it allocates.
///
/// Every sample reads every code object again, and its names too unless it has
/// the same `co_version` (3.12 and later). So no name outlives its code.
class Walker {
 public:
  Walker(const Layout& layout, uint64_t runtime_address,
         const Options& options = {});
  Walker(Walker&&) noexcept;
  Walker& operator=(Walker&&) noexcept;
  ~Walker();

  /// The sample and its names are valid until the next call.
  [[nodiscard]] const Sample& Walk(Memory& memory);

  /// The same for a profiler that does not pause. To drop the stacks that
  /// change while they are read would lose the code that makes many calls, so
  /// it gives what it can of those, as `callers_only`. It needs `confirm`.
  [[nodiscard]] const Sample& WalkRunning(Memory& memory);

  /// The same for some threads of an earlier sample. It reads no list, so it
  /// cannot tell that one of them has ended.
  [[nodiscard]] const Sample& WalkAgain(Memory& memory,
                                        std::span<const Thread> threads);

  /// The same, with a Thread that has no ids for each of ParkedLeaves' leaves.
  [[nodiscard]] const Sample& WalkParked(Memory& memory,
                                         std::span<const uint64_t> leaves);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// One frame of a mixed stack: an index into the native or the Python frames.
struct MergedFrame {
  bool python = false;
  size_t index = 0;

  friend bool operator==(const MergedFrame&, const MergedFrame&) = default;
};

/// True for the function that runs Python frames, also under the suffixes that
/// compilers and symbolizers add (".cold", "@@VERSION"), and for the opcodes of
/// the tail-calling interpreter.
[[nodiscard]] bool IsEvaluationFunction(std::string_view symbol) noexcept;

/// Replaces each evaluation frame of `native` (function names, leaf first) by
/// the Python frames that it runs. Every frame of `thread` appears once, in
/// order. Gives nothing if the stacks do not match, or `thread` has a fault.
///
/// In a greenlet, the result ends where the greenlet starts. A frame there that
/// has no name can be given that of its file, "_greenlet.*".
[[nodiscard]] std::optional<std::vector<MergedFrame>> Merge(
    std::span<const std::string_view> native, const Thread& thread);

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_H_
