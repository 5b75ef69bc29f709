// Reads sys.modules["threading"]._active[ident]._name.
#include "dicts.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::frames {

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

}  // namespace plumbline::frames
