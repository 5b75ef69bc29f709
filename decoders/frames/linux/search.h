// Finds a running CPython in memory alone, with no file and no symbol.
#ifndef DECODERS_FRAMES_LINUX_SEARCH_H_
#define DECODERS_FRAMES_LINUX_SEARCH_H_

#include "plumbline/frames.h"

namespace plumbline::frames {

/// Whether an interpreter of a known layout runs there.
bool HasThreads(Memory& memory, const Runtime& runtime);

/// The version in the static buffer of `Py_GetVersion`, which is filled at
/// start-up.
std::optional<int> ScanForBanner(Memory& memory, uint64_t start, uint64_t size);

/// Searches the static data of the ELF files that are loaded at `bases`. A
/// version with no layout is given with no address.
std::optional<Runtime> SearchMemory(Memory& memory,
                                    std::span<const uint64_t> bases);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_SEARCH_H_
