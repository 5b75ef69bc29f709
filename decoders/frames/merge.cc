#include "plumbline/frames.h"

namespace plumbline::frames {

bool IsEvaluationFunction(std::string_view symbol) noexcept {
  return symbol.substr(0, symbol.find_first_of(".@")) ==
         "_PyEval_EvalFrameDefault";
}

std::optional<std::vector<MergedFrame>> Merge(
    std::span<const std::string_view> native, const Thread& thread) {
  if (thread.fault) return std::nullopt;
  std::vector<MergedFrame> merged;
  merged.reserve(native.size() + thread.frames.size());
  size_t next = 0;
  size_t evaluation = 0;
  for (size_t i = 0; i < native.size(); ++i) {
    if (!IsEvaluationFunction(native[i])) {
      merged.push_back({.python = false, .index = i});
      continue;
    }
    while (next < thread.frames.size() &&
           thread.frames[next].evaluation == evaluation) {
      merged.push_back({.python = true, .index = next++});
    }
    ++evaluation;
  }
  if (evaluation != thread.evaluations || next != thread.frames.size()) {
    return std::nullopt;
  }
  return merged;
}

}  // namespace plumbline::frames
