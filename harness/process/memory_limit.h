// Keeps a command's memory in proportion to its input. Valid input can decode
// to any multiple of its size, so a limit on files alone cannot do that.
#ifndef HARNESS_PROCESS_MEMORY_LIMIT_H_
#define HARNESS_PROCESS_MEMORY_LIMIT_H_

#include <cstdint>
#include <functional>
#include <string>

#include "support/arguments.h"

namespace plumbline::harness {

/// Declares --max-memory, which replaces the limit that follows the input.
void DeclareMaxMemory(Arguments& arguments);

/// From now on, the process names the limit and exits 2 if it grows past it.
void EnforceMemoryLimit();

/// Raises the limit for that many more bytes of input.
void CountInput(uint64_t bytes);

/// Counts what `read` gives. It is not watched, so it needs a limit of its own.
std::string ReadInput(const std::function<std::string()>& read);

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_MEMORY_LIMIT_H_
