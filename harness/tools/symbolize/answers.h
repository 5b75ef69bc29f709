// What `plumbline symbolize` prints.
#ifndef HARNESS_TOOLS_SYMBOLIZE_ANSWERS_H_
#define HARNESS_TOOLS_SYMBOLIZE_ANSWERS_H_

#include "harness/symbolize/binary.h"

namespace plumbline::harness {

/// With no `addresses`, it reads them from standard input. Throws InputError.
void PrintFramesAt(const std::vector<std::string>& addresses,
                   const BinaryOptions& options, bool json);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_SYMBOLIZE_ANSWERS_H_
