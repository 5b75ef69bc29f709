// Text files as people save them.
#ifndef SUPPORT_READ_TEXT_H_
#define SUPPORT_READ_TEXT_H_

#include <string>

#include "support/files.h"

namespace plumbline {

/// As UTF-8. A byte-order mark comes off, and may say that it is UTF-16. Other
/// bytes stay as they are.
std::string DecodeText(std::string file);

inline std::string ReadText(const std::string& path,
                            size_t limit = kMaxFileSize) {
  return DecodeText(ReadFile(path, limit));
}

}  // namespace plumbline

#endif  // SUPPORT_READ_TEXT_H_
