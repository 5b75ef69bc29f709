// V8's .cpuprofile: a tree of calls, with lines only for its leaves.
#include <map>
#include <utility>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadCpuProfile(const JsonView& json, StackBuilder& stack) {
  struct Node {
    std::string_view function;
    std::optional<int64_t> parent;
    double count = 0;
  };
  std::map<int64_t, Node> nodes;
  for (const JsonView& each : json["nodes"].Items()) {
    const auto id = each["id"].Integer<int64_t>();
    nodes[id].function = each["callFrame"]["functionName"].String();
    if (each.Find("parent")) nodes[id].parent = NumberOrZero(each, "parent");
    if (!json.Find("samples"))
      nodes[id].count = static_cast<double>(NumberOrZero(each, "hitCount"));
    for (const JsonView& child : ItemsOrNone(each, "children"))
      nodes[child.Integer<int64_t>()].parent = id;
  }
  for (const JsonView& id : ItemsOrNone(json, "samples")) {
    if (!nodes.contains(id.Integer<int64_t>()))
      id.Fail("there is no such node");
    ++nodes[id.Integer<int64_t>()].count;
  }
  for (const JsonView& each : json["nodes"].Items()) {
    std::optional<int64_t> id = each["id"].Integer<int64_t>();
    double left = std::exchange(nodes[*id].count, 0);
    stack.frames.clear();
    for (; id; id = nodes[*id].parent) stack.Push({nodes[*id].function});
    std::ranges::reverse(stack.frames);
    for (const JsonView& tick : ItemsOrNone(each, "positionTicks")) {
      stack.frames.back().line = tick["line"].Integer<int64_t>();
      stack.Emit(tick["ticks"].Real());
      left -= tick["ticks"].Real();
    }
    stack.frames.back().line = 0;
    stack.Emit(left);
  }
}

}  // namespace plumbline::harness
