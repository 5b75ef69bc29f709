// The cap on memory that a user may ask for.
#ifndef HARNESS_PROCESS_MEMORY_LIMIT_H_
#define HARNESS_PROCESS_MEMORY_LIMIT_H_

#include "support/arguments.h"

namespace plumbline::harness {

void DeclareMaxMemory(Arguments& arguments);

/// If --max-memory was given, the process from now on names it and exits 2 on
/// growing past it.
void EnforceMemoryLimit();

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_MEMORY_LIMIT_H_
