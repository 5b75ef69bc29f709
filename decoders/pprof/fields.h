// The field numbers of profile.proto. Its other messages have only integers,
// which are read and written in the order of their numbers.
#ifndef DECODERS_PPROF_FIELDS_H_
#define DECODERS_PPROF_FIELDS_H_

#include <cstdint>

namespace plumbline::pprof::field {

enum OfProfile : uint8_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kDropFrames = 7,
  kKeepFrames = 8,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kPeriodType = 11,
  kPeriod = 12,
  kComment = 13,
  kDefaultSampleType = 14,
  kDocUrl = 15,
};

enum OfSample : uint8_t { kLocationId = 1, kValue = 2, kLabel = 3 };

enum OfLocation : uint8_t {
  kId = 1,
  kMappingId = 2,
  kAddress = 3,
  kLine = 4,
  kIsFolded = 5,
};

}  // namespace plumbline::pprof::field

#endif  // DECODERS_PPROF_FIELDS_H_
