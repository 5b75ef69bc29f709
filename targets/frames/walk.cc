#include "targets/frames/walk.h"

#include <algorithm>

#include "support/format.h"
#include "targets/frames/image.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

constexpr Topic kMismatch = {"mismatch", "stacks that do not match"};

// Walkers differ on the order of threads, and on whether to list one that runs
// no Python.
model::Stacks Plain(model::Stacks stacks) {
  std::erase_if(stacks.threads, [](const model::Stack& each) {
    return each.frames.empty() && each.fault.empty();
  });
  for (model::Stack& stack : stacks.threads) stack.evaluations.reset();
  std::ranges::stable_sort(stacks.threads, {}, &model::Stack::thread_id);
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

// The truth as a walker with those conventions should give it.
model::Stacks Wanted(const Walk& walk, model::Stacks truth,
                     const Declared& declared) {
  for (model::Stack& stack : truth.threads) {
    stack.subclassed.insert(walk.survey.subclassed.begin(),
                            walk.survey.subclassed.end());
    const auto native = walk.survey.native_ids.find(stack.thread_id);
    if (native != walk.survey.native_ids.end() && declared.contains(kNativeIds))
      stack.thread_id = native->second;
    if (walk.runtime.python < 311 || !declared.contains(kQualified)) continue;
    for (model::Place& place : stack.frames) {
      if (stack.subclassed.contains(place.function))
        stack.subclassed.insert(model::Qualified(place));
      place.function = model::Qualified(place);
    }
  }
  return truth;
}

std::string Noted(const Walk& walk, std::string description) {
  for (const std::string& note : walk.survey.notes) {
    description += description.ends_with('\n') ? "" : "\n";
    description += Printable(note);
  }
  return description;
}

Verdict Judge(const Walk& walk, const Look& look, model::Stacks found,
              const Declared& declared) {
  if (look.check == nullptr) return std::nullopt;
  const model::Stacks truth = Wanted(walk, look.truth, declared);
  if (declared.contains(kAnyLine)) ForgiveLines(truth, found);
  found = Plain(std::move(found));
  std::vector<model::Stacks> passes;
  for (const model::Stacks& each : look.passes) {
    passes.push_back(Wanted(walk, each, declared));
    if (declared.contains(kAnyLine)) ForgiveLines(passes.back(), found);
  }
  Verdict finding =
      look.after
          ? CheckNoMixture(found, truth, Wanted(walk, *look.after, declared))
      : passes.empty() ? look.check(found, Plain(truth))
                       : CheckStep(found, passes);
  if (!finding || found.threads.empty() || declared.contains(kNativeIds))
    return finding;
  for (const auto& [id, native] : walk.survey.native_ids) {
    if (native != found.threads[0].thread_id) continue;
    return Finding{"native thread id",
                   Format("thread {} is given as {}, which needs {}", id,
                          native, kNativeIds)};
  }
  return finding;
}

Verdict Judge(const Walk& walk, const Topic& topic, std::string_view reply,
              const Declared& declared) {
  if (Trim(reply) == kError || Trim(reply) == kUnsupported) {
    return topic.id == kValid.id
               ? Verdict({"sound memory refused", std::string(reply)})
               : std::nullopt;
  }
  std::vector<model::Stacks> found = ParseSamples(reply);
  if (found.size() != walk.looks.size()) {
    throw InputError(Format("{} for {}", Counted(found.size(), "end"),
                            Counted(walk.looks.size(), "sample")));
  }
  for (size_t i = 0; i < found.size(); ++i) {
    Verdict finding = Judge(walk, walk.looks[i], std::move(found[i]), declared);
    if (finding && found.size() > 1)
      finding->detail.insert(0, Format("sample {}: ", i + 1));
    if (finding) return finding;
  }
  return std::nullopt;
}

}  // namespace

std::string Walk::Furnished(model::Heap heap) {
  const auto builds = model::BuildNames();
  const auto build = std::ranges::find(builds, NameOf(runtime));
  if (build != builds.end())
    Furnish(heap, build - builds.begin(), runtime.address, survey);
  std::string lines;
  for (const auto& [address, bytes] : heap.objects)
    lines += ImageLines(address, bytes);
  return lines;
}

void Walk::Add(const std::string& memory, Look look) {
  image += "sample\n" + memory;
  looks.push_back(std::move(look));
}

Question Walk::Ask(const Topic& topic, const std::string& description) const {
  const auto walk = std::make_shared<Walk>(*this);
  Question question = {
      NameOf(runtime),
      topic,
      {{"frames", NameOf(runtime), Format("{:#x}", runtime.address)},
       std::make_shared<const std::vector<File>>(
           std::vector<File>{{"image", std::move(walk->image)}})},
      [=] { return Noted(*walk, description); },
      [=](std::string_view reply, const Declared& declared) {
        return Judge(*walk, topic, reply, declared);
      },
      Meaning};
  question.state = walk;
  question.contrived = !survey.subclassed.empty();
  for (const Look& look : looks) {
    for (const model::Stack& stack : look.truth.threads) {
      for (const model::Place& place : stack.frames)
        question.contrived |=
            IsOddName(place.function) || IsOddName(place.file);
    }
  }
  if (!survey.subinterpreters) return question;
  question.waived = [topic](const Declared& declared) {
    return declared.contains(kOneInterpreter) ||
           (topic.damaged && declared.contains(kPaused));
  };
  return question;
}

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
    return Noted(*walk, Show(model::Stacks{{stack}}) +
                            "with the native frames " + Join(native, ", "));
  };
  question.judge = [=](std::string_view reply, const Declared& declared) {
    model::Stack right = Wanted(*walk, {{stack}}, declared).threads[0];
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

}  // namespace plumbline::targets::frames
