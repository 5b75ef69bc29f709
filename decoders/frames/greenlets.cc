// Nothing lists a process's greenlets, but the garbage collector tracks them.
#include <set>
#include <unordered_map>

#include "plumbline/frames_inspect.h"
#include "types.h"

namespace plumbline::frames {
namespace {

// The collector's two links come before an object, with flags in their low
// bits.
constexpr int32_t kLinksSize = 16;
constexpr uint64_t kLinkMask = ~uint64_t{3};

// By greenlet.h, a greenlet points to a C++ object. That one's layout is
// private and changes often, but it always points back, and while the greenlet
// is parked it holds a frame object near its start.
constexpr Offset kImplementation = 32;
constexpr int32_t kFrameIsWithin = 160;
constexpr int32_t kSelfIsWithin = 384;

class GreenletFinder {
 public:
  GreenletFinder(Memory& memory, const Layout& layout)
      : memory_(memory), layout_(layout) {}

  // The lists change from release to release, so they are told by their shape:
  // an end leads back to the head. The other may be half linked.
  void Search(uint64_t interpreter) {
    const uint64_t collector = At(interpreter, layout_.gc.in_interpreter);
    for (Offset field = 0; field < layout_.gc.size; field += 8) {
      const uint64_t head = At(collector, field);
      if (Next(Previous(head)) != head && Previous(Next(head)) != head)
        continue;
      if (auto fault = SearchList(head)) found.fault = fault;
    }
    // A collection moves objects to lists on its own stack.
    if (static_cast<uint32_t>(
            WordAt(memory_, collector, layout_.gc.collecting)) != 0) {
      found.fault = Fault{FaultKind::kChanged, collector};
      found.collecting = true;
    }
  }

  Greenlets found;

 private:
  uint64_t Next(uint64_t links) { return WordAt(memory_, links) & kLinkMask; }
  uint64_t Previous(uint64_t links) {
    return WordAt(memory_, links, 8) & kLinkMask;
  }

  MaybeFault SearchList(uint64_t head) {
    uint64_t mark = 0;  // For Brent's test.
    Record object;
    for (uint64_t links = Next(head), count = 1; links != head;
         links = object.Get(0) & kLinkMask, ++count) {
      if (links == mark) return Fault{FaultKind::kCycle, links};
      if (std::has_single_bit(count)) mark = links;
      if (auto fault =
              object.Read(memory_, links, kLinksSize + layout_.object.type + 8))
        return fault;
      const auto [known, is_new] = is_greenlet_.try_emplace(
          object.Get(kLinksSize + layout_.object.type));
      if (is_new)
        known->second = greenlet_type_.Includes(memory_, layout_, known->first);
      if (known->second) Add(At(links, kLinksSize));
    }
    return std::nullopt;
  }

  void Add(uint64_t greenlet) {
    const uint64_t inner = WordAt(memory_, greenlet, kImplementation);
    if (inner == 0) return;
    Offset self = 0;
    while (self < kSelfIsWithin && WordAt(memory_, inner, self) != greenlet)
      self += 8;
    if (self == kSelfIsWithin) {
      found.fault = Fault{FaultKind::kWrongType, greenlet};
      return;
    }
    for (Offset field = 0; field < kFrameIsWithin; field += 8) {
      const uint64_t object = WordAt(memory_, inner, field);
      if (!frame_type_.Includes(memory_, layout_,
                                WordAt(memory_, object, layout_.object.type)))
        continue;
      const Offset frame = layout_.frame_object.frame;
      found.leaves[greenlet] =
          Has(frame) ? WordAt(memory_, object, frame) : object;
      return;
    }
  }

  Memory& memory_;
  const Layout& layout_;
  BuiltinType greenlet_type_{"greenlet.greenlet"};
  BuiltinType frame_type_{"frame"};
  std::unordered_map<uint64_t, bool> is_greenlet_;  // By type.
};

uint64_t LeafOf(Memory& memory, const Layout& layout, const Thread& thread) {
  return Has(layout.cframe.frame)
             ? WordAt(memory,
                      WordAt(memory, thread.state, layout.thread.cframe),
                      layout.cframe.frame)
             : WordAt(memory, thread.state, layout.thread.frame);
}

}  // namespace

std::optional<Greenlets> FindGreenlets(Memory& memory, const Layout& layout,
                                       const Sample& sample) {
  if (layout.gc.size == 0) return std::nullopt;
  std::set<uint64_t> interpreters;
  std::set<uint64_t> running;
  for (const Thread& thread : sample.threads) {
    interpreters.insert(
        WordAt(memory, thread.state, layout.thread.interpreter));
    running.insert(LeafOf(memory, layout, thread));
  }
  GreenletFinder finder(memory, layout);
  for (const uint64_t interpreter : interpreters) finder.Search(interpreter);
  // During a switch, a greenlet holds a frame that its thread still has.
  std::erase_if(finder.found.leaves, [&](const auto& each) {
    return running.contains(each.second);
  });
  return std::move(finder.found);
}

}  // namespace plumbline::frames
