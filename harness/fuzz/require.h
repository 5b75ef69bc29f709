// For the NAME_fuzz.cc targets of the harness's own parsers.
#ifndef HARNESS_FUZZ_REQUIRE_H_
#define HARNESS_FUZZ_REQUIRE_H_

#include <cstdlib>
#include <string_view>

#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

/// Unless `holds`, shows the law and the text that broke it, and aborts.
inline void Require(bool holds, std::string_view law, std::string_view text) {
  if (holds) return;
  PrintNote(Format("broken: {}\n{}", law, PrintableLines(text)));
  std::abort();
}

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_REQUIRE_H_
