// The Firefox Profiler's processed format, which samply writes. Each thread has
// its own tables, and each table is an object of columns.
#include "harness/formats/formats.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr int64_t kNewestFirefoxVersion = 57;

// Null and -1 stand for no value, as does a column that is absent.
std::optional<uint32_t> Cell(const std::vector<JsonView>& column, size_t row,
                             size_t bound = UINT32_MAX) {
  if (row >= column.size() || column[row].IsNull() || column[row].Real() < 0)
    return std::nullopt;
  if (column[row].Integer<uint32_t>() >= bound)
    column[row].Fail("there is no such entry");
  return column[row].Integer<uint32_t>();
}

// Its frames become Locations, after those that the profile has.
void AddFrames(const JsonView& thread, const std::vector<JsonView>& strings,
               pprof::Profile& profile) {
  const auto names = thread["funcTable"]["name"].Items();
  const auto files = ItemsOrNone(thread["funcTable"], "fileName");
  const auto resources = ItemsOrNone(thread["funcTable"], "resource");
  const auto libraries = ItemsOrNone(thread["resourceTable"], "lib");
  const auto functions = thread["frameTable"]["func"].Items();
  const auto lines = ItemsOrNone(thread["frameTable"], "line");
  const auto addresses = ItemsOrNone(thread["frameTable"], "address");
  const auto text = [&](const std::vector<JsonView>& column, size_t row) {
    const auto index = Cell(column, row, strings.size());
    return index ? strings[*index].String().substr(0, 1024) : "";
  };
  for (size_t i = 0; i < functions.size(); ++i) {
    const uint32_t function =
        Cell(functions, i, names.size()).value_or(UINT32_MAX);
    const std::string name = text(names, function);
    pprof::Location& location = profile.locations.emplace_back();
    // samply saves addresses, and leaves the names to the viewer.
    if (name.starts_with("0x")) {
      location.mapping =
          Cell(libraries, Cell(resources, function).value_or(UINT32_MAX),
               profile.mappings.size());
      location.address = Cell(addresses, i).value_or(0);
    } else {
      AddLine(profile, location, name, text(files, function),
              Cell(lines, i).value_or(0));
    }
  }
}

}  // namespace

pprof::Profile ConvertFirefox(const JsonView& json, const StackBuilder& stack) {
  const int64_t version =
      NumberOrZero(json["meta"], "preprocessedProfileVersion");
  if (version == 0 || version > kNewestFirefoxVersion)
    stack.Fail(
        Format("it is the Firefox Profiler's, but not in its processed format "
               "up to version {}, which samply writes",
               kNewestFirefoxVersion));
  pprof::Profile profile = {
      .strings = {"", "samples", "count", "thread", "timestamp"},
      .sample_types = {{1, 2}}};
  for (const JsonView& library : ItemsOrNone(json, "libs"))
    profile.mappings.push_back(
        {.file = AddString(profile, TextOrEmpty(library, "path")),
         .build_id = AddString(profile, TextOrEmpty(library, "codeId"))});
  const auto shared = json.Find("shared")
                          ? json["shared"]["stringArray"].Items()
                          : std::vector<JsonView>();
  uint64_t total = 0;
  int64_t number = 0;
  for (const JsonView& thread : json["threads"].Items()) {
    const size_t first = profile.locations.size();
    AddFrames(thread,
              json.Find("shared") ? shared : thread["stringArray"].Items(),
              profile);
    const auto frames = thread["stackTable"]["frame"].Items();
    const auto callers = thread["stackTable"]["prefix"].Items();
    const auto stacks = thread["samples"]["stack"].Items();
    const auto weights = ItemsOrNone(thread["samples"], "weight");
    ++number;
    for (size_t i = 0; i < stacks.size(); ++i) {
      pprof::Sample& sample = profile.samples.emplace_back(pprof::Sample{
          .labels = {{3, 0, number}, {4, 0, static_cast<int64_t>(i)}},
          .values = {i < weights.size() ? weights[i].Integer<int64_t>() : 1}});
      // A caller comes before its callees.
      for (auto at = Cell(stacks, i, frames.size()); at;
           at = Cell(callers, *at, *at)) {
        const auto frame = Cell(frames, *at, profile.locations.size() - first);
        if (frame)
          sample.locations.push_back(static_cast<pprof::Index>(first + *frame));
        stack.RequireAtMost(++total);
      }
    }
  }
  return profile;
}

}  // namespace plumbline::harness
