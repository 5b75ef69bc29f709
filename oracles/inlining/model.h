// The re-compression rule, applied one stack at a time with no cache.
#ifndef ORACLES_INLINING_MODEL_H_
#define ORACLES_INLINING_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace plumbline::oracle::inlining {

struct Line {
  std::string function;
  std::string file;
  int64_t start_line = 0;
  int64_t line = 0;

  friend bool operator==(const Line&, const Line&) = default;
  friend bool operator<(const Line& a, const Line& b) {
    return std::tie(a.function, a.file, a.start_line, a.line) <
           std::tie(b.function, b.file, b.start_line, b.line);
  }
};

struct Symbol {
  Line line;
  std::optional<uint64_t> parent;
  bool wrapper = false;
  bool exit = false;

  friend bool operator==(const Symbol&, const Symbol&) = default;
};
using Symbols = std::map<uint64_t, Symbol>;

struct Stack {
  std::vector<uint64_t> pcs;  ///< Leaf first.
  uint64_t count = 1;
};

struct Input {
  Symbols symbols;
  std::vector<Stack> stacks;
};

struct Location {
  uint64_t address = 0;
  std::vector<Line> lines;

  friend bool operator==(const Location&, const Location&) = default;
  friend bool operator<(const Location& a, const Location& b) {
    return std::tie(a.address, a.lines) < std::tie(b.address, b.lines);
  }
};

/// A stack that was not added.
struct Refusal {
  size_t stack = 0;
  std::string kind;  ///< "parent_cycle", "chain_too_deep" or "count_overflow".
  size_t frame = 0;

  friend bool operator==(const Refusal&, const Refusal&) = default;
};

/// A profile by content, so that ids and order play no part.
struct Profile {
  std::map<std::vector<Location>, uint64_t> counts;
  std::vector<Refusal> refusals;

  friend bool operator==(const Profile&, const Profile&) = default;
};

inline constexpr size_t kDeepestChain = 1024;
inline constexpr uint64_t kLargestCount = INT64_MAX;

struct Chain {
  /// The PC, then its parents but wrappers. Empty if the PC is unknown.
  std::vector<uint64_t> pcs;
  std::string_view fault;  ///< A Refusal's kind, or empty.
};
Chain ChainOf(const Symbols& symbols, uint64_t pc);

bool IsExit(const Symbols& symbols, uint64_t pc);

Profile Compress(const Symbols& symbols, const std::vector<Stack>& stacks);

}  // namespace plumbline::oracle::inlining

#endif  // ORACLES_INLINING_MODEL_H_
