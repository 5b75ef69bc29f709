// V8's .cpuprofile: a tree of calls, with lines only for its leaves.
#include <map>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadCpuProfile(const JsonView& json, StackBuilder& stack) {
  struct Node {
    PrintedFrame frame;
    std::optional<int64_t> parent;
    std::map<int64_t, double> ticks;  // By line.
    double all_ticks = 0;
  };
  std::map<int64_t, Node> nodes;
  for (const JsonView& each : json["nodes"].Items()) {
    const auto id = each["id"].Integer<int64_t>();
    Node& node = nodes[id];
    node.frame = {each["callFrame"]["functionName"].String(), 0,
                  TextOrEmpty(each["callFrame"], "url")};
    if (each.Find("parent")) node.parent = NumberOrZero(each, "parent");
    for (const JsonView& child : ItemsOrNone(each, "children"))
      nodes[child.Integer<int64_t>()].parent = id;
    for (const JsonView& tick : ItemsOrNone(each, "positionTicks")) {
      node.ticks[tick["line"].Integer<int64_t>()] +=
          tick["ticks"].Integer<uint32_t>();
      node.all_ticks += tick["ticks"].Integer<uint32_t>();
    }
    if (node.all_ticks == 0) node.ticks = {{0, node.all_ticks = 1}};
  }
  // A node's ticks need not add up to its samples, so they give only shares.
  const auto emit = [&](const JsonView& id, double count,
                        std::optional<double> time) {
    const auto node = nodes.find(id.Integer<int64_t>());
    if (node == nodes.end()) id.Fail("there is no such node");
    stack.frames.clear();
    for (std::optional at = node->first; at; at = nodes[*at].parent)
      stack.Push(nodes[*at].frame);
    std::ranges::reverse(stack.frames);
    for (const auto& [line, ticks] : node->second.ticks) {
      stack.frames.back().line = line;
      stack.Emit(
          {.weight = count * ticks / node->second.all_ticks, .time = time});
    }
  };
  for (const JsonView& id : ItemsOrNone(json, "samples"))
    emit(id, 1, stack.clock);
  if (json.Find("samples")) return;
  for (const JsonView& each : json["nodes"].Items())
    emit(each["id"], static_cast<double>(NumberOrZero(each, "hitCount")), {});
}

}  // namespace plumbline::harness
