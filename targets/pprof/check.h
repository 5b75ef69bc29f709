// The pprof subject's one check: reading, round trips and the merge laws.
#ifndef TARGETS_PPROF_CHECK_H_
#define TARGETS_PPROF_CHECK_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plumbline/pprof.h"
#include "targets/engine/finding.h"

namespace plumbline::targets::pprof {

namespace ours = ::plumbline::pprof;

struct Input {
  std::vector<std::string> files;
  /// The limit on each file's uncompressed size. It also bounds the model.
  size_t max_size = 16 << 10;
};

std::optional<ours::Error> MergeAll(std::vector<ours::Profile> inputs,
                                    ours::Profile& merged);

/// By default, our decoder.
struct Implementation {
  decltype(&ours::Read) read = ours::Read;
  decltype(&ours::Write) write = ours::Write;
  decltype(&MergeAll) merge = MergeAll;
};

/// Reads each file, writes back each that is valid, and merges those, and
/// compares every answer with the model's.
Verdict Check(const Input& input, const Implementation& implementation = {});

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_CHECK_H_
