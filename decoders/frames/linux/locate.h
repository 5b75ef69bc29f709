// Finds CPython among the files that a process has mapped.
#ifndef DECODERS_FRAMES_LINUX_LOCATE_H_
#define DECODERS_FRAMES_LINUX_LOCATE_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "plumbline/frames.h"
#include "plumbline/frames_core.h"
#include "plumbline/frames_linux.h"

namespace plumbline::frames {

/// Gives the file whose start is mapped there, or nothing if it is not to be
/// had. The bytes need only last until the next call.
using OpenMapping = std::function<std::span<const uint8_t>(const Mapping&)>;

/// `subject` is "process 12" or the like, for messages. Versions that are too
/// old to have a `_PyRuntime` are found too, so they can be refused by name.
std::optional<Runtime> LocateRuntime(Memory& memory,
                                     std::span<const Mapping> mappings,
                                     std::string_view executable,
                                     const OpenMapping& open,
                                     const std::string& subject,
                                     ReaderError& error);

/// The last part of a mapped path, without the kernel's " (deleted)".
std::string_view BaseName(std::string_view path);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_LOCATE_H_
