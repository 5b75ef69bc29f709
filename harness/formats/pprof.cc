// The samples of profile.proto, which the library has parsed.
#include <cmath>
#include <numeric>

#include "harness/formats/formats.h"

namespace plumbline::harness {
namespace {

// A count is best, since it also says how many samples there were.
size_t ColumnOf(const pprof::Profile& profile) {
  const auto rank = [&](const pprof::ValueType& type) {
    return std::pair(profile.strings[type.type] == "samples",
                     profile.strings[type.unit] == "count");
  };
  return std::ranges::max_element(profile.sample_types, {}, rank) -
         profile.sample_types.begin();
}

// Of bytes or nanoseconds. Go lists the bytes allocated before those in use.
std::optional<size_t> AmountColumn(const pprof::Profile& profile,
                                   std::string_view unit) {
  for (size_t i = 0; i < profile.sample_types.size(); ++i) {
    if (profile.strings[profile.sample_types[i].unit] == unit) return i;
  }
  return std::nullopt;
}

// The value of one sample, if the values show it. A stated period may be wrong.
std::optional<int64_t> StepOf(const pprof::Profile& profile, size_t column) {
  if (profile.strings[profile.sample_types[column].unit] == "count") return 1;
  int64_t step = 0;
  int64_t least = INT64_MAX;
  for (const pprof::Sample& sample : profile.samples) {
    if (sample.values[column] <= 0) continue;
    step = std::gcd(step, sample.values[column]);
    least = std::min(least, sample.values[column]);
  }
  if (step == least || (step > 1 && step == profile.period)) return step;
  return std::nullopt;
}

}  // namespace

void ReadPprof(pprof::Profile profile, const AddressLookup& lookup,
               StackBuilder& stack) {
  if (profile.sample_types.empty()) return;
  if (lookup) lookup(profile);
  const size_t column = ColumnOf(profile);
  const std::optional<int64_t> step = StepOf(profile, column);
  const bool of_allocations =
      std::ranges::any_of(profile.sample_types, [&](const auto& type) {
        return profile.strings[type.unit] == "bytes" ||
               profile.strings[type.type].starts_with("alloc");
      });
  const auto amounts =
      AmountColumn(profile, of_allocations ? "bytes" : "nanoseconds");
  for (const pprof::Sample& sample : profile.samples) {
    for (const pprof::Index index : sample.locations) {
      const pprof::Location& location = profile.locations[index];
      for (const pprof::Line& line : location.lines) {
        const pprof::Function& function = profile.functions[line.function];
        stack.Push({profile.strings[function.name != 0 ? function.name
                                                       : function.system_name],
                    line.line, profile.strings[function.file],
                    &line != &location.lines.back()});
      }
      if (!location.lines.empty()) continue;
      const pprof::StringIndex binary =
          location.mapping ? profile.mappings[*location.mapping].file : 0;
      stack.Push(
          {.address = location.address, .binary = profile.strings[binary]});
    }
    const auto value = static_cast<double>(sample.values[column]);
    PrintedSample printed = {
        .weight = value,
        .count = step ? value / static_cast<double>(*step) : 1,
        .of_allocations = of_allocations};
    if (amounts)
      printed.amount = static_cast<double>(sample.values[*amounts]) *
                       (of_allocations ? 1 : 1e-9);
    // A sampled heap's counts are scaled up, as its bytes are.
    if (amounts && of_allocations && profile.period > 1)
      printed.count = std::min(printed.count,
                               std::ceil(std::abs(*printed.amount) /
                                         static_cast<double>(profile.period)));
    std::string thread;
    for (const pprof::Label& label : sample.labels) {
      const std::string& key = profile.strings[label.key];
      if (key.starts_with("thread") || key == "tid")
        printed.thread = thread +=
            profile.strings[label.text] + std::to_string(label.number);
      if (key == "timestamp") printed.time = static_cast<double>(label.number);
    }
    if (thread.empty()) printed.time.reset();
    stack.EmitLeafFirst(printed);
  }
}

}  // namespace plumbline::harness
