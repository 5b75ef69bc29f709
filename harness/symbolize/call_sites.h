// Whether the addresses of a profile's callers are at calls in a binary. That
// shows another build, and whether they are return addresses.
#ifndef HARNESS_SYMBOLIZE_CALL_SITES_H_
#define HARNESS_SYMBOLIZE_CALL_SITES_H_

#include "harness/symbolize/binary.h"

namespace plumbline::harness {

/// Each vector has an item for each Location.
struct CallSites {
  /// Most stacks have a caller that is at no call that can lead to its callee.
  bool of_another_build = false;
  /// Most have none, of those that can be judged.
  bool of_this_build = false;
  /// The Locations that are callers somewhere, and those that are leaves.
  std::vector<bool> is_caller;
  std::vector<bool> is_leaf;
  /// If most callers' addresses follow calls: all the Locations whose do.
  std::vector<bool> is_return_address;
  /// Every leaf's does too, as in the stacks that backtrace() gives.
  bool leaves_return = false;

  /// Throws InputError if the profile is of another build.
  void RequireBuildOf(const Binary& binary) const;
};

/// `addresses` are as linked, for the Locations that are in the binary. It
/// finds nothing against a binary that does not show its calls.
CallSites FindCallSites(const pprof::Profile& profile, Binary& binary,
                        const std::vector<std::optional<uint64_t>>& addresses);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_CALL_SITES_H_
