// Generates call chains in which each frame stops in a different construct, so
// that one dump of a profiler checks hundreds of positions.
#ifndef HARNESS_PROBE_DUMP_CALL_CHAIN_H_
#define HARNESS_PROBE_DUMP_CALL_CHAIN_H_

#include <span>

#include "harness/probe/dump/output.h"
#include "harness/probe/parked_program.h"

namespace plumbline::harness::dump {

/// One function of a chain.
struct Link {
  std::string construct;
  std::string source;  ///< It defines {f}, which calls {next}.
};

/// Every construct that this version has, each in several sizes, smallest
/// first.
std::vector<Link> LinksFor(int python);

/// A program in which each link calls the next, and the last one parks.
Scenario MakeChain(std::span<const Link> links);

/// For each frame of a chain's true stack, the index of its link.
std::vector<size_t> LinksOfFrames(const Frames& truth);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_CALL_CHAIN_H_
