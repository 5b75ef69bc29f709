// What the checks take: a stack walker and a merger, over plain data. Ours, a
// planted bug and anyone else's are all implementations of this.
#ifndef TARGETS_FRAMES_IMPLEMENTATION_H_
#define TARGETS_FRAMES_IMPLEMENTATION_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plumbline::targets::frames {

/// Fills all of `out` from the process's memory, or returns false.
using ReadMemory =
    std::function<bool(uint64_t address, std::span<uint8_t> out)>;

/// `source` has a Read of that form, and must outlive the result.
ReadMemory ReaderOf(auto& source) {
  return [&source](uint64_t address, std::span<uint8_t> out) {
    return source.Read(address, out);
  };
}

struct Build {
  int python = 0;  ///< 100 * major + minor
  bool free_threaded = false;
  uint64_t runtime = 0;  ///< The address of `_PyRuntime`.
};

/// On one sample; docs/frames.md explains each.
struct Limits {
  size_t frames = size_t{1} << 21;
  size_t threads = size_t{1} << 17;
  size_t name_length = size_t{1} << 20;
  size_t bytes = size_t{1} << 29;
  size_t cache_bytes = size_t{1} << 24;
};

struct Options {
  bool confirm = true;  ///< The memory may change during a sample.
  Limits limits;
};

struct Frame {
  std::string function;  ///< UTF-8, with each surrogate as three bytes.
  std::string file;
  std::optional<int32_t> line;
  uint32_t evaluation = 0;  ///< The native evaluation frame that runs it.
  bool entry = false;       ///< It is the oldest of that evaluation's frames.
};

struct Thread {
  uint64_t id = 0;
  std::vector<Frame> frames;  ///< Leaf first, and so are evaluations counted.
  uint32_t evaluations = 0;
  std::string fault;  ///< Why the frames stop early, such as "cycle"; or empty.
};

struct Sample {
  std::vector<Thread> threads;
  std::string fault;   ///< Why threads may be missing, or empty.
  bool whole = false;  ///< The walker claims that nothing is missing.
};

/// Takes a sample with each call, and may keep what it learns between calls.
using Sampler = std::function<Sample(const ReadMemory&)>;

/// An index into the Python frames, or into the native ones.
struct MergedFrame {
  bool python = false;
  size_t index = 0;
};
using MergedStack = std::optional<std::vector<MergedFrame>>;

class Implementation {
 public:
  virtual ~Implementation() = default;

  /// Attaches to a process. `read` lasts only for this call. Throws InputError
  /// to refuse the build.
  [[nodiscard]] virtual Sampler Start(const Build& build,
                                      const ReadMemory& read,
                                      const Options& options) const = 0;

  /// Puts the thread's frames in place of the evaluation frames among `native`
  /// (function names, leaf first). Gives nothing if the stacks do not match.
  [[nodiscard]] virtual MergedStack Merge(std::span<const std::string> native,
                                          const Thread& thread) const = 0;
};

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_IMPLEMENTATION_H_
