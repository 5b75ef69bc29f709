// The samples of profile.proto, which the library has parsed.
#include <map>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadPprof(const pprof::Profile& profile, const AddressLookup& lookup,
               StackBuilder& stack) {
  std::optional<size_t> column;
  for (size_t i = 0; i < profile.sample_types.size(); ++i) {
    const pprof::ValueType& type = profile.sample_types[i];
    if (profile.strings[type.type] == "samples" ||
        (!column && profile.strings[type.unit] == "count"))
      column = i;
  }
  std::map<std::pair<pprof::Index, bool>, std::vector<SourceFrame>> looked_up;
  for (const pprof::Sample& sample : profile.samples) {
    for (const pprof::Index index : sample.locations) {
      const pprof::Location& location = profile.locations[index];
      for (const pprof::Line& line : location.lines)
        stack.Push({profile.strings[profile.functions[line.function].name],
                    line.line});
      if (!location.lines.empty()) continue;
      const bool is_caller = !stack.frames.empty();
      const auto [entry, is_new] = looked_up.try_emplace({index, is_caller});
      if (is_new && lookup)
        entry->second = lookup(profile, location, is_caller);
      for (const SourceFrame& frame : entry->second)
        stack.Push({frame.name, frame.line});
      if (entry->second.empty()) stack.Push({});
    }
    stack.EmitLeafFirst(column ? static_cast<double>(sample.values[*column])
                               : 1);
  }
}

}  // namespace plumbline::harness
