// An audit as text and as JSON.
#include <algorithm>
#include <array>
#include <cmath>

#include "harness/tools/audit/audit.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using pprof::Index;

struct UncheckedWords {
  Unchecked reason;
  const char* key;
  const char* phrase;
};

constexpr auto kUnchecked = std::to_array<UncheckedWords>({
    {Unchecked::kInOtherFile, "in_other_files", "in another mapping or none"},
    {Unchecked::kNoLines, "without_lines", "with no Lines"},
    {Unchecked::kNoNames, "without_names", "with a Line that has no name"},
    {Unchecked::kNoAddress, "without_address", "with no address"},
    {Unchecked::kUnknown, "without_dwarf",
     "in code that has no debug information"},
    {Unchecked::kFolded, "folded", "in code that several functions share"},
    {Unchecked::kUnconfirmed, "unconfirmed",
     "with a name or line that the binary cannot confirm"},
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
  [[nodiscard]] double OfAny(const std::vector<LocationFinding>& found) const {
    std::vector<bool> accused(profile_.locations.size());
    for (const LocationFinding& each : found) accused[each.location] = true;
    const auto is_accused = [&](Index i) -> bool { return accused[i]; };
    double touched = 0;
    for (const pprof::Sample& sample : profile_.samples) {
      if (std::ranges::any_of(sample.locations, is_accused))
        touched += Weight(sample);
    }
    return total_ == 0 ? 0 : touched / total_;
  }

  [[nodiscard]] double Weight(const pprof::Sample& sample) const {
    return std::fabs(static_cast<double>(sample.values[type_]));
  }

 private:
  const pprof::Profile& profile_;
  size_t type_ = 0;
  double total_ = 0;
  std::vector<double> of_location_;
};

// The findings of one cause: the new ones, and those that touch the most
// samples first.
std::vector<LocationFinding> Select(const Audit& audit, AuditCause cause,
                                    const Shares& shares) {
  std::vector<LocationFinding> chosen;
  for (const LocationFinding& each : audit.found) {
    if (each.cause == cause) chosen.push_back(each);
  }
  std::ranges::sort(chosen, {}, [&](const LocationFinding& each) {
    return std::tuple(each.known, -shares.Of(each.location), each.location);
  });
  return chosen;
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
  return Map(lines, [](const NamedLine& line) {
    return Json{{"function", line.function}, {"line", line.line}};
  });
}

std::string FindingText(const Audit& audit, const LocationFinding& each,
                        const Shares& shares) {
  const pprof::Profile& profile = audit.inspection.profile;
  std::string text =
      Format("  Location {} at {:#x}, {:.1f}%{}\n",
             audit.inspection.location_ids[each.location],
             profile.locations[each.location].address,
             100 * shares.Of(each.location), each.known ? " (known)" : "");
  for (const Fact& fact : audit.Facts(each))
    text += Format("    {:<8} {}\n", fact.key + ":", fact.text);
  return text;
}

std::string ComparisonText(const BinaryComparison& binary) {
  std::string text =
      Format("Compared {} with the binary, matched by {}.",
             Counted(binary.compared, "Location"),
             binary.by_build_id ? "build id"
                                : "function names (there is no build id)");
  if (binary.compared < binary.reasons.size())
    text += Format("\nNot checked: {}.", binary.UncheckedText());
  if (!binary.dwarf_problem.empty())
    text += "\nwarning: " + binary.dwarf_problem;
  return text + "\n";
}

std::string FaultsText(const Audit& audit) {
  const std::vector<pprof::Error>& faults = audit.inspection.faults;
  std::string text =
      Format("{}: {}{}, so its Locations were not examined\n",
             Printable(audit.options.path),
             faults.size() == pprof::Inspection::kMaxFaults ? "at least " : "",
             Paint(Colour::kRed, Counted(faults.size(), "structural fault")));
  for (const pprof::Error& fault : faults) {
    text += Format("  {}\n", Printable(fault.message));
  }
  return text;
}

}  // namespace

std::string BinaryComparison::UncheckedText() const {
  std::vector<std::string> parts;
  for (const UncheckedWords& words : kUnchecked) {
    if (const size_t count = Count(words.reason))
      parts.push_back(Format("{} {}", WithCommas(count), words.phrase));
  }
  return Join(parts, ", ");
}

double Audit::ShareNotCompared() const {
  const Shares shares(inspection.profile);
  double all = 0;
  double not_compared = 0;
  for (const pprof::Sample& sample : inspection.profile.samples) {
    size_t ours = 0;
    size_t nameless = 0;
    bool skips_innermost = false;
    for (const Index location : sample.locations) {
      const std::optional<Unchecked> reason = binary->reasons[location];
      if (reason == Unchecked::kInOtherFile) continue;
      if (++ours == 1) skips_innermost = reason.has_value();
      if (reason == Unchecked::kNoLines || reason == Unchecked::kNoNames)
        ++nameless;
    }
    if (ours > 0) all += shares.Weight(sample);
    if (skips_innermost || nameless * 2 > ours)
      not_compared += shares.Weight(sample);
  }
  return all == 0 ? 0 : not_compared / all;
}

std::vector<NamedLine> Audit::LinesOf(Index location) const {
  const pprof::Profile& profile = inspection.profile;
  std::vector<NamedLine> lines;
  for (const pprof::Line& line : profile.locations[location].lines) {
    // No true chain is longer, and each Line copies a name.
    if (lines.size() > inlining::kMaxInlineDepth) break;
    lines.push_back(
        {profile.strings[profile.functions[line.function].name], line.line});
  }
  return lines;
}

std::vector<Fact> Audit::Facts(const LocationFinding& each) const {
  const Fact own = {"profile", ChainText(LinesOf(each.location))};
  if (!each.other) {
    std::vector<Fact> facts = {own, {"binary", ChainText(each.wanted)}};
    Append(facts, each.files);
    // The chains above are cut, and may look alike.
    if (const size_t at = each.right_lines; each.cause == AuditCause::kWrong &&
                                            own.text.size() > 100 &&
                                            at < each.wanted.size()) {
      const NamedLine got = LinesOf(each.location).at(at);
      facts.push_back({Format("Line {}", at + 1),
                       Format("{}:{}", Excerpt(got.function, 4000), got.line)});
      facts.push_back(
          {"wanted", Format("{}:{}", Excerpt(each.wanted[at].function, 4000),
                            each.wanted[at].line)});
    }
    return facts;
  }
  const std::string other =
      Format("Location {}", inspection.location_ids[*each.other]);
  if (each.cause == AuditCause::kDuplicate) return {own, {"same as", other}};
  return {
      own,
      {"caller", Format("{} ({})", ChainText(LinesOf(*each.other)), other)}};
}

std::string Audit::Text() const {
  constexpr size_t kMaxListed = 20;
  const Tally tally = Count();
  const std::string footer = "\n" + tally.Footer(tally.Counts());
  if (!inspection.faults.empty()) return FaultsText(*this) + footer;
  const pprof::Profile& profile = inspection.profile;
  const Shares shares(profile);
  std::string text = Format("{}: {}, {}, {}\n", Printable(options.path),
                            Counted(profile.samples.size(), "sample"),
                            Counted(profile.locations.size(), "Location"),
                            Counted(profile.functions.size(), "function"));
  if (binary) text += ComparisonText(*binary);
  for (const AuditCauseInfo& words : kAuditCauses) {
    const std::vector<LocationFinding> all = Select(*this, words.cause, shares);
    if (all.empty()) continue;
    const std::string count = Counted(all.size(), words.noun);
    text +=
        Format("\n{}, in {:.1f}% of samples (by {}): {} [{}]\n",
               !Fails(words.cause) ? Paint(Colour::kYellow, "warning: " + count)
               : all[0].known      ? Paint(Colour::kYellow, "known: " + count)
                                   : Paint(Colour::kRed, count),
               100 * shares.OfAny(all), Excerpt(shares.TypeName()),
               words.meaning, words.key);
    for (size_t i = 0; i < std::min(all.size(), kMaxListed); ++i) {
      text += FindingText(*this, all[i], shares);
    }
    if (all.size() > kMaxListed) {
      text += Format("  and {} more, which --json lists\n",
                     WithCommas(all.size() - kMaxListed));
    }
  }
  if (!ignored.empty())
    text += Format("Ignored {}.\n", Counted(ignored.size(), "finding"));
  if (found.empty() && ignored.empty())
    text += Paint(Colour::kGreen, "Nothing found.") + "\n";
  text += report.Remarks();
  if (binary && !binary->by_build_id &&
      !Select(*this, AuditCause::kWrong, shares).empty()) {
    text +=
        "\nWith no build id, wrong Locations may also mean that the binary is "
        "another build.\n";
  }
  if (!repair.empty())
    text += Format("\nTo repair it: {}\n", Printable(repair));
  return text + footer;
}

void Audit::PrintAsJson() const {
  Json json = {{"version", 1},
               {"profile", options.path},
               {"ok", Count().ok()},
               {"faults", Json::array()}};
  for (const pprof::Error& fault : inspection.faults) {
    json["faults"].push_back({{"kind", Name(fault.kind)},
                              {"record", Name(fault.record)},
                              {"index", fault.index},
                              {"message", fault.message}});
  }
  if (!inspection.faults.empty()) {
    json["findings"] = Json::array();
    return PrintJson(json);
  }

  const pprof::Profile& profile = inspection.profile;
  const Shares shares(profile);
  json["samples"] = profile.samples.size();
  json["locations"] = profile.locations.size();
  json["share_by"] = shares.TypeName();
  if (binary) {
    json["binary"] = {{"by_build_id", binary->by_build_id},
                      {"compared", binary->compared}};
    for (const UncheckedWords& words : kUnchecked)
      json["binary"][words.key] = binary->Count(words.reason);
    if (!binary->dwarf_problem.empty())
      json["binary"]["warning"] = binary->dwarf_problem;
  }

  if (!repair.empty()) json["repair"] = repair;
  json["ignored"] = ignored.size();
  json["unexpected_passes"] = report.unexpected_passes;

  std::vector<LocationFinding> chosen;
  const auto findings = [&](const JsonSink& sink) {
    for (const AuditCauseInfo& words : kAuditCauses) {
      chosen = Select(*this, words.cause, shares);
      if (chosen.empty()) continue;
      sink({{"kind", words.key},
            {"severity", !Fails(words.cause) ? "warning"
                         : chosen[0].known   ? "known"
                                             : "failure"},
            {"share", shares.OfAny(chosen)},
            {"locations", nullptr}});
    }
  };
  const auto locations = [&](const JsonSink& sink) {
    for (const LocationFinding& each : chosen) {
      Json item = {{"id", inspection.location_ids[each.location]},
                   {"address",
                    Format("{:#x}", profile.locations[each.location].address)},
                   {"share", shares.Of(each.location)},
                   {"lines", ChainJson(LinesOf(each.location))}};
      if (each.known) item["known"] = true;
      if (!each.files.empty())
        item["files"] = {{"profile", each.files[0].text},
                         {"binary", each.files[1].text}};
      if (each.other) {
        item["other_id"] = inspection.location_ids[*each.other];
      } else {
        item["binary_lines"] = ChainJson(each.wanted);
      }
      sink(item);
    }
  };
  json["findings"] = found.empty() ? Json::array() : Json();
  PrintJson(json, {{"findings", findings}, {"locations", locations}});
}

}  // namespace plumbline::harness
