// Finds CPython among the files that a process has mapped.
#ifndef DECODERS_FRAMES_LINUX_LOCATE_H_
#define DECODERS_FRAMES_LINUX_LOCATE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "plumbline/frames.h"
#include "plumbline/frames_core.h"
#include "plumbline/frames_linux.h"

namespace plumbline::frames {

/// Gives the file whose start is mapped there, or nothing if it is not to be
/// had. The bytes need only last until the next call.
using OpenMapping = std::function<std::span<const uint8_t>(const Mapping&)>;

/// `subject` is "process 12" or the like, for messages. Versions that are too
/// old to have a `_PyRuntime` are found too, so they can be refused by name.
std::optional<Runtime> LocateRuntime(Memory& memory,
                                     std::span<const Mapping> mappings,
                                     std::string_view executable,
                                     const OpenMapping& open,
                                     const std::string& subject,
                                     ReaderError& error);

/// The last part of a mapped path, without the kernel's " (deleted)".
std::string_view BaseName(std::string_view path);

/// Whether an interpreter of a known layout runs there.
bool HasThreads(Memory& memory, const Runtime& runtime);

/// The version in the static buffer of `Py_GetVersion`, which is filled at
/// start-up.
std::optional<int> ScanForBanner(Memory& memory, uint64_t start, uint64_t size);

/// Searches the static data of the ELF files that are loaded at `bases`. A
/// version with no layout is given with no address.
std::optional<Runtime> SearchMemory(Memory& memory,
                                    std::span<const uint64_t> bases);

/// Addresses are relative to where the file's first byte is mapped.
struct ElfModule {
  std::optional<uint64_t> runtime;  ///< `_PyRuntime`, from 3.7
  std::optional<uint64_t> version;  ///< `Py_Version`, from 3.11
  /// The zero-filled end of the last writable segment.
  uint64_t bss_start = 0;
  uint64_t bss_end = 0;
  /// Where that segment's data is, in memory and in the file.
  uint64_t data_start = 0;
  uint64_t data_offset = 0;
};

/// Nothing unless `file` is a 64-bit ELF file that defines an interpreter.
std::optional<ElfModule> InspectModule(std::span<const uint8_t> file);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_LOCATE_H_
