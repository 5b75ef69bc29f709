#include "decoders/pprof/finish.h"

#include <map>
#include <utility>

#include "decoders/pprof/references.h"
#include "decoders/pprof/string_pool.h"

namespace plumbline::pprof {
namespace {

void PoolStrings(Profile& profile) {
  StringPool pool;
  pool.BeginInput(profile.strings);
  kForEachString(profile, [&](StringIndex& each) { each = pool.Import(each); });
  profile.strings.resize(pool.size());
  for (StringIndex i = 0; i < pool.size(); ++i) profile.strings[i] = pool[i];
}

}  // namespace

void Pool(Profile& profile) {
  PoolStrings(profile);  // So that equal Functions have equal fields.
  const std::vector<Function> all = std::exchange(profile.functions, {});
  std::map<Function, Index> positions;
  kForEachFunction(profile, [&](Index& each) {
    const auto [entry, is_new] =
        positions.try_emplace(all[each], positions.size());
    if (is_new) profile.functions.push_back(all[each]);
    each = entry->second;
  });
  PoolStrings(profile);
}

void SetFlags(Profile& profile, const std::vector<bool>& chosen) {
  struct Seen {
    bool bare, function, file, line, parent;
  };
  std::vector<Seen> seen(profile.mappings.size());
  for (const Location& location : profile.locations) {
    if (!location.mapping) continue;
    Seen& here = seen[*location.mapping];
    here.bare |= location.lines.empty();
    here.parent |= location.lines.size() > 1;
    for (const Line& line : location.lines) {
      here.function = true;
      here.file |=
          !profile.strings[profile.functions[line.function].file].empty();
      here.line |= line.line != 0;
    }
  }
  for (size_t i = 0; i < seen.size(); ++i) {
    if (!chosen[i]) continue;
    // Any one flag stops pprof from looking up the addresses that are bare.
    const bool whole = seen[i].function && !seen[i].bare;
    Mapping& mapping = profile.mappings[i];
    mapping.has_functions = whole;
    mapping.has_filenames = whole && seen[i].file;
    mapping.has_line_numbers = whole && seen[i].line;
    // A symbol table has no lines, and knows nothing of inlining.
    mapping.has_inline_frames = whole && (seen[i].line || seen[i].parent);
  }
}

}  // namespace plumbline::pprof
