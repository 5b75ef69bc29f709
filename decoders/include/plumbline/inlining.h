// Re-compresses tracebacks that list one PC per logical frame, as Go's do, into
// pprof's Locations: one per physical frame, with a Line per inlined call.
//
// Groups come from the symbolizer's inline parents alone, so the profile does
// not depend on the order of the samples.
#ifndef PLUMBLINE_INLINING_H_
#define PLUMBLINE_INLINING_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace plumbline::inlining {

/// The most frames that one inline chain may hold, wrappers included.
inline constexpr size_t kMaxInlineDepth = 1024;

/// The largest count of one stack: pprof's values are signed.
inline constexpr uint64_t kMaxCount = INT64_MAX;

/// Names one logical frame. A PC is its instruction's address plus 1.
struct Site {
  uint64_t pc = 0;
  /// 0 for a PC that a stack can hold, such as one of Go's inline marks. DWARF
  /// has no marks: there, the parent of {pc, n} is {pc, n + 1}.
  uint32_t depth = 0;

  friend auto operator<=>(const Site&, const Site&) = default;
};

/// The strings need to live only until the symbolizer's next call.
struct Symbol {
  std::string_view function;
  std::string_view file;
  int64_t line = 0;
  int64_t start_line = 0;
  std::optional<Site> parent;  ///< The call site, if this frame was inlined.
  bool wrapper = false;        ///< Compiler-made; left out when it is a parent.
  bool exit = false;           ///< Left out of stacks, like `runtime.goexit`.
};

class Symbolizer {
 public:
  virtual ~Symbolizer() = default;

  /// Describes `site`, or gives nothing if it is unknown. The builder keeps the
  /// answers, so they must not change while the PC's mapping stays the same.
  virtual std::optional<Symbol> Symbolize(Site site) = 0;

  /// The caller's id for the mapping that holds `pc` now. Give a new id when
  /// other code is loaded at the same address.
  virtual uint64_t MappingOf(uint64_t /*pc*/) { return 0; }

  /// What a pprof profile shows for a Symbol's `function`, if that is mangled.
  virtual std::string ReadableName(std::string_view function) {
    return std::string(function);
  }

  /// Whether a profile that another tool wrote means `function` by `name`.
  virtual bool Spells(std::string_view name, std::string_view function) {
    return name == function || name == ReadableName(function);
  }
};

struct Function {
  std::string name;
  std::string file;
  int64_t start_line = 0;

  friend bool operator==(const Function&, const Function&) = default;
  friend bool operator<(const Function& a, const Function& b) {
    return std::tie(a.name, a.file, a.start_line) <
           std::tie(b.name, b.file, b.start_line);
  }
};

struct Line {
  size_t function = 0;  ///< An index into Profile::functions.
  int64_t line = 0;

  friend bool operator==(const Line&, const Line&) = default;
};

struct Location {
  uint64_t mapping = 0;
  uint64_t address = 0;     ///< The PC minus 1, modulo 2^64.
  std::vector<Line> lines;  ///< Innermost first; empty for an unknown PC.

  friend bool operator==(const Location&, const Location&) = default;
};

struct Sample {
  std::vector<size_t> locations;  ///< Into Profile::locations, leaf first.
  uint64_t count = 0;

  friend bool operator==(const Sample&, const Sample&) = default;
};

/// Canonical: functions are sorted by (name, file, start line), locations by
/// (mapping, address), and samples by their locations. Nothing is unused.
struct Profile {
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::vector<Sample> samples;

  friend bool operator==(const Profile&, const Profile&) = default;
};

enum class ErrorKind : uint8_t {
  kParentCycle,    ///< A frame is its own inline ancestor.
  kChainTooDeep,   ///< A chain holds more than kMaxInlineDepth frames.
  kCountOverflow,  ///< A stack's total would pass kMaxCount.
  kValueCount,     ///< pprof::Builder wants one value for each sample type.
};

/// A static string such as "parent_cycle".
[[nodiscard]] const char* Name(ErrorKind kind) noexcept;

struct Error {
  ErrorKind kind = ErrorKind::kParentCycle;
  size_t frame = 0;  ///< The index of the PC at fault, or else 0.

  friend bool operator==(const Error&, const Error&) = default;
};

/// Collects stacks into a profile, of up to 2^31 distinct PCs and as many
/// distinct stacks. It is not thread-safe.
class Builder {
 public:
  /// `symbolizer` must outlive the builder.
  explicit Builder(Symbolizer& symbolizer);
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  /// Adds `count` samples of `stack`, leaf first. The stack may be cut, or lack
  /// some inline marks. A stack that is refused changes no later result.
  [[nodiscard]] std::optional<Error> Add(std::span<const uint64_t> stack,
                                         uint64_t count);

  /// The profile so far. More stacks may be added afterwards. `ids` gets
  /// each sample's id, as Identify() gives it.
  [[nodiscard]] Profile Build(std::vector<uint32_t>* ids = nullptr) const;

  /// For a caller that keeps more than a count: adds `stack` with none, and
  /// gives an id that all stacks with the same Locations share.
  [[nodiscard]] std::optional<Error> Identify(std::span<const uint64_t> stack,
                                              uint32_t& id);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace plumbline::inlining

#endif  // PLUMBLINE_INLINING_H_
