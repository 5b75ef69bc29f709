#include "harness/report/known_failures.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/read_text.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

constexpr size_t kMaxKnownFailuresSize = size_t{1} << 20;

bool MarkKnown(const KnownFailure& known, Report& report) {
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      if (group.id != known.id || cell.python != known.python) continue;
      cell.known = cell.count <= known.most;
      if (!cell.known) {
        report.notes.push_back(Format(
            "{} {} now has {}, where {} are known.", cell.python, group.id,
            Counted(cell.count, "failure"), WithCommas(known.most)));
      }
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<KnownFailure> ReadKnownFailures(const std::string& path) {
  std::string text = DecodeText(ReadFile(path, kMaxKnownFailuresSize));
  if (text.find('\n') == std::string::npos)
    std::replace(text.begin(), text.end(), '\r', '\n');
  std::vector<KnownFailure> known;
  size_t number = 0;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    const auto words = Split(line.substr(0, line.find('#')), " \t");
    if (words.empty()) continue;
    const auto fail = [&](std::string_view problem) {
      return InputError(
          Format("{}, line {}: {}", Printable(path), number, problem));
    };
    if (words.size() == 2 && words[0] == "version") {
      if (words[1] == "1") continue;
      throw fail(
          Format("format version {} is unknown; this Plumbline reads version 1",
                 Excerpt(words[1])));
    }
    const auto python = ParsePythonVersion(words[0]);
    const auto most =
        words.size() == 3 ? ParseNumber<uint64_t>(words[2]) : UINT64_MAX;
    if (words.size() < 2 || words.size() > 3 || !python || !most) {
      throw fail(
          Format("expected a version and a group, such as '3.12 wrong_line'; "
                 "found '{}'",
                 Excerpt(line)));
    }
    known.push_back({PythonName(*python) + (words[0].ends_with('t') ? "t" : ""),
                     std::string(words[1]), *most});
  }
  return known;
}

void ApplyKnownFailures(const std::vector<KnownFailure>& known,
                        Report& report) {
  size_t not_run = 0;
  for (const KnownFailure& entry : known) {
    if (MarkKnown(entry, report)) continue;
    const bool ran = std::any_of(
        report.rows.begin(), report.rows.end(), [&](const VersionRow& row) {
          return row.python == entry.python && row.checked > 0;
        });
    if (ran) {
      report.unexpected_passes.push_back(entry.python + " " + entry.id);
    } else {
      ++not_run;
    }
  }
  if (not_run > 0) {
    report.notes.push_back("Skipped, as their versions did not run: " +
                           Counted(not_run, "known failure"));
  }
}

std::string ListFailures(const Report& report) {
  std::string text = Format(
      "# Known failures, for plumbline {} --known-failures.\nversion 1\n",
      report.command);
  for (const FailureGroup& group : report.groups) {
    if (group.warning) continue;
    text += Format("\n# {}\n", Printable(group.summary));
    for (const FailureGroup::Cell& cell : group.cells) {
      text += Format("{} {}{}\n", cell.python, group.id,
                     group.catch_all ? Format(" {}", cell.count) : "");
    }
  }
  return text;
}

}  // namespace plumbline::harness
