// What an executable or shared library says about the CPython inside it.
#ifndef DECODERS_FRAMES_LINUX_ELF_MODULE_H_
#define DECODERS_FRAMES_LINUX_ELF_MODULE_H_

#include <cstdint>
#include <optional>
#include <span>

namespace plumbline::frames {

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

#endif  // DECODERS_FRAMES_LINUX_ELF_MODULE_H_
