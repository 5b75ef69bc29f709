// The small parts of a merge: the header's fields and the mappings. Each rule
// is commutative and associative, where pprof's would let the first input win.
#ifndef DECODERS_PPROF_MERGED_HEADER_H_
#define DECODERS_PPROF_MERGED_HEADER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "decoders/pprof/string_pool.h"
#include "decoders/support/interner.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

/// An exact sum, which may leave the range of int64_t and come back.
class WideSum {
 public:
  void Add(int64_t term) {
    if (__builtin_add_overflow(low_, term, &low_)) wraps_ += term < 0 ? -1 : 1;
  }

  [[nodiscard]] bool fits() const { return wraps_ == 0; }
  [[nodiscard]] int64_t value() const { return low_; }

 private:
  int64_t low_ = 0;
  int64_t wraps_ = 0;
};

class MergedHeader {
 public:
  explicit MergedHeader(StringPool& strings) : strings_(strings) {}

  /// `profile` must be the pool's current input. If it is refused, nothing here
  /// changes.
  [[nodiscard]] std::optional<Error> Add(const Profile& profile);

  /// The merged mapping for one of the last profile's.
  [[nodiscard]] Index MappingOf(Index index) const { return imported_[index]; }

  /// The fields so far, with the pool's string indexes and no strings.
  [[nodiscard]] const Profile& fields() const { return fields_; }
  [[nodiscard]] const WideSum& duration() const { return duration_; }
  [[nodiscard]] Index main_mapping() const { return main_mapping_; }

  /// Such as "samples/count, cpu/nanoseconds".
  [[nodiscard]] std::string Name(std::span<const ValueType> types) const;

 private:
  ValueType Import(ValueType type);
  std::optional<Error> AddTypes(const Profile& profile);
  void AddFrameFilters(const Profile& profile);
  Index AddMapping(const Mapping& source);
  void AddMainMapping(Index candidate);

  StringPool& strings_;
  bool empty_ = true;
  Profile fields_;
  WideSum duration_;
  support::Interner<StringIndex> comments_;
  support::Interner<uint64_t> mapping_keys_;
  Index main_mapping_ = 0;
  std::vector<Index> imported_;
};

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_MERGED_HEADER_H_
