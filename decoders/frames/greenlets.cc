// Nothing lists a process's greenlets, and the garbage collector's lists change
// as the program runs. But an object never moves, so a scan of the heap for
// their types finds every one that outlives it.
#include <set>
#include <unordered_map>

#include "dicts.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::frames {
namespace {

// By greenlet.h, the third word after its type points to a C++ object. That
// one's layout is private and changes often, but it always points back, and
// while the greenlet is parked it holds a frame object near its start.
constexpr Offset kTypeToImplementation = 24;
constexpr int32_t kFrameIsWithin = 160;
constexpr int32_t kSelfIsWithin = 384;

constexpr uint64_t kScanPage = 4096;

// 0 unless it points back.
uint64_t ImplementationOf(Memory& memory, const Layout& layout,
                          uint64_t greenlet) {
  const uint64_t inner =
      WordAt(memory, greenlet, layout.object.type + kTypeToImplementation);
  for (Offset self = 0; inner != 0 && self < kSelfIsWithin; self += 8) {
    if (WordAt(memory, inner, self) == greenlet) return inner;
  }
  return 0;
}

void AddWithSubclasses(DictReader& reader, const Layout& layout, uint64_t base,
                       std::set<uint64_t>& types) {
  for (std::vector<uint64_t> left = {base}; !left.empty();) {
    const uint64_t type = left.back();
    left.pop_back();
    if (!types.insert(type).second) continue;
    // Each key is the address of a subclass.
    for (const DictEntry& entry :
         reader.OfDict(reader.Word(type, layout.type.subclasses))) {
      if (entry.value != 0) left.push_back(entry.hash);
    }
  }
}

void Scan(Memory& memory, const Layout& layout, Region region,
          const std::set<uint64_t>& types, std::set<uint64_t>& greenlets) {
  const uint64_t lowest = *types.begin();
  const uint64_t spread = *types.rbegin() - lowest;
  std::vector<uint64_t> words(64 * kScanPage / 8);
  uint64_t size = 8 * words.size();
  for (uint64_t at = region.start; at < region.end;) {
    size = std::min(size, region.end - at);
    if (!memory.Read(at, {reinterpret_cast<uint8_t*>(words.data()), size})) {
      // Some of it has been unmapped.
      if (size <= kScanPage) at += size;
      size = kScanPage;
      continue;
    }
    for (size_t i = 0; i < size / 8; ++i) {
      if (words[i] - lowest > spread || !types.contains(words[i])) continue;
      const uint64_t object = At(at + 8 * i, -layout.object.type);
      if (ImplementationOf(memory, layout, object) != 0)
        greenlets.insert(object);
    }
    at += size;
    size = 8 * words.size();
  }
}

}  // namespace

std::optional<std::set<uint64_t>> FindGreenlets(Memory& memory,
                                                const Layout& layout,
                                                const Sample& sample,
                                                std::span<const Region> heap,
                                                std::string& why_not) {
  DictReader reader(memory, layout);
  std::set<int64_t> interpreters;
  std::set<uint64_t> types;
  for (const Thread& thread : sample.threads) {
    if (!interpreters.insert(thread.interpreter_id).second) continue;
    const std::vector<DictEntry> modules = reader.Modules(thread);
    if (modules.empty()) {
      why_not = "sys.modules cannot be read";
      return std::nullopt;
    }
    const auto module = reader.OfModule(reader.Find(modules, "greenlet"));
    const uint64_t type = reader.Find(module, "greenlet");
    if (type == 0) continue;
    const std::string version =
        reader.Text(reader.Find(module, "__version__")).value_or("");
    if (!version.starts_with("2.") && !version.starts_with("3.")) {
      why_not = "greenlet " + version + " is not supported, only 2 and 3 are";
      return std::nullopt;
    }
    AddWithSubclasses(reader, layout, type, types);
  }
  std::set<uint64_t> greenlets;
  if (types.empty()) return greenlets;
  for (const Region& region : heap)
    Scan(memory, layout, region, types, greenlets);
  return greenlets;
}

std::map<uint64_t, uint64_t> ParkedLeaves(Memory& memory, const Layout& layout,
                                          const std::set<uint64_t>& greenlets) {
  BuiltinType frame_type("frame", layout.frame_object.size);
  std::unordered_map<uint64_t, bool> is_frame;  // By type.
  std::map<uint64_t, uint64_t> leaves;
  for (const uint64_t greenlet : greenlets) {
    const uint64_t inner = ImplementationOf(memory, layout, greenlet);
    for (Offset field = 0; inner != 0 && field < kFrameIsWithin; field += 8) {
      const uint64_t object = WordAt(memory, inner, field);
      const auto [type, is_new] =
          is_frame.try_emplace(WordAt(memory, object, layout.object.type));
      if (is_new)
        type->second = frame_type.Includes(memory, layout, type->first);
      if (!type->second) continue;
      const Offset frame = layout.frame_object.frame;
      leaves[greenlet] = Has(frame) ? WordAt(memory, object, frame) : object;
      break;
    }
  }
  return leaves;
}

}  // namespace plumbline::frames
