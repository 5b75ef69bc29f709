#include "targets/linetable/conventions.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

constexpr ConventionFlag kFlags[] = {
    {"--strict", &Conventions::strict,
     "Fail, not warn, on a line at or past the damage in a malformed table"},
    {"--previous-line", &Conventions::previous_line,
     "Accept the previous line for an instruction that has none"},
    {"--columns-from-1", &Conventions::columns_from_one,
     "Columns count from 1, not 0"},
    {"--waive-negative-offsets", &Conventions::waive_negative_offsets,
     "Do not ask about negative offsets"},
    {"--waive-past-end", &Conventions::waive_past_end,
     "Do not ask about offsets that the table does not reach"},
    {"--waive-negative-lines", &Conventions::waive_negative_lines,
     "Do not ask about lines below 0, which only rewritten code has"},
};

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

}  // namespace

bool Conventions::Covers(int python) const {
  return versions.empty() ||
         std::find(versions.begin(), versions.end(), python) != versions.end();
}

std::span<const ConventionFlag> ConventionFlags() { return kFlags; }

std::vector<int> ParseVersions(std::string_view text) {
  std::vector<int> versions;
  for (const std::string_view item : Split(text, ", ")) {
    const size_t dash = item.find('-');
    const int first = ParseKnownVersion(item.substr(0, dash), text);
    int last = item.ends_with('+') ? kPythons.back() : first;
    if (dash != std::string_view::npos) {
      last = ParseKnownVersion(item.substr(dash + 1), text);
    }
    if (first <= last) versions.insert(versions.end(), {first, last});
    for (const int python : kPythons) {
      if (python > first && python < last) versions.push_back(python);
    }
  }
  if (versions.empty()) {
    throw InputError(Format("--versions {}: it names none", Excerpt(text)));
  }
  std::sort(versions.begin(), versions.end());
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

Conventions ParseConventions(std::string_view options) {
  Conventions conventions;
  const std::vector<std::string_view> words = Split(options, " =\t\n");
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view name = words[i];
    const auto value = [&] { return ++i < words.size() ? words[i] : ""; };
    const auto* flag = std::find_if(
        std::begin(kFlags), std::end(kFlags),
        [&](const ConventionFlag& known) { return name == known.name; });
    if (flag != std::end(kFlags)) {
      conventions.*flag->member = true;
    } else if (name == "--nul-terminated") {
      conventions.nul_terminated = true;
    } else if (name == "--versions") {
      conventions.versions = ParseVersions(value());
    } else if (name == "--max-table-size") {
      const std::optional<size_t> size = ParseNumber<size_t>(value());
      if (!size) throw InputError("--max-table-size needs a number of bytes");
      conventions.max_table_size = *size;
    } else {
      throw InputError(
          Format("'{}' is not a convention; see `plumbline conform "
                 "--help`",
                 Excerpt(name)));
    }
  }
  return conventions;
}

}  // namespace plumbline::targets::linetable
