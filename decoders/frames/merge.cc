#include "plumbline/frames.h"

namespace plumbline::frames {
namespace {

bool IsOpcode(std::string_view symbol) {
  return symbol.starts_with("_TAIL_CALL_");
}

// Below it is the stack of whatever switched to the greenlet first.
bool StartsGreenlet(std::string_view symbol) {
  for (const char* part :
       {"inner_bootstrap", "g_initialstub", "green_switch"}) {
    if (symbol.find(part) != std::string_view::npos) return true;
  }
  return symbol.starts_with("_greenlet.");
}

}  // namespace

bool IsEvaluationFunction(std::string_view symbol) noexcept {
  return IsOpcode(symbol) || symbol.substr(0, symbol.find_first_of(".@")) ==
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
      if (evaluation == thread.evaluations && StartsGreenlet(native[i])) break;
      continue;
    }
    // An opcode and its caller, unless that was inlined away, are one
    // evaluation.
    if (i > 0 && IsOpcode(native[i - 1])) continue;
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
