// V8's .cpuprofile: a tree of calls, with lines only for its leaves. Its
// .heapprofile is such a tree too.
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
                        std::optional<double> time,
                        std::optional<double> seconds) {
    const auto node = nodes.find(id.Integer<int64_t>());
    if (node == nodes.end()) id.Fail("there is no such node");
    stack.frames.clear();
    for (std::optional at = node->first; at; at = nodes[*at].parent)
      stack.Push(nodes[*at].frame);
    std::ranges::reverse(stack.frames);
    for (const auto& [line, ticks] : node->second.ticks) {
      stack.frames.back().line = line;
      PrintedSample sample = {.weight = count * ticks / node->second.all_ticks,
                              .time = time};
      if (seconds) sample.amount = sample.weight * *seconds;
      stack.Emit(sample);
    }
  };
  const std::vector<JsonView> samples = ItemsOrNone(json, "samples");
  const std::vector<JsonView> deltas = ItemsOrNone(json, "timeDeltas");
  for (size_t i = 0; i < samples.size(); ++i)
    emit(samples[i], 1, stack.clock,
         deltas.size() == samples.size() ? std::optional(deltas[i].Real() / 1e6)
                                         : std::nullopt);
  if (json.Find("samples")) return;
  for (const JsonView& each : json["nodes"].Items())
    emit(each["id"], static_cast<double>(NumberOrZero(each, "hitCount")), {},
         {});
}

void ReadHeapProfile(const JsonView& json, StackBuilder& stack) {
  std::map<int64_t, double> counts;
  for (const JsonView& sample : ItemsOrNone(json, "samples"))
    ++counts[NumberOrZero(sample, "nodeId")];
  const std::function<void(const JsonView&)> read = [&](const JsonView& node) {
    stack.Push({node["callFrame"]["functionName"].String(), 0,
                TextOrEmpty(node["callFrame"], "url")});
    stack.Emit({.weight = node["selfSize"].Real(),
                .count = std::max(counts[NumberOrZero(node, "id")], 1.0),
                .of_allocations = true});
    for (const JsonView& child : ItemsOrNone(node, "children")) read(child);
    stack.frames.pop_back();
  };
  read(json["head"]);
}

}  // namespace plumbline::harness
