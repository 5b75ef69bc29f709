#ifndef HARNESS_TOOLS_STACKS_LOADED_ELF_H_
#define HARNESS_TOOLS_STACKS_LOADED_ELF_H_

#include <string>

#include "plumbline/frames.h"

namespace plumbline::harness {

bool StartsElf(frames::Memory& memory, uint64_t address);

/// The ELF file that is loaded at `base`, as far as memory has it: enough to
/// unwind by, and the symbols that it exports.
std::string LoadedElf(frames::Memory& memory, uint64_t base);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_LOADED_ELF_H_
