// The JSON that `compress` reads and prints.
#ifndef HARNESS_TOOLS_COMPRESS_STACKS_FILE_H_
#define HARNESS_TOOLS_COMPRESS_STACKS_FILE_H_

#include <deque>

#include "plumbline/pprof_builder.h"
#include "targets/inlining/check.h"

namespace plumbline::harness {

struct RawSample {
  std::vector<uint64_t> stack;
  std::vector<int64_t> values;  ///< Empty if its "count" is too large.
  std::vector<pprof::Tag> labels;
  bool counted = false;  ///< It had no "values".
};

struct StacksFile {
  pprof::Header header;
  targets::inlining::Symbols symbols;
  std::deque<RawSample> samples;
};

/// It holds one symbol or sample at a time as JSON. Throws InputError.
StacksFile ParseStacks(std::string_view text, std::string_view source,
                       bool needs_symbols, uint64_t max_records);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_COMPRESS_STACKS_FILE_H_
