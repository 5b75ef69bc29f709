#include "harness/report/known_failures.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr uint64_t kKnownFailuresVersion = 3;
constexpr size_t kPinsPerLine = 6;
constexpr double kStandardErrors = 4;
// Two runs also differ in more than chance, as in when a JIT compiles.
constexpr double kLeastGrowth = 0.05;

double Ratio(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// By more than `least`, and by more than the luck of sampling explains.
bool Exceeds(Fraction a, Fraction b, double least) {
  if (a.whole == 0 || b.whole == 0) return false;
  const double both = Ratio(a.part + b.part, a.whole + b.whole);
  const double error =
      std::sqrt(both * (1 - both) * (Ratio(1, a.whole) + Ratio(1, b.whole)));
  return Ratio(a.part, a.whole) - Ratio(b.part, b.whole) >
         std::max(least, kStandardErrors * error);
}

bool HasGrown(const Failure& failure, const KnownFailure& entry) {
  return failure.share && entry.share
             ? Exceeds(*failure.share, *entry.share, kLeastGrowth)
             : failure.count.value_or(0) > entry.count.value_or(UINT64_MAX);
}

bool Covers(const KnownFailure& entry, const std::string& variant) {
  return entry.variant == variant || entry.variant == kAnyVariant ||
         variant == kAnyVariant;
}

bool NamesABug(const KnownFailure& entry, const Findings& findings) {
  return entry.pins.empty() && !entry.count && !entry.beyond &&
         findings.planted_bugs.contains(entry.cause);
}

// What follows the variant and the cause. False if it is none of the forms.
bool ReadDetail(std::string_view word, KnownFailure& entry) {
  const size_t equals = word.find('=');
  const std::string_view value = word.substr(equals + 1);
  if (word == "beyond" || word == "fixed=0") return entry.beyond = true;
  if (const size_t slash = word.find('/'); slash != std::string_view::npos) {
    const auto part = ParseNumber<uint64_t>(word.substr(0, slash));
    const auto whole = ParseNumber<uint64_t>(word.substr(slash + 1));
    entry.share = {part.value_or(0), whole.value_or(0)};
    return part > 0U && part <= whole;
  }
  if (equals == std::string_view::npos || word.starts_with("fixed="))
    return (entry.count = ParseNumber<uint64_t>(value)).has_value();
  entry.pins.emplace(word.substr(0, equals), value == "*" ? "" : value);
  return equals > 0 && !value.empty() && FromHex(word.substr(0, equals)) &&
         (value == "*" || FromHex(value));
}

// The comment goes on its first line.
std::string TextOf(const KnownFailure& entry, std::string_view comment) {
  const std::string head = entry.variant + " " + entry.cause;
  std::vector<std::string> lines;
  size_t count = 0;
  for (const auto& [question, reply] : entry.pins) {
    if (count++ % kPinsPerLine == 0) lines.push_back(head);
    lines.back() += Format(" {}={}", question, reply.empty() ? "*" : reply);
  }
  if (lines.empty())
    lines = {head + (entry.beyond  ? " beyond"
                     : entry.share ? Format(" {}/{}", entry.share->part,
                                            entry.share->whole)
                     : entry.count ? Format(" {}", *entry.count)
                                   : "")};
  if (!comment.empty()) lines[0] += Format("  {}", comment);
  return Join(lines, "\n") + "\n";
}

}  // namespace

Findings FindingsOf(const Report& report) {
  Findings findings;
  for (const FailureGroup& group : report.groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (group.warning) continue;
      Failure& failure =
          findings.failures.emplace_back(Failure{cell.variant, group.id});
      if (group.catch_all) failure.count = cell.count;
      if (report.samples_with) failure.share = report.samples_with(group.id);
    }
  }
  std::set<std::string> ran;
  for (const VersionRow& row : report.rows) {
    if (row.state == VersionRow::kRan && report.Answered(row) > 0)
      ran.insert(row.variant);
  }
  findings.sought = [ran, samples_with = report.samples_with,
                     looked_for =
                         report.looked_for](const KnownFailure& entry) {
    if (looked_for && !looked_for(entry.cause)) return false;
    if (entry.beyond || !ran.contains(entry.variant)) return false;
    if (!samples_with) return true;
    const Fraction now = samples_with(entry.cause);
    return entry.share ? Exceeds(*entry.share, now, 0) : now.whole > 0;
  };
  return findings;
}

KnownFailures::KnownFailures(std::string_view text, const std::string& source,
                             const VariantNamer& name_of,
                             const char* expected) {
  size_t number = 0;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    const auto fail = [&](std::string_view problem) {
      return InputError(
          Format("{}, line {}: {}", Printable(source), number, problem));
    };
    const auto words = Split(line.substr(0, line.find('#')), " \t");
    const auto value =
        words.size() == 2 ? ParseNumber<uint64_t>(words[1]) : std::nullopt;
    // These are written afresh. Version 2 also counted a variant's answers.
    if (words.size() == 2 && words[0] == "version") {
      if (value >= 1U && value <= kKnownFailuresVersion) continue;
      throw fail(
          Format("format version {} is unknown; this Plumbline reads 1 to {}",
                 Excerpt(words[1]), kKnownFailuresVersion));
    }
    if (value && words[0] == "seed") seed = value;
    if ((value && words[0] == "seed") ||
        (words.size() == 3 && words[1] == "answers"))
      continue;
    lines_.push_back({std::string(line)});
    if (words.empty()) continue;
    KnownFailure entry = {
        words[0] == kAnyVariant ? kAnyVariant : name_of(words[0]),
        words.size() > 1 ? std::string(words[1]) : ""};
    if (constexpr std::string_view kOfFuzz = "fuzz.";
        entry.cause.starts_with(kOfFuzz))
      entry = {entry.variant, entry.cause.substr(kOfFuzz.size()), {}, {}, true};
    bool sound = !entry.cause.empty();
    for (size_t i = 2; i < words.size(); ++i)
      sound &= ReadDetail(words[i], entry) &&
               (words.size() == 3 || !entry.pins.empty());
    // One file may serve `fuzz` too, whose rows are other ones.
    if (entry.variant.empty() && entry.beyond) entry.variant = words[0];
    if (!sound || entry.variant.empty())
      throw fail(Format("expected {}; found '{}'", expected, Excerpt(line)));
    for (const auto& pin : entry.pins)
      lines_of_question_.emplace(pin.first, lines_.size() - 1);
    lines_.back().entry = std::move(entry);
  }
}

std::vector<KnownFailure> KnownFailures::Entries() const {
  std::vector<KnownFailure> entries;
  for (const Line& line : lines_) {
    if (line.entry) entries.push_back(*line.entry);
  }
  return entries;
}

bool KnownFailures::Lists(const std::string& variant,
                          const std::string& cause) const {
  return std::ranges::any_of(lines_, [&](const Line& line) {
    return line.entry && line.entry->cause == cause &&
           Covers(*line.entry, variant);
  });
}

Fate KnownFailures::FateOf(const Failure& failure, const Findings& findings,
                           Used& used) const {
  const auto has_its_cause = [&](const KnownFailure& entry) {
    return entry.cause == failure.cause || entry.cause == failure.symptom;
  };
  const auto [first, last] = lines_of_question_.equal_range(failure.question);
  for (auto each = first; each != last; ++each) {
    const KnownFailure& entry = *lines_[each->second].entry;
    if ((!failure.reply.empty() &&
         entry.pins.contains({failure.question, failure.reply})) ||
        (has_its_cause(entry) && entry.pins.contains({failure.question, ""})))
      return Fate::kKnown;
  }
  const bool in_suite = !failure.question.empty();
  Fate fate = first == last ? Fate::kNewQuestion : Fate::kNewReply;
  std::map<std::string, const KnownFailure*> bugs;
  for (const Line& line : lines_) {
    if (!line.entry ||
        (in_suite && (line.entry->beyond || !line.entry->pins.empty())))
      continue;
    const KnownFailure& entry = *line.entry;
    if (!Covers(entry, failure.variant)) continue;
    if (NamesABug(entry, findings)) {
      bugs[entry.cause] = &entry;
      if (in_suite) continue;
    }
    if (!has_its_cause(entry)) continue;
    // Beyond a suite, a line for that suite is not shown to hold.
    if (entry.beyond || !failure.beyond) used.insert(&entry);
    if (in_suite) {
      fate = Fate::kUndecided;
    } else if (!HasGrown(failure, entry)) {
      fate = Fate::kListed;
    }
  }
  std::set<std::string> names;
  for (const auto& [name, entry] : bugs) names.insert(name);
  const auto bug = bugs.find(
      failure.culprit && !names.empty() ? failure.culprit(names) : "");
  if (bug == bugs.end()) return fate;
  if (in_suite) used.insert(bug->second);
  return in_suite ? Fate::kKnown : Fate::kListed;
}

std::vector<Fate> KnownFailures::Match(const Findings& findings,
                                       Report& report) const {
  Used used;
  std::vector<Fate> fates;
  std::set<std::string> failing;
  for (const Failure& failure : findings.failures) {
    fates.push_back(FateOf(failure, findings, used));
    failing.insert(failure.question);
  }
  std::set<std::string> gone;
  size_t unchecked = 0;
  for (const Line& line : lines_) {
    if (!line.entry || used.contains(&*line.entry)) continue;
    const KnownFailure& entry = *line.entry;
    const std::string name = entry.variant + " " + entry.cause;
    if (entry.pins.empty() && findings.sought(entry)) gone.insert(name);
    if (entry.pins.empty() && !gone.contains(name)) ++unchecked;
    for (const auto& [question, reply] : entry.pins) {
      if (findings.asked.contains(question) && !failing.contains(question))
        gone.insert(name);
      // With no suite, a pin is no business of this run's.
      if (!findings.asked.empty() && !findings.asked.contains(question))
        ++unchecked;
    }
  }
  Append(report.unexpected_passes, gone);
  if (unchecked > 0) {
    report.notes.push_back("Skipped, as this run could not check them: " +
                           Counted(unchecked, "known failure"));
  }
  if (IsAmong(Fate::kUndecided, fates)) {
    report.undecided = true;
    report.notes.emplace_back(
        "A known failure has only a count or a symptom, which cannot tell old "
        "wrong answers from new.");
  }
  if (report.undecided || !gone.empty())
    report.notes.push_back("To write the file again: " + rewrite);
  return fates;
}

void KnownFailures::MarkKnown(const Findings& findings, Report& report) const {
  const std::vector<Fate> fates = Match(findings, report);
  auto fate = fates.begin();
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      if (group.warning) continue;
      if (*fate++ == Fate::kListed) {
        cell.known = cell.count;
      } else if (Lists(cell.variant, group.id)) {
        report.notes.push_back(
            Format("{} {} now has {}, which is more than are known.",
                   cell.variant, group.id, Counted(cell.count, "failure")));
      }
    }
  }
}

std::string KnownFailures::Rewritten(const Findings& findings) const {
  // A line that names a planted bug stays, and what it accepts is not pinned.
  KnownFailures named;
  for (const Line& line : lines_) {
    if (line.entry && NamesABug(*line.entry, findings))
      named.lines_.push_back(line);
  }
  Used used;
  std::map<std::pair<std::string, std::string>, KnownFailure> fresh;
  for (const Failure& failure : findings.failures) {
    const Fate fate = named.FateOf(failure, findings, used);
    if (fate == Fate::kKnown || fate == Fate::kListed) continue;
    const KnownFailure first = {failure.variant, failure.cause,  {},
                                failure.count,   failure.beyond, failure.share};
    KnownFailure& entry =
        fresh.try_emplace({first.variant, first.cause}, first).first->second;
    if (!failure.question.empty())
      entry.pins.emplace(failure.question, failure.reply);
  }
  std::string text = Format("version {}\n", kKnownFailuresVersion);
  if (seed) text += Format("seed {}\n", *seed);
  for (const auto& [line, entry] : lines_) {
    const std::string_view comment =
        std::string_view(line).substr(std::min(line.find('#'), line.size()));
    if (!entry || std::ranges::any_of(used, [&old = entry](auto* each) {
          return *each == old;
        })) {
      text += line + "\n";
      continue;
    }
    const auto now = fresh.find({entry->variant, entry->cause});
    KnownFailure kept = *entry;
    std::erase_if(kept.pins, [&](const auto& pin) {
      return findings.asked.contains(pin.first) &&
             (now == fresh.end() || now->second.pins.erase(pin) == 0);
    });
    const bool has_new_share = now != fresh.end() && now->second.share;
    if (entry->pins.empty() ? !findings.sought(kept) && !has_new_share
                            : kept == entry) {
      text += line + "\n";
    } else if (!kept.pins.empty()) {
      text += TextOf(kept, comment);
    } else if (now != fresh.end()) {
      text += TextOf(fresh.extract(now).mapped(), comment);
      continue;
    } else if (!comment.empty()) {
      text += Format("{}\n", comment);
    }
    if (now != fresh.end() && now->second.pins.empty()) fresh.erase(now);
  }
  for (const auto& [key, entry] : fresh) text += TextOf(entry, "");
  return text;
}

}  // namespace plumbline::harness
