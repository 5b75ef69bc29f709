// Stacks as plain values: what an interpreter reports, or the model predicts.
#ifndef ORACLES_FRAMES_STACKS_H_
#define ORACLES_FRAMES_STACKS_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace plumbline::oracle::frames {

struct Process;
struct Text;

[[nodiscard]] std::string Utf8(const Text& text);

/// Names are UTF-8, with each surrogate as three bytes.
struct Place {
  std::string function;
  std::string file;
  std::optional<int32_t> line;
  std::string qualified;  ///< A real frame's `co_qualname`, where it is known.

  friend bool operator==(const Place& a, const Place& b) {
    return a.function == b.function && a.file == b.file && a.line == b.line;
  }
};

/// In a truth, for a frame that is between two lines.
inline constexpr int32_t kAnyLine = INT32_MIN;

/// The one fault after which a stack's frames are all known. No walker need
/// find them, but one that gives a whole stack must give those.
inline constexpr const char* kHalfLinked = "half_linked";

struct Stack {
  uint64_t thread_id = 0;
  std::vector<Place> frames;  ///< Leaf first.
  std::string fault;          ///< Why the frames stop early, or empty.
  /// How many of the frames each native evaluation frame runs, leaf first. An
  /// interpreter does not report this.
  std::optional<std::vector<size_t>> evaluations;
  /// Names that the process holds in a subclass of str, where that is known.
  std::set<std::string> subclassed;
  uint64_t native_id = 0;  ///< Its `native_thread_id`, where that is known.

  friend bool operator==(const Stack&, const Stack&) = default;
};

struct Stacks {
  std::vector<Stack> threads;
  std::string fault;  ///< Why threads may be missing, or empty.

  friend bool operator==(const Stacks&, const Stacks&) = default;
};

/// What a right walker finds in `process`.
[[nodiscard]] Stacks StacksOf(const Process& process);

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_STACKS_H_
