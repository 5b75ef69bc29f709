#include "targets/frames/suite.h"

#include <algorithm>

#include "oracles/frames/furnish.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/frames/image.h"
#include "targets/frames/ours.h"
#include "targets/frames/real_memory.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

using Trouble = HeapCase::Trouble;

constexpr Topic kTorn = {"torn", "memory that changes as it is read", true};
constexpr Topic kLinking = {"linking", "a call that is being linked"};
constexpr Topic kDeep = {"deep", "a deep stack"};
constexpr Topic kMismatch = {"mismatch", "stacks that do not match"};
constexpr Topic kStepped = {"stepped", "a moment between two instructions"};
constexpr const char* kAnyLine = "--any-line-for-none";
constexpr const char* kPaused = "--paused";
constexpr const char* kOneInterpreter = "--first-interpreter";
constexpr const char* kNativeIds = "--native-thread-ids";
constexpr const char* kQualified = "--qualified-names";
constexpr const char* kSpare = "--spare-evaluation-frame";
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

// A run of samples of one process.
class Walk {
 public:
  struct Look {
    model::Stacks truth;
    decltype(&CheckEqual) check = CheckEqual;  ///< If null, anything passes.
    std::optional<model::Stacks> after;        ///< Set if it changes meanwhile.
    std::vector<model::Stacks> passes;  ///< If it was stepped, any of these.
  };

  explicit Walk(const Runtime& runtime)
      : runtime_(runtime),
        build_(decoder::BuildName(runtime.python, runtime.free_threaded)) {}

  std::string Furnished(model::Heap heap) {
    const auto builds = model::BuildNames();
    const auto build = std::find(builds.begin(), builds.end(), build_);
    if (build != builds.end())
      Furnish(heap, build - builds.begin(), runtime_.address, survey_);
    std::string lines;
    for (const auto& [address, bytes] : heap.objects)
      lines += ImageLines(address, bytes);
    return lines;
  }

  void Add(const RealMemory& real) {
    survey_.subinterpreters = real.subinterpreters;
    for (const model::Stack& stack : real.truths[0].threads) {
      if (stack.native_id != 0)
        survey_.native_ids[stack.thread_id] = stack.native_id;
    }
    Add("", {.truth = real.truths[0]});
    if (real.steps > 0) looks_.back().passes = real.truths;
    for (const auto& [address, page] : real.pages)
      image_ += ImageLines(address, *page);
  }

  void Add(const std::string& memory, Look look) {
    image_ += "sample\n" + memory;
    looks_.push_back(std::move(look));
  }

  // The truth as a walker with those conventions should give it.
  [[nodiscard]] model::Stacks Wanted(model::Stacks truth,
                                     const Declared& declared) const {
    for (model::Stack& stack : truth.threads) {
      stack.subclassed.insert(survey_.subclassed.begin(),
                              survey_.subclassed.end());
      const auto native = survey_.native_ids.find(stack.thread_id);
      if (native != survey_.native_ids.end() && declared.contains(kNativeIds))
        stack.thread_id = native->second;
      if (runtime_.python < 311 || !declared.contains(kQualified)) continue;
      for (model::Place& place : stack.frames) {
        if (stack.subclassed.contains(place.function))
          stack.subclassed.insert(model::Qualified(place));
        place.function = model::Qualified(place);
      }
    }
    return truth;
  }

  [[nodiscard]] std::string Noted(std::string description) const {
    for (const std::string& note : survey_.notes) {
      description += description.ends_with('\n') ? "" : "\n";
      description += Printable(note);
    }
    return description;
  }

  [[nodiscard]] const model::Survey& survey() const { return survey_; }

  [[nodiscard]] Question Finish(const Topic& topic,
                                const std::string& description) const {
    const auto walk = std::make_shared<Walk>(*this);
    Question question = {
        build_,
        topic,
        {{"frames", build_, Format("{:#x}", runtime_.address)},
         std::make_shared<const std::vector<File>>(
             std::vector<File>{{"image", std::move(walk->image_)}})},
        [=] { return walk->Noted(description); },
        [=](std::string_view reply, const Declared& declared) {
          return walk->Judge(topic, reply, declared);
        },
        Meaning};
    question.state = walk;
    question.contrived = !survey_.subclassed.empty();
    for (const Look& look : looks_) {
      for (const model::Stack& stack : look.truth.threads) {
        for (const model::Place& place : stack.frames)
          question.contrived |=
              IsOddName(place.function) || IsOddName(place.file);
      }
    }
    if (!survey_.subinterpreters) return question;
    question.waived = [topic](const Declared& declared) {
      return declared.contains(kOneInterpreter) ||
             (topic.damaged && declared.contains(kPaused));
    };
    return question;
  }

 private:
  [[nodiscard]] Verdict Judge(const Look& look, model::Stacks found,
                              const Declared& declared) const {
    if (look.check == nullptr) return std::nullopt;
    const model::Stacks truth = Wanted(look.truth, declared);
    if (declared.contains(kAnyLine)) ForgiveLines(truth, found);
    found = Plain(std::move(found));
    std::vector<model::Stacks> passes;
    for (const model::Stacks& each : look.passes) {
      passes.push_back(Wanted(each, declared));
      if (declared.contains(kAnyLine)) ForgiveLines(passes.back(), found);
    }
    Verdict finding =
        look.after ? CheckNoMixture(found, truth, Wanted(*look.after, declared))
        : passes.empty() ? look.check(found, Plain(truth))
                         : CheckStep(found, passes);
    if (!finding || found.threads.empty() || declared.contains(kNativeIds))
      return finding;
    for (const auto& [id, native] : survey_.native_ids) {
      if (native != found.threads[0].thread_id) continue;
      return Finding{"native thread id",
                     Format("thread {} is given as {}, which needs {}", id,
                            native, kNativeIds)};
    }
    return finding;
  }

  [[nodiscard]] Verdict Judge(const Topic& topic, std::string_view reply,
                              const Declared& declared) const {
    if (Trim(reply) == kError || Trim(reply) == kUnsupported) {
      return topic.id == kValid.id
                 ? Verdict({"sound memory refused", std::string(reply)})
                 : std::nullopt;
    }
    std::vector<model::Stacks> found = ParseSamples(reply);
    if (found.size() != looks_.size()) {
      throw InputError(Format("{} for {}", Counted(found.size(), "end"),
                              Counted(looks_.size(), "sample")));
    }
    for (size_t i = 0; i < found.size(); ++i) {
      Verdict finding = Judge(looks_[i], std::move(found[i]), declared);
      if (finding && found.size() > 1)
        finding->detail.insert(0, Format("sample {}: ", i + 1));
      if (finding) return finding;
    }
    return std::nullopt;
  }

  Runtime runtime_;
  std::string build_;
  std::string image_;
  model::Survey survey_;
  std::vector<Look> looks_;
};

// With the native stack that would run it, and `surplus` evaluation frames
// more.
Question MergeOf(Question question, const model::Stack& stack, int surplus) {
  const bool matches = surplus == 0;
  const auto walk = std::static_pointer_cast<const Walk>(question.state);
  std::vector<std::string> native;
  std::vector<size_t> runs = *stack.evaluations;
  runs.resize(runs.size() + surplus);
  while (native.size() < 2 * runs.size()) {
    native.emplace_back(native.size() % 3 == 2 ? "_PyEval_EvalFrameDefault.cold"
                                               : "_PyEval_EvalFrameDefault");
    native.emplace_back(
        std::array{"PyObject_Call", "_PyEval_Vector",
                   "_PyEval_EvalFrame"}[stack.frames.size() % 3]);
  }
  question.variant += "-native";
  question.meaning = nullptr;
  question.topic = matches ? kValid : kMismatch;
  question.request.words[0] = "native";
  question.request.words.insert(
      question.request.words.end(),
      {std::to_string(stack.thread_id), Join(native, ",")});
  question.describe = [=] {
    return walk->Noted(Show(model::Stacks{{stack}}) +
                       "with the native frames " + Join(native, ", "));
  };
  question.judge = [=](std::string_view reply, const Declared& declared) {
    model::Stack right = walk->Wanted({{stack}}, declared).threads[0];
    right.evaluations.reset();
    std::vector<std::string> wanted;
    for (size_t i = 0, frame = 0; i < runs.size(); ++i) {
      for (size_t n = runs[i]; n > 0; --n)
        wanted.push_back(Show(right.frames[frame++]));
      wanted.push_back(Format("native {}", 2 * i + 1));
    }
    MixedStack got = std::vector<std::string>();
    model::Stack python = {right.thread_id};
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
    const bool spares = surplus == 1 && got && declared.contains(kSpare);
    Verdict finding =
        CheckMixed(got, matches || spares ? MixedStack(wanted) : std::nullopt);
    // Nothing says which evaluation frame is the spare one.
    if (spares && finding && finding->cause == kMisplacedPythonFrames)
      finding.reset();
    if (finding && finding->cause == kWrongPythonFrames)
      finding->cause =
          CheckEqual({{python}}, {{right}}).value_or(*finding).cause;
    return finding;
  };
  return question;
}

std::vector<Question> QuestionsOfHeap(const HeapCase& input,
                                      const std::string& description) {
  const model::Stacks& truth = input.first.truth;
  Walk walk(input.runtime);
  const std::string first = walk.Furnished(input.first.heap);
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
  if (input.trouble == Trouble::kScribbles || walk.survey().impossible) {
    walk.Add(first, {truth, nullptr});
    return {walk.Finish(kDamaged, description)};
  }
  if (is_damaged || has(truth, links) || walk.survey().leaf_not_started) {
    walk.Add(first, {truth, CheckHonest});
    return {is_damaged ? walk.Finish(kDamaged, description)
                       : walk.Finish(kLinking, Show(truth))};
  }
  if (input.trouble == Trouble::kChange) {
    if (input.warm) walk.Add(first, {truth, nullptr});
    walk.Add(Format("{}after {}\n{}", first, input.first_read,
                    walk.Furnished(input.later.heap)),
             {.truth = truth, .after = input.later.truth});
    return {walk.Finish(kTorn, description)};
  }
  walk.Add(first, {truth});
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
    walk.Add(walk.Furnished(input.later.heap), {input.later.truth});
    if (!walk.survey().impossible && !walk.survey().leaf_not_started)
      questions[0] = walk.Finish(kValid, description);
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
  Walk walk(real.runtime);
  walk.Add(real);
  Question question =
      walk.Finish(real.steps > 0 ? kStepped : kValid, description);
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
  model::Stacks truth = recording->truth;
  Walk walk(recording->memory.runtime);
  const std::string image = walk.Furnished(heap);
  const auto any_stack = [&](auto is) {
    return std::any_of(truth.threads.begin(), truth.threads.end(), is);
  };
  const bool is_damaged =
      any_stack([](const model::Stack& each) { return !each.fault.empty(); });
  // A walker may have a limit, if it says where that cuts.
  if (is_damaged || any_stack([](const model::Stack& each) {
        return each.frames.size() >= kDeepStack;
      })) {
    walk.Add(image, {truth, CheckHonest});
    return {walk.Finish(is_damaged ? kDamaged : kDeep,
                        FirstLines(input.Describe()))};
  }
  walk.Add(image, {truth});
  return {walk.Finish(kValid, FirstLines(input.Describe()))};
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
  // A merge names its thread by thread_id, whatever a walk gives.
  Planting merging = planted;
  merging.erase("native_thread_ids");
  return [walks = WalkerWith(planted),
          merges = WalkerWith(merging)](const Request& request) -> std::string {
    const Ours& walker = request.words[0] == "native" ? merges : walks;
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
