// A run of samples of one process, as a question, and how replies are judged.
#ifndef TARGETS_FRAMES_WALK_H_
#define TARGETS_FRAMES_WALK_H_

#include "oracles/frames/furnish.h"
#include "targets/frames/suite.h"

namespace plumbline::targets::frames {

inline constexpr const char* kAnyLine = "--any-line-for-none";
inline constexpr const char* kPaused = "--paused";
inline constexpr const char* kOneInterpreter = "--first-interpreter";
inline constexpr const char* kNativeIds = "--native-thread-ids";
inline constexpr const char* kQualified = "--qualified-names";
inline constexpr const char* kSpare = "--spare-evaluation-frame";

/// What one sample must show.
struct Look {
  model::Stacks truth;
  decltype(&CheckEqual) check = CheckEqual;  ///< If null, anything passes.
  std::optional<model::Stacks> after;        ///< Set if it changes meanwhile.
  std::vector<model::Stacks> passes;  ///< If it was stepped, any of these.
};

struct Walk {
  /// The lines of an image for that heap, once it has what CPython's has.
  std::string Furnished(model::Heap heap);
  void Add(const std::string& memory, Look look);
  [[nodiscard]] Question Ask(const Topic& topic,
                             const std::string& description) const;

  Runtime runtime;
  model::Survey survey;
  std::string image;
  std::vector<Look> looks;
};

/// From a walk's question: the merge of `stack` with the native stack that
/// would run it, and `surplus` evaluation frames more.
Question MergeOf(Question question, const model::Stack& stack, int surplus);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_WALK_H_
