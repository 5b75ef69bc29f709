// What the Go recorder (oracles/inlining/go/) wrote for one case, and the
// comparisons of our builder with llvm-symbolizer and with Go's builder.
#ifndef HARNESS_CHECK_INLINING_GO_RECORDING_H_
#define HARNESS_CHECK_INLINING_GO_RECORDING_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracles/inlining/model.h"

namespace plumbline::harness {

/// Its start line is always 0 here, as not every source has one.
using SourceLine = oracle::inlining::Line;
using Group = oracle::inlining::Location;
using Groups = std::vector<Group>;

/// llvm-symbolizer's inline chain for each PC, innermost first.
using Chains = std::map<uint64_t, std::vector<SourceLine>>;

struct GoRecording {
  struct Stack : oracle::inlining::Stack {
    Groups ours;  ///< By a builder that saw no other stack.
  };

  /// Go's builder on every stack, in one order.
  struct Run {
    std::string order;
    std::optional<std::string> panic;
    std::vector<Groups> stacks;  ///< In the recording's order.
  };

  /// Reads the file and the profiles that it names, and runs our builder.
  static GoRecording Load(const std::string& path);

  std::string name;
  oracle::inlining::Symbols symbols;
  std::map<uint64_t, uint64_t> entries;  ///< Of each PC's physical function.
  std::vector<Stack> stacks;
  std::vector<Run> runs;
  /// By one builder that saw every stack: each list of Locations and its count.
  std::map<Groups, uint64_t> ours;
};

struct GoComparison {
  uint64_t stacks = 0;
  std::map<std::string, uint64_t> known;  ///< Stacks, by Go's known fault.
  std::vector<std::string> failures;
};

/// The key in GoComparison::known of the fault that Go 1.17 must show.
inline constexpr const char* kMarkAsLeafFault =
    "split at a mark, golang/go 50996";

/// `chains` has every PC of the stacks.
void CompareWithChains(const GoRecording& recording, int minor, Chains chains,
                       GoComparison& result);

/// At a few addresses, such as padding, Go's DWARF has another place than the
/// table that its runtime reads. Gives those chains the second table's place,
/// from the output of `go tool addr2line` on each PC less one, and counts them.
uint64_t TakeRuntimeLines(std::string_view addr2line, Chains& chains);

/// A divergence is known only if both the stack's shape and the kind of
/// difference are those of a known fault of Go 1.`minor`.
void CompareWithGoBuilder(const GoRecording& recording, int minor,
                          GoComparison& result);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_INLINING_GO_RECORDING_H_
