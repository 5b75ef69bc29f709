// stackprof's JSON. `raw` has each stack's depth, frames and count in turn, and
// from 0.2.26 `raw_lines` has their lines in the same places.
#include <map>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadStackprof(const JsonView& json, StackBuilder& stack) {
  if (!json.Find("raw"))
    stack.Fail("it is stackprof's, with no stacks; record with `raw: true`");
  std::map<std::optional<uint64_t>, PrintedFrame> table;
  for (const auto& [id, frame] : json["frames"].Members())
    table[ParseNumber<uint64_t>(id)] = {frame["name"].String(), 0,
                                        TextOrEmpty(frame, "file")};
  const std::vector<JsonView> raw = json["raw"].Items();
  const std::vector<JsonView> lines = ItemsOrNone(json, "raw_lines");
  for (size_t i = 0; i < raw.size(); ++i) {
    const size_t end = i + 1 + raw[i].Integer<uint32_t>();
    if (end >= raw.size()) raw[i].Fail("the list ends inside this stack");
    while (++i < end) {
      const auto frame = table.find(raw[i].Integer<uint64_t>());
      if (frame == table.end()) raw[i].Fail("there is no such frame");
      stack.Push(frame->second);
      if (i < lines.size())
        stack.frames.back().line = lines[i].Integer<int64_t>();
    }
    // It does not say which thread a sample is of.
    stack.Emit({.weight = raw[i].Real(),
                .of_allocations = TextOrEmpty(json, "mode") == "object"});
    stack.frames.clear();
  }
}

}  // namespace plumbline::harness
