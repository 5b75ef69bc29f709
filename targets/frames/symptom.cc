#include "targets/frames/symptom.h"

#include <algorithm>

#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets::frames {
namespace {

// CPython stores each of these in its own way.
const char* KindOfName(std::string_view name) {
  constexpr size_t kLongName = 256;
  if (name.empty()) return "empty ";
  if (name.size() >= kLongName) return "long ";
  char32_t widest = 0;
  while (const std::optional<CodePoint> next = FirstCodePoint(name)) {
    if (next->value >= 0xd800 && next->value < 0xe000) return "surrogate in a ";
    widest = std::max(widest, next->value);
    name.remove_prefix(next->size);
  }
  return widest < 0x80      ? ""
         : widest < 0x100   ? "Latin-1 "
         : widest < 0x10000 ? "UCS-2 "
                            : "UCS-4 ";
}

std::string FrameSymptom(const model::Stack& found, const model::Stack& truth) {
  const std::vector<model::Place>& got = found.frames;
  const std::vector<model::Place>& wanted = truth.frames;
  const auto [shown, right] =
      std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end());
  if (shown == got.end())
    return found.fault.empty() ? "stack ends early" : "sound stack cut";
  if (got.size() != wanted.size())
    return got.size() < wanted.size() ? "missing frame" : "extra frame";
  if (std::equal(got.rbegin(), got.rend(), wanted.begin())) return "root first";
  if (shown->function != right->function)
    return Format("wrong {}name", KindOfName(right->function));
  if (shown->file != right->file)
    return Format("wrong {}name", KindOfName(right->file));
  return !right->line   ? "line where there is none"
         : !shown->line ? "missing line"
                        : "wrong line";
}

}  // namespace

model::Stacks Plain(model::Stacks stacks) {
  std::erase_if(stacks.threads, [](const model::Stack& each) {
    return each.frames.empty() && each.fault.empty();
  });
  for (model::Stack& stack : stacks.threads) stack.evaluations.reset();
  std::stable_sort(stacks.threads.begin(), stacks.threads.end(),
                   [](const model::Stack& a, const model::Stack& b) {
                     return a.thread_id < b.thread_id;
                   });
  return stacks;
}

void ForgiveLines(const model::Stacks& truth, model::Stacks& found) {
  for (model::Stack& stack : found.threads) {
    for (const model::Stack& right : truth.threads) {
      for (size_t i = 0; right.thread_id == stack.thread_id &&
                         i < std::min(stack.frames.size(), right.frames.size());
           ++i) {
        if (!right.frames[i].line &&
            right.frames[i].function == stack.frames[i].function)
          stack.frames[i].line.reset();
      }
    }
  }
}

Verdict CheckSame(const model::Stacks& found, const model::Stacks& truth) {
  Verdict finding = CheckEqual(found, truth);
  if (!finding) return finding;
  if (found.threads.size() != truth.threads.size()) {
    finding->cause = found.threads.size() < truth.threads.size()
                         ? "missing thread"
                         : "extra thread";
    return finding;
  }
  for (size_t i = 0; i < truth.threads.size(); ++i) {
    const model::Stack& got = found.threads[i];
    const model::Stack& wanted = truth.threads[i];
    if (got == wanted) continue;
    finding->cause = got.thread_id != wanted.thread_id
                         ? "wrong thread id"
                         : FrameSymptom(got, wanted);
    break;
  }
  return finding;
}

Verdict CheckDamaged(const model::Stacks& found, const model::Stacks& truth) {
  for (const model::Stack& right : truth.threads) {
    const auto stack = std::find_if(found.threads.begin(), found.threads.end(),
                                    [&](const model::Stack& each) {
                                      return each.thread_id == right.thread_id;
                                    });
    const bool is_listed = stack != found.threads.end();
    if (!is_listed && !found.fault.empty()) continue;
    model::Stack got = is_listed ? *stack : model::Stack{right.thread_id};
    model::Stack wanted = right;
    if (right.fault == model::kHalfLinked) {
      if (!got.fault.empty()) continue;
    } else if (got.fault.empty() && !right.fault.empty()) {
      return Finding{
          "no cut",
          Format("thread {} is not marked as cut, though its next frame is {}",
                 right.thread_id, right.fault)};
    }
    if (!got.fault.empty()) {
      const size_t known = std::min(got.frames.size(), wanted.frames.size());
      if (!right.fault.empty()) got.frames.resize(known);
      wanted.frames.resize(known);
    }
    got.fault = wanted.fault = "";
    if (Verdict finding = CheckSame({{got}}, {{wanted}})) return finding;
  }
  return std::nullopt;
}

std::string MergeSymptom(const std::vector<std::string>& got,
                         const std::vector<std::string>& wanted,
                         const model::Stack& python,
                         const model::Stack& truth) {
  const auto native = [](std::vector<std::string> stack) {
    std::erase_if(stack, [](const std::string& frame) {
      return !frame.starts_with("native ");
    });
    return stack;
  };
  if (native(got) != native(wanted)) return "wrong native frames";
  if (python.frames == truth.frames) return "Python frames misplaced";
  if (std::is_permutation(python.frames.begin(), python.frames.end(),
                          truth.frames.begin(), truth.frames.end()))
    return "Python frames out of order";
  return FrameSymptom(python, truth);
}

}  // namespace plumbline::targets::frames
