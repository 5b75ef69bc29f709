// Names the cause of each of a decoder's wrong answers.
#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/linetable/fit.h"
#include "targets/linetable/protocol.h"
#include "targets/linetable/questions.h"

namespace plumbline::targets::linetable {
namespace {

constexpr size_t kLargestSampledTable = 400;
constexpr size_t kSamplesPerExchange = 8;
constexpr size_t kMostSamples = 4000;
// No real cap is this small; below it, a refusal is about something else.
constexpr size_t kSmallestCap = 128;
constexpr const char* kSizeCapId = "size_cap";

// Spread over the offsets, with the first wrong answer among them.
void TakeSamples(const TableQuestion& question, const Exchange& exchange,
                 std::vector<Sample>& samples) {
  const Request& request = question.request;
  if (!exchange.right) {
    const Mismatch first = question.Mismatches(exchange.reply).at(0);
    samples.push_back({&request, first.offset, first.got});
  }
  const std::vector<Answer> answers =
      ParseReply(exchange.reply, question.answers);
  // Offsets come as a range's start and end in turn, so the stride is odd.
  const size_t stride = (answers.size() / kSamplesPerExchange) | 1;
  for (size_t i = 0; i < answers.size(); i += stride) {
    samples.push_back({&request, request.offsets[i], answers[i]});
  }
}

// What is wrong with a decoder on one Python version.
struct FaultModel {
  FaultSet faults = 0;
  std::map<Fault, const KnownFault*> lookalikes;
  size_t largest_answered = 0;  // Of the valid tables that got a line.
};

FaultModel Learn(const std::vector<Exchange>& exchanges,
                 const Conventions& conventions) {
  FaultModel decoder;
  bool any_wrong = false;
  std::vector<Sample> samples;
  for (const Exchange& exchange : exchanges) {
    const auto& question =
        static_cast<const TableQuestion&>(*exchange.question);
    if (!question.IsOrdinary()) continue;
    any_wrong = any_wrong || !exchange.right;
    const size_t size = question.request.table.size();
    if (size <= kLargestSampledTable && samples.size() <= kMostSamples)
      TakeSamples(question, exchange, samples);
    if (size <= decoder.largest_answered) continue;
    for (const Answer& answer : ParseReply(exchange.reply, question.answers)) {
      if (answer.has_line()) decoder.largest_answered = size;
    }
  }
  if (!any_wrong) return decoder;
  decoder.faults = Fit(samples, DeclaredFaults(conventions));
  // Decoders that share a fault still differ on what comes before offset 0.
  std::erase_if(samples, [](const Sample& each) { return each.offset <= 0; });
  decoder.lookalikes = Lookalikes(samples, decoder.faults);
  return decoder;
}

Cause CauseOf(const FaultModel& decoder, const TableQuestion& question,
              const Model& model, const Mismatch& mismatch) {
  const Request& request = question.request;
  const Problem problem = mismatch.problem;
  const bool refused =
      problem == Problem::kRefused || problem == Problem::kMissingLine;
  const KnownFault* known =
      Blame(decoder.faults, question.conventions, request, model, mismatch);
  if (known == nullptr && decoder.largest_answered >= kSmallestCap &&
      request.table.size() > decoder.largest_answered &&
      (refused || mismatch.got.kind == Answer::kError ||
       mismatch.got.kind == Answer::kUnsupported)) {
    // Once shrunk, a plain table is one entry past the cap.
    return {kSizeCapId, "valid table refused for its size",
            question.IsPlain()
                ? Format("--max-table-size {}", request.table.size() - 2)
                : ""};
  }
  const ProblemText text = Describe(problem);
  if (known != nullptr) {
    Cause cause = {.id = std::string(known->id),
                   .summary = std::string(known->summary),
                   .option = std::string(known->option),
                   .former_id = std::string(text.id)};
    if (decoder.lookalikes.contains(known->fault)) {
      const KnownFault& other = *decoder.lookalikes.at(known->fault);
      cause.summary +=
          Format("; or {}, which gives nearly the same answers: {}", other.id,
                 other.summary);
    }
    return cause;
  }
  return {.id = std::string(text.id),
          .summary = std::string(text.summary),
          .option = std::string(text.option),
          .warning = problem == Problem::kLinePastDamage &&
                     !question.conventions.strict,
          .catch_all = true,
          .voided_by = problem == Problem::kNegativeLine ? "wrong_line" : ""};
}

// The clearest example is a wrong line, from source, in a small table.
std::vector<int64_t> Obscurity(const TableQuestion& question,
                               const Cause& cause, const Mismatch& mismatch) {
  const bool wrong_line = mismatch.problem == Problem::kWrongLine;
  // A function shows a fault more plainly than a module's first instruction.
  const bool in_function =
      question.origin && !question.origin->function.starts_with('<');
  const bool past_first_line =
      wrong_line && mismatch.got.place.line != question.request.first_line;
  return {cause.id == kSizeCapId && !question.IsPlain(),
          !question.IsOrdinary(),
          !wrong_line,
          !in_function,
          !past_first_line,
          -question.request.python,
          std::ssize(question.request.table)};
}

std::string SourceText(const Origin& origin) {
  try {
    return origin.file.starts_with('/') ? ReadFile(origin.file) : origin.text;
  } catch (const InputError&) {
    return "";  // The excerpt is a courtesy; the table is the evidence.
  }
}

std::string SourceFact(const TableQuestion& question,
                       const Mismatch& mismatch) {
  const std::string source = SourceText(*question.origin);
  const std::vector<std::string_view> lines = SplitLines(source);
  const auto line_of = [](const Answer& answer) {
    return answer.has_line()
               ? std::clamp<int64_t>(answer.place.line, 0, INT32_MAX)
               : 0;
  };
  const int64_t first = question.request.first_line;
  const int64_t wanted = line_of(mismatch.wanted);
  const int64_t got = line_of(mismatch.got);
  const int64_t centre = wanted > 0 ? wanted : got;
  std::set<int64_t> shown = {first, got, centre};
  for (int64_t near = std::max(centre - 3, first); near <= centre + 2; ++near)
    shown.insert(near);

  std::string text = Format(
      "{}, offset {}: got {}, wanted {}{}\n", question.origin->function,
      mismatch.offset, ToText(mismatch.got), ToText(mismatch.wanted),
      question.origin->file.starts_with('/') ? ", in " + question.origin->file
                                             : "");
  for (const int64_t number : shown) {
    if (number < 1 || number > std::ssize(lines) ||
        Trim(lines[number - 1]).empty())
      continue;
    text += Format("{:>5} | {}{}\n", number, Excerpt(lines[number - 1], 72),
                   number == wanted ? "    <- wanted"
                   : number == got  ? "    <- got"
                                    : "");
  }
  return text;
}

// A reply's wrong answers, by cause, each with what a maintainer needs to see.
std::vector<Mistake> FindMistakes(const FaultModel& decoder,
                                  const TableQuestion& question,
                                  std::string_view reply) {
  const Model model = question.request.ReadModel();
  std::vector<Mistake> mistakes;
  for (const Mismatch& mismatch : question.Mismatches(reply)) {
    Mistake mistake{CauseOf(decoder, question, model, mismatch)};
    mistake.symptom = Describe(mismatch.problem).id;
    mistake.obscurity = Obscurity(question, mistake.cause, mismatch);
    const auto alike =
        std::find_if(mistakes.begin(), mistakes.end(), [&](const Mistake& old) {
          return old.cause.id == mistake.cause.id &&
                 old.obscurity == mistake.obscurity;
        });
    if (alike != mistakes.end()) {
      ++alike->count;
      continue;
    }
    Request one = question.request;
    one.offsets = {mismatch.offset};
    const auto alone = std::make_shared<TableQuestion>(
        std::move(one), model, question.conventions, question.origin);
    mistake.alone = alone;
    mistake.facts = {{"got", ToText(mismatch.got)},
                     {"wanted", Explain(mismatch.wanted)}};
    if (question.origin && question.IsOrdinary() &&
        mistake.cause.id != kSizeCapId) {
      mistake.source = [=] {
        return Fact{"source", SourceFact(*alone, mismatch)};
      };
    }
    mistakes.push_back(std::move(mistake));
  }
  return mistakes;
}

}  // namespace

Diagnosis TableProtocol::Diagnose(
    const std::vector<Exchange>& exchanges) const {
  return [decoder = Learn(exchanges, conventions_)](const Question& question,
                                                    std::string_view reply) {
    return FindMistakes(decoder, static_cast<const TableQuestion&>(question),
                        reply);
  };
}

}  // namespace plumbline::targets::linetable
