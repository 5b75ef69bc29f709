#include "harness/conform/example.h"

#include "support/format.h"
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

std::optional<Mistake> Shrunk(const Specimen& specimen,
                              AdapterClient& adapter) {
  const bool hangs = specimen.breakdown && specimen.breakdown->timed_out;
  const double timeout = hangs ? kHangSecondsWhileShrinking : adapter.timeout();
  const auto small = std::static_pointer_cast<const Question>(targets::Shrink(
      specimen.mistake.alone,
      [&](const targets::Case& each) {
        return Try(specimen, static_cast<const Question&>(each), adapter,
                   timeout)
            .has_value();
      },
      kShrinkSeconds + (specimen.breakdown ? 0 : timeout)));
  adapter.Restart();  // The printed command will meet a fresh one.
  std::optional<Mistake> again =
      Try(specimen, *small, adapter, adapter.timeout());
  if (again) again->alone = small;
  return again;
}

}  // namespace

Specimen Specimen::Of(const Breakdown& breakdown,
                      const targets::QuestionPtr& question) {
  return {{breakdown.CauseOn(question->topic),
           question,
           FactsOf(breakdown),
           {std::ssize(question->Line())}},
          nullptr,
          breakdown};
}

void WriteExample(const Specimen& specimen, AdapterClient& adapter,
                  const std::string& adapter_command, FailureGroup& group) {
  const bool about_the_request =
      !specimen.breakdown || specimen.breakdown->kind < Breakdown::kNoFlush;
  const std::optional<Mistake> small =
      about_the_request ? Shrunk(specimen, adapter) : std::nullopt;
  const Mistake& shown = small ? *small : specimen.mistake;
  group.option = shown.cause.option;
  group.example = shown.facts;
  group.example.insert(group.example.begin(), shown.alone->Summary());
  if (!about_the_request) return;
  group.example.push_back(
      {"repeat",
       Format("echo {} | {}", shown.alone->ShellWords(), adapter_command)});
  if (!small) {
    group.example.push_back({"note",
                             "a fresh adapter did not fail again when this was "
                             "shrunk: it may keep state between requests"});
  }
  if (specimen.mistake.source)
    group.example.push_back(specimen.mistake.source());
}

}  // namespace plumbline::harness
