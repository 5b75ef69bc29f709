#include "targets/frames/suite.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/frames/image.h"
#include "targets/frames/ours.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

using Trouble = HeapCase::Trouble;
using SampleJudge = std::function<Verdict(const model::Stacks& found)>;

constexpr Topic kTorn = {"torn", "memory that changes as it is read", true};
constexpr Topic kLinking = {"linking", "a call that is being linked"};
constexpr Topic kDeep = {"deep", "a deep stack"};
constexpr Topic kMismatch = {"mismatch", "stacks that do not match"};
constexpr const char* kAnyLine = "--any-line-for-none";
constexpr size_t kDeepStack = 1100;  // Past CPython's usual limit on recursion.

// Walkers differ on the order of threads, and on whether to list one that runs
// no Python.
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

// Takes away a line for which the truth has none.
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

std::string Meaning(std::string_view reply) {
  if (!Contains(reply, "end")) return std::string(Trim(reply));
  std::string text;
  for (const model::Stacks& sample : ParseSamples(reply))
    text += WordsOf(Plain(sample));
  return text;
}

// With what our walker does not read, but others do.
std::string Furnished(model::Heap heap, const Runtime& runtime) {
  const auto builds = model::BuildNames();
  const auto build =
      std::find(builds.begin(), builds.end(),
                decoder::BuildName(runtime.python, runtime.free_threaded));
  if (build != builds.end())
    heap.Furnish(build - builds.begin(), runtime.address);
  return ImageLines(heap.objects);
}

// A run of samples of one process.
class Walk {
 public:
  explicit Walk(const Runtime& runtime) : runtime_(runtime) {}

  void Add(const std::string& memory, const model::Stacks& truth,
           SampleJudge judge) {
    image_ += "sample\n" + memory;
    samples_.emplace_back(truth, std::move(judge));
  }

  // By one of the comparisons with the truth.
  void Add(const std::string& memory, const model::Stacks& truth,
           decltype(&CheckEqual) check = CheckEqual) {
    Add(memory, truth,
        SampleJudge([=, wanted = Plain(truth)](const model::Stacks& found) {
          return check(found, wanted);
        }));
  }

  [[nodiscard]] Question Finish(const Topic& topic,
                                const std::string& description) const {
    const std::string build =
        decoder::BuildName(runtime_.python, runtime_.free_threaded);
    const auto judge = [samples = samples_, topic](
                           std::string_view reply,
                           const Declared& declared) -> Verdict {
      if (Trim(reply) == kError || Trim(reply) == kUnsupported) {
        return topic.id == kValid.id
                   ? Verdict({"sound memory refused", std::string(reply)})
                   : std::nullopt;
      }
      std::vector<model::Stacks> found = ParseSamples(reply);
      if (found.size() != samples.size()) {
        throw InputError(Format("{} for {}", Counted(found.size(), "end"),
                                Counted(samples.size(), "sample")));
      }
      for (size_t i = 0; i < found.size(); ++i) {
        if (declared.contains(kAnyLine))
          ForgiveLines(samples[i].first, found[i]);
        Verdict finding = samples[i].second(Plain(found[i]));
        if (finding && found.size() > 1)
          finding->detail.insert(0, Format("sample {}: ", i + 1));
        if (finding) return finding;
      }
      return std::nullopt;
    };
    return {build,
            topic,
            {{"frames", build, Format("{:#x}", runtime_.address)},
             std::make_shared<const std::vector<File>>(
                 std::vector<File>{{"image", image_}})},
            [=] { return description; },
            judge,
            Meaning};
  }

 private:
  Runtime runtime_;
  std::string image_;
  std::vector<std::pair<model::Stacks, SampleJudge>> samples_;
};

// With the native stack that would run it, and `surplus` evaluation frames
// more.
Question MergeOf(Question question, const model::Stack& stack, int surplus) {
  const bool matches = surplus == 0;
  std::vector<std::string> native;
  std::vector<std::string> wanted;
  std::vector<size_t> runs = *stack.evaluations;
  runs.resize(runs.size() + surplus);
  auto frame = stack.frames.begin();
  for (size_t run : runs) {
    native.emplace_back(native.size() % 3 == 2 ? "_PyEval_EvalFrameDefault.cold"
                                               : "_PyEval_EvalFrameDefault");
    for (; run > 0; --run) wanted.push_back(Show(*frame++));
    native.emplace_back(
        std::array{"PyObject_Call", "_PyEval_Vector",
                   "_PyEval_EvalFrame"}[stack.frames.size() % 3]);
    wanted.push_back(Format("native {}", native.size() - 1));
  }
  question.variant += "-native";
  question.meaning = nullptr;
  question.topic = matches ? kValid : kMismatch;
  question.request.words[0] = "native";
  question.request.words.insert(
      question.request.words.end(),
      {std::to_string(stack.thread_id), Join(native, ",")});
  question.describe = [=] {
    return Show(model::Stacks{{stack}}) + "with the native frames " +
           Join(native, ", ");
  };
  question.judge = [=](std::string_view reply, const Declared& declared) {
    MixedStack got = std::vector<std::string>();
    model::Stack python = {stack.thread_id};
    auto truth = stack.frames.begin();
    for (const std::string_view word : Split(reply, " \t\r")) {
      if (word == kError || word == kUnsupported) {
        got.reset();
        break;
      }
      if (const auto index = ParseNumber<size_t>(word)) {
        got->push_back(Format("native {}", *index));
        continue;
      }
      model::Place& place = python.frames.emplace_back(ParsePlace(word));
      if (truth != stack.frames.end() && !truth++->line &&
          declared.contains(kAnyLine))
        place.line.reset();
      got->push_back(Show(place));
    }
    Verdict finding =
        CheckMixed(got, matches ? MixedStack(wanted) : std::nullopt);
    if (finding && finding->cause == kWrongPythonFrames)
      finding->cause =
          CheckEqual({{python}}, {{{stack.thread_id, stack.frames}}})
              .value_or(*finding)
              .cause;
    return finding;
  };
  return question;
}

std::vector<Question> QuestionsOfHeap(const HeapCase& input,
                                      const std::string& description) {
  const model::Stacks& truth = input.first.truth;
  const std::string first = Furnished(input.first.heap, input.runtime);
  const std::string later = Furnished(input.later.heap, input.runtime);
  Walk walk(input.runtime);
  const auto has = [](const model::Stacks& stacks, auto is) {
    return std::any_of(stacks.threads.begin(), stacks.threads.end(), is);
  };
  const auto links = [](const model::Stack& each) {
    return each.fault == model::kHalfLinked;
  };
  const bool is_damaged =
      !truth.fault.empty() || has(truth, [&](const model::Stack& each) {
        return !each.fault.empty() && !links(each);
      });
  if (input.trouble == Trouble::kScribbles) {
    walk.Add(first, truth, [](const model::Stacks&) { return Verdict(); });
    return {walk.Finish(kDamaged, description)};
  }
  if (is_damaged || has(truth, links)) {
    walk.Add(first, truth, CheckHonest);
    return {walk.Finish(is_damaged ? kDamaged : kLinking, description)};
  }
  if (input.trouble == Trouble::kChange) {
    if (input.warm)
      walk.Add(first, truth, [](const model::Stacks&) { return Verdict(); });
    walk.Add(Format("{}after {}\n{}", first, input.first_read, later), truth,
             [truth, after = input.later.truth](const model::Stacks& found) {
               return CheckNoMixture(found, truth, after);
             });
    return {walk.Finish(kTorn, description)};
  }
  walk.Add(first, truth);
  std::vector<Question> questions = {walk.Finish(kValid, Show(truth))};
  for (const model::Stack& stack : truth.threads) {
    if (stack.frames.empty()) continue;
    questions.push_back(MergeOf(questions[0], stack, 0));
    // With one too few, some frame must be left over.
    const bool may_lack =
        stack.evaluations->size() > 1 && stack.evaluations->back() > 0;
    if (input.warm)
      questions.push_back(MergeOf(questions[0], stack, may_lack ? -1 : 1));
  }
  if (input.trouble == Trouble::kReuse && !has(input.later.truth, links)) {
    walk.Add(later, input.later.truth);
    questions[0] = walk.Finish(kValid, description);
  }
  return questions;
}

std::string FirstLines(const std::string& text) {
  constexpr size_t kShown = 300;
  const size_t end = text.find('\n', kShown);
  return end == std::string::npos ? text : text.substr(0, end) + "\n...";
}

std::vector<Question> QuestionsOf(const Case& input) {
  if (const HeapCase* heap = HeapOf(input))
    return QuestionsOfHeap(*heap, input.Describe());
  const Recording* recording = RecordingOf(input);
  if (recording == nullptr) return {};
  model::Heap heap;
  for (const auto& [range, values] : recording->memory.reads) {
    // Ranges that start alike come shortest first.
    if (!values.back().empty()) heap.objects[range.address] = values.back();
  }
  const std::string image =
      Furnished(std::move(heap), recording->memory.runtime);
  const model::Stacks& truth = recording->truth;
  Walk walk(recording->memory.runtime);
  const auto any_stack = [&](auto is) {
    return std::any_of(truth.threads.begin(), truth.threads.end(), is);
  };
  const bool is_damaged =
      any_stack([](const model::Stack& each) { return !each.fault.empty(); });
  // A walker may have a limit, if it says where that cuts.
  if (is_damaged || any_stack([](const model::Stack& each) {
        return each.frames.size() >= kDeepStack;
      })) {
    walk.Add(image, truth, CheckHonest);
    return {walk.Finish(is_damaged ? kDamaged : kDeep,
                        FirstLines(input.Describe()))};
  }
  walk.Add(image, truth);
  return {walk.Finish(kValid, FirstLines(input.Describe()))};
}

std::vector<CasePtr> Large() {
  std::vector<CasePtr> cases;
  for (size_t build = 0; build < model::BuildNames().size(); ++build) {
    model::Process named = model::DeepProcess(build, 20);
    named.codes[0].file.characters.insert(0, 300, U'd');
    // A line delta of several bytes, or of several entries.
    model::Process far = model::DeepProcess(build, 2);
    far.codes[0].lines = {5000};
    for (const model::Process& process :
         {named, far, model::DeepProcess(build, kDeepStack)}) {
      cases.push_back(
          CaseOfRecording({ToSnapshot(LayOut(process), RuntimeOf(process)),
                           StacksOf(process)}));
    }
  }
  return cases;
}

std::vector<CasePtr> Cases(const Suite::Scope& scope) {
  std::vector<CasePtr> cases = Large();
  for (const std::string& path :
       ListFiles(scope.root + "/corpus/frames/snapshots", ".snapshot")) {
    std::string why_not;
    const auto snapshot =
        decoder::ParseSnapshot(AsBytes(ReadFile(path)), why_not);
    if (!snapshot) throw InputError(Format("{}: {}", Printable(path), why_not));
    cases.push_back(CaseOfRecording(
        {*snapshot,
         StacksFromJson(LoadJson(path.substr(0, path.rfind('.')) + ".json"))}));
  }
  return cases;
}

std::string Merged(const Ours& walker, const Sample& sample,
                   const Request& request) {
  for (const Thread& thread : sample.threads) {
    if (thread.thread_id != ThreadOf(request)) continue;
    const MergedStack merged = walker.Merge(NativeOf(request), thread);
    if (!merged) break;
    std::vector<std::string> words;
    for (const auto& [python, index] : *merged)
      words.push_back(python ? WordOf(PlaceOf(thread.frames.at(index)))
                             : std::to_string(index));
    return Join(words, " ");
  }
  return kError;
}

Solver SolverWith(const Planting& planted) {
  return [walker = WalkerWith(planted)](const Request& request) -> std::string {
    const std::optional<Runtime> runtime = RuntimeOf(request);
    if (!runtime) return kUnsupported;
    std::deque<Moment> moments = ParseImage(request.files->front().bytes);
    Sampler sampler;
    try {
      sampler = walker.Start(*runtime, ReaderOf(moments.front().first), {});
    } catch (const InputError&) {
      return kError;
    }
    if (request.words[0] == "native")
      return Merged(walker, sampler(ReaderOf(moments.front())), request);
    std::vector<std::string> samples;
    samples.reserve(moments.size());
    for (Moment& moment : moments)
      samples.push_back(WordsOf(ToStacks(sampler(ReaderOf(moment)))));
    return Join(samples, " ");
  };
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
               {"--paused",
                "It pauses its target: do not send torn or damaged memory",
                {kTorn.id, kDamaged.id}}},
          .seeded = {"frames_heap"},
          .generators = {"frames_heap"},
          .generated = 480,
          .questions = QuestionsOf,
          .cases = Cases,
          .solver = SolverWith};
}

}  // namespace plumbline::targets::frames
