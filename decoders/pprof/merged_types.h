// What a merge's values measure: which sample types it keeps, in what units.
#ifndef DECODERS_PPROF_MERGED_TYPES_H_
#define DECODERS_PPROF_MERGED_TYPES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "decoders/pprof/string_pool.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

using Wide = __int128_t;

[[nodiscard]] inline int64_t Clamp(Wide value) {
  return static_cast<int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX));
}

/// Values are summed in columns, one for each of the first input's sample
/// types, and in the finest unit that there is: nanoseconds or bytes.
class MergedTypes {
 public:
  /// One of a list of values, and how many of the finest unit its unit is.
  struct Term {
    size_t position = 0;
    int64_t factor = 0;
  };

  MergedTypes(StringPool& strings, Rules rules)
      : strings_(strings), rules_(rules) {}

  /// `profile` must be the pool's current input. If it is refused, nothing here
  /// changes.
  [[nodiscard]] std::optional<Error> Add(std::string_view name,
                                         const Profile& profile);

  /// For each column, the last input's value. The factor is 0 once it is
  /// dropped.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }

  /// Sets the types, the default type and the period. `kept` gets the column of
  /// each sample type.
  [[nodiscard]] std::optional<Error> Build(Profile& merged,
                                           std::vector<Term>& kept) const;

  /// What each sort of input loses, or has converted.
  [[nodiscard]] std::vector<std::string> Notes() const;

  /// Such as "samples/count, cpu/nanoseconds".
  [[nodiscard]] std::string Name(std::span<const ValueType> types) const;

 private:
  struct Header {
    std::vector<ValueType> sample_types;
    ValueType period_type;
    StringIndex default_sample_type = 0;

    friend bool operator<(const Header& a, const Header& b) {
      return std::tie(a.sample_types, a.period_type, a.default_sample_type) <
             std::tie(b.sample_types, b.period_type, b.default_sample_type);
    }
  };

  /// For each of `types`, its column, unless that is dropped.
  [[nodiscard]] std::vector<std::optional<size_t>> ColumnsOf(
      std::span<const ValueType> types) const;
  [[nodiscard]] std::vector<ValueType> Shared() const;
  [[nodiscard]] int64_t Factor(ValueType type) const;
  [[nodiscard]] bool Convertible(ValueType a, ValueType b) const;
  [[nodiscard]] ValueType Finer(ValueType a, ValueType b) const;
  [[nodiscard]] std::optional<Error> CheckPeriods(const Profile& merged) const;

  StringPool& strings_;
  Rules rules_;
  std::map<Header, std::string> headers_;  // With the least name that had it.
  std::vector<ValueType> columns_;
  std::vector<Term> terms_;
  ValueType period_type_;
  Wide period_ = 0;
  std::map<Wide, std::string> stated_periods_;     // With the least name.
  std::map<StringIndex, std::string> off_period_;  // Likewise, by type.
};

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_MERGED_TYPES_H_
