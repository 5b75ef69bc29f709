#include "support/read_text.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace plumbline {

std::string DecodeText(std::string file) {
  const auto size = static_cast<int32_t>(file.size());
  int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding =
      ucnv_detectUnicodeSignature(file.data(), size, &mark, &status);
  if (encoding == nullptr) return file;
  std::string text;
  icu::UnicodeString(file.data() + mark, size - mark, encoding)
      .toUTF8String(text);
  return text;
}

}  // namespace plumbline
