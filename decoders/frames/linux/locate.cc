#include "locate.h"

#include <elf.h>

#include <algorithm>
#include <vector>

#include "../record.h"

namespace plumbline::frames {
namespace {

std::optional<Runtime> Identify(Memory& memory, const ElfModule& module,
                                uint64_t base) {
  Runtime runtime;
  if (module.runtime) {
    runtime.address = base + *module.runtime;
    if (auto published = IdentifyRuntime(memory, runtime.address)) {
      return published;
    }
  }
  uint64_t hex = 0;
  if (module.version && !ReadWord(memory, base + *module.version, hex)) {
    runtime.python =
        static_cast<int>((hex >> 24 & 0xff) * 100 + (hex >> 16 & 0xff));
    return runtime;
  }
  const std::optional<int> python = ScanForBanner(
      memory, base + module.bss_start, module.bss_end - module.bss_start);
  if (!python) return std::nullopt;
  runtime.python = *python;
  return runtime;
}

// A process can also map a library as plain data, all in one piece.
bool IsLoaded(const Mapping& first, const ElfModule& module,
              std::span<const Mapping> mappings) {
  const uint64_t data = first.start + module.data_start;
  return std::any_of(mappings.begin(), mappings.end(), [&](const Mapping& m) {
    return m.start != first.start && m.start <= data && data < m.end &&
           m.file_offset + (data - m.start) == module.data_offset;
  });
}

}  // namespace

std::string_view BaseName(std::string_view path) {
  constexpr std::string_view kDeleted = " (deleted)";
  if (path.ends_with(kDeleted)) path.remove_suffix(kDeleted.size());
  return path.substr(path.rfind('/') + 1);
}

std::optional<Runtime> LocateRuntime(Memory& memory,
                                     std::span<const Mapping> mappings,
                                     std::string_view executable,
                                     const OpenMapping& open,
                                     const std::string& subject,
                                     ReaderError& error) {
  // The dynamic linker's order: the executable's definition wins.
  enum Rank : uint8_t { kExecutable, kLibpython, kOther };
  const auto rank = [&](const Mapping* mapping) {
    if (mapping->path == executable) return kExecutable;
    return BaseName(mapping->path).starts_with("libpython") ? kLibpython
                                                            : kOther;
  };
  std::vector<const Mapping*> candidates;
  for (const Mapping& mapping : mappings) {
    if (mapping.file_offset == 0) candidates.push_back(&mapping);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](auto* a, auto* b) { return rank(a) < rank(b); });

  error = {ReaderError::Kind::kNotPython,
           subject + " is not CPython: none of its files has an interpreter"};
  std::optional<Runtime> idle;
  std::vector<uint64_t> bases;
  for (const Mapping* mapping : candidates) {
    bases.push_back(mapping->start);
    const std::span<const uint8_t> file = open(*mapping);
    if (file.empty() && rank(mapping) != kOther) {
      error = {ReaderError::Kind::kMissingBinary,
               subject + " needs " + mapping->path +
                   ", which is missing, unreadable or has changed"};
    }
    if (rank(mapping) == kExecutable && file.size() > EI_CLASS &&
        file[EI_CLASS] == ELFCLASS32) {
      error = {
          ReaderError::Kind::kNotPython,
          subject + " is a 32-bit program, and only 64-bit ones are supported"};
      return std::nullopt;
    }
    const std::optional<ElfModule> module = InspectModule(file);
    if (!module || !IsLoaded(*mapping, *module, mappings)) continue;
    if (auto runtime = Identify(memory, *module, mapping->start)) {
      if (HasThreads(memory, *runtime)) return runtime;
      if (!idle) idle = runtime;
    }
    error = {ReaderError::Kind::kNotPython,
             subject + " has loaded " + mapping->path +
                 ", but has not started an interpreter"};
  }
  const std::optional<Runtime> running = SearchMemory(memory, bases);
  return running ? running : idle;
}

}  // namespace plumbline::frames
