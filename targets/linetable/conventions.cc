#include "targets/linetable/conventions.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

int ParseKnownVersion(std::string_view text, std::string_view list) {
  const std::optional<int> version = ParsePythonVersion(text);
  if (!version) {
    throw InputError(
        Format("--versions {}: expected a list such as 2.7,3.8-3.12 or 3.11+",
               Excerpt(list)));
  }
  RequireKnownPython(*version);
  return *version;
}

std::set<int> ParseVersions(std::string_view text) {
  std::set<int> versions;
  for (const std::string_view item : Split(text, ", ")) {
    const size_t dash = item.find('-');
    const int first = ParseKnownVersion(item.substr(0, dash), text);
    int last = item.ends_with('+') ? kPythons.back() : first;
    if (dash != std::string_view::npos) {
      last = ParseKnownVersion(item.substr(dash + 1), text);
    }
    if (first <= last) versions.insert({first, last});
    for (const int python : kPythons) {
      if (python > first && python < last) versions.insert(python);
    }
  }
  if (versions.empty()) {
    throw InputError(Format("--versions {}: it names none", Excerpt(text)));
  }
  return versions;
}

}  // namespace

void DeclareConventions(Arguments& arguments, Conventions& conventions) {
  arguments.Add({"--versions", "LIST",
                 "The versions that it must support: 2.7,3.8-3.10 or 3.11+",
                 [&](const std::string& text) {
                   conventions.versions = ParseVersions(text);
                 }});
  arguments.Flag(
      "--strict", conventions.strict,
      "Fail, not warn, on a line at or past the damage in a malformed table");
  arguments.Flag("--previous-line", conventions.previous_line,
                 "Accept the previous line for an instruction that has none");
  arguments.Flag("--columns-from-1", conventions.columns_from_one,
                 "Columns count from 1, not 0");
  arguments.Flag("--waive-negative-offsets", conventions.waive_negative_offsets,
                 "Do not ask about negative offsets");
  arguments.Flag("--waive-past-end", conventions.waive_past_end,
                 "Do not ask about offsets that the table does not reach");
  arguments.Flag(
      "--waive-negative-lines", conventions.waive_negative_lines,
      "Do not ask about lines below 0, which only rewritten code has");
  arguments.Add({"--sampling", "",
                 "Waive the three above: a sampling profiler asks only about "
                 "running code",
                 [&](const std::string&) {
                   conventions.waive_negative_offsets =
                       conventions.waive_past_end =
                           conventions.waive_negative_lines = true;
                 }});
  arguments.Add({"--max-table-size", "N",
                 "Do not ask about tables of more bytes than this",
                 [&](const std::string& text) {
                   conventions.max_table_size =
                       ParseInteger("--max-table-size", text, 0, INT64_MAX);
                 }});
}

Conventions ParseConventions(std::string_view options) {
  constexpr std::string_view kBetween = " =\t\n";
  Conventions conventions;
  Arguments arguments;
  DeclareConventions(arguments, conventions);
  arguments.Flag("--nul-terminated", conventions.nul_terminated, "");
  for (std::string_view name; !(name = TakeWord(options, kBetween)).empty();) {
    const auto& all = arguments.all();
    const auto known =
        std::find_if(all.begin(), all.end(),
                     [&](const Argument& each) { return each.name == name; });
    if (known == all.end()) {
      throw InputError(
          Format("'{}' is not a convention; see `plumbline conform --help`",
                 Excerpt(name)));
    }
    known->take(std::string(
        known->value_name.empty() ? "" : TakeWord(options, kBetween)));
  }
  return conventions;
}

}  // namespace plumbline::targets::linetable
