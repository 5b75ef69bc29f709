// Builds errors. Out of line, as they are rare and the callers are hot.
#ifndef DECODERS_PPROF_ERRORS_H_
#define DECODERS_PPROF_ERRORS_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "plumbline/pprof.h"

namespace plumbline::pprof {

[[nodiscard]] std::string Concat(std::initializer_list<std::string_view> parts);

[[nodiscard]] std::string Decimal(uint64_t number);

/// An error that belongs to no one record.
[[nodiscard]] Error FileError(ErrorKind kind, std::string message);

[[nodiscard]] Error TooLarge(uint64_t max_size);
[[nodiscard]] Error TooMany(uint64_t most, std::string_view what);

/// Says what `bytes` are, such as "a JSON file", if they are of a kind that
/// people mistake for a profile. Otherwise it is empty.
[[nodiscard]] std::string_view DescribeOtherFormat(std::string_view bytes);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_ERRORS_H_
