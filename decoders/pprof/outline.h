// The reader's first pass. Records may come in any order and refer forwards, so
// they are found before any is decoded.
#ifndef DECODERS_PPROF_OUTLINE_H_
#define DECODERS_PPROF_OUTLINE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/wire.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

/// Where the top-level fields of one number are. Two bytes can make one, so it
/// notes only the first and the last.
class Repeated {
 public:
  /// Adds the field that `in` is on, which begins at `start`.
  void Add(const FieldCursor& in, const char* start) {
    if (count_++ == 0) first_ = start;
    end_ = in.position();
    number_ = in.number();
  }

  [[nodiscard]] size_t count() const { return count_; }

  /// Visits them in order, for as long as `visit` returns true.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (FieldCursor in({first_, end_}); in.Next();) {
      if (in.number() == number_ && !visit(in)) return;
    }
  }

 private:
  const char* first_ = nullptr;
  const char* end_ = nullptr;
  uint32_t number_ = 0;
  size_t count_ = 0;
};

/// The top-level message, with its records still encoded and nothing checked.
struct Outline {
  // These two are indexed by the field's number.
  std::array<Repeated, field::kStringTable + 1> records;
  std::array<uint64_t, field::kDocUrl + 1> integers{};
  Repeated comments;
  std::array<uint64_t, 2> period_type{};
  uint64_t record_count = 0;
};

[[nodiscard]] std::optional<Error> ReadOutline(std::string_view plain,
                                               uint64_t max_records,
                                               Outline& outline);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_OUTLINE_H_
