// What `plumbline compress` does. Each function throws InputError, and prints
// its warnings.
#ifndef HARNESS_TOOLS_COMPRESS_COMPRESS_H_
#define HARNESS_TOOLS_COMPRESS_COMPRESS_H_

#include <deque>

#include "harness/symbolize/binary.h"
#include "targets/inlining/check.h"

namespace plumbline::harness {

struct RawSample {
  std::span<const uint64_t> stack;
  std::span<const int64_t> values;  ///< Empty if its "count" is too large.
  const std::vector<pprof::Tag>* labels = nullptr;
  bool counted = false;  ///< It had no "values".
};

struct StacksFile {
  pprof::Header header;
  targets::inlining::Symbols symbols;
  std::deque<RawSample> samples;
  std::shared_ptr<void> storage;  ///< What they point to.
};

/// It holds one symbol or sample at a time as JSON.
StacksFile ParseStacks(std::string_view text, std::string_view source,
                       bool needs_symbols, uint64_t max_records);

/// `binary` may be null. Gives nothing, once it has said why, if a stack is
/// refused.
std::optional<pprof::Profile> CompressStacks(StacksFile file,
                                             const std::string& path,
                                             Binary* binary,
                                             uint64_t max_lines);

/// Symbolizes and regroups the Locations that are in `binary`.
void RepairProfile(pprof::Profile& profile, Binary& binary);

/// Its Locations and samples.
void PrintAsJson(const pprof::Profile& profile);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_COMPRESS_COMPRESS_H_
