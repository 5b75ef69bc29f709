// The reader's first pass. Records may come in any order and refer forwards, so
// they are found before any is decoded.
#ifndef DECODERS_PPROF_OUTLINE_H_
#define DECODERS_PPROF_OUTLINE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/wire.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

using ValueTypeMessage = IntegerMessage<ValueTypeField::kUnit>;

/// Where the fields of one number are. It takes no memory for each, as two
/// bytes can make one.
struct Repeated {
  std::string_view stretch;  ///< From the first to the last, and all between.
  size_t count = 0;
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
};

[[nodiscard]] std::optional<Error> ReadOutline(std::string_view plain,
                                               Outline& outline);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_OUTLINE_H_
