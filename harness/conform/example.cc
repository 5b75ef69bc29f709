#include "harness/conform/example.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/engine/shrink.h"

namespace plumbline::harness {
namespace {

using targets::Mistake;
using targets::Question;

constexpr double kShrinkSeconds = 2;
constexpr double kHangSecondsWhileShrinking = 0.15;

std::vector<Fact> FactsOf(const Breakdown& breakdown) {
  std::vector<Fact> facts = {{"got", breakdown.what}};
  if (!breakdown.errors.empty()) facts.push_back({"stderr", breakdown.errors});
  return facts;
}

// The question's failure, if it fails as the specimen does.
std::optional<Mistake> Try(const Specimen& specimen, const Question& question,
                           AdapterClient& adapter, double timeout) {
  const Mistake& wanted = specimen.mistake;
  if (question.answers == 0 || question.topic.id != wanted.alone->topic.id)
    return std::nullopt;
  const Reply reply = adapter.AskOnce(question, timeout);
  std::vector<Mistake> mistakes;
  if (reply.breakdown) {
    mistakes = {{reply.breakdown->CauseOn(question.topic), nullptr,
                 FactsOf(*reply.breakdown)}};
  } else if (specimen.diagnosis) {
    mistakes = specimen.diagnosis(question, reply.line);
  }
  for (const Mistake& mistake : mistakes) {
    if (mistake.cause.id == wanted.cause.id &&
        mistake.symptom == wanted.symptom)
      return mistake;
  }
  return std::nullopt;
}

// The same, for the first of its siblings that does.
std::optional<Mistake> TryEach(const Specimen& specimen,
                               const Question& question, AdapterClient& adapter,
                               double timeout) {
  for (const targets::QuestionPtr& sibling : question.Siblings()) {
    std::optional<Mistake> mistake = Try(specimen, *sibling, adapter, timeout);
    if (!mistake) continue;
    mistake->alone = sibling;
    return mistake;
  }
  return std::nullopt;
}

std::optional<Mistake> Shrunk(const Specimen& specimen,
                              AdapterClient& adapter) {
  const bool hangs = specimen.breakdown && specimen.breakdown->timed_out;
  const double timeout = hangs ? kHangSecondsWhileShrinking : adapter.timeout();
  const auto small = std::static_pointer_cast<const Question>(targets::Shrink(
      specimen.mistake.alone,
      [&](const targets::Case& each) {
        return TryEach(specimen, static_cast<const Question&>(each), adapter,
                       timeout)
            .has_value();
      },
      kShrinkSeconds + (specimen.breakdown ? 0 : timeout)));
  adapter.Restart();  // The printed command will meet a fresh one.
  return TryEach(specimen, *small, adapter, adapter.timeout());
}

}  // namespace

Specimen Specimen::Of(const Breakdown& breakdown,
                      const targets::QuestionPtr& question) {
  int64_t size = std::ssize(question->Line());
  for (size_t i = 0; question->files && i < question->files->size(); ++i)
    size += std::ssize((*question->files)[i].bytes);
  return {{breakdown.CauseOn(question->topic),
           question,
           FactsOf(breakdown),
           {size}},
          nullptr,
          breakdown};
}

Example MakeExample(const Specimen& specimen, AdapterClient& adapter,
                    const std::string& adapter_command,
                    const targets::Subject& subject) {
  const bool about_the_request =
      !specimen.breakdown || specimen.breakdown->kind < Breakdown::kNoFlush;
  const std::optional<Mistake> small =
      about_the_request ? Shrunk(specimen, adapter) : std::nullopt;
  const Mistake& shown = small ? *small : specimen.mistake;
  const Question& question = *shown.alone;
  Example example = {shown.facts, shown.cause.option};
  std::vector<Fact>& facts = example.facts;
  facts.insert(facts.begin(), question.Summary());
  if (!about_the_request) return example;
  std::string words = question.ShellWords();
  if (question.files) {
    ScratchFolder folder;
    folder.Keep();
    words += " " + ShellQuote(WriteFilesOf(question, folder.path()));
    facts.push_back(
        {"keep", folder.Write("regression.json",
                              DumpRegression(subject, question,
                                             {{"source", "conform"}}))});
  }
  facts.push_back({"repeat", Format("echo {} | {}", words, adapter_command)});
  if (!small) {
    facts.push_back({"note",
                     "a fresh adapter did not fail again when this was "
                     "shrunk: it may keep state between requests"});
  }
  if (specimen.mistake.source) facts.push_back(specimen.mistake.source());
  return example;
}

}  // namespace plumbline::harness
