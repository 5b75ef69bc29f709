#include <array>
#include <charconv>
#include <initializer_list>

#include "oracles/pprof/model.h"

namespace plumbline::oracle::pprof {
namespace {

using std::to_string;

std::string Words(std::initializer_list<std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) {
    if (!text.empty()) text += ' ';
    text += word;
  }
  return text;
}

std::string Hex(uint64_t number) {
  std::array<char, 16> digits{};
  return {digits.begin(),
          std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

// Any bytes, as printable ASCII.
std::string Quote(std::string_view bytes) {
  std::string text = "'";
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '\'' && c != '%') {
      text += c;
    } else {
      text += '%' + Hex(0x100 + static_cast<uint8_t>(c)).substr(1);
    }
  }
  return text + "'";
}

std::string Show(const ValueType& type) {
  return Words({Quote(type.type), Quote(type.unit)});
}

std::string Show(const Function& function) {
  return Words({Quote(function.name), Quote(function.system_name),
                Quote(function.file), to_string(function.start_line)});
}

std::string Show(const Mapping& mapping) {
  return Words({"from", Hex(mapping.start), "to", Hex(mapping.limit), "offset",
                Hex(mapping.offset), "file", Quote(mapping.file), "build",
                Quote(mapping.build_id), "flags", Hex(mapping.flags)});
}

std::string Show(const Location& location) {
  std::string text = Words(
      {"at", Hex(location.address), "in mapping", to_string(location.mapping)});
  if (location.is_folded) text += " folded";
  for (const Line& line : location.lines) {
    text += Words({";", Show(line.function), "line", to_string(line.line),
                   "column", to_string(line.column)});
  }
  return text;
}

std::string Show(const Sample& sample) {
  std::string text = "stack";
  for (const size_t each : sample.locations) text += ' ' + to_string(each + 1);
  text += "; values";
  for (const int64_t value : sample.values) text += ' ' + to_string(value);
  for (const Label& label : sample.labels) {
    text += Words({"; label", Quote(label.key), Quote(label.text),
                   to_string(label.number), Quote(label.unit)});
  }
  return text;
}

std::string Show(const std::string& comment) { return Quote(comment); }

template <typename T>
void ShowAll(std::string_view name, const std::vector<T>& records,
             std::vector<std::string>& lines) {
  for (size_t i = 0; i < records.size(); ++i) {
    lines.push_back(Words({name, to_string(i + 1) + ':', Show(records[i])}));
  }
}

}  // namespace

std::vector<std::string> Render(const Profile& profile) {
  std::vector<std::string> lines = {
      Words({"period", to_string(profile.period), Show(profile.period_type),
             "time", to_string(profile.time_nanos), "duration",
             to_string(profile.duration_nanos)}),
      Words({"drop", Quote(profile.drop_frames), "keep",
             Quote(profile.keep_frames), "default",
             Quote(profile.default_sample_type), "doc",
             Quote(profile.doc_url)})};
  ShowAll("comment", profile.comments, lines);
  ShowAll("type", profile.sample_types, lines);
  ShowAll("mapping", profile.mappings, lines);
  ShowAll("function", profile.functions, lines);
  ShowAll("location", profile.locations, lines);
  ShowAll("sample", profile.samples, lines);
  return lines;
}

std::string Render(const Fault& fault) {
  return Words({fault.kind, "in", fault.record, to_string(fault.index)});
}

}  // namespace plumbline::oracle::pprof
