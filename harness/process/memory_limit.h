// The cap on memory that a user may ask for.
#ifndef HARNESS_PROCESS_MEMORY_LIMIT_H_
#define HARNESS_PROCESS_MEMORY_LIMIT_H_

#include "support/arguments.h"

namespace plumbline::harness {

/// If it is given, the process names it and exits 2 on growing past it.
void DeclareMaxMemory(Arguments& arguments);

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_MEMORY_LIMIT_H_
