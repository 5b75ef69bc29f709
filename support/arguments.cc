#include "support/arguments.h"

#include <cctype>
#include <cstdlib>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline {
namespace {

constexpr double kLongestSeconds = 366 * 86400;

// Also takes parts in a row, such as 1h30m.
std::optional<double> ParseDuration(const std::string& text) {
  double total = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t end =
        std::min(text.find_first_not_of("0123456789.", at), text.size());
    const std::string digits = text.substr(at, end - at);
    char* rest = nullptr;
    const double number = std::strtod(digits.c_str(), &rest);
    const char unit = end < text.size() ? text[end] : at == 0 ? 's' : '?';
    const size_t which = std::string_view("smhd").find(unit);
    if (digits.empty() || *rest != '\0' || which == std::string_view::npos) {
      return std::nullopt;
    }
    constexpr int kSeconds[] = {1, 60, 3600, 86400};
    total += number * kSeconds[which];
    at = end + 1;
  }
  if (total <= 0 || total > kLongestSeconds) return std::nullopt;
  return total;
}

}  // namespace

int64_t ParseInteger(const std::string& option, const std::string& text,
                     int64_t least, int64_t most) {
  const auto value = text.starts_with("0x")
                         ? ParseNumber<int64_t>(text.substr(2), 16)
                         : ParseNumber<int64_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(Format("{} {}: expected a whole number from {} to {}",
                          option, Excerpt(text), least, most));
}

double ParseShare(const std::string& option, const std::string& text) {
  char* end = nullptr;
  const double share =
      std::strtod(text.c_str(), &end) / (text.ends_with('%') ? 100 : 1);
  if (end == text.c_str() || (*end != 0 && std::string_view(end) != "%") ||
      !(share >= 0 && share < 1))
    throw InputError(Format(
        "{}: expected a share below 100%, such as 5% or 0.05; found '{}'",
        option, Excerpt(text)));
  return share;
}

void Arguments::Flag(const std::string& name, bool& value,
                     const std::string& help) {
  Add({name, "", help, [&](const std::string&) { value = true; }});
}

Argument& Arguments::Text(const std::string& name,
                          const std::string& value_name, std::string& value,
                          const std::string& help) {
  return Add(
      {name, value_name, help, [&](const std::string& text) { value = text; }});
}

Argument& Arguments::List(const std::string& name,
                          const std::string& value_name,
                          std::vector<std::string>& values,
                          const std::string& help) {
  return Add({name, value_name, help,
              [&](const std::string& text) { values.push_back(text); }, true});
}

Argument& Arguments::Number(const std::string& name,
                            std::optional<int64_t>& value, int64_t least,
                            int64_t most, const std::string& help) {
  const auto take = [=, &value](const std::string& text) {
    value = ParseInteger(name, text, least, most);
  };
  return Add({name, "N", help, take});
}

Argument& Arguments::Duration(const std::string& name, double& seconds,
                              const std::string& help) {
  const auto take = [=, &seconds](const std::string& text) {
    const std::optional<double> parsed = ParseDuration(text);
    if (!parsed) {
      throw InputError(
          Format("{} {}: expected a time such as 60, 90s, 20m or "
                 "8h, above zero and up to a year",
                 name, Excerpt(text)));
    }
    seconds = *parsed;
  };
  return Add({name, "TIME", help, take});
}

Argument& Arguments::Size(const std::string& name, uint64_t& bytes,
                          int most_gibibytes, const std::string& help) {
  const auto take = [=, &bytes](const std::string& text) {
    char* end = nullptr;
    double size = std::strtod(text.c_str(), &end);
    std::string unit(Trim(end));
    for (char& c : unit) c = static_cast<char>(std::tolower(c & 0x7f));
    const size_t power =
        std::string_view("kmg").find(unit.empty() ? 'b' : unit[0]);
    if (power != std::string_view::npos) {
      size *= static_cast<double>(uint64_t{1024} << (10 * power));
      unit.erase(0, unit.starts_with(unit.substr(0, 1) + "i") ? 2 : 1);
    }
    const bool in_range = size >= 1 && size <= most_gibibytes * 0x1p30;
    if (!in_range || !(unit.empty() || unit == "b")) {
      throw InputError(
          Format("{} {}: expected a size up to {}G, such as 65536, 500M or 2G",
                 name, Excerpt(text), most_gibibytes));
    }
    bytes = static_cast<uint64_t>(size);
  };
  return Add({name, "SIZE", help, take});
}

}  // namespace plumbline
