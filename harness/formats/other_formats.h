// Files that the commands read and the library does not, so that it needs only
// zlib. Each function leaves alone what is not of its format.
#ifndef HARNESS_FORMATS_OTHER_FORMATS_H_
#define HARNESS_FORMATS_OTHER_FORMATS_H_

#include <optional>
#include <string>

#include "plumbline/pprof.h"

namespace plumbline::harness {

/// Decompresses Zstandard or lz4 frames.
std::optional<pprof::Error> ExpandFrames(std::string& bytes, uint64_t max_size);

/// Turns one of gperftools' CPU profiles into profile.proto.
std::optional<pprof::Error> ConvertGperftools(std::string& bytes,
                                              const pprof::Limits& limits = {});

}  // namespace plumbline::harness

#endif  // HARNESS_FORMATS_OTHER_FORMATS_H_
