// What a process says of a thread, beyond its stack.
#include "chains.h"
#include "dicts.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::frames {

std::optional<bool> HoldsGil(Memory& memory, const Layout& layout,
                             uint64_t runtime, const Thread& thread) {
  const Layout::Gil& fields = layout.gil;
  const uint64_t address =
      Has(fields.in_runtime)
          ? At(runtime, fields.in_runtime)
          : WordAt(memory,
                   WordAt(memory, thread.state, layout.thread.interpreter),
                   fields.in_interpreter);
  Record gil;
  if (gil.Read(memory, address, fields.locked + 4)) return std::nullopt;
  return gil.Get<int32_t>(fields.locked) == 1 &&
         gil.Get(fields.holder) == thread.state;
}

// Reads sys.modules["threading"]._active[ident]._name.
std::map<uint64_t, std::string> ThreadNames(Memory& memory,
                                            const Layout& layout,
                                            const Thread& thread) {
  DictReader reader(memory, layout);
  const uint64_t threading = reader.Find(reader.Modules(thread), "threading");
  const uint64_t active = reader.Find(reader.OfModule(threading), "_active");
  std::map<uint64_t, std::string> names;
  for (const DictEntry& entry : reader.OfDict(active)) {
    if (auto name =
            reader.Text(reader.Find(reader.OfInstance(entry.value), "_name")))
      names[entry.hash] = std::move(*name);
  }
  return names;
}

std::vector<uint64_t> EvaluationAddresses(Memory& memory, const Layout& layout,
                                          const Thread& thread) {
  std::vector<uint64_t> addresses;
  if (Has(layout.thread.cframe)) {
    for (uint64_t cframe = WordAt(memory, thread.state, layout.thread.cframe);
         cframe != 0 && addresses.size() < thread.evaluations;
         cframe = WordAt(memory, cframe, layout.cframe.previous)) {
      addresses.push_back(cframe);
    }
    return addresses;
  }
  Chain chain;
  ChainReader(layout, 0, {})
      .Follow(memory, WordAt(memory, thread.state, layout.thread.frame), 0,
              chain);
  for (const Link& link : chain.links) {
    if (link.role == Link::Role::kShim) addresses.push_back(link.address);
  }
  return addresses;
}

}  // namespace plumbline::frames
