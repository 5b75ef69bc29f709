// Merges generated Python stacks with the native stacks that would run them.
#include <utility>

#include "targets/frames/checks.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

constexpr std::array kEvaluationNames = {"_PyEval_EvalFrameDefault",
                                         "_PyEval_EvalFrameDefault.cold",
                                         "_PyEval_EvalFrameDefault@@Base"};
constexpr std::array kOtherNames = {"PyObject_Call", "", "_PyEval_EvalFrame",
                                    "_PyEval_EvalFrameDefaultHook"};

void AddOtherFrames(oracle::Choices& choices, MergeCase& input) {
  for (size_t n = choices.Below(3); n > 0; --n) {
    input.native.emplace_back(kOtherNames[choices.Below(kOtherNames.size())]);
    input.truth->push_back(input.native.back());
  }
}

Verdict CheckEachOnce(const MergedStack& merged, const Thread& thread) {
  if (!merged) return std::nullopt;
  size_t next = 0;
  for (const MergedFrame& frame : *merged) {
    if (frame.python && frame.index != next++) {
      return Finding{"wrong merge",
                     "the merge repeats, skips or reorders Python frames"};
    }
  }
  if (next != thread.frames.size())
    return Finding{"wrong merge", "the merge loses Python frames"};
  return std::nullopt;
}

Verdict CheckMerged(const MergedStack& merged, const Thread& thread,
                    const MergeCase& input) {
  MixedStack found;
  if (merged) {
    found.emplace();
    for (const auto& [python, index] : *merged) {
      if (index >= (python ? thread.frames.size() : input.native.size())) {
        return Finding{"wrong merge", "the merge invents a frame"};
      }
      found->push_back(python ? Show(PlaceOf(thread.frames[index]))
                              : input.native[index]);
    }
  }
  return CheckMixed(found, input.truth);
}

// The tail-calling interpreter has an opcode's function above each evaluation.
MergeCase WithTailCalls(MergeCase input) {
  for (const std::string& name : std::exchange(input.native, {})) {
    if (IsAmong(name, kEvaluationNames))
      input.native.emplace_back("_TAIL_CALL_CALL");
    input.native.push_back(name);
  }
  return input;
}

// Below a greenlet are the evaluations of whatever started it.
MergeCase InAGreenlet(MergeCase input) {
  if (!input.truth) return input;
  input.native.insert(input.native.end(),
                      {"green_switch", kEvaluationNames[0], "main"});
  input.truth->emplace_back("green_switch");
  return input;
}

}  // namespace

MergeCase GenerateMergeCase(oracle::Choices& choices) {
  MergeCase input;
  const size_t build = model::ChooseBuild(choices);
  enum Twist : uint8_t { kNone, kDamage, kOneMore, kOneFewer, kForged, kCount };
  const size_t twist = choices.Below(kCount);
  model::Process process = model::GenerateProcess(
      choices, build,
      twist == kDamage ? model::GenerateDamage(choices) : model::Damage::kNone);
  process.interpreters.resize(1);
  process.interpreters[0].threads.resize(1);
  const model::Stack stack =
      std::move(model::StacksOf(process).threads.front());
  input.memory = ToSnapshot(model::LayOut(process), RuntimeOf(process));

  std::vector<size_t> runs = stack.evaluations.value_or(std::vector<size_t>());
  const size_t true_count = runs.size();
  if (twist == kOneMore) runs.push_back(0);
  if (twist == kOneFewer && !runs.empty()) runs.pop_back();
  if (twist == kForged) input.forged_evaluation = choices.Below(8);
  input.truth.emplace();
  auto frame = stack.frames.begin();
  for (size_t run : runs) {
    AddOtherFrames(choices, input);
    input.native.emplace_back(
        kEvaluationNames[choices.Below(kEvaluationNames.size())]);
    for (; run > 0; --run) input.truth->push_back(Show(*frame++));
  }
  AddOtherFrames(choices, input);
  if (runs.size() != true_count || !stack.fault.empty()) input.truth.reset();
  return input;
}

Verdict CheckInput(const MergeCase& input, const Bugs& bugs, Laws laws) {
  decoder::Replay memory(input.memory), unread = memory;
  Sampler sampler(bugs, input.memory.runtime, unread);
  const Sample& sample = sampler.Take(memory);
  if (sample.threads.empty())
    return Finding{"wrong threads", "the walker finds no thread"};
  Thread thread = sample.threads.front();
  if (input.forged_evaluation && !thread.frames.empty()) {
    thread.frames.front().evaluation = *input.forged_evaluation;
    return CheckEachOnce(sampler.Merge(input.native, thread), thread);
  }
  const auto check = [&](const MergeCase& each) {
    return CheckMerged(sampler.Merge(each.native, thread), thread, each);
  };
  if (Verdict finding = check(input); finding || !laws.OneIn(4)) return finding;
  if (Verdict finding = check(WithTailCalls(input))) return finding;
  return check(InAGreenlet(input));
}

}  // namespace plumbline::targets::frames
