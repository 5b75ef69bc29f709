// An audit as text and as JSON.
#include <algorithm>
#include <array>
#include <cmath>

#include "harness/subjects/pprof/audit.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using pprof::Index;

struct FlawWords {
  Flaw flaw;
  const char* key;
  const char* noun;
  const char* meaning;
};

constexpr auto kFlaws = std::to_array<FlawWords>({
    {Flaw::kSplit, "split", "split Location",
     "inlined calls are shown as real ones"},
    {Flaw::kFalseMerge, "false_merge", "falsely merged Location",
     "real calls are shown as inlined"},
    {Flaw::kWrong, "wrong", "wrong Location",
     "the binary has another function or line there"},
    {Flaw::kDuplicate, "duplicate", "duplicate Location",
     "`plumbline merge` joins them"},
    {Flaw::kLikelySplit, "likely_split", "likely split Location",
     "the same two Lines are one Location elsewhere (golang/go 50996); "
     "--binary can confirm it"},
});

// Weighs samples by the sample type that pprof would show.
class Shares {
 public:
  explicit Shares(const pprof::Profile& profile)
      : profile_(profile), of_location_(profile.locations.size()) {
    for (size_t i = 0; i < profile.sample_types.size(); ++i) {
      type_ = i;
      if (TypeName() == profile.strings[profile.default_sample_type]) break;
    }
    std::vector<const pprof::Sample*> counted_for(profile.locations.size());
    for (const pprof::Sample& sample : profile.samples) {
      total_ += Weight(sample);
      for (const Index location : sample.locations) {
        if (counted_for[location] == &sample) continue;
        counted_for[location] = &sample;
        of_location_[location] += Weight(sample);
      }
    }
  }

  [[nodiscard]] std::string_view TypeName() const {
    if (profile_.sample_types.empty()) return "";
    return profile_.strings[profile_.sample_types[type_].type];
  }

  [[nodiscard]] double Of(Index location) const {
    return total_ == 0 ? 0 : of_location_[location] / total_;
  }

  /// A sample that has several of the Locations counts once.
  [[nodiscard]] double OfAny(const std::vector<FlawedLocation>& flaws) const {
    std::vector<bool> flawed(profile_.locations.size());
    for (const FlawedLocation& each : flaws) flawed[each.location] = true;
    double touched = 0;
    for (const pprof::Sample& sample : profile_.samples) {
      if (std::any_of(sample.locations.begin(), sample.locations.end(),
                      [&](Index location) { return flawed[location]; })) {
        touched += Weight(sample);
      }
    }
    return total_ == 0 ? 0 : touched / total_;
  }

 private:
  [[nodiscard]] double Weight(const pprof::Sample& sample) const {
    return std::fabs(static_cast<double>(sample.values[type_]));
  }

  const pprof::Profile& profile_;
  size_t type_ = 0;
  double total_ = 0;
  std::vector<double> of_location_;
};

// The flaws of one sort, those that touch the most samples first.
std::vector<FlawedLocation> Select(const Audit& audit, Flaw flaw,
                                   const Shares& shares) {
  std::vector<FlawedLocation> chosen;
  for (const FlawedLocation& each : audit.flaws) {
    if (each.flaw == flaw) chosen.push_back(each);
  }
  std::sort(chosen.begin(), chosen.end(), [&](const auto& a, const auto& b) {
    return std::pair(-shares.Of(a.location), a.location) <
           std::pair(-shares.Of(b.location), b.location);
  });
  return chosen;
}

std::vector<NamedLine> LinesOf(const pprof::Profile& profile, Index location) {
  std::vector<NamedLine> lines;
  for (const pprof::Line& line : profile.locations[location].lines) {
    lines.push_back(
        {profile.strings[profile.functions[line.function].name], line.line});
  }
  return lines;
}

std::string ChainText(const std::vector<NamedLine>& lines) {
  constexpr size_t kMaxShown = 12;
  std::vector<std::string> parts;
  for (const NamedLine& line : lines) {
    if (parts.size() == kMaxShown) return Join(parts, " < ") + " < ...";
    parts.push_back(Format("{}:{}", Excerpt(line.function, 200), line.line));
  }
  return parts.empty() ? "nothing" : Join(parts, " < ");
}

Json ChainJson(const std::vector<NamedLine>& lines) {
  Json chain = Json::array();
  for (const NamedLine& line : lines) {
    chain.push_back({{"function", line.function}, {"line", line.line}});
  }
  return chain;
}

std::string FlawText(const Audit& audit, const FlawedLocation& each,
                     const Shares& shares) {
  const pprof::Profile& profile = audit.inspection.profile;
  const std::vector<uint64_t>& ids = audit.inspection.location_ids;
  std::string text = Format(
      "  Location {} at {:#x}, {:.1f}%\n    profile: {}\n", ids[each.location],
      profile.locations[each.location].address, 100 * shares.Of(each.location),
      ChainText(LinesOf(profile, each.location)));
  if (each.flaw == Flaw::kDuplicate) {
    return text + Format("    same as: Location {}\n", ids[*each.other]);
  }
  if (each.flaw == Flaw::kLikelySplit) {
    return text + Format("    caller:  {} (Location {})\n",
                         ChainText(LinesOf(profile, *each.other)),
                         ids[*each.other]);
  }
  return text + Format("    binary:  {}\n", ChainText(each.wanted));
}

std::string ComparisonText(const BinaryComparison& binary) {
  std::string text =
      Format("Compared {} with the binary, matched by {}.",
             Counted(binary.compared, "Location"),
             binary.by_build_id ? "build id"
                                : "function names (there is no build id)");
  std::vector<std::string> skips;
  const auto skip = [&](size_t count, const char* why) {
    if (count > 0) skips.push_back(Format("{} {}", WithCommas(count), why));
  };
  skip(binary.in_other_files, "in other files");
  skip(binary.without_lines, "with no Lines");
  skip(binary.without_dwarf, "that it cannot place");
  if (!skips.empty()) text += Format(" Skipped {}.", Join(skips, ", "));
  return text + "\n";
}

std::string FaultsText(const Audit& audit) {
  const std::vector<pprof::Error>& faults = audit.inspection.faults;
  std::string text = Format(
      "{}: {}{}, so its Locations were not examined\n", Printable(audit.path),
      faults.size() == pprof::Inspection::kMaxFaults ? "at least " : "",
      Paint(Colour::kRed, Counted(faults.size(), "structural fault")));
  for (const pprof::Error& fault : faults) {
    text += Format("  {}\n", Printable(fault.message));
  }
  return text;
}

}  // namespace

std::string Audit::Text() const {
  constexpr size_t kMaxListed = 20;
  const Tally tally = Count();
  const std::string footer = "\n" + tally.Footer(tally.Counts());
  if (!inspection.faults.empty()) return FaultsText(*this) + footer;
  const pprof::Profile& profile = inspection.profile;
  const Shares shares(profile);
  std::string text = Format("{}: {}, {}, {}\n", Printable(path),
                            Counted(profile.samples.size(), "sample"),
                            Counted(profile.locations.size(), "Location"),
                            Counted(profile.functions.size(), "function"));
  if (binary) text += ComparisonText(*binary);
  for (const FlawWords& words : kFlaws) {
    const std::vector<FlawedLocation> all = Select(*this, words.flaw, shares);
    if (all.empty()) continue;
    const std::string count = Counted(all.size(), words.noun);
    text += Format("\n{}, in {:.1f}% of samples (by {}): {}\n",
                   words.flaw == Flaw::kLikelySplit
                       ? Paint(Colour::kYellow, "warning: " + count)
                       : Paint(Colour::kRed, count),
                   100 * shares.OfAny(all), Excerpt(shares.TypeName()),
                   words.meaning);
    for (size_t i = 0; i < std::min(all.size(), kMaxListed); ++i) {
      text += FlawText(*this, all[i], shares);
    }
    if (all.size() > kMaxListed) {
      text += Format("  and {} more, which --json lists\n",
                     WithCommas(all.size() - kMaxListed));
    }
  }
  if (flaws.empty()) text += Paint(Colour::kGreen, "Nothing found.") + "\n";
  if (!repair.empty())
    text += Format("\nTo repair it: {}\n", Printable(repair));
  return text + footer;
}

void Audit::PrintAsJson() const {
  Json report = {{"version", 1},
                 {"profile", path},
                 {"ok", Count().ok()},
                 {"faults", Json::array()}};
  for (const pprof::Error& fault : inspection.faults) {
    report["faults"].push_back({{"kind", Name(fault.kind)},
                                {"record", Name(fault.record)},
                                {"index", fault.index},
                                {"message", fault.message}});
  }
  if (!inspection.faults.empty()) {
    report["findings"] = Json::array();
    return PrintJson(report);
  }

  const pprof::Profile& profile = inspection.profile;
  const Shares shares(profile);
  report["samples"] = profile.samples.size();
  report["locations"] = profile.locations.size();
  report["share_by"] = shares.TypeName();
  if (binary) {
    report["binary"] = {{"by_build_id", binary->by_build_id},
                        {"compared", binary->compared},
                        {"in_other_files", binary->in_other_files},
                        {"without_lines", binary->without_lines},
                        {"without_dwarf", binary->without_dwarf}};
  }

  if (!repair.empty()) report["repair"] = repair;

  std::vector<FlawedLocation> chosen;
  const auto findings = [&](const JsonSink& sink) {
    for (const FlawWords& words : kFlaws) {
      chosen = Select(*this, words.flaw, shares);
      if (chosen.empty()) continue;
      sink({{"kind", words.key},
            {"share", shares.OfAny(chosen)},
            {"locations", nullptr}});
    }
  };
  const auto locations = [&](const JsonSink& sink) {
    for (const FlawedLocation& each : chosen) {
      Json item = {{"id", inspection.location_ids[each.location]},
                   {"address",
                    Format("{:#x}", profile.locations[each.location].address)},
                   {"share", shares.Of(each.location)},
                   {"lines", ChainJson(LinesOf(profile, each.location))}};
      if (each.other) {
        item["other_id"] = inspection.location_ids[*each.other];
      } else {
        item["binary_lines"] = ChainJson(each.wanted);
      }
      sink(item);
    }
  };
  report["findings"] = flaws.empty() ? Json::array() : Json();
  PrintJson(report, {{"findings", findings}, {"locations", locations}});
}

}  // namespace plumbline::harness
