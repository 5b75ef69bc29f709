// Finds a running CPython in memory alone, with no file and no symbol.
#include "locate.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../record.h"
#include "page_set.h"

namespace plumbline::frames {
namespace {

constexpr uint64_t kLargestData = uint64_t{1} << 30;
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

struct DataSegment {
  uint64_t start;
  uint64_t bss;
  uint64_t end;
};

void AddDataSegments(Memory& memory, uint64_t base,
                     std::vector<DataSegment>& segments) {
  Record record;
  if (record.Read(memory, base, sizeof(Elf64_Ehdr))) return;
  const auto header = record.Get<Elf64_Ehdr>(0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64)
    return;
  std::optional<uint64_t> bias;
  for (uint64_t i = 0; i < std::min<uint64_t>(header.e_phnum, 64); ++i) {
    if (record.Read(memory, base + header.e_phoff + i * sizeof(Elf64_Phdr),
                    sizeof(Elf64_Phdr)))
      return;
    const auto segment = record.Get<Elf64_Phdr>(0);
    if (segment.p_type != PT_LOAD) continue;
    if (!bias) bias = base - (segment.p_vaddr - segment.p_offset);
    const uint64_t start = *bias + segment.p_vaddr;
    if ((segment.p_flags & PF_W) != 0)
      segments.push_back({start, start + segment.p_filesz,
                          start + std::min(segment.p_memsz, kLargestData)});
  }
}

// Up to 3.12, `_PyRuntime` starts with flags that say how far start-up has
// come. From 3.13 it starts with a cookie.
std::optional<Runtime> RuntimeAt(Memory& memory, uint64_t address,
                                 uint64_t first_word, int python) {
  if (python >= 313) {
    return std::memcmp(&first_word, "xdebugpy", 8) == 0
               ? IdentifyRuntime(memory, address)
               : std::nullopt;
  }
  // 3.10 has `preinitializing, preinitialized`, and the others `_initialized,
  // preinitializing`.
  if (first_word != (python == 310 ? uint64_t{1} << 32 : 1))
    return std::nullopt;
  return Runtime{python, false, address};
}

std::optional<Runtime> ScanForRuntime(Memory& memory,
                                      const DataSegment& segment, int python) {
  std::array<uint64_t, kPageSize / 8> words{};
  for (uint64_t page = segment.start / kPageSize * kPageSize;
       page < segment.end; page += kPageSize) {
    if (!memory.Read(page,
                     {reinterpret_cast<uint8_t*>(words.data()), kPageSize}))
      continue;
    for (size_t i = 0; i < words.size(); ++i) {
      const auto runtime = RuntimeAt(memory, page + 8 * i, words[i], python);
      if (!runtime || runtime->python != python) continue;
      std::string why_not;
      if (HasThreads(memory, *runtime) || !LayoutOf(memory, *runtime, why_not))
        return runtime;
    }
  }
  return std::nullopt;
}

}  // namespace

bool HasThreads(Memory& memory, const Runtime& runtime) {
  std::string why_not;
  const std::optional<Layout> layout = LayoutOf(memory, runtime, why_not);
  if (!layout) return false;
  uint64_t interpreter =
      WordAt(memory, runtime.address, layout->runtime.interpreters);
  // The newest interpreters come first, and may have no thread.
  for (int i = 0; i < 4096 && interpreter != 0; ++i) {
    const uint64_t thread =
        WordAt(memory, interpreter, layout->interpreter.threads);
    if (thread != 0)
      return WordAt(memory, thread, layout->thread.interpreter) == interpreter;
    interpreter = WordAt(memory, interpreter, layout->interpreter.next);
  }
  return false;
}

std::optional<int> ScanForBanner(Memory& memory, uint64_t start,
                                 uint64_t size) {
  size = std::min(size, kLargestData);
  std::array<uint8_t, kPageSize + kLongestBanner + 1> text{};
  for (uint64_t done = 0; done < size; done += kPageSize) {
    const size_t length = std::min<uint64_t>(size - done, text.size() - 1);
    if (!memory.Read(start + done, {text.data(), length})) continue;
    text[length] = 0;
    for (size_t i = 0; i + 1 < std::min<uint64_t>(length, kPageSize + 1); ++i) {
      if (text[i + 1] != '.') continue;
      if (auto python = ParseBanner(reinterpret_cast<char*>(&text[i]))) {
        return python;
      }
    }
  }
  return std::nullopt;
}

std::optional<Runtime> SearchMemory(Memory& memory,
                                    std::span<const uint64_t> bases) {
  std::vector<DataSegment> segments;
  for (const uint64_t base : bases) AddDataSegments(memory, base, segments);
  std::vector<int> tried;
  for (const DataSegment& with_banner : segments) {
    const std::optional<int> python = ScanForBanner(
        memory, with_banner.bss,
        with_banner.end - std::min(with_banner.bss, with_banner.end));
    if (!python || std::count(tried.begin(), tried.end(), *python) > 0)
      continue;
    if (FindLayout(*python, false) == nullptr) return Runtime{*python};
    tried.push_back(*python);
    // A copy relocation puts `_PyRuntime` in another file than the banner.
    for (const DataSegment& segment : segments) {
      if (auto runtime = ScanForRuntime(memory, segment, *python))
        return runtime;
    }
  }
  return std::nullopt;
}

}  // namespace plumbline::frames
