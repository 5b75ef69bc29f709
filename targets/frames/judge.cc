#include "targets/frames/judge.h"

#include <algorithm>
#include <tuple>

#include "oracles/frames/furnish.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

// CPython stores each of these in its own way.
std::string_view KindOfName(std::string_view name) {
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
  const auto [shown, right] = std::ranges::mismatch(got, wanted);
  if (shown == got.end())
    return found.fault.empty() ? "stack ends early" : "sound stack cut";
  if (got.size() != wanted.size())
    return got.size() < wanted.size() ? "missing frame" : "extra frame";
  if (std::equal(got.rbegin(), got.rend(), wanted.begin())) return "root first";
  const bool in_file = shown->function == right->function;
  if (!in_file && shown->function == model::Qualified(*right))
    return "qualified name";
  if (!in_file || shown->file != right->file) {
    const std::string& name = in_file ? right->file : right->function;
    const std::string_view kind = KindOfName(name);
    if (!truth.subclassed.contains(name)) return Format("wrong {}name", kind);
    // Where either its type or its characters may be why, neither is blamed.
    return kind.empty() ? "wrong str subclass name" : "wrong name";
  }
  return !right->line   ? "line where there is none"
         : !shown->line ? "missing line"
                        : "wrong line";
}

std::string Ending(const std::string& fault) {
  return fault.empty() ? "whole" : fault;
}

std::string FrameAt(const model::Stack& stack, size_t index) {
  return index < stack.frames.size() ? Show(stack.frames[index]) : "absent";
}

Verdict CheckFrames(const model::Stack& found, const model::Stack& truth) {
  if (found.frames == truth.frames) return std::nullopt;
  const size_t index = std::ranges::mismatch(found.frames, truth.frames).in1 -
                       found.frames.begin();
  return Finding{FrameSymptom(found, truth),
                 Format("thread {} ({}): frame {} is {}, and should be {}",
                        truth.thread_id, Ending(found.fault), index,
                        FrameAt(found, index), FrameAt(truth, index))};
}

Verdict CheckThread(const model::Stack& found, const model::Stack& truth) {
  if (found.thread_id != truth.thread_id) {
    return Finding{"wrong thread id",
                   Format("found thread {} in place of thread {}",
                          found.thread_id, truth.thread_id)};
  }
  const bool half_linked = truth.fault == model::kHalfLinked;
  if (half_linked && found.fault == truth.fault) return std::nullopt;
  const std::string fault = half_linked ? "" : truth.fault;
  const bool lacks_cut = found.fault.empty() && !fault.empty();
  if (Verdict finding = CheckFrames(found, truth); finding && !lacks_cut)
    return finding;
  if (found.fault != fault) {
    return Finding{
        lacks_cut       ? "no cut"
        : fault.empty() ? "sound stack cut"
                        : "wrong fault",
        Format("thread {} is reported as {}, and should be {}", truth.thread_id,
               Ending(found.fault), Ending(truth.fault))};
  }
  if (!truth.evaluations || found.evaluations == truth.evaluations)
    return std::nullopt;
  return Finding{
      "wrong entry marks",
      Format("thread {} has its frames in the wrong evaluation frames",
             truth.thread_id)};
}

Verdict CheckThreadIsHonest(model::Stack found, model::Stack truth) {
  if (found.fault.empty()) return CheckThread(found, truth);
  if (truth.fault == model::kHalfLinked) return std::nullopt;
  const size_t known = std::min(found.frames.size(), truth.frames.size());
  if (!truth.fault.empty()) found.frames.resize(known);
  truth.frames.resize(known);
  return CheckFrames(found, truth);
}

Finding WrongThreads(const model::Stacks& found, const model::Stacks& truth) {
  const auto ids = [](const model::Stacks& stacks) {
    const auto all = Map(stacks.threads, [](const model::Stack& each) {
      return std::to_string(each.thread_id);
    });
    return Format("[{}] ({})", Join(all, " "), Ending(stacks.fault));
  };
  return {found.threads.size() < truth.threads.size() ? "missing thread"
          : found.threads.size() > truth.threads.size()
              ? "extra thread"
              : "wrong list of threads",
          Format("found the threads {}, and should find {}", ids(found),
                 ids(truth))};
}

// One thread can have a stack in each interpreter.
std::vector<const model::Stack*> Sorted(const model::Stacks& stacks) {
  std::vector<const model::Stack*> sorted;
  for (const model::Stack& stack : stacks.threads) sorted.push_back(&stack);
  const auto key = [](const model::Stack* stack) {
    return std::tuple(stack->thread_id,
                      stack->frames.empty() ? "" : stack->frames.back().file);
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](auto* a, auto* b) { return key(a) < key(b); });
  return sorted;
}

// A leaf is allowed to run on while it is read, and so to begin to be shown.
bool SameCallers(const model::Stack& a, const model::Stack& b) {
  const size_t longer = std::max(a.frames.size(), b.frames.size());
  const size_t callers = longer - std::min<size_t>(longer, 1);
  return a.thread_id == b.thread_id &&
         std::min(a.frames.size(), b.frames.size()) >= callers &&
         std::equal(a.frames.rbegin(),
                    a.frames.rbegin() + static_cast<ptrdiff_t>(callers),
                    b.frames.rbegin());
}

}  // namespace

Verdict CheckEqual(const model::Stacks& found, const model::Stacks& truth) {
  if (found.threads.size() != truth.threads.size() ||
      found.fault != truth.fault)
    return WrongThreads(found, truth);
  const auto ours = Sorted(found);
  const auto theirs = Sorted(truth);
  for (size_t i = 0; i < ours.size(); ++i) {
    if (Verdict finding = CheckThread(*ours[i], *theirs[i])) return finding;
  }
  return std::nullopt;
}

Verdict CheckHonest(const model::Stacks& found, const model::Stacks& truth) {
  std::vector<model::Stack> left = found.threads;
  for (const model::Stack& right : truth.threads) {
    const auto stack =
        std::ranges::find(left, right.thread_id, &model::Stack::thread_id);
    if (stack == left.end()) {
      if (!found.fault.empty()) continue;
      if (right.fault.empty())
        return Finding{"missing thread",
                       Format("thread {} is missing, and nothing says so",
                              right.thread_id)};
      if (Verdict finding = CheckThread({right.thread_id}, right))
        return finding;
      continue;
    }
    if (Verdict finding = CheckThreadIsHonest(std::move(*stack), right))
      return finding;
    left.erase(stack);
  }
  for (const model::Stack& extra : left) {
    if (truth.fault.empty() && !extra.frames.empty())
      return WrongThreads(found, truth);
  }
  return std::nullopt;
}

Verdict CheckNoMixture(const model::Stacks& found, const model::Stacks& before,
                       const model::Stacks& after) {
  for (const model::Stack& stack : found.threads) {
    const auto same = std::bind_front(SameCallers, std::cref(stack));
    if (stack.fault.empty() && std::ranges::none_of(before.threads, same) &&
        std::ranges::none_of(after.threads, same)) {
      return Finding{"impossible stack",
                     "this stack is called whole, but never existed:\n" +
                         Show(model::Stacks{{stack}, ""})};
    }
  }
  return std::nullopt;
}

bool IsOddName(std::string_view name) {
  return name.empty() || KindOfName(name).starts_with("surrogate");
}

bool Refuses(const model::Stacks& found) {
  return !found.fault.empty() ||
         std::ranges::any_of(found.threads, [](const model::Stack& each) {
           return !each.fault.empty();
         });
}

Verdict CheckStep(const model::Stacks& found,
                  const std::vector<model::Stacks>& truths) {
  if (Refuses(found)) return std::nullopt;
  const auto shown = found.threads.empty() ? std::vector<model::Place>()
                                           : found.threads[0].frames;
  Verdict closest;
  size_t most_alike = 0;
  for (model::Stacks truth : truths) {
    std::vector<model::Place>& wanted = truth.threads.at(0).frames;
    size_t alike = 0;
    for (; alike < std::min(shown.size(), wanted.size()) &&
           wanted[alike].function == shown[alike].function;
         ++alike) {
      if (wanted[alike].line == model::kAnyLine)
        wanted[alike].line = shown[alike].line;
    }
    Verdict finding = CheckEqual(found, truth);
    if (!finding) return finding;
    finding->detail += "\ngot: " + Show(found);
    if (!closest || alike > most_alike) closest = finding;
    most_alike = std::max(most_alike, alike);
  }
  return closest;
}

Verdict CheckMixed(const MixedStack& found, const MixedStack& truth) {
  if (found == truth) return std::nullopt;
  const auto part = [](std::vector<std::string> stack, bool python) {
    std::erase_if(stack, [&](const std::string& frame) {
      return frame.ends_with(')') != python;
    });
    return stack;
  };
  const auto cause = [&]() -> std::string_view {
    if (!truth) return "no refusal";
    if (!found) return "matching stacks refused";
    if (part(*found, false) != part(*truth, false))
      return "wrong native frames";
    if (part(*found, true) == part(*truth, true)) return kMisplacedPythonFrames;
    return std::is_permutation(found->begin(), found->end(), truth->begin(),
                               truth->end())
               ? "Python frames out of order"
               : kWrongPythonFrames;
  };
  const auto listed = [](const MixedStack& stack) {
    return stack ? Excerpt(Join(*stack, ", "), 1000) : "error";
  };
  return Finding{std::string(cause()), Format("got:    {}\nwanted: {}",
                                              listed(found), listed(truth))};
}

}  // namespace plumbline::targets::frames
