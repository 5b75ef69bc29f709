// The reader's first pass. Records may come in any order and refer forwards, so
// they are found before any is decoded.
#ifndef DECODERS_PPROF_OUTLINE_H_
#define DECODERS_PPROF_OUTLINE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/wire.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

using ValueTypeMessage = IntegerMessage<ValueTypeField::kUnit>;

/// Where the top-level fields of one number are. Two bytes can make one, so it
/// takes bounded memory however many there are.
class Repeated {
 public:
  /// Adds the field that `field` is on, which begins at `start`.
  void Add(const FieldCursor& field, const char* start) {
    constexpr size_t kMostStretches = 4096;
    const bool joins =
        !stretches_.empty() &&
        (stretches_.back().data() + stretches_.back().size() == start ||
         stretches_.size() == kMostStretches);
    if (joins) {
      stretches_.back() = {stretches_.back().data(), field.position()};
    } else {
      stretches_.emplace_back(start, field.position());
    }
    number_ = field.Number<uint32_t>();
    ++count_;
  }

  [[nodiscard]] size_t count() const { return count_; }

  /// Visits them in order, for as long as `visit` returns true.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const std::string_view stretch : stretches_) {
      for (FieldCursor field(stretch); field.Next();) {
        if (field.Number<uint32_t>() == number_ && !visit(field)) return;
      }
    }
  }

 private:
  std::vector<std::string_view> stretches_;  // The last may hold other fields.
  uint32_t number_ = 0;
  size_t count_ = 0;
};

/// The top-level message, with its records still encoded and nothing checked.
struct Outline {
  Repeated sample_types;
  Repeated samples;
  Repeated mappings;
  Repeated locations;
  Repeated functions;
  Repeated strings;
  Repeated comments;
  ValueTypeMessage period_type;
  uint64_t period = 0;
  uint64_t time_nanos = 0;
  uint64_t duration_nanos = 0;
  uint64_t drop_frames = 0;
  uint64_t keep_frames = 0;
  uint64_t default_sample_type = 0;
  uint64_t doc_url = 0;
  uint64_t records = 0;
};

[[nodiscard]] std::optional<Error> ReadOutline(std::string_view plain,
                                               uint64_t max_records,
                                               Outline& outline);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_OUTLINE_H_
