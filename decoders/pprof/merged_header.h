// The small parts of a merge: the header's fields and the mappings. Each rule
// is commutative and associative, where pprof's would let the first input win.
#ifndef DECODERS_PPROF_MERGED_HEADER_H_
#define DECODERS_PPROF_MERGED_HEADER_H_

#include <cstdint>
#include <set>
#include <vector>

#include "decoders/pprof/merged_types.h"
#include "decoders/pprof/string_pool.h"
#include "decoders/support/interner.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

class MergedHeader {
 public:
  MergedHeader(StringPool& strings, Rules rules)
      : strings_(strings), rules_(rules) {}

  /// Refuses a profile whose frame filter is not that of the earlier ones.
  [[nodiscard]] std::optional<Error> CheckFilter(const Profile& profile) const;

  /// `profile` must be the pool's current input.
  void Add(const Profile& profile);

  /// The merged mapping for one of the last profile's.
  [[nodiscard]] Index MappingOf(Index index) const { return imported_[index]; }

  /// The fields so far, with the pool's string indexes and no strings.
  [[nodiscard]] const Profile& fields() const { return fields_; }
  [[nodiscard]] Wide duration() const { return duration_; }
  [[nodiscard]] Index MainMapping() const;

 private:
  Index AddMapping(const Mapping& source);

  StringPool& strings_;
  Rules rules_;
  Profile fields_;
  bool empty_ = true;
  Wide duration_ = 0;
  support::Interner<StringIndex> comments_;
  support::Interner<uint64_t> mapping_keys_;
  std::set<Index> first_mappings_;
  std::vector<Index> imported_;
};

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_MERGED_HEADER_H_
