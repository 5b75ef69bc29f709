// What `compress --json` prints.
#include <map>

#include "harness/tools/compress/compress.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::harness {
namespace {

Json LabelsJson(const pprof::Profile& profile, const pprof::Sample& sample) {
  std::map<std::string, Json> by_key;
  for (const pprof::Label& label : sample.labels) {
    Json value = label.number;
    if (label.text != 0) value = profile.strings[label.text];
    if (label.unit != 0)
      value = {{"number", label.number}, {"unit", profile.strings[label.unit]}};
    by_key[profile.strings[label.key]].push_back(std::move(value));
  }
  Json labels = Json::object();
  for (const auto& [key, values] : by_key) {
    labels.get_ref<Json::object_t&>().emplace_back(
        key, values.size() == 1 ? values[0] : values);
  }
  return labels;
}

}  // namespace

void PrintAsJson(const pprof::Profile& profile) {
  const auto locations = [&](const JsonSink& sink) {
    for (const pprof::Location& location : profile.locations) {
      Json lines = Json::array();
      for (const pprof::Line& line : location.lines) {
        const pprof::Function& function = profile.functions[line.function];
        lines.push_back({{"function", profile.strings[function.name]},
                         {"file", profile.strings[function.file]},
                         {"line", line.line}});
      }
      sink({{"address", Format("{:#x}", location.address)},
            {"lines", std::move(lines)}});
    }
  };
  const auto samples = [&](const JsonSink& sink) {
    for (const pprof::Sample& sample : profile.samples) {
      Json item = {{"locations", sample.locations},
                   {"count", sample.values.at(0)}};
      if (sample.values.size() > 1) item["values"] = sample.values;
      if (!sample.labels.empty()) item["labels"] = LabelsJson(profile, sample);
      sink(item);
    }
  };
  PrintJson({{"locations", nullptr}, {"samples", nullptr}},
            {{"locations", locations}, {"samples", samples}});
}

}  // namespace plumbline::harness
