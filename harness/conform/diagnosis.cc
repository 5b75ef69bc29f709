#include "harness/conform/diagnosis.h"

#include <algorithm>

#include "support/format.h"

namespace plumbline::harness {
namespace {

namespace subject = targets::linetable;
using subject::Answer;
using subject::FaultSet;
using subject::KnownFault;
using subject::Problem;

constexpr size_t kLargestSampledTable = 400;
constexpr size_t kSamplesPerExchange = 8;
constexpr size_t kMostSamples = 4000;
// No real cap is this small; below it, a refusal is about something else.
constexpr size_t kSmallestCap = 128;

struct Sample {
  const subject::Request* request;
  int32_t offset;
  Answer got;

  [[nodiscard]] Answer With(FaultSet faults) const {
    return FaultyLookup(faults, *request, request->table, offset);
  }
  [[nodiscard]] bool Fits(FaultSet faults) const {
    return Agree(With(faults), got);
  }
};

// Spread over the exchanges, with each one's first wrong answer among them.
std::vector<Sample> TakeSamples(const std::vector<Exchange>& exchanges) {
  std::vector<Sample> samples;
  for (const Exchange& exchange : exchanges) {
    const subject::Request& request = exchange.question.request;
    if (exchange.question.topic != Topic::kValid || exchange.reply.breakdown ||
        request.table.size() > kLargestSampledTable ||
        samples.size() > kMostSamples) {
      continue;
    }
    if (!exchange.mismatches.empty()) {
      samples.push_back({&request, exchange.mismatches[0].offset,
                         exchange.mismatches[0].got});
    }
    // Offsets come as a range's start and end in turn, so the stride is odd.
    const size_t stride = (request.offsets.size() / kSamplesPerExchange) | 1;
    for (size_t i = 0; i < request.offsets.size(); i += stride) {
      samples.push_back(
          {&request, request.offsets[i], exchange.reply.answers[i]});
    }
  }
  return samples;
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
    for (const KnownFault& known : subject::KnownFaults()) {
      if (known.shows != KnownFault::kInAnswers) continue;
      const size_t misses = Misses(samples, faults | known.fault);
      if (misses >= fewest) continue;
      fewest = misses;
      best = faults | known.fault;
    }
    if (best == faults) break;
    faults = best;
  }
  for (const KnownFault& known : subject::KnownFaults()) {
    if ((faults & known.fault) != 0 &&
        !Predicts(samples, faults, known.fault)) {
      faults &= ~known.fault;
    }
  }
  return faults;
}

}  // namespace

Diagnosis::Diagnosis(const std::vector<Exchange>& exchanges,
                     subject::Conventions conventions)
    : conventions_(std::move(conventions)) {
  if (conventions_.previous_line) declared_ |= subject::kPreviousLine;
  if (conventions_.columns_from_one) declared_ |= subject::kColumnsFromOne;
  bool any_wrong = false;
  for (const Exchange& exchange : exchanges) {
    if (exchange.question.topic != Topic::kValid) continue;
    any_wrong = any_wrong || !exchange.mismatches.empty();
    const std::vector<Answer>& answers = exchange.reply.answers;
    if (std::any_of(answers.begin(), answers.end(),
                    [](const Answer& a) { return a.has_line(); })) {
      largest_answered_ =
          std::max(largest_answered_, exchange.question.request.table.size());
    }
  }
  if (any_wrong) faults_ = Fit(TakeSamples(exchanges), declared_);
}

const KnownFault* Diagnosis::Blame(const subject::Request& request,
                                   const subject::Mismatch& mismatch) const {
  // What a decoder makes of the damage is judged apart, so leave it out.
  subject::Request whole = request;
  if (const subject::Model model = request.ReadModel(); model.damage) {
    whole.table.resize(model.ranges.empty()
                           ? 0
                           : model.ranges.back().first_byte +
                                 model.ranges.back().byte_count);
  }
  const Sample sample{&whole, mismatch.offset, mismatch.got};
  const FaultSet conventions =
      faults_ & (subject::kPreviousLine | subject::kColumnsFromOne);
  // A convention takes the blame only where it is the whole story.
  const bool by_convention = sample.Fits(conventions);
  const FaultSet faults = by_convention ? conventions : faults_;
  if (!sample.Fits(faults)) return nullptr;
  const FaultSet suspects =
      (by_convention ? conventions : faults_ & ~conventions) & ~declared_;
  const KnownFault* any = nullptr;
  for (const KnownFault& known : subject::KnownFaults()) {
    if ((suspects & known.fault) == 0) continue;
    if (!sample.Fits(faults & ~known.fault)) return &known;
    if (any == nullptr && sample.Fits(conventions | known.fault)) any = &known;
  }
  return any;
}

Cause Diagnosis::CauseOf(const subject::Request& request,
                         const subject::Mismatch& mismatch) const {
  const Problem problem = mismatch.problem;
  const bool refused =
      problem == Problem::kRefused || problem == Problem::kMissingLine;
  if (largest_answered_ >= kSmallestCap &&
      request.table.size() > largest_answered_ &&
      (refused || mismatch.got.kind == Answer::kError ||
       mismatch.got.kind == Answer::kUnsupported)) {
    return {kSizeCapId, "valid table refused for its size"};
  }
  if (faults_ != 0 && mismatch.wanted.kind != Answer::kError) {
    if (const KnownFault* known = Blame(request, mismatch)) {
      return {std::string(known->id), std::string(known->summary),
              std::string(known->option)};
    }
  }
  const subject::ProblemText text = Describe(problem);
  return {std::string(text.id), std::string(text.summary),
          std::string(text.option),
          problem == Problem::kLinePastDamage && !conventions_.strict, true};
}

Cause CauseOf(const Breakdown& breakdown, Topic topic) {
  constexpr const char* kIds[] = {"crash", "hang", "flood", "bad_reply"};
  constexpr const char* kVerbs[] = {"crashes or exits", "hangs",
                                    "floods its output", "breaks the protocol"};
  struct TopicText {
    const char* id;
    const char* words;
  };
  constexpr TopicText kTopics[] = {
      {"valid", "a valid table"},
      {"negative_line", "a negative line"},
      {"negative_offset", "a negative offset"},
      {"past_end", "an offset past the table's end"},
      {"malformed", "a malformed table"}};
  if (breakdown.kind == Breakdown::kNoFlush) {
    return {"no_flush", "the adapter does not flush its replies"};
  }
  if (breakdown.kind == Breakdown::kStopsEarly) {
    return {"stops_early",
            "the adapter exits early, or breaks down after earlier requests"};
  }
  const TopicText& text = kTopics[static_cast<size_t>(topic)];
  return {Format("{}_on_{}", kIds[breakdown.kind], text.id),
          Format("the adapter {} on {}", kVerbs[breakdown.kind], text.words)};
}

}  // namespace plumbline::harness
