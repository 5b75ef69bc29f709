#include "harness/probe/sampled/shares.h"

#include <cmath>
#include <numeric>

#include "support/error.h"
#include "support/files.h"
#include "support/read_text.h"

namespace plumbline::harness::sampled {
namespace {

constexpr double kShareTolerance = 0.05;
constexpr double kSamplesToPass = 1000;
constexpr double kSamplesToFail = 100;  // Below this, standard errors mislead.
constexpr double kFastestRate = 1e5;    // The most that Linux lets perf take.

double Sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// One figure of each part.
std::vector<double> FromLedger(const Program& program,
                               const std::string& folder,
                               const std::string& key) {
  const std::string path = folder + "/ledger.json";
  if (!Exists(path))
    throw InputError(
        Printable(path) +
        " is missing: the program must run to its end, in that folder");
  const JsonView ledger = ParseJson(ReadText(path, size_t{1} << 20), path);
  ledger.RequireVersion(1);
  std::vector<double> values;
  for (const Function& part : program.functions) {
    if (!ledger.Find(part.name))
      ledger.Fail(Format("it lacks {}, so it is another program's",
                         Excerpt(part.name)));
    const JsonView value = ledger[part.name][key];
    if (values.emplace_back(value.Real()) < 0 || values.back() > 1e15)
      value.Fail("expected a number from 0 to 1e15");
  }
  if (Sum(values) < 1e-6) ledger.Fail(Format("no part has any '{}'", key));
  return values;
}

// What a profile gives to each part.
struct Measurement {
  Measurement(const Program& program, const std::string& folder,
              const std::string& path, const ShareTerms& terms)
      : parts(program.functions.size()) {
    const auto add = [&](const PrintedSample& sample) {
      if (terms.of != "bytes" && sample.of_allocations)
        throw InputError(Printable(path) +
                         " is a profile of allocations, not of time");
      const double weight =
          std::clamp(sample.amount.value_or(sample.weight), 0.0, 1e15);
      auto& [inside, outside] = threads[std::string(sample.thread)];
      for (const PrintedFrame& frame : sample.frames) {
        for (size_t i = 0; i < parts.size(); ++i) {
          if (!Contains(frame.name, program.functions[i].name)) continue;
          parts[i] += weight;
          squares += weight * weight / std::max(sample.count, 1e-9);
          count += sample.count;
          step = std::gcd(step, std::llround(std::min(sample.count, 1e15)));
          states_amounts |= sample.amount.has_value();
          inside += weight;
          return;
        }
      }
      outside += weight;
      skipped += terms.of == "bytes" ? weight : sample.count;
    };
    format = ReadSamplesIn(folder, path, add, terms.limits);
  }

  // Of the threads that ran a part, the weight that is in none.
  [[nodiscard]] double Astray() const {
    double sum = 0;
    for (const auto& [name, weights] : threads)
      sum += weights.first > 0 || name.empty() ? weights.second : 0;
    return sum;
  }

  const char* format = "";
  std::vector<double> parts;
  std::map<std::string, std::pair<double, double>> threads;
  double squares = 0;
  double count = 0;
  /// Counts that are all multiples of one number are times or bytes.
  int64_t step = 0;
  double skipped = 0;
  bool states_amounts = false;
};

double MarginOf(double truth, double measured, double samples,
                double tolerance) {
  const double variance =
      std::max(truth * (1 - truth), measured * (1 - measured));
  return std::clamp(kSureErrors * std::sqrt(std::max(variance, 0.0) / samples),
                    tolerance, 1.0);
}

std::string IdOf(const PartShares& shares, const PartShares::Part& part,
                 bool missing) {
  return Format("{}_{}.{}", missing ? "missing" : "extra",
                shares.of == "bytes" ? "bytes" : "time", part.name);
}

// One part's loss is the others' gain. So those that are the most out of
// proportion take the blame, and one that is right among the rest takes none.
void Blame(const Program& program, double samples, Report& report) {
  std::vector<PartShares::Part> parts = report.shares->parts;
  std::ranges::stable_sort(parts, std::greater(),
                           [](const PartShares::Part& part) {
                             return std::abs(part.measured - part.truth) /
                                    (part.measured + part.truth + 0.01);
                           });
  double truth = 1;
  double measured = 1;
  std::map<std::string, Fraction> wrong;
  for (const PartShares::Part& part : parts) {
    const bool missing = part.measured < part.truth;
    const std::string id = IdOf(*report.shares, part, missing);
    const double off = std::abs(part.measured - part.truth);
    const auto whole = [&](double share) {
      return static_cast<uint64_t>(std::ceil(share * samples));
    };
    wrong[id] = {whole(off), whole(std::max(part.truth, part.measured))};
    wrong[IdOf(*report.shares, part, !missing)] = {0, wrong[id].whole};
    PartShares::Part among = {"", part.truth / truth, part.measured / measured};
    among.margin = MarginOf(among.truth, among.measured, samples * measured,
                            *report.tolerance);
    if (!part.Biased() || !among.Biased()) continue;
    truth -= part.truth;
    measured -= part.measured;
    FailureGroup& group =
        report.Group({id, Format("the profile gives this part too {}",
                                 missing ? "little" : "much")});
    const auto count = static_cast<uint64_t>(
        std::ceil(off * static_cast<double>(report.rows[0].checked)));
    group.Count(program.language, count).ordinary = count;
    group.example = BiasIn(program, report, id);
  }
  report.samples_with = [wrong](const std::string& id) mutable {
    return wrong[id];
  };
  report.looked_for = [wrong](const std::string& id) {
    return wrong.contains(id);
  };
}

}  // namespace

std::vector<Fact> BiasIn(const Program& program, const Report& report,
                         const std::string& id) {
  for (size_t i = 0; report.shares && i < program.functions.size(); ++i) {
    const PartShares::Part& part = report.shares->parts[i];
    const bool missing = part.measured < part.truth;
    if (!part.Biased() || IdOf(*report.shares, part, missing) != id) continue;
    std::vector<Fact> facts = {
        {"profile",
         Format("{:.1f}% under {}, of all that is under the parts' functions",
                100 * part.measured, program.functions[i].name)},
        {"ledger", Format("{:.1f}% of '{}' in ledger.json", 100 * part.truth,
                          report.shares->of)}};
    if (missing) return facts;
    // Shares cannot tell one part's gain from several small losses.
    std::vector<std::string> short_parts;
    for (const PartShares::Part& other : report.shares->parts) {
      if (other.measured < other.truth)
        short_parts.push_back(Printable(other.name));
    }
    facts.push_back({"or else", "it is right, and these have too little: " +
                                    Join(short_parts, ", ")});
    return facts;
  }
  return {};
}

Report JudgeShares(const Program& program, const std::string& folder,
                   const std::string& profile, const ShareTerms& terms) {
  const std::vector<double> truth = FromLedger(program, folder, terms.of);
  const Measurement found(program, folder, profile, terms);
  const bool of_bytes = terms.of == "bytes";
  const double total = Sum(found.parts);
  // Kish's rule: a few heavy samples are worth less than many equal ones.
  const double samples =
      found.squares > 0
          ? total * total / found.squares /
                static_cast<double>(std::max<int64_t>(found.step, 1))
          : 0;
  Report report = {"probe", profile, of_bytes ? "byte" : "sample", "Language"};
  report.check = program.check;
  report.share_of = of_bytes ? "the bytes" : "the samples";
  report.tolerance = terms.tolerance.value_or(kShareTolerance);
  const auto checked = static_cast<uint64_t>(
      std::min(std::round(of_bytes ? total : found.count), 1e18));
  report.rows.push_back({program.language, VersionRow::kRan, checked,
                         static_cast<uint64_t>(std::min(found.skipped, 1e18)),
                         found.format, checked});
  const auto doubt = [&](const std::string& why) {
    report.notes.push_back("Cannot pass it: " + why);
    report.rows[0].state = VersionRow::kCouldNotRun;
    return report;
  };
  const std::string too_few = Format(
      "the program's parts have the worth of {:.0f} samples, and it takes "
      "1,000.{}",
      samples,
      total > 0 ? " Sample more often."
                : " It may be of another program, or need the built one in the "
                  "folder.");
  if (samples < kSamplesToFail) return doubt(too_few);
  const double at_most =
      Sum(FromLedger(program, folder, of_bytes ? "bytes" : "wall"));
  if (!of_bytes && !terms.rate && samples > kFastestRate * at_most)
    return doubt(
        "it has over 100,000 samples a second, so its counts may be times. If "
        "they are samples, give --rate.");
  std::optional<double> dropped;
  if (terms.rate || of_bytes || found.states_amounts)
    dropped = 1 - (terms.rate ? found.count / static_cast<double>(*terms.rate)
                              : total) /
                      Sum(truth);
  // By either clock, so that a wrong one is a finding.
  if (dropped && (1 - *dropped) * Sum(truth) > 2 * at_most)
    return doubt(
        "it has over twice what the ledger has. The ledger may be of another "
        "run, or the profile in another unit.");
  if (of_bytes && dropped > 0.5)
    return doubt(
        "it has under half of the program's bytes. It may count allocations, "
        "or time.");

  PartShares& shares = report.shares.emplace(PartShares{terms.of});
  for (size_t i = 0; i < truth.size(); ++i) {
    PartShares::Part& part = shares.parts.emplace_back(
        PartShares::Part{program.functions[i].construct, truth[i] / Sum(truth),
                         found.parts[i] / total});
    part.margin =
        MarginOf(part.truth, part.measured, samples, *report.tolerance);
    const bool seems_lost = 2 * part.measured < part.truth && !part.Biased();
    if ((part.truth <= part.margin || seems_lost) &&
        (part.name != "sleep" || terms.of != "cpu"))
      report.not_judged.push_back(Format(
          "a loss of {}, which is within the margin", Printable(part.name)));
  }
  shares.dropped = dropped;
  if (!terms.alone.empty()) {
    const std::vector<double> alone =
        FromLedger(program, terms.alone, terms.of);
    for (size_t i = 0; i < alone.size(); ++i)
      shares.parts[i].alone = alone[i] / Sum(alone);
    const auto per_call = [&](const std::string& run, const char* clock) {
      return Sum(FromLedger(program, run, clock)) /
             Sum(FromLedger(program, run, "calls"));
    };
    shares.overhead =
        per_call(folder, "cpu") / per_call(terms.alone, "cpu") - 1;
    shares.wall_overhead =
        per_call(folder, "wall") / per_call(terms.alone, "wall") - 1;
  }
  Blame(program, samples, report);
  if (!report.groups.empty()) return report;
  if (samples < kSamplesToPass) return doubt(too_few);
  if (found.Astray() > total)
    return doubt(
        "most of it is in none of the program's parts. If that is of other "
        "threads, leave them out.");
  return report;
}

}  // namespace plumbline::harness::sampled
