#include "locate.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../record.h"
#include "elf_module.h"

namespace plumbline::frames {
namespace {

constexpr uint64_t kLargestBss = uint64_t{1} << 30;
constexpr size_t kPageSize = 4096;
constexpr size_t kLongestBanner = 300;

// `sys.version`: "3.10.4 (main, ...) [GCC ...]".
std::optional<int> ParseBanner(const char* text) {
  if (std::strlen(text) < 5 || (text[0] != '2' && text[0] != '3') ||
      text[1] != '.') {
    return std::nullopt;
  }
  char* end = nullptr;
  const auto minor = std::strtoul(text + 2, &end, 10);
  if (*end != '.' || minor > 99 || std::strstr(end, " (") == nullptr ||
      std::strchr(end, '[') == nullptr) {
    return std::nullopt;
  }
  return 100 * (text[0] - '0') + static_cast<int>(minor);
}

// Without a `Py_Version`, look for the static buffer of `Py_GetVersion`.
std::optional<int> ScanForBanner(Memory& memory, uint64_t start,
                                 uint64_t size) {
  size = std::min(size, kLargestBss);
  std::array<uint8_t, kPageSize + kLongestBanner + 1> text{};
  for (uint64_t done = 0; done < size; done += kPageSize) {
    const size_t length = std::min<uint64_t>(size - done, text.size() - 1);
    if (!memory.Read(start + done, {text.data(), length})) continue;
    text[length] = 0;
    for (size_t i = 0; i + 1 < std::min(length, kPageSize + 1); ++i) {
      if (text[i + 1] != '.') continue;
      if (auto python = ParseBanner(reinterpret_cast<char*>(&text[i]))) {
        return python;
      }
    }
  }
  return std::nullopt;
}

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
  for (const Mapping* mapping : candidates) {
    const std::span<const uint8_t> file = open(*mapping);
    if (file.empty() && rank(mapping) != kOther) {
      error = {ReaderError::Kind::kMissingBinary,
               subject + " needs " + mapping->path +
                   ", which is missing, unreadable or has changed"};
    }
    const std::optional<ElfModule> module = InspectModule(file);
    if (!module || !IsLoaded(*mapping, *module, mappings)) continue;
    if (auto runtime = Identify(memory, *module, mapping->start)) {
      return runtime;
    }
    error = {ReaderError::Kind::kNotPython,
             subject + " has loaded " + mapping->path +
                 ", but has not started an interpreter"};
  }
  return std::nullopt;
}

}  // namespace plumbline::frames
