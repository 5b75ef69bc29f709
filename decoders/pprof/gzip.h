#ifndef DECODERS_PPROF_GZIP_H_
#define DECODERS_PPROF_GZIP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plumbline/pprof.h"

namespace plumbline::pprof {

[[nodiscard]] bool IsGzip(std::string_view bytes);

/// Decompresses every member of `bytes`, end to end, into `plain`.
[[nodiscard]] std::optional<Error> Gunzip(std::string_view bytes,
                                          uint64_t max_size,
                                          std::string& plain);

[[nodiscard]] std::string Gzip(std::string_view plain);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_GZIP_H_
