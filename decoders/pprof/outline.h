// The reader's first pass. Records may come in any order and refer forwards, so
// they are found before any is decoded.
#ifndef DECODERS_PPROF_OUTLINE_H_
#define DECODERS_PPROF_OUTLINE_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/wire.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

using ValueTypeMessage = IntegerMessage<ValueTypeField::kUnit>;

/// The top-level message, with its records still encoded and nothing checked.
struct Outline {
  std::vector<std::string_view> sample_types;
  std::vector<std::string_view> samples;
  std::vector<std::string_view> mappings;
  std::vector<std::string_view> locations;
  std::vector<std::string_view> functions;
  std::vector<std::string_view> strings;
  std::vector<uint64_t> comments;
  ValueTypeMessage period_type;
  uint64_t period = 0;
  uint64_t time_nanos = 0;
  uint64_t duration_nanos = 0;
  uint64_t drop_frames = 0;
  uint64_t keep_frames = 0;
  uint64_t default_sample_type = 0;
  uint64_t doc_url = 0;
};

[[nodiscard]] std::optional<Error> ReadOutline(std::string_view plain,
                                               Outline& outline);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_OUTLINE_H_
