#include "targets/linetable/diagnosis.h"

#include <algorithm>

#include "support/format.h"

namespace plumbline::targets::linetable {
namespace {

constexpr size_t kLargestSampledTable = 400;
constexpr size_t kSamplesPerExchange = 8;
constexpr size_t kMostSamples = 4000;
// No real cap is this small; below it, a refusal is about something else.
constexpr size_t kSmallestCap = 128;

struct Sample {
  const Request* request;
  int32_t offset;
  Answer got;

  [[nodiscard]] Answer With(FaultSet faults) const {
    return FaultyLookup(faults, *request, request->table, offset);
  }
  [[nodiscard]] bool Fits(FaultSet faults) const {
    return Agree(With(faults), got);
  }
};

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

size_t Misses(const std::vector<Sample>& samples, FaultSet faults) {
  return std::count_if(
      samples.begin(), samples.end(),
      [&](const Sample& sample) { return !sample.Fits(faults); });
}

// A fault is named only if it predicts: nearly wherever it would change an
// answer, the decoder gives that very answer. Chance agreement does not.
bool Predicts(const std::vector<Sample>& samples, FaultSet faults,
              FaultSet fault) {
  size_t changed = 0;
  size_t right = 0;
  for (const Sample& sample : samples) {
    const bool fits = sample.Fits(faults);
    const bool fits_without = sample.Fits(faults & ~fault);
    if ((fits && fits_without) ||
        Agree(sample.With(faults), sample.With(faults & ~fault)))
      continue;
    ++changed;
    right += fits ? 1 : 0;
  }
  return right > 0 && 10 * right >= 9 * changed;
}

FaultSet Fit(const std::vector<Sample>& samples, FaultSet faults) {
  for (size_t fewest = Misses(samples, faults); fewest > 0;) {
    FaultSet best = faults;
    for (const KnownFault& known : KnownFaults()) {
      if (known.shows != KnownFault::kInAnswers) continue;
      const size_t misses = Misses(samples, faults | known.fault);
      if (misses >= fewest) continue;
      fewest = misses;
      best = faults | known.fault;
    }
    if (best == faults) break;
    faults = best;
  }
  for (const KnownFault& known : KnownFaults()) {
    if ((faults & known.fault) != 0 &&
        !Predicts(samples, faults, known.fault)) {
      faults &= ~known.fault;
    }
  }
  return faults;
}

}  // namespace

FaultModel::FaultModel(const std::vector<Exchange>& exchanges,
                       const Conventions& conventions) {
  if (conventions.previous_line) declared_ |= kPreviousLine;
  if (conventions.columns_from_one) declared_ |= kColumnsFromOne;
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
    if (size <= largest_answered_) continue;
    for (const Answer& answer : ParseReply(exchange.reply, question.answers)) {
      if (answer.has_line()) largest_answered_ = size;
    }
  }
  if (any_wrong) faults_ = Fit(samples, declared_);
}

const KnownFault* FaultModel::Blame(const Request& request, const Model& model,
                                    const Mismatch& mismatch) const {
  // What a decoder makes of the damage is judged apart, so leave it out.
  Request whole = request;
  if (model.damage) {
    whole.table.resize(model.ranges.empty()
                           ? 0
                           : model.ranges.back().first_byte +
                                 model.ranges.back().byte_count);
  }
  const Sample sample{&whole, mismatch.offset, mismatch.got};
  const FaultSet conventions = faults_ & (kPreviousLine | kColumnsFromOne);
  // A convention takes the blame only where it is the whole story.
  const bool by_convention = sample.Fits(conventions);
  const FaultSet faults = by_convention ? conventions : faults_;
  if (!sample.Fits(faults)) return nullptr;
  const FaultSet suspects =
      (by_convention ? conventions : faults_ & ~conventions) & ~declared_;
  const KnownFault* any = nullptr;
  for (const KnownFault& known : KnownFaults()) {
    if ((suspects & known.fault) == 0) continue;
    if (!sample.Fits(faults & ~known.fault)) return &known;
    if (any == nullptr && sample.Fits(conventions | known.fault)) any = &known;
  }
  return any;
}

Cause FaultModel::CauseOf(const TableQuestion& question, const Model& model,
                          const Mismatch& mismatch) const {
  const Request& request = question.request;
  const Problem problem = mismatch.problem;
  const bool refused =
      problem == Problem::kRefused || problem == Problem::kMissingLine;
  if (largest_answered_ >= kSmallestCap &&
      request.table.size() > largest_answered_ &&
      (refused || mismatch.got.kind == Answer::kError ||
       mismatch.got.kind == Answer::kUnsupported)) {
    // Once shrunk, a plain table is one entry past the cap.
    return {kSizeCapId, "valid table refused for its size",
            question.IsPlain()
                ? Format("--max-table-size {}", request.table.size() - 2)
                : ""};
  }
  if (faults_ != 0 && mismatch.wanted.kind != Answer::kError) {
    if (const KnownFault* known = Blame(request, model, mismatch)) {
      return {std::string(known->id), std::string(known->summary),
              std::string(known->option)};
    }
  }
  const ProblemText text = Describe(problem);
  return {.id = std::string(text.id),
          .summary = std::string(text.summary),
          .option = std::string(text.option),
          .warning = problem == Problem::kLinePastDamage &&
                     !question.conventions.strict,
          .catch_all = true,
          .voided_by = problem == Problem::kNegativeLine ? "wrong_line" : ""};
}

}  // namespace plumbline::targets::linetable
