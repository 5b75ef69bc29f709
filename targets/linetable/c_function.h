// Asks a function with plumbline_lookup_line's signature: ours, or a user's.
#ifndef TARGETS_LINETABLE_C_FUNCTION_H_
#define TARGETS_LINETABLE_C_FUNCTION_H_

#include "plumbline/plumbline.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

using LookupFunction = decltype(&plumbline_lookup_line);

/// Stands out if a lookup never writes its line.
inline constexpr int32_t kUnwrittenLine = INT32_MIN + 231;

/// Calls `ask(bytes, offset)` for each offset, on an exact-size copy.
template <typename Ask>
std::vector<Answer> AskEach(const Request& request, Ask ask,
                            bool nul_terminated = false) {
  const ExactCopy copy(request.table, nul_terminated);
  return Map(request.offsets, [&](int32_t offset) -> Answer {
    return ask(copy.view(), offset);
  });
}

inline Answer::Kind KindOf(plumbline_status status) {
  switch (status) {
    case PLUMBLINE_OK:
      return Answer::kLine;
    case PLUMBLINE_NO_LINE:
      return Answer::kNoLine;
    case PLUMBLINE_NOT_COVERED:
      return Answer::kNotCovered;
    case PLUMBLINE_UNSUPPORTED:
      return Answer::kUnsupported;
    default:
      return Answer::kError;
  }
}

inline std::vector<Answer> AskFunction(LookupFunction lookup,
                                       const Request& request,
                                       bool nul_terminated) {
  const auto ask = [&](ByteView table, int32_t offset) {
    int32_t line = kUnwrittenLine;
    const plumbline_status status =
        lookup(request.python, table.data(), table.size(), request.first_line,
               offset, &line);
    return Answer{KindOf(status), Place{line}};
  };
  return AskEach(request, ask, nul_terminated);
}

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_C_FUNCTION_H_
