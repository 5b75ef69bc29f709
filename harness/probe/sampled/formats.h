// Reads the samples of a profile, in whichever format it is.
#ifndef HARNESS_PROBE_SAMPLED_FORMATS_H_
#define HARNESS_PROBE_SAMPLED_FORMATS_H_

#include <functional>
#include <span>
#include <string>

#include "harness/symbolize/source.h"
#include "plumbline/pprof.h"

namespace plumbline::harness::sampled {

inline constexpr size_t kDeepestSample = 1024;

struct PrintedFrame {
  std::string_view text;  ///< It has the function's name somewhere in it.
  int64_t line = 0;       ///< Not stated unless it is positive.
};

struct PrintedSample {
  std::span<const PrintedFrame> frames;  ///< Root first.
  uint64_t count = 1;
  bool truncated = false;  ///< It is marked as lacking its root end.
};
using SampleSink = std::function<void(const PrintedSample&)>;

/// The frames at an address that a profile leaves bare, innermost first.
using AddressLookup = std::function<std::vector<SourceFrame>(
    const pprof::Profile&, const pprof::Location&, bool is_caller)>;

/// Returns the format's name. `bytes` are decompressed. Throws an InputError
/// that starts with `source`.
const char* ReadSamples(std::string bytes, const std::string& source,
                        const SampleSink& sink,
                        const AddressLookup& lookup = nullptr,
                        pprof::Limits limits = {});

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_FORMATS_H_
