// The cases of the suite, and the questions that each one makes.
#include "targets/frames/suite.h"

#include <algorithm>

#include "support/format.h"
#include "targets/frames/image.h"
#include "targets/frames/real_memory.h"
#include "targets/frames/stacks_text.h"
#include "targets/frames/walk.h"

namespace plumbline::targets::frames {
namespace {

using Trouble = HeapCase::Trouble;

constexpr Topic kTorn = {"torn", "memory that changes as it is read", true};
constexpr Topic kLinking = {"linking", "a call that is being linked"};
constexpr Topic kDeep = {"deep", "a deep stack"};
constexpr Topic kStepped = {"stepped", "a moment between two instructions"};
constexpr size_t kDeepStack = 1100;  // Past CPython's usual limit on recursion.

// Where a planted bug gives no line, what others give is a habit of their own.
bool AgreeButForNone(const std::string& planted, const std::string& given) {
  return std::ranges::equal(
      Split(planted, " "), Split(given, " "),
      [](std::string_view ours, std::string_view theirs) {
        return ours.ends_with(":none")
                   ? theirs.starts_with(ours.substr(0, ours.size() - 4))
                   : ours == theirs;
      });
}

bool Links(const model::Stacks& stacks) {
  return IsAmong(model::kHalfLinked, Map(stacks.threads, &model::Stack::fault));
}

bool IsDamaged(const model::Stack& stack) {
  return !stack.fault.empty() && stack.fault != model::kHalfLinked;
}

std::vector<Question> QuestionsOfHeap(const HeapCase& input,
                                      const std::string& description) {
  const model::Stacks& truth = input.first.truth;
  Walk walk = {input.runtime};
  const std::string first = walk.Furnished(input.first.heap);
  const bool is_damaged =
      !truth.fault.empty() || std::ranges::any_of(truth.threads, IsDamaged);
  if (input.trouble == Trouble::kScribbles || walk.survey.impossible) {
    walk.Add(first, {truth, nullptr});
    return {walk.Ask(kDamaged, description)};
  }
  if (is_damaged || Links(truth) || walk.survey.leaf_not_started) {
    walk.Add(first, {truth, CheckHonest});
    return {is_damaged ? walk.Ask(kDamaged, description)
                       : walk.Ask(kLinking, Show(truth))};
  }
  if (input.trouble == Trouble::kChange) {
    if (input.warm) walk.Add(first, {truth, nullptr});
    walk.Add(Format("{}after {}\n{}", first, input.first_read,
                    walk.Furnished(input.later.heap)),
             {.truth = truth, .after = input.later.truth});
    return {walk.Ask(kTorn, description)};
  }
  walk.Add(first, {truth});
  std::vector<Question> questions = {walk.Ask(kValid, Show(truth))};
  for (const model::Stack& stack : truth.threads) {
    if (stack.frames.empty()) continue;
    questions.push_back(MergeOf(questions[0], stack, 0));
    // With one too few, some frame must be left over.
    const bool may_lack =
        stack.evaluations->size() > 1 && stack.evaluations->back() > 0;
    if (input.warm)
      questions.push_back(MergeOf(questions[0], stack, may_lack ? -1 : 1));
  }
  if (input.trouble == Trouble::kReuse && !Links(input.later.truth)) {
    walk.Add(walk.Furnished(input.later.heap), {input.later.truth});
    if (!walk.survey.impossible && !walk.survey.leaf_not_started)
      questions[0] = walk.Ask(kValid, description);
  }
  return questions;
}

std::string FirstLines(const std::string& text) {
  constexpr size_t kShown = 300;
  const size_t end = text.find('\n', kShown);
  return end == std::string::npos ? text : text.substr(0, end) + "\n...";
}

Question QuestionOfReal(const RealMemory& real,
                        const std::string& description) {
  Walk walk = {real.runtime, {.subinterpreters = real.subinterpreters}};
  for (const model::Stack& stack : real.truths[0].threads) {
    if (stack.native_id != 0)
      walk.survey.native_ids[stack.thread_id] = stack.native_id;
  }
  walk.Add("", {real.truths[0]});
  if (real.steps > 0) walk.looks[0].passes = real.truths;
  for (const auto& [address, page] : real.pages)
    walk.image += ImageLines(address, *page);
  Question question = walk.Ask(real.steps > 0 ? kStepped : kValid, description);
  question.contrived = real.extreme;
  question.states = real.steps;
  question.refuses = [](std::string_view reply) {
    return Contains(reply, "cut") || Contains(reply, "more");
  };
  return question;
}

std::vector<Question> QuestionsOf(const Case& input) {
  if (const HeapCase* heap = HeapOf(input))
    return QuestionsOfHeap(*heap, input.Describe());
  if (const RealMemory* real = RealMemoryOf(input))
    return {QuestionOfReal(*real, input.Describe())};
  const Recording* recording = RecordingOf(input);
  if (recording == nullptr) return {};
  model::Heap heap;
  for (const auto& [range, values] : recording->memory.reads) {
    // Ranges that start alike come shortest first.
    if (!values.back().empty()) heap.objects[range.address] = values.back();
  }
  Topic topic = kValid;
  for (const model::Stack& each : recording->truth.threads) {
    if (each.frames.size() >= kDeepStack && !topic.damaged) topic = kDeep;
    if (!each.fault.empty()) topic = kDamaged;
  }
  Walk walk = {recording->memory.runtime};
  // A walker may have a limit, if it says where that cuts.
  walk.Add(
      walk.Furnished(heap),
      {recording->truth, topic.id == kValid.id ? CheckEqual : CheckHonest});
  return {walk.Ask(topic, FirstLines(input.Describe()))};
}

// Sizes and forms that the generator lacks.
std::vector<model::Process> Large(size_t build) {
  model::Process named = model::DeepProcess(build, 20);
  named.codes[0].file.characters.insert(0, 1100, U'd');
  named.codes[0].name.characters.insert(0, 300, U'f');
  // A line delta of several bytes, or of several entries.
  model::Process far = model::DeepProcess(build, 2);
  far.codes[0].lines = {5000};
  std::vector<model::Process> all = model::LineFormProcesses(build);
  all.insert(all.end(), {named, far, model::DeepProcess(build, 300),
                         model::DeepProcess(build, kDeepStack)});
  return all;
}

std::vector<CasePtr> Cases(const Suite::Scope& scope) {
  std::vector<CasePtr> cases;
  for (size_t build = 0; build < model::BuildNames().size(); ++build) {
    if (!scope.variants.contains(model::BuildNames()[build])) continue;
    for (const model::Process& process : Large(build)) {
      cases.push_back(
          CaseOfRecording({ToSnapshot(LayOut(process), RuntimeOf(process)),
                           StacksOf(process)}));
    }
    if (!scope.recorded) continue;
    for (RealMemory& each :
         ShippedRecordings(scope.root, model::BuildNames()[build]))
      cases.push_back(CaseOfRealMemory(std::move(each)));
  }
  return cases;
}

}  // namespace

Suite MakeSuite() {
  std::vector<std::string> variants;
  for (const char* kind : {"", "-native"}) {
    for (const std::string& build : model::BuildNames())
      variants.push_back(build + kind);
  }
  return {.runtime = "Python",
          .variants = variants,
          .requests = {"frames PYTHON RUNTIME PATH",
                       "native PYTHON RUNTIME THREAD NAMES PATH"},
          .conventions =
              {{kAnyLine, "An instruction with no line may get any"},
               {kPaused,
                "It pauses its target: do not send torn or damaged memory",
                {kTorn.id, kDamaged.id}},
               {kOneInterpreter,
                "It walks one interpreter: do not send subinterpreters"},
               {kNativeIds, "From 3.11, a thread's id is its native_thread_id"},
               {kQualified, "From 3.11, a function's name is its co_qualname"},
               {kSpare, "A merge may accept one evaluation frame too many"}},
          .seeded = {"frames_heap"},
          .generators = {"frames_heap"},
          .generated = 480,
          .questions = QuestionsOf,
          .cases = Cases,
          .solver = SolverWith,
          .habits = Habits(),
          .agree = AgreeButForNone};
}

}  // namespace plumbline::targets::frames
