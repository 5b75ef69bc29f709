// Makes whole pprof profiles from raw stacks, and symbolizes existing ones.
// Both group inlined frames by the rule of inlining.h.
//
// Both set a mapping's `has_functions` only if all its Locations have Lines,
// and then its other flags if some Line has a file, or a line.
#ifndef PLUMBLINE_PPROF_BUILDER_H_
#define PLUMBLINE_PPROF_BUILDER_H_

#include <functional>
#include <span>
#include <tuple>

#include "plumbline/inlining.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

/// What a value measures, such as {"cpu", "nanoseconds"}.
struct Quantity {
  std::string type;
  std::string unit;
};

/// Code in the profiled process, as a line of /proc/PID/maps gives it.
struct MappedFile {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file;
  std::string build_id;
};

struct Header {
  std::vector<Quantity> sample_types = {{"samples", "count"}};
  Quantity period_type;
  int64_t period = 0;
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
  /// The main binary first. They must not overlap. A Location gets the one that
  /// holds its address. With none, mappings are as FromInlining() makes them.
  std::vector<MappedFile> mappings;
};

/// A Label with its own strings: `text`, or else `number` and perhaps `unit`.
struct Tag {
  std::string key;
  std::string text;
  int64_t number = 0;
  std::string unit;

  friend bool operator<(const Tag& a, const Tag& b) {
    return std::tie(a.key, a.text, a.number, a.unit) <
           std::tie(b.key, b.text, b.number, b.unit);
  }
};

/// It is not thread-safe.
class Builder {
 public:
  /// `symbolizer` must outlive the builder.
  Builder(inlining::Symbolizer& symbolizer, Header header);
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  /// Adds a value for each sample type to the sample with that stack, leaf
  /// first, and those labels. One that is refused changes no later result.
  [[nodiscard]] std::optional<inlining::Error> Add(
      std::span<const uint64_t> stack, std::span<const int64_t> values,
      std::span<const Tag> labels = {});

  /// The profile so far. It does not depend on the order of the samples.
  [[nodiscard]] Profile Build() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Locations, by what Symbolize() did to them.
struct Symbolized {
  size_t known = 0;    ///< They have the symbolizer's Lines.
  size_t unknown = 0;  ///< It has none for them, so they keep their own.
  // Among the known:
  size_t extended = 0;   ///< They had some Lines, but too few.
  size_t shortened = 0;  ///< They had Lines past the end of their chain.
};

/// For a mapping, or for none, what knows its PCs. Null leaves it alone.
using SymbolizerOf =
    std::function<inlining::Symbolizer*(std::optional<Index> mapping)>;

/// Gives each Location the Lines of its address plus 1. Where that adds inline
/// parents that a sample lists next, it drops those from the sample. Callers
/// that were merged into a Location move to one with no address. Values,
/// labels, the header and the columns of right Lines stay. It changes nothing
/// in its own result, or in a Builder's. After an error, `profile` is as it
/// was.
[[nodiscard]] std::optional<Error> Symbolize(Profile& profile,
                                             const SymbolizerOf& symbolizer_of,
                                             Symbolized& counts);

}  // namespace plumbline::pprof

#endif  // PLUMBLINE_PPROF_BUILDER_H_
